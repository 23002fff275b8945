"""Following a target between two looks."""

import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.tracking.protocol import Match
from depth_tracker_ros.tracking.sparse.layer import Layer
from depth_tracker_ros.tracking.sparse.rest import Rest
from depth_tracker_ros.tracking.sparse.tracker import SparseTracker
from support import wall
from support.views import track_on, view_of


def followed(depth):
    first = view_of(wall.image())
    track = track_on(first)
    layer = Layer(first, Match(wall.TARGET, 1.5, 1.0), track, Rest(track.found))
    return layer.follow(view_of(depth, first))


@pytest.mark.parametrize("pixels", [-6, 0, 5])
def test_the_box_moves_with_its_layer(pixels):
    box = followed(wall.image(wall.moved(pixels))).box
    assert list(box) == pytest.approx(list(wall.moved(pixels)), abs=2.5)


@pytest.mark.parametrize(
    "depth",
    [
        wall.image(None),
        wall.image(wall.moved(30)),
        wall.image(wall.TARGET, (Box(0, 0, 295, 480), 1000)),
        wall.image(wall.TARGET, (wall.moved(80), 1500)),
    ],
    ids=["gone", "a leap", "cover", "a neighbour"],
)
def test_any_other_change_needs_a_look(depth):
    assert followed(depth) is None


@pytest.mark.parametrize(("rate", "looks"), [(6, 6), (15, 5), (30, 5), (60, 5)])
def test_the_network_looks_at_least_five_times_a_second(rate, looks):
    tracker, views = SparseTracker(Settings()), set()
    target = tracker.add(view := view_of(wall.image()), wall.TARGET)
    for _ in range(rate):
        view = view_of(wall.image(), view, 1 / rate)
        assert tracker.step(view, {target: []})[0].match.box.iou(wall.TARGET) > 0.9
        views.add(target.belief.track.view)
    assert len(views) == looks
