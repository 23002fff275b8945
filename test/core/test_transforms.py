import math

import cv2
import numpy as np
import pytest

from depth_tracker_ros.core import transforms
from depth_tracker_ros.core.pairing import Pairing
from depth_tracker_ros.core.transforms import Transform, TransformTree

MS = 10**6
OPTICAL = "camera_optical"
MOUNT = Transform("base_link", OPTICAL, 0, (0.2, 0.0, 1.0), (-0.5, 0.5, -0.5, 0.5), True)
UP = [0, -1, 0]


def odometry(ms, x=None, yaw=0.0, parent="odom"):
    """A cart at 1 m/s."""
    position = (ms / 1000 if x is None else x, 0.0, 0.0)
    return Transform(
        parent, "base_link", ms * MS, position, (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    )


def tree_of(*given):
    tree = TransformTree()
    for transform in given:
        tree.add(transform)
    return tree


def place(tree, ms, world="odom"):
    return tree.place(OPTICAL, ms * MS, world)


def test_a_matrix_survives_being_a_quaternion():
    turns = [*np.random.default_rng(0).normal(size=(50, 3)) * 2, *np.eye(3) * math.pi]
    for turn in turns:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(turn)[0], turn
        assert Transform.from_matrix("a", "b", 0, matrix).matrix == pytest.approx(matrix)


def test_a_pose_is_interpolated_the_short_way_round():
    tree = tree_of(MOUNT, odometry(100, yaw=3.1), odometry(200, yaw=-3.1))
    assert place(tree, 150).pose == pytest.approx(odometry(150, yaw=math.pi).matrix @ MOUNT.matrix)


def test_the_world_may_be_on_another_branch_and_what_is_above_the_fork_does_not_matter():
    dock = Transform("odom", "dock", 0, (5.0, 0.0, 0.0), (0, 0, 0, 1), True)
    stale = Transform("map", "odom", 0, (9.0, 0.0, 0.0), (0, 0, 0, 1))
    tree = tree_of(MOUNT, dock, stale, odometry(2000))
    assert place(tree, 2000, "dock").pose[:3, 3] == pytest.approx([-2.8, 0, 1])


def test_leading_slashes_and_the_order_of_arrival_do_not_matter():
    tree = tree_of(odometry(200), odometry(0), odometry(100, x=0.15, parent="/odom"), MOUNT)
    assert tree.place(f"/{OPTICAL}", 50 * MS, "/odom").pose[0, 3] == pytest.approx(0.275)


@pytest.mark.parametrize(
    ("ms", "cause", "may_come"),
    [(900, "begins", False), (1500, "gap", False), (2100, "late", True), (3000, "stopped", False)],
)
def test_no_pose_is_guessed_and_the_mount_still_tells_up(ms, cause, may_come):
    found = place(tree_of(MOUNT, odometry(1000), odometry(2000)), ms)
    assert found.pose is None
    assert found.up == pytest.approx(UP)
    assert cause in found.fault
    assert found.may_come == may_come


def test_a_mount_alone_tells_up_and_is_no_fault():
    for root in "base_link", "cabin", "camera_cart/base_footprint":
        found = place(tree_of(MOUNT._replace(parent=root)), 0)
        assert (found.pose, found.fault, found.may_come) == (None, "", False)
        assert found.up == pytest.approx(UP)


@pytest.mark.parametrize(
    ("root", "optical"),
    [("kinect2_link", "kinect2_ir_optical_frame"), ("camera_base", "depth_camera_link")],
)
def test_a_drivers_own_frames_do_not_tell_up(root, optical):
    tree = tree_of(MOUNT._replace(parent=root, child=optical))
    assert tree.place(optical, 0, "odom").up is None


@pytest.mark.parametrize(
    "fields",
    [
        {"translation": (math.nan, 0, 0)},
        {"translation": (1e300, 0, 0)},
        {"rotation": (0, 0, 0, 0)},
        {"rotation": (0, 0, math.inf, 1)},
    ],
)
def test_an_invalid_transform_is_named_and_never_used(fields):
    tree = tree_of(MOUNT, odometry(0), odometry(100)._replace(**fields))
    assert place(tree, 100).pose is None
    assert "odom to base_link holds NaN" in place(tree, 100).fault
    tree.add(odometry(200))
    assert place(tree, 100).pose[0, 3] == pytest.approx(0.3)
    assert "NaN" in place(tree_of(MOUNT._replace(**fields), odometry(0)), 0).fault


def test_a_reset_of_the_odometry_is_one_step_and_not_a_slide():
    tree = tree_of(MOUNT, odometry(5000), odometry(5100), odometry(5200, 0), odometry(5300, 0.1))
    along = [place(tree, ms).pose[0, 3] - 0.2 for ms in (5130, 5160, 5200, 5250)]
    assert along == pytest.approx([5.13, 5.16, 0, 0.05])


def test_a_late_sample_goes_among_the_others():
    tree = tree_of(MOUNT, *map(odometry, range(0, 2000, 100)), odometry(1350, x=1.37))
    along = [place(tree, ms).pose[0, 3] - 0.2 for ms in (1350, 1375, 1850)]
    assert along == pytest.approx([1.37, 1.385, 1.85])


@pytest.mark.parametrize("lap", [3000, 30_000])
def test_when_only_late_samples_come_the_old_future_is_forgotten(lap):
    again = [odometry(ms, x=7) for ms in range(10, 700, 100)]
    tree = tree_of(MOUNT, *map(odometry, range(0, lap, 100)), *again)
    assert place(tree, 550).pose[0, 3] == pytest.approx(7.2)
    assert place(tree, 650).may_come


def test_a_stamp_of_zero_is_the_latest_that_every_edge_has_reached():
    mast = [MOUNT._replace(stamp=ms * MS, is_static=False) for ms in (1000, 1150)]
    tree = tree_of(*mast, *map(odometry, (1000, 1100, 1200)))
    assert place(tree, 0).pose[0, 3] == pytest.approx(1.35)


def two_publishers(rates, speed, offset=(0.3, 0, 0), yaw=0.0, lag=3):
    tree = tree_of(MOUNT)
    for ms in range(4000):
        if ms % (1000 // rates[0]) == 0:
            tree.add(odometry(ms, x=speed * ms / 1000))
        if ms % (1000 // rates[1]) == lag:
            position = tuple(np.add((speed * ms / 1000, 0, 0), offset))
            tree.add(odometry(ms, yaw=yaw)._replace(translation=position))
    return tree


@pytest.mark.parametrize("speed", [0, 1.5, 10])
@pytest.mark.parametrize("rates", [(50, 50), (10, 10), (100, 5), (20, 1)])
@pytest.mark.parametrize(
    "rival", [{}, {"lag": 0}, {"offset": (0, 0.15, 0)}, {"offset": (0, 0, 0), "yaw": 0.3}]
)
def test_two_publishers_of_one_edge_give_no_pose(rates, speed, rival):
    found = place(two_publishers(rates, speed, **rival), 3800)
    assert found.pose is None and "publishers" in found.fault
    assert found.up == pytest.approx(UP)


def test_the_pose_is_back_once_one_of_them_has_stopped():
    tree = two_publishers((50, 50), 1)
    for ms in range(4000, 7000, 20):
        tree.add(odometry(ms))
    assert place(tree, 6900).pose[0, 3] == pytest.approx(7.1)


def test_two_publishers_with_two_parents_are_named():
    both = (odometry(ms, parent="map" if ms % 40 else "odom") for ms in range(0, 400, 20))
    tree = tree_of(MOUNT, *both)
    assert all("publishers" in place(tree, ms).fault for ms in (330, 350))


@pytest.mark.parametrize("rate", [10, 50])
@pytest.mark.parametrize(
    "x_at",
    [
        lambda time, random: time + random.normal(0, 0.01),
        lambda time, random: 35 * (time + random.uniform(-0.004, 0.004)),
        lambda time, random: 0.3 * (time // 0.5),
        lambda time, random: time + 5 * (2 <= time < 2.01),
        lambda time, random: math.sin(3 * time),
    ],
    ids=["noise", "uneven stamps at speed", "corrections", "a stray sample", "to and fro"],
)
def test_one_publisher_is_not_taken_for_two(x_at, rate):
    tree, random = tree_of(MOUNT), np.random.default_rng(0)
    for ms in range(100, 6000, 1000 // rate):
        tree.add(odometry(ms, x=x_at(ms / 1000, random)))
        assert not place(tree, ms).fault


@pytest.mark.parametrize(("parent", "child"), [("base_link", "odom"), ("odom", OPTICAL)])
def test_a_stray_edge_expires(parent, child):
    stray = odometry(100)._replace(parent=parent, child=child)
    tree = tree_of(MOUNT, odometry(100), stray, *map(odometry, range(200, 800, 100)))
    assert place(tree, 700).pose[:3, 3] == pytest.approx([0.9, 0, 1])


@pytest.mark.parametrize("is_static", [True, False])
def test_frames_beyond_the_limit_are_reported_and_do_not_push_out_the_cameras(is_static):
    tree = tree_of(MOUNT)
    for ms in 100, 200:
        tree.add(odometry(ms))
        for number in range(510):
            tree.add(odometry(ms)._replace(child=f"shelf_{number}", is_static=is_static))
    found = place(tree, 150)
    assert found.pose[0, 3] == pytest.approx(0.35) and "limit of 500" in found.fault


@pytest.mark.parametrize(
    ("edges", "remedy"),
    [
        ([MOUNT, odometry(1, parent="map")], "set world_frame to map"),
        ([MOUNT, odometry(1, parent="site")], "set world_frame to site"),
        (
            [
                MOUNT,
                odometry(1, parent="r1/odom"),
                odometry(1, parent="map")._replace(child="r1/odom"),
            ],
            "set world_frame to r1/odom",
        ),
        ([odometry(1)], "publish the camera's mounting pose"),
        ([odometry(1, parent="map")], "mounting pose, and set world_frame to map"),
    ],
)
def test_another_fixed_frame_is_named_as_the_remedy(edges, remedy):
    assert place(tree_of(*edges), 1).fault.endswith(remedy)


def test_a_stray_stamp_costs_nothing():
    tree = tree_of(MOUNT, odometry(0), odometry(10**9), odometry(100))
    assert place(tree, 50).pose[0, 3] == pytest.approx(0.25)


def test_a_frame_may_change_its_parent():
    tree = tree_of(MOUNT, odometry(0), odometry(100), odometry(200, parent="lift"))
    assert place(tree, 50).is_joined
    assert not place(tree, 200).is_joined


def test_a_loop_is_named():
    back = Transform("base_link", "odom", 0, (0, 0, 0), (0, 0, 0, 1), True)
    found = place(tree_of(MOUNT, odometry(0), back), 0)
    assert found.pose is None
    assert "loop" in found.fault


def test_old_samples_and_passing_frames_are_forgotten_but_not_the_mount():
    tree = tree_of(MOUNT, MOUNT._replace(parent="odom", child="dock"))
    for ms in range(0, 20_000, 10):
        tree.add(odometry(ms))
        tree.add(odometry(ms)._replace(child=f"object_{ms}"))
    assert place(tree, 19_000).pose is not None
    assert place(tree, 9_000).pose is None
    assert len(tree._edges) == transforms.MAX_FRAMES


def released(pairing, ms):
    return [(image, found.pose is not None) for image, found in pairing.ready(ms * MS)]


def test_an_image_waits_for_its_pose_and_no_longer_than_the_limit():
    pairing = Pairing("odom")
    pairing.add_transforms([MOUNT, odometry(0)])
    for ms in 30, 60, 130:
        pairing.add_image(ms, OPTICAL, ms * MS, ms * MS)
    assert released(pairing, 130) == []
    pairing.add_transforms([odometry(100)])
    assert released(pairing, 131) == [(30, True), (60, True)]
    assert released(pairing, 280) == []
    assert released(pairing, 281) == [(130, False)]


@pytest.mark.parametrize("known", [[], [MOUNT], [MOUNT, odometry(0)]])
def test_nothing_waits_for_a_pose_that_will_not_come(known):
    pairing = Pairing("odom")
    pairing.add_transforms(known)
    pairing.add_image("image", OPTICAL, 5000 * MS, 0)
    assert released(pairing, 0) == [("image", False)]


def test_only_the_first_image_waits_for_a_publisher_that_has_said_nothing():
    pairing = Pairing("odom", expects_tf=True)
    pairing.add_image(0, OPTICAL, 0, 0)
    assert released(pairing, 100) == []
    pairing.add_image(1, OPTICAL, 160 * MS, 160 * MS)
    assert released(pairing, 160) == [(0, False), (1, False)]


@pytest.mark.parametrize("stamp", [0, 1000 * MS])
def test_an_image_with_no_usable_stamp_gets_the_latest_pose_while_poses_come(stamp):
    pairing, found = Pairing("odom"), []
    pairing.add_transforms([MOUNT])
    for ms in range(1000, 2500, 100):
        pairing.add_transforms([odometry(ms)] * (ms < 1500))
        pairing.add_image(ms, OPTICAL, stamp, ms * MS)
        found += [placement for _, placement in pairing.ready(ms * MS)]
    assert [each.pose[0, 3] for each in found[:5]] == pytest.approx([1.2, 1.3, 1.4, 1.5, 1.6])
    assert found[-1].pose is None and "stopped" in found[-1].fault
