import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.sources.scenes import (
    SCENES,
    Block,
    Capsule,
    Ellipsoid,
    Plane,
    Scene,
    Shot,
    Viewpoint,
    person,
    rooms,
    rotation,
)

WALL = (Plane((0, 0, 3), (0, 0, 1)),)
FOCAL = Scene(None).camera.fx
TURNED = rotation(0.5, -0.3, 0.8)


def still(*target, other=(), scenery=WALL, noisy=False, **shot):
    return Scene(lambda *_: Shot({"target": target, "other": other}, scenery, **shot), noisy=noisy)


def card(x, z, width=0.5, height=0.5):
    return Block((x, 0, z + 0.0005), (width, height, 0.001))


def points_of(scene):
    depth = scene.frame(0).metres()
    rows, columns = np.nonzero(depth)
    assert len(rows) > 2000
    return scene.camera.back_project(np.column_stack([columns, rows]), depth[rows, columns])


def small(name, **changes):
    return replace(SCENES[name], width=160, height=120, **changes)


@pytest.mark.parametrize(("kind", "norm"), [(Ellipsoid, 2), (Block, np.inf)])
def test_rendered_points_lie_on_the_near_side_of_the_solid(kind, norm):
    centre, size = np.array([0.2, -0.1, 2.0]), np.array([0.8, 0.5, 0.6])
    points = points_of(still(kind(centre, size, TURNED), scenery=()))

    def radius(points):
        return np.linalg.norm((points - centre) @ TURNED / (size / 2), norm, axis=1)

    assert radius(points) == pytest.approx(1, abs=0.004)
    assert radius(points * 0.99).min() > 1


@pytest.mark.parametrize("end", [(0.4, 0.2, 2.0), (-0.2, 0.1, 3.0), (-0.3, -0.1, 1.0)])
def test_rendered_points_lie_on_the_capsule(end):
    start = np.array([-0.2, 0.0, 1.5])
    points, axis = points_of(still(Capsule(start, end, 0.1), scenery=())), end - start
    nearest = start + ((points - start) @ axis / (axis @ axis)).clip(0, 1)[:, None] * axis
    assert np.linalg.norm(points - nearest, axis=1) == pytest.approx(0.1, abs=0.002)


def test_a_label_is_the_pinhole_projection():
    label = still(card(0.25, 2.0)).label(0)
    assert tuple(label.box) == pytest.approx((320, 240 - FOCAL / 8, FOCAL / 4, FOCAL / 4), abs=1)
    assert label.position == pytest.approx((0.25, 0, 2.0), abs=0.003)
    assert label.covered == 0


def test_turning_the_camera_right_moves_things_left():
    ball = Ellipsoid((0, 0, 2), (0.1, 0.1, 0.1))
    box = still(ball, viewpoint=Viewpoint(yaw=0.2)).label(0).box
    assert box.centre == pytest.approx((320 - FOCAL * math.tan(0.2), 240), abs=1)


@pytest.mark.parametrize("share", [0.25, 0.5, 0.8, 0.9, 1.0])
def test_a_label_holds_the_visible_part_until_nearly_nothing_is_left(share):
    label = still(card(0.25, 2.0), other=[card(share / 4 - 0.25, 1.0)]).label(0)
    assert label.covered == pytest.approx(share, abs=0.01)
    if share > 0.85:
        assert label.box is None
        assert label.position is None
    else:
        assert label.box.w == pytest.approx((1 - share) * FOCAL / 4, abs=1)


@pytest.mark.parametrize(("inside", "has_box"), [(0.5, True), (0.08, False), (-1, False)])
def test_leaving_the_view_ends_the_label_but_is_not_cover(inside, has_box):
    label = still(card(2 * 320 / FOCAL + 0.25 - 0.5 * inside, 2.0)).label(0)
    assert (label.box is not None, label.covered) == (has_box, 0)


def test_a_person_has_the_stated_height():
    box = still(*person((0, 0.9, 4), stature=1.8), scenery=()).label(0).box
    assert box.h * 4 / FOCAL == pytest.approx(1.8, abs=0.06)
    assert 0.45 < box.w * 4 / FOCAL < 0.62


@pytest.mark.parametrize("z", [1.0, 2.0, 4.0])
def test_noise_and_steps_grow_with_the_square_of_depth(z):
    depth = still(card(0, z, 9, 9), scenery=(), noisy=True).frame(0).metres()
    readings = depth[depth > 0]
    assert 0.99 < readings.size / depth.size < 1
    assert readings.mean() == pytest.approx(z, rel=0.002)
    assert readings.std() == pytest.approx(0.0016 * z**2, rel=0.2)
    assert np.diff(np.unique(readings)).mean() == pytest.approx(0.00285 * z**2, rel=0.1)


def test_a_near_object_casts_a_shadow_on_one_side():
    scene = still(card(0, 1.0), noisy=True)
    x, _, w, _ = map(int, scene.first_box)
    holes = (scene.frame(0).depth[150:330] == 0).mean(axis=0)
    assert holes[x + w :].sum() == pytest.approx(FOCAL * 0.075 * (1 - 1 / 3), abs=3)
    assert holes[:x].sum() < 2


def test_sunlight_leaves_few_readings():
    frame = still(card(0, 1.0), noisy=True, sunlight=[card(0, 0.9, 0.2, 0.2)]).frame(0)
    assert 0.7 < (frame.sample(Box.around(320, 240, 100, 100), 100, 100) == 0).mean() < 1


@pytest.mark.parametrize("name", SCENES)
def test_frames_depend_on_the_seed_and_not_on_the_order_of_reading(name):
    scene = small(name, duration=0.2)
    frames, labels = zip(*scene.labelled(), strict=True)
    assert len(frames) == len(scene) == 6
    assert np.array_equal(scene.frame(3).depth, frames[3].depth)
    assert scene.label(3) == labels[3]
    assert not np.array_equal(replace(scene, seed=1).frame(3).depth, frames[3].depth)


@pytest.mark.parametrize("name", SCENES)
def test_rate_and_resolution_do_not_change_what_happens(name):
    slow = replace(SCENES[name], rate=5, width=320, height=240)
    fast = replace(SCENES[name], rate=60, width=1280, height=720)
    coarse, fine = slow.label(10), fast.label(120)
    assert coarse.position == pytest.approx(fine.position, abs=0.02)
    assert coarse.box.h * fast.camera.fy / slow.camera.fy == pytest.approx(fine.box.h, abs=6)


def test_the_demo_target_approaches_hides_and_returns():
    labels = [label for _, label in small("demo", rate=10).labelled()]
    hidden = [label.box is None for label in labels]
    first_hidden = hidden.index(True)
    assert labels[first_hidden - 1].position[2] < labels[0].position[2] - 1
    assert 3 < sum(hidden) < 30
    assert not hidden[-1]


def test_the_driver_stays_before_the_headrest_and_never_repeats():
    scene = small("driver", rate=0.1, duration=600)
    heads = [scene.label(index) for index in range(len(scene))]
    depths = [head.position[2] for head in heads if head.box]
    assert np.median(depths) == pytest.approx(0.7, abs=0.04)
    assert len(set(depths)) == len(depths) > 55
    assert max(head.covered for head in heads) > 0.3
    assert 0.1 < scene.label(0, "headrest").position[2] - depths[0] < 0.3


def test_the_driver_moves_without_jumps():
    script = SCENES["driver"].script
    shots = [script(time, 0).objects for time in np.arange(0, 45, 0.05)]
    head = np.array([shot["target"][2].centre for shot in shots])  # the nose
    hands = np.array([[shot["arms"][2].centre, shot["arms"][5].centre] for shot in shots])
    assert np.linalg.norm(np.diff(head, axis=0), axis=-1).max() / 0.05 < 0.8
    assert np.linalg.norm(np.diff(hands, axis=0), axis=-1).max() / 0.05 < 1.5


def test_people_cross_before_the_leader_and_never_walk_through():
    covered = [label.covered for _, label in small("crossing", rate=4).labelled()]
    assert covered[0] == 0
    assert np.count_nonzero(np.diff(np.greater(covered, 0.3).astype(int)) == 1) >= 3
    times = np.arange(0, 30, 0.1)
    leader = np.array([rooms.LEADER.place(time) for time in times])
    for walker in rooms.PASSERS_BY.values():
        route = np.array([walker.place(time) for time in times])
        assert np.linalg.norm(leader[:, None] - route, axis=2).min() > 0.45
