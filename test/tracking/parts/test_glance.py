"""The cheap frames between two full ones."""

import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.tracking.protocol import Match
from depth_tracker_ros.tracking.sparse.glance import Glance
from depth_tracker_ros.tracking.sparse.grid import Grid
from depth_tracker_ros.tracking.sparse.sighting import Sighting
from support import wall
from support.views import track_on, view_of, window_of

WINDOW = window_of(wall.TARGET)


def glance_at(depth):
    view = view_of(wall.image())
    sighting = Sighting(track_on(view), WINDOW, view.point(WINDOW.place), 0, 0, None, False)
    glance = Glance(view, Grid(WINDOW.size, 20), sighting, Match(wall.TARGET, 1.5, 1.0, 0.0))
    return glance.follow(view_of(depth, view), WINDOW.place)


@pytest.mark.parametrize("pixels", [0, 7, -15])
def test_the_box_shifts_with_the_thing(pixels):
    _, match = glance_at(wall.image(wall.moved(pixels)))
    assert tuple(match.box) == pytest.approx(tuple(wall.moved(pixels)), abs=2.5)


def test_the_box_shrinks_as_the_thing_recedes():
    smaller = wall.TARGET.scaled(1.5 / 1.55)
    place, match = glance_at(wall.image(None, (smaller, 1550)))
    assert place[2] == pytest.approx(1.55, abs=0.002)
    assert match.box.h == pytest.approx(smaller.h, abs=0.5)


@pytest.mark.parametrize(
    "depth",
    [
        pytest.param(wall.image(None), id="gone"),
        pytest.param(wall.image(wall.moved(60)), id="leapt"),
        pytest.param(wall.image(wall.TARGET, (Box(280, 180, 80, 12), 1000)), id="a tenth covered"),
        pytest.param(wall.image(wall.TARGET, (wall.TARGET.scaled(2), 1500)), id="merged"),
    ],
)
def test_any_other_change_needs_a_full_frame(depth):
    assert glance_at(depth) is None
