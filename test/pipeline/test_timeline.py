import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depth_tracker_ros import DepthFrame
from depth_tracker_ros.pipeline.timeline import Event, Timeline

quick = settings(derandomize=True, max_examples=60, deadline=None)
rates = st.sampled_from([5, 15, 30, 90])
starts = st.sampled_from([5000.0, 1.7e9])
places = st.integers(3, 30)
leaps = st.sampled_from([-4260, -61.3, -0.8, 7.77, 4260])


def picture(index, seed=0):
    """A noisy plate that moves a pixel a frame."""
    depth = np.random.default_rng([index, seed]).integers(2990, 3010, (120, 160)).astype(np.uint16)
    depth[30:90, index : index + 40] = 1500
    return depth


def film(rate=30, start=5000.0, length=40):
    return [DepthFrame(picture(index), round(start + index / rate, 6)) for index in range(length)]


def shifted(frames, seconds):
    return [DepthFrame(frame.depth, round(frame.stamp + seconds, 6)) for frame in frames]


def ticks_of(frames, rate=30):
    timeline = Timeline()
    return [timeline.advance(frame, "a", index / rate) for index, frame in enumerate(frames)]


def unusual(ticks):
    return {index: tick.event for index, tick in enumerate(ticks) if tick.event is not Event.NEXT}


@quick
@given(starts, st.lists(st.floats(0.001, 4.9), min_size=1, max_size=30))
def test_rising_stamps_are_believed(start, steps):
    stamps, timeline = start + np.cumsum([0, *steps]), Timeline()
    ticks = [timeline.advance(DepthFrame(picture(0), stamp)) for stamp in stamps]
    assert not unusual(ticks)
    assert [tick.elapsed for tick in ticks[1:]] == pytest.approx(steps, abs=2e-6)
    assert timeline.time == stamps[-1]


@quick
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0.03, 5, 5.03, 5.07, 5.4, 9, 1e9]) | st.floats(0, 2e9),
            st.integers(0, 3),
            st.sampled_from("aaab"),
        ),
        max_size=30,
    )
)
def test_whatever_comes_time_only_rises(stream):
    timeline, times = Timeline(), []
    for stamp, index, frame_id in stream:
        tick = timeline.advance(DepthFrame(picture(30 * index), stamp), frame_id)
        assert 0 < tick.elapsed < np.inf
        if tick.event in (Event.SEEK, Event.NEW_CAMERA):
            times.clear()
        if tick.event not in (Event.REPEAT, Event.OTHER_CAMERA):
            times.append(timeline.time)
            assert times == sorted(set(times))


@quick
@given(rates, starts, places, st.integers(1, 20))
def test_a_repeated_frame_is_as_if_it_had_not_come(rate, start, at, times):
    frames = film(rate, start)
    ticks = ticks_of(frames[:at] + [frames[at - 1]] * times + frames[at:], rate)
    assert {tick.event for tick in ticks[at : at + times]} == {Event.REPEAT}
    assert ticks[:at] + ticks[at + times :] == ticks_of(frames, rate)


@quick
@given(rates, starts, places, leaps | st.just(None))
def test_one_wrong_stamp_costs_neither_the_track_nor_time(rate, start, at, leap):
    frames = film(rate, start)
    frames[at] = DepthFrame(frames[at].depth, frames[at].stamp + leap + 1e-4 if leap else 0.0)
    ticks = ticks_of(frames, rate)
    assert unusual(ticks).keys() <= {at, at + 1}
    assert Event.SEEK not in unusual(ticks).values()
    assert sum(tick.elapsed for tick in ticks[1:]) == pytest.approx(39 / rate, abs=2 / rate)


@quick
@given(rates, starts, st.integers(26, 35), leaps)
def test_a_clock_that_is_set_leaves_the_film_unbroken(rate, start, at, leap):
    frames = film(rate, start)
    ticks = ticks_of(frames[:at] + shifted(frames[at:], leap), rate)
    assert unusual(ticks) == {at: Event.CLOCK_SET}
    assert [tick.elapsed for tick in ticks[at:]] == pytest.approx([1 / rate] * (40 - at), rel=0.2)


@quick
@given(st.sampled_from([5, 15, 30]), starts, st.integers(0, 30))
def test_a_return_to_frames_already_seen_is_a_seek_however_still_the_scene(rate, start, to):
    frames = [DepthFrame(picture(0), frame.stamp) for frame in film(rate, start)]
    assert unusual(ticks_of(frames + frames[to:], rate)) == {40: Event.SEEK}


@pytest.mark.parametrize("start", [0.0, 5000.0])
@pytest.mark.parametrize("length", [2, 5, 40])
def test_a_lap_of_any_length_is_a_loop(start, length):
    ticks = ticks_of(film(start=start, length=length) * 3)
    assert unusual(ticks) == {length: Event.SEEK, 2 * length: Event.SEEK}


def test_a_simulator_that_restarts_with_fresh_noise_is_a_loop():
    laps = [DepthFrame(picture(0, seed), 1 + seed % 20 / 30) for seed in range(40)]
    assert unusual(ticks_of(laps)) == {20: Event.SEEK}


def test_a_step_back_to_another_view_is_a_seek():
    frames = film(length=60)
    assert unusual(ticks_of(frames[30:] + frames[:10])) == {30: Event.SEEK}


def test_a_loop_is_seen_even_if_the_clock_was_set_within_it():
    frames = film()
    lap = frames[:20] + shifted(frames[20:], -4260)
    assert unusual(ticks_of(lap * 2)) == {20: Event.CLOCK_SET, 40: Event.SEEK, 60: Event.CLOCK_SET}


@pytest.mark.parametrize(("index", "arrival"), [(10, 60.0), (60, 0.33)])
def test_a_long_gap_is_believed_if_the_frames_paused_or_the_view_changed(index, arrival):
    timeline = Timeline()
    for number, frame in enumerate(film(length=10)):
        timeline.advance(frame, arrival=number / 30)
    assert timeline.advance(DepthFrame(picture(index), 5060.3), arrival=arrival) == (Event.NEXT, 60)


@pytest.mark.parametrize("stamp", [0.0, 7.0])
def test_new_images_under_a_stamp_that_never_moves_are_input(stamp):
    ticks = ticks_of([DepthFrame(picture(index), stamp) for index in range(40)])
    assert {tick.event for tick in ticks[1:]} == {Event.STRAY}
    assert [tick.elapsed for tick in ticks[1:]] == pytest.approx([1 / 30] * 39)


@quick
@given(st.lists(st.integers(0, 8), min_size=40, max_size=40), st.floats(-100, 100))
def test_a_second_camera_changes_nothing_while_the_first_is_live(counts, offset):
    timeline, ticks = Timeline(), []
    for index, (frame, count) in enumerate(zip(film(), counts, strict=True)):
        ticks.append(timeline.advance(frame, "a", index / 30, patience=1))
        for other in shifted([frame] * count, offset):
            assert timeline.advance(other, "b", index / 30, patience=1).event is Event.OTHER_CAMERA
    assert ticks == ticks_of(film())


def test_a_second_camera_takes_over_once_the_first_is_silent():
    timeline = Timeline()
    timeline.advance(film()[0], "/a", 0)
    events = [timeline.advance(f, "b", i / 30, patience=1).event for i, f in enumerate(film())]
    assert events == [Event.OTHER_CAMERA] * 31 + [Event.NEW_CAMERA] + [Event.NEXT] * 8


@quick
@given(rates, st.sampled_from([0.0, 7.0]), st.sampled_from([1, 3]), st.sampled_from([0, 3.0]))
def test_under_such_a_stamp_time_is_that_of_the_arrivals(rate, stamp, burst, gap):
    timeline = Timeline()
    arrivals = [9 + index // burst * burst / rate + gap * (index > 20) for index in range(40)]
    ticks = [
        timeline.advance(DepthFrame(picture(i), stamp), "a", t) for i, t in enumerate(arrivals)
    ]
    assert sum(tick.elapsed for tick in ticks[13:]) == pytest.approx(27 / rate + gap, rel=0.05)
