"""A target's extent, its stature, its first window and its reported box."""

import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.tracking.sparse.extent import Extent
from depth_tracker_ros.tracking.sparse.first_box import first_window
from depth_tracker_ros.tracking.sparse.framing import Framing
from depth_tracker_ros.tracking.sparse.stature import Stature
from support import wall
from support.views import body_at, view_of, window_of

WHOLE = window_of(wall.TARGET)
ARM = Box(360, 230, 280, 16), 1500


def fit_in(depth):
    view = view_of(depth)
    return view, Extent(WHOLE.size).fit(view, body_at(view, 1.5), WHOLE.place)


def test_the_whole_is_placed_from_the_edge_that_shows():
    _, fit = fit_in(wall.image(wall.moved(20), (Box(340, 0, 99, 480), 1000)))
    assert fit.window.place == pytest.approx((340, 240, 1.5), abs=1)
    assert fit.showing == pytest.approx(0.5, abs=0.06)
    assert fit.misfit < 0.1


def test_the_pieces_above_and_below_a_rail_are_one_body():
    _, fit = fit_in(wall.image(wall.TARGET, (Box(0, 216, 640, 4), 1000)))
    assert fit.body.bounds[1] == (180, 300)


def test_height_counts_for_more_than_width():
    narrow, short = (fit_in(wall.image(Box(280, 180, *size)))[1] for size in [(56, 120), (80, 84)])
    assert narrow.misfit < 4 < 10 < short.misfit


def test_a_side_that_was_never_seen_whole_grows_at_once():
    view = view_of(wall.image())
    torso = WHOLE.size[0], WHOLE.size[1] / 1.5
    closed, opened = Extent(torso), Extent(torso, (False, True))
    for extent in [closed, opened] * 15:
        extent.learn(extent.fit(view, body_at(view, 1.5), WHOLE.place), 1 / 30)
    assert closed.usual[1] < 0.9 * WHOLE.size[1] < opened.usual[1]


def test_stature_tells_a_child_from_an_adult_whose_feet_do_not_show():
    def seen(top):
        view = view_of(wall.image(Box(280, top, 160, 480)))
        return view, body_at(view, 1.5)

    stature = Stature(height=1.2)
    stature.learn(*seen(60), 0.1)
    assert stature.misfit(*seen(68)) < 1 < 8 < stature.misfit(*seen(200))
    assert stature.shortfall(*seen(10)) == 0


@pytest.mark.parametrize("scale", [0.8, 1.25])
def test_a_free_body_repairs_a_rough_box(scale):
    window, body = first_window(view_of(wall.image()), wall.moved(6).scaled(scale), True)
    assert body
    assert window.size == pytest.approx(WHOLE.size)


def test_a_box_inside_a_held_thing_grows_to_its_outline_and_leaves_the_arm():
    view = view_of(wall.image(wall.TARGET, ARM))
    window, body = first_window(view, wall.TARGET.scaled(0.6), True)
    assert not body
    assert window.box(view).iou(wall.TARGET) > 0.85


def test_the_box_leaves_out_most_of_an_outstretched_arm():
    first, fit = fit_in(wall.image())
    framing = Framing(first, wall.TARGET, WHOLE, fit.body)
    assert framing.box(first, fit) == wall.TARGET
    reaching = fit_in(wall.image(wall.TARGET, (Box(360, 230, 80, 12), 1500)))
    assert framing.box(*reaching).iou(wall.TARGET) > 0.75
