import math

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame
from depth_tracker_ros.sources.scenes import Block, Mount, Scene, Shot, room
from depth_tracker_ros.sources.scenes.course import Course
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.sparse.proposals import best_apart, standing_out
from depth_tracker_ros.tracking.sparse.spans import profiles, trimmed_span
from depth_tracker_ros.tracking.sparse.upright import Upright
from depth_tracker_ros.tracking.sparse.window import HOLE, LEVEL, OUTSIDE, centre_and_size
from depth_tracker_ros.tracking.view import View
from support import wall
from support.views import mask_of, window_of

ROLLS = 0, math.pi / 2, math.pi, -math.pi / 2


def codes_of(window):
    return window.encode(window.depth())


def test_a_thing_looks_the_same_at_any_range():
    far_box = wall.TARGET.scaled(1 / 2)
    near = window_of(wall.image(wall=1800))
    far = window_of(wall.image(None, (far_box, 3000), wall=3300), far_box, 3.0)
    assert np.mean(codes_of(near) == codes_of(far)) > 0.97


def test_codes_rise_with_depth_and_name_holes_and_the_images_edge():
    box = wall.moved(-280)
    window = window_of(wall.image(box, (Box(100, 0, 50, 480), 0)), box)
    assert codes_of(window)[32, [0, 32, 58]].tolist() == [OUTSIDE, LEVEL, HOLE]
    ramp = window.encode(np.linspace(0.1, 9, 500, dtype=np.float32)[None])[0].astype(int)
    assert np.diff(ramp).min() == 0 and OUTSIDE < ramp[0] < LEVEL < ramp[-1]


@pytest.mark.parametrize("shift", [0, 3.3, -17.9])
def test_a_mask_keeps_its_area_centre_and_size_from_window_to_window(shift):
    first = window_of(wall.image())
    second = window_of(wall.image(), wall.moved(shift).scaled(1.2))
    mask = second.redraw(mask_of(first), first.box)
    assert mask.mean() * second.box.area == pytest.approx(wall.TARGET.area, rel=1e-4)
    place, size = centre_and_size(mask, second, 1.5)
    assert place == pytest.approx(first.place, abs=0.1)
    assert size == pytest.approx(first.size, rel=0.04)


def test_a_trimmed_span_is_exact_for_a_rectangle_and_ignores_a_thin_arm():
    mask = np.zeros((100, 100), np.uint8)
    mask[10:90, 30:50] = 1
    assert trimmed_span(profiles(mask)[0], 0.04) == pytest.approx((30, 50))
    mask[40, 50:] = 1
    assert trimmed_span(profiles(mask)[0], 0.04) == pytest.approx((30, 50), abs=1)


def test_what_stands_out_at_a_size_is_proposed_once_and_a_wall_never():
    size, taken = window_of(wall.image()).size, [(*wall.TARGET.centre, 1.5)]
    frame, bare = wall.frame(0), wall.frame(0, wall.image(None))
    found = standing_out(frame, size, frame.bounds)
    u, v, z = next(best_apart(frame, *found, size, []))
    left, top, right, bottom = wall.TARGET.scaled(1 / 2).edges
    assert left < u < right and top < v < bottom and z == pytest.approx(1.5)
    assert all(math.dist(place, taken[0]) > 40 for place in best_apart(frame, *found, size, taken))
    assert not len(standing_out(bare, size, bare.bounds)[0])


def crate_seen_from(pitch, roll):
    viewpoint = Mount(0.9, pitch, roll).viewpoint(Course.at(0, 0)(0))
    shot = Shot(
        {"target": [Block((0.4, -0.3, 3), (0.4, 0.6, 0.4))]}, room(6, 7, floor=0), viewpoint
    )
    scene = Scene(lambda *_: shot, 1, width=320, height=240)
    frame = DepthFrame(scene.frame(0).depth, 0, scene.camera, pose=viewpoint.pose)
    return View(frame, Odometry(frame)), scene.first_box


@pytest.mark.parametrize("roll", ROLLS)
@pytest.mark.parametrize("pitch", [0, -0.3])
def test_the_floor_is_found_however_the_camera_is_mounted(pitch, roll):
    view, _ = crate_seen_from(pitch, roll)
    assert view.ground @ view.pose[:, 3] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("roll", ROLLS)
def test_an_upright_view_shows_the_same_world_with_up_at_the_top(roll):
    given, box = crate_seen_from(0, roll)
    upright = Upright(given)
    view, turned = upright.view, upright.box(box)
    assert view.up == pytest.approx((0, -1, 0), abs=1e-6)
    assert turned.h > turned.w and list(upright.given_box(turned)) == pytest.approx(list(box))
    assert view.point((*turned.centre, 3)) == pytest.approx(given.point((*box.centre, 3)))
    assert view.frame.sample(turned, 9, 9).sum() == pytest.approx(
        given.frame.sample(box, 9, 9).sum(), rel=0.1
    )
    assert given.pose[:3, :3] @ upright.given_vector((1, 2, 3)) == pytest.approx(
        view.pose[:3, :3] @ (1, 2, 3)
    )
