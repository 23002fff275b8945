"""What every method must do, with every recovery. A newly registered one is tested here as well."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, Settings, State, Tracker
from depth_tracker_ros.pipeline.methods import METHODS, RECOVERIES
from depth_tracker_ros.sources.scenes import Block, Ellipsoid, Scene, Shot, room

ROOM = room(3, 3.5)
RATE = 15
HOME = (0.0, 0.0, 1.5)

every_method = pytest.mark.parametrize("method", METHODS)
every_pair = pytest.mark.parametrize(("method", "recovery"), list(product(METHODS, RECOVERIES)))
every_searching_pair = pytest.mark.parametrize(
    ("method", "recovery"), list(product(METHODS, filter(RECOVERIES.get, RECOVERIES)))
)


def shot(place, board=False):
    """A doll at `place`, or nowhere for None, and perhaps a board in front of its home."""
    objects = {"board": [Block((0, 0, 0.9), (0.6, 0.7, 0.02))] if board else []}
    if place:
        x, y, z = place
        body, head = (x, y + 0.07, z), (x, y - 0.15, z)
        objects["target"] = [Ellipsoid(body, (0.3, 0.32, 0.2)), Ellipsoid(head, (0.17, 0.18, 0.17))]
    return Shot(objects, ROOM)


@cache
def film(*shots, noisy=True):
    """Frames and labels; each of `shots` is the arguments of `shot`."""
    scene = Scene(
        lambda time, seed: shot(*shots[round(time * RATE)]),
        duration=len(shots) / RATE,
        rate=RATE,
        width=320,
        height=240,
        noisy=noisy,
    )
    return tuple(zip(*scene.labelled(), strict=True))


def stay(place, frames, board=False):
    return [(place, board)] * frames


def move(start, end, frames):
    return [(tuple(place),) for place in np.linspace(start, end, frames).tolist()]


def track(method, recovery, frames, box):
    tracker = Tracker(Settings(method=method, recovery=recovery))
    return [tracker.start(frames[0], box), *map(tracker.update, frames[1:])]


def play(method, recovery, shots, noisy=True):
    """For each frame, the overlap of the result with the truth, or None if there is no box."""
    frames, labels = film(*shots, noisy=noisy)
    results = track(method, recovery, frames, labels[0].box)
    assert all((result.box is None) == (result.state is State.LOST) for result in results)
    return [
        result.box and (result.box.iou(label.box) if label.box else 0.0)
        for result, label in zip(results, labels, strict=True)
    ]


def on_target(overlaps):
    return all(overlap is not None and overlap > 0.5 for overlap in overlaps)


@every_pair
def test_follows_a_target_that_crosses_and_approaches(method, recovery):
    assert on_target(play(method, recovery, move((-0.25, 0, 1.9), (0.15, 0.05, 1.4), 25)))


@every_method
def test_a_still_target_gives_a_still_box(method):
    frames, labels = film(*stay(HOME, 30), noisy=False)
    boxes = [list(result.box) for result in track(method, "none", frames, labels[0].box)]
    assert Box(*boxes[-1]).iou(labels[0].box) > 0.8
    assert np.ptp(boxes[5:], axis=0).max() <= 1


@every_pair
def test_a_hidden_target_is_lost_until_it_shows_again(method, recovery):
    overlaps = play(method, recovery, stay(HOME, 20) + stay(HOME, 5, board=True) + stay(HOME, 5))
    assert overlaps[20:25] == [None] * 5
    assert on_target(overlaps[-2:])


@every_pair
def test_the_wall_is_not_taken_for_a_target_that_has_gone(method, recovery):
    near_wall = (0, 0, 2.8)
    overlaps = play(method, recovery, stay(near_wall, 20) + stay(None, 15))
    assert overlaps[20:] == [None] * 15


@every_searching_pair
def test_recovery_finds_the_target_at_another_place_and_depth(method, recovery):
    overlaps = play(method, recovery, stay(HOME, 20) + stay(None, 10) + stay((0.35, 0, 1.75), 10))
    assert on_target(overlaps[-3:])


@every_pair
def test_frames_with_no_readings_lose_the_target_but_not_the_model(method, recovery):
    frames, labels = film(*stay(HOME, 12))
    blank = [DepthFrame(np.full((240, 320), np.nan), frame.stamp) for frame in frames[6:9]]
    results = track(method, recovery, [*frames[:6], *blank, *frames[9:]], labels[0].box)
    assert [result.box for result in results[6:9]] == [None] * 3
    assert results[-1].box.iou(labels[-1].box) > 0.5


@every_pair
def test_results_repeat_and_only_the_sparse_methods_have_an_eta(method, recovery):
    frames, labels = film(*stay(HOME, 7), *stay(HOME, 2, board=True), *stay(HOME, 2))
    results = track(method, recovery, frames, labels[0].box)
    assert results == track(method, recovery, frames, labels[0].box)
    assert all(0 <= result.confidence <= 1 for result in results)
    assert {result.eta is not None for result in results[:7]} == {METHODS[method].has_eta}


@every_pair
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "box", [Box(0, 0, 6, 6), Box(0, 0, 320, 240), Box(300, 20, 20, 220)], ids=str
)
def test_an_awkward_box_on_a_stepped_wall_gives_finite_results(method, recovery, box):
    wall = np.full((240, 320), 2000, np.uint16)
    wall[:, :4] = wall[:, 305:] = 1900
    depths = [wall] * 6 + [wall // 2, wall]
    frames = [DepthFrame(depth, index / RATE) for index, depth in enumerate(depths)]
    for result in track(method, recovery, frames, box):
        assert np.isfinite([result.confidence, *(result.box or ())]).all()
