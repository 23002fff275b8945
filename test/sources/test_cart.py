"""The moving camera: its courses, its people, its odometry and the truth."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros.sources.scenes import (
    Actor,
    Block,
    Course,
    Mount,
    Odometer,
    Odometry,
    Posture,
    Scene,
    Shot,
    Viewpoint,
    cart_scene,
    person,
)
from depth_tracker_ros.sources.scenes.warehouse import FLOOR, block

CART = Course.at(0, 0).go(0, 2, 1).curve(math.pi / 2, 1, 1)


def filmed(target, mount=None, cart=CART, scenery=(), **changes):
    def script(time, seed):
        return Shot({"target": target(time)}, scenery, (mount or Mount()).viewpoint(cart(time)))

    values = {"odometry": Odometry(), "noisy": False, "field_of_view": math.radians(87)} | changes
    return Scene(script, 4, 10, 160, 120, **values)


def world_points(frame):
    depth = frame.metres()
    rows, columns = np.nonzero((depth > 0) & (depth < 8))
    points = frame.camera.back_project(np.column_stack([columns, rows]), depth[rows, columns])
    return points @ frame.pose[:3, :3].T + frame.pose[:3, 3]


def extent(heading=0.0, **posture):
    """Width and height in metres, from far away."""
    figure = person((0, 0.9, 20), heading, posture=Posture(stride=0, **posture))
    scene = Scene(lambda *_: Shot({"target": figure}), field_of_view=0.15)
    box = scene.first_box
    return np.array([box.w, box.h]) * 20 / scene.camera.fx


@pytest.mark.parametrize("roll", [0, math.pi / 2, math.pi])
@pytest.mark.parametrize("index", [0, 28])
def test_a_true_pose_puts_the_floor_at_zero_from_any_mount(roll, index):
    scene = filmed(lambda time: [], Mount(1.3, -0.4, roll), scenery=(FLOOR,))
    assert world_points(scene.frame(index))[:, 2] == pytest.approx(0, abs=0.002)


def test_a_wall_that_reaches_behind_the_camera_is_drawn_whole():
    wall = block((1, 1.1), (-5, 6), (-9, 9))
    frame = filmed(lambda time: [wall]).frame(0)
    assert frame.depth[:, 100:].all()
    assert world_points(frame)[:, 1] == pytest.approx(-1, abs=0.002)


def test_a_course_arrives_where_and_when_it_says():
    end = CART(CART.end.time + 2)
    assert CART.end.time == pytest.approx(2 + math.pi / 2)
    assert (end.x, end.z, end.heading) == pytest.approx((1, 3, math.pi / 2), abs=0.005)
    assert CART.gait(1.0) == pytest.approx((1, 1), abs=0.02)


def test_people_are_thinner_side_on_and_change_shape():
    front, side = extent(), extent(math.pi / 2)
    assert side[0] < 0.6 * front[0]
    assert extent(math.pi / 2, reach=1)[0] > side[0] + 0.4
    assert extent(math.pi / 2, carry=1)[0] > side[0] + 0.15
    assert extent(stoop=1)[1] < 0.7 * front[1]


def test_odometry_drifts_by_the_stated_shares():
    odometer = Odometer(Odometry(distance_error=0.03, turn_error=-0.02), Viewpoint())
    assert odometer.advance(Viewpoint((0, 0, 10)))[:3, 3] == pytest.approx((10.3, 0, 0))
    turned = odometer.advance(Viewpoint((0, 0, 10), yaw=1))
    assert turned == pytest.approx(Viewpoint((0, 0, 10.3), yaw=0.98).pose)


def test_a_late_stamp_gives_a_pose_from_further_on():
    exact, late = (filmed(lambda time: [], odometry=Odometry(delay=delay)) for delay in (0, 0.01))
    assert late.pose(10)[0, 3] - exact.pose(10)[0, 3] == pytest.approx(0.01, abs=1e-3)


def test_the_truth_is_of_the_whole_target_whether_it_shows_or_not():
    def plate(time):
        return [Block((0, -0.8, 3 + 0.5 * time), (0.5, 1.0, 0.2))]

    spin = Course.at(0, 0).wait(1).turn(math.pi, 1)
    scene = filmed(plate, cart=spin, scenery=(block((0, 1), (2, 2.1), (0, 3)),))
    assert scene.label(5).covered == pytest.approx(0.5, abs=0.05)
    assert scene.label(30).shown == 0
    for index in 5, 30:
        truth = scene.truth(index)
        assert truth.position == pytest.approx((2.9 + 0.05 * index, 0, 0.8), abs=0.01)
        assert truth.velocity == pytest.approx((0.5, 0, 0), abs=0.01)


def test_the_truth_is_where_the_reported_pose_puts_what_is_seen():
    walker = Actor(Course.at(0, 3).go(0, 9, 1.2))
    scene = filmed(walker, odometry=Odometry.typical(np.random.default_rng(1)))
    truth = scene.truth(15)
    assert truth.position == pytest.approx(world_points(scene.frame(15)).mean(axis=0), abs=0.03)
    assert np.linalg.norm(truth.velocity) == pytest.approx(1.2, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_worker_hides_at_the_corner_and_behind_the_colleague(seed):
    scene = replace(cart_scene(seed), width=96, height=54, rate=6)
    shown = np.array([scene.label(index).shown for index in range(len(scene))])
    assert min(shown[0], shown[-1]) > 0.9
    assert (shown == 0).sum() / scene.rate > 0.5
    assert np.count_nonzero(np.diff((shown < 0.6).astype(int)) == 1) == 2
