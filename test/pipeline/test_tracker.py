"""The Python interface."""

import math
from itertools import cycle, islice

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, MultiTracker, Settings, State, Tracker
from depth_tracker_ros.core.errors import FrameError, SettingError, TargetError
from support import wall


def test_it_is_idle_before_a_start_and_after_a_reset():
    tracker = Tracker()
    assert tracker.update(wall.frame(0)).state is State.IDLE
    assert tracker.start(wall.frame(1), wall.TARGET).box == wall.TARGET
    tracker.reset()
    assert tracker.update(wall.frame(2)).box is None


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (Box(10, 10, 0, 0), "no area"),
        (Box(10, 10, -5, 20), "no area"),
        (Box(math.nan, 10, 20, 20), "no area"),
        (Box(10, 10, 1, 1), "covers 1x1"),
        (Box(700, 10, 50, 50), "covers 0x50"),
        (Box(10, 10, 500, 10), "strip"),
        (Box(0, 0, 40, 40), "no depth reading"),
        (Box(450, 100, 80, 120), "bare wall"),
    ],
)
def test_a_refused_box_leaves_the_track_alone(box, cause):
    tracker, depth = Tracker(), wall.image(wall.TARGET, (Box(0, 0, 50, 50), 0))
    tracker.start(wall.frame(0, depth), wall.TARGET)
    with pytest.raises(TargetError, match=cause):
        tracker.start(wall.frame(1, depth), box)
    assert tracker.update(wall.frame(1, depth)).box.iou(wall.TARGET) > 0.95


def test_a_box_may_be_any_four_numbers():
    assert Tracker().start(wall.frame(0), np.uint8([250, 180, 120, 120])).box.area == 120 * 120


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(SettingError, match="sparse_paper"):
        Tracker(Settings(method="kcf"))


@pytest.mark.parametrize("depth", [np.zeros((4, 4, 3), np.uint16), np.zeros((4, 4), np.uint8)])
def test_an_array_that_is_not_depth_is_refused(depth):
    with pytest.raises(FrameError, match="not depth"):
        DepthFrame(depth, 0)


def test_an_image_of_another_size_gets_no_box():
    tracker = Tracker()
    tracker.start(wall.frame(0), wall.TARGET)
    result = tracker.update(DepthFrame(wall.image()[::2, ::2], wall.stamp(1)))
    assert (result.state, result.box) == (State.LOST, None)
    assert "320x240" in result.reason


def test_the_caller_may_reuse_its_buffer():
    images = [wall.image(wall.moved(4 * i) if i % 10 < 7 else None) for i in range(30)]
    buffer = images[0].copy()
    fresh, reusing = Tracker(), Tracker()
    fresh.start(wall.frame(0, images[0]), wall.TARGET)
    reusing.start(wall.frame(0, buffer), wall.TARGET)
    for index, image in enumerate(images[1:], 1):
        buffer[:] = image
        assert reusing.update(wall.frame(index, buffer)) == fresh.update(wall.frame(index, image))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("recovery", ["tld", "window"])
@pytest.mark.parametrize("seed", range(20))
def test_any_images_at_any_times_give_finite_results(seed, recovery):
    rng = np.random.default_rng(seed)
    width, height = rng.integers(8, 200, 2)

    def blocks():
        scale = rng.choice([0.002, 0.3, 3, 60])
        coarse = scale * rng.random(rng.integers(1, 9, 2))
        coarse[rng.random(coarse.shape) < rng.random() ** 3] = rng.choice([0, np.nan, np.inf, -1])
        rows, columns = np.indices((height, width))
        return coarse[rows * len(coarse) // height, columns * coarse.shape[1] // width]

    depth, stamp = np.nan_to_num(blocks(), posinf=1).clip(0.001), 0.0
    depth[:, 1:5] = 0.1 if depth[0, 0] > 1 else 3  # something to start on
    tracker = Tracker(Settings(recovery=recovery))
    tracker.start(DepthFrame(depth, stamp), Box(0, 0, *rng.uniform(6, 70, 2)))
    for _ in range(25):
        depth = blocks() if rng.random() < 0.4 else np.roll(depth, rng.integers(-3, 4), axis=1)
        stamp += rng.choice([0, 1e-6, 0.03, 0.03, 0.2, -0.1, 1e6])
        result = tracker.update(DepthFrame(depth, stamp))
        assert 0 <= result.confidence <= 1
        assert 0 <= (result.eta or 0) <= 1
        assert result.box is None or 0 < result.box.area <= width * height


def test_an_object_that_has_a_track_keeps_it_when_it_is_added_again():
    tracker = MultiTracker()
    first = tracker.add(wall.frame(0), wall.TARGET)
    assert tracker.add(wall.frame(0), wall.moved(5)).track_id == first.track_id
    (result,) = tracker.update(wall.frame(1))
    assert result.state is State.TRACKING


@pytest.mark.parametrize(("pixels", "speed"), [((0, 4), 0), (range(0, 180, 3), 3 * 30 * 1.5 / 525)])
def test_a_wavering_outline_is_no_speed_and_a_slow_drift_is(pixels, speed):
    tracker, shifts = Tracker(), list(islice(cycle(pixels), 60))
    tracker.start(wall.frame(0), wall.TARGET)
    for index, shift in enumerate(shifts, 1):
        result = tracker.update(wall.frame(index, wall.image(wall.moved(shift))))
    assert math.hypot(*result.estimate.velocity) == pytest.approx(speed, abs=0.03)
