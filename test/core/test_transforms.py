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


def test_when_time_goes_back_the_old_future_is_forgotten():
    tree = tree_of(MOUNT, *map(odometry, range(0, 2000, 100)), odometry(0, x=7))
    assert place(tree, 0).pose[0, 3] == pytest.approx(7.2)
    assert place(tree, 100).may_come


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
