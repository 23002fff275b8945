from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, Camera, DepthFrame, Result, State
from depth_tracker_ros.core.result import Occlusion
from depth_tracker_ros.drawing.estimates import LOOK_AHEAD, draw_estimate
from depth_tracker_ros.drawing.overlay import STATE_COLOURS, STATUS_HEIGHT, colourise, draw
from depth_tracker_ros.drawing.pen import Pen
from depth_tracker_ros.sources.scenes import Viewpoint
from support.estimates import estimate
from support.wall import CAMERA

WALL = DepthFrame(np.full((480, 640), 3000, np.uint16), 0.0)
CALIBRATED = replace(WALL, camera=CAMERA)
BOX = Box(280, 180, 80, 120)


def changed(result):
    """Pixels below the status line that the result altered."""
    difference = (draw(WALL, result) != colourise(WALL)).any(axis=2)
    difference[:40] = False
    return difference


@pytest.mark.parametrize("state", [State.TRACKING, State.PARTLY_OCCLUDED])
def test_the_box_is_outlined_in_the_colour_of_its_state(state):
    image = draw(WALL, Result(state, BOX, 0.1, 0.9))
    assert tuple(image[180, 320]) == tuple(image[240, 359]) == STATE_COLOURS[state]
    assert not changed(Result(state, BOX))[190:290, 290:350].any()


def test_no_box_is_drawn_while_lost():
    assert not changed(Result(State.LOST, eta=0.9)).any()


def test_the_status_line_shows_state_and_eta():
    results = [Result(state) for state in State] + [Result(State.LOST, eta=n) for n in (0.7, 0.9)]
    assert len({draw(WALL, result)[:30].tobytes() for result in results}) == len(results)


@pytest.mark.parametrize("x", [280, -60, 620, 700])
def test_exactly_the_occluded_pixels_are_tinted(x):
    occlusion = Occlusion(Box(x, 180, 80, 120), np.array([[False, True], [False, False]]))
    expected = np.zeros((480, 640), bool)
    expected[180:240, max(x + 40, 0) : x + 80] = True
    assert np.array_equal(changed(Result(State.LOST, occlusion=occlusion)), expected)


def test_metres_and_millimetres_look_alike_and_holes_are_black():
    metres = np.array([[0.5, 1.5, 6.0, 0.0, np.nan, np.inf, -np.inf]], np.float32)
    millimetres = np.array([[500, 1500, 6000, 0, 0, 65535, 0]], np.uint16)
    image = colourise(DepthFrame(metres, 0.0))
    assert np.array_equal(image, colourise(DepthFrame(millimetres, 0.0)))
    assert image[0, :3].any(axis=1).all()
    assert not image[0, 3:].any()


@pytest.mark.parametrize("shape", [(1, 1), (7, 500), (240, 424), (720, 1280)])
def test_any_size_of_image_is_drawn(shape):
    frame = DepthFrame(np.full(shape, 1.5, np.float32), 0.0)
    image = draw(frame, Result(State.TRACKING, BOX, 0.5, 1.0, (0, 0, 1.5)))
    assert (image.shape, image.dtype) == ((*shape, 3), np.uint8)


def on_wall(result, frame=CALIBRATED):
    """The columns and rows that the result altered, below the status line."""
    rows, columns = np.nonzero((draw(frame, result) != colourise(frame)).any(axis=2)[40:])
    return columns, rows + 40


def test_a_lost_target_gets_a_ring_of_its_uncertainty_in_no_states_colour():
    result = Result(State.LOST, estimate=estimate((0.4, 0, 2), sigma=0.2))
    columns, rows = on_wall(result)
    assert (columns.min() + columns.max()) / 2 == pytest.approx(320 + 525 * 0.2, abs=8)
    assert np.ptp(rows) / 2 == pytest.approx(525 * 2.45 * 0.2 / 2, abs=6)
    below_status = draw(CALIBRATED, result)[40:]
    assert not any((below_status == colour).all(axis=2).any() for colour in STATE_COLOURS.values())


@pytest.mark.parametrize("position", [(-5, 0, 1), (-1, 0, -3), (-2, 0, 0)])
def test_a_target_out_of_view_is_pointed_at_from_the_edge(position):
    columns, _ = on_wall(Result(State.LOST, estimate=estimate(position)))
    assert 0 < columns.max() < 160


def test_an_arrow_shows_the_velocity():
    moving = Result(State.TRACKING, BOX, estimate=estimate((0, 0, 2), velocity=(1, 0, 0)))
    assert on_wall(moving)[0].max() == pytest.approx(320 + 525 * LOOK_AHEAD / 2, abs=4)
    assert on_wall(replace(moving, estimate=estimate((0, 0, 2))))[0].max() < 400


def test_an_estimate_in_the_world_is_placed_through_the_pose():
    pose = Viewpoint((3, -1, 4), yaw=1, pitch=0.2, roll=2).pose
    frame = replace(CALIBRATED, pose=pose)
    relative = Result(State.LOST, estimate=estimate((0.4, 0, 2)))
    in_world = Result(State.LOST, estimate=estimate((pose @ (0.4, 0, 2, 1))[:3], in_world=True))
    for expected, drawn in zip(on_wall(relative), on_wall(in_world, frame), strict=True):
        assert (drawn.min(), drawn.max()) == pytest.approx((expected.min(), expected.max()), abs=3)
    assert not on_wall(in_world)[0].size


def test_every_target_is_drawn_and_the_first_has_the_status_line():
    first = Result(State.TRACKING, BOX, track_id="1")
    second = Result(State.PARTLY_OCCLUDED, Box(60, 100, 50, 50), track_id="2")
    image = draw(WALL, [first, second])
    assert tuple(image[180, 320]) == STATE_COLOURS[first.state]
    assert tuple(image[100, 80]) == STATE_COLOURS[second.state]
    assert np.array_equal(image[:30], draw(WALL, first)[:30])
    assert np.array_equal(draw(WALL, []), draw(WALL, Result(State.IDLE)))


@pytest.mark.parametrize("shape", [(1, 1), (7, 500), (240, 424)])
@pytest.mark.parametrize("position", [(0, 0, 0), (0, 0, 0.11), (1e9, 0, 1), (0, 0, -2)])
@pytest.mark.parametrize("sigma", [0, 1e6])
def test_any_estimate_is_drawn(shape, position, sigma):
    frame = DepthFrame(np.ones(shape, np.float32), 0.0, Camera.like_kinect(*shape[::-1]))
    wild = estimate(position, (1e7, 0, -30), sigma)
    results = [Result(State.LOST, estimate=wild), Result(State.TRACKING, BOX, estimate=wild)]
    assert draw(frame, results).shape == (*shape, 3)


@pytest.mark.parametrize("top", [0, 20, 35])
def test_the_id_of_a_box_at_the_top_is_clear_of_the_status_line(top):
    first = Result(State.TRACKING, BOX, track_id="1")
    high = Result(State.TRACKING, Box(60, top, 90, 200), track_id="2")
    named, unnamed = (draw(WALL, [first, replace(high, track_id=name)]) for name in ("2", ""))
    rows = np.nonzero((named != unnamed).any(axis=2))[0]
    assert rows.min() >= STATUS_HEIGHT and rows.max() < 80


def test_captions_cover_neither_a_chevron_nor_each_other():
    pen = Pen(colourise(CALIBRATED))
    lost = [Result(State.LOST, estimate=estimate((-5, y, 1))) for y in (0, 0.6)]
    marks = [draw_estimate(pen, CALIBRATED, result) for result in lost]
    drawn = (pen.image != colourise(CALIBRATED)).any(axis=2)
    for caption in marks:
        before = pen.image.copy()
        pen.caption(*caption)
        written = (pen.image != before).any(axis=2)
        assert written.any() and not (written & drawn).any()
        drawn |= written
