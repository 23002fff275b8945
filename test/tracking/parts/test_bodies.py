"""The floor, the bodies that stand on it, and where they are cut."""

import math

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame
from depth_tracker_ros.sources.scenes import Block, Mount, Scene, Shot, room
from depth_tracker_ros.sources.scenes.course import Course
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.spans import profiles, trimmed_span
from depth_tracker_ros.tracking.view import View
from support import wall
from support.views import body_at, view_of


def test_a_trimmed_span_is_exact_for_a_rectangle_and_ignores_a_whisker():
    mask = np.zeros((40, 60), np.uint8)
    mask[10:30, 20:40] = 1
    assert [trimmed_span(passed, 0.1) for passed in profiles(mask)] == [(20, 40), (10, 30)]
    mask[15, 40:] = 1
    assert trimmed_span(profiles(mask)[0], 0.1) == pytest.approx((20, 40), abs=1.5)


def test_places_and_points_are_inverses():
    view, places = view_of(wall.image()), np.array([[10.0, 400, 2], [320, 240, 0.7]])
    assert view.places(view.points(places)) == pytest.approx(places)
    assert view.point(places[0]) == pytest.approx(view.points(places)[0])
    assert view.place(view.point(places[0])) == pytest.approx(places[0])


@pytest.mark.parametrize("roll", [0, math.pi / 2, math.pi])
@pytest.mark.parametrize("pitch", [0, -0.4])
def test_the_floor_parts_what_stands_on_it_however_the_camera_is_mounted(pitch, roll):
    viewpoint = Mount(0.9, pitch, roll).viewpoint(Course.at(0, 0)(0))
    floor = viewpoint.position[1] + 0.9
    crates = [Block((x, floor - 0.3, 3), (0.4, 0.6, 0.4)) for x in (-0.5, 0.5)]
    shot = Shot({"target": crates}, room(6, 7, floor=floor), viewpoint)
    frame = Scene(lambda *_: shot, 1, width=320, height=240).frame(0)
    frame = DepthFrame(frame.depth, 0, frame.camera, pose=viewpoint.pose)
    view = View(frame, Odometry(frame))
    assert 1 / np.linalg.norm(view.floor) == pytest.approx(0.9, abs=0.03)
    near = [body for body in view.bodies if body.place[2] < 3.4 and 0.1 < body.area < 0.4]
    assert len(near) == 2


def test_a_body_is_measured_in_metres():
    body = body_at(view_of(wall.image()), 1.5)
    assert body.place == pytest.approx((*wall.TARGET.centre, 1.5))
    assert body.size == pytest.approx((80 * 1.5 / 525, 120 * 1.5 / 525))
    assert body.bounds == ((280, 360), (180, 300))
    assert body.share_inside(Box(280, 180, 40, 120)) == 0.5
    assert body.without(Box(280, 180, 40, 120)).bounds == ((320, 360), (180, 300))


@pytest.mark.parametrize(
    ("depth", "edges"),
    [
        (wall.image(), ((False, False), (False, False))),
        (wall.image(wall.TARGET, (Box(340, 0, 99, 480), 1000)), ((False, True), (False, False))),
        (wall.image(wall.TARGET, (Box(0, 260, 640, 99), 1000)), ((False, False), (False, True))),
        (wall.image(wall.TARGET, (Box(360, 0, 99, 480), 2000)), ((False, False), (False, False))),
        (wall.image(wall.moved(-300)), ((True, False), (False, False))),
    ],
    ids=["free", "covered at the right", "covered below", "before something", "at the edge"],
)
def test_only_something_nearer_or_the_images_edge_cuts_a_body(depth, edges):
    assert body_at(view_of(depth), 1.5).cuts.edges == edges
