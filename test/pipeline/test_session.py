import math

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, Settings, State
from depth_tracker_ros.core.errors import FrameError, TargetError
from depth_tracker_ros.pipeline.session import Session
from support import wall

BOTH = wall.image(wall.TARGET, (wall.OTHER, 2000))


def session_with(**target):
    return Session(Settings().with_values({f"target.{k}": v for k, v in target.items()}))


def walk(session, indices):
    """The target moves right by 3 px a frame."""
    return [session.process(wall.frame(i, wall.image(wall.moved(3 * i)))) for i in indices]


@pytest.mark.parametrize("choice", [{"box": wall.TARGET}, {"point": (300, 200)}, {"nearest": True}])
def test_a_configured_target_waits_out_blank_frames(choice):
    session = session_with(**choice)
    assert session.process(wall.frame(0, wall.image() * 0)).state is State.IDLE
    result = session.process(wall.frame(1))
    assert (result.box, result.track_id) == (wall.TARGET, "1")


def test_a_configured_box_is_pending_before_its_frame():
    assert "pending" in session_with(box=wall.TARGET).result.reason


def test_a_refused_configured_box_raises_once_and_stays_explained():
    session = session_with(box=(700, 500, 80, 120))
    with pytest.raises(TargetError):
        session.process(wall.frame(0))
    assert "700,500" in session.process(wall.frame(1)).reason


def test_a_new_target_owes_nothing_to_the_old_one():
    switched, fresh = session_with(box=wall.TARGET), session_with()
    for index in range(8):
        for session in (switched, fresh):
            session.process(wall.frame(index, BOTH))
    assert (switched.set_target(wall.OTHER).track_id, fresh.set_target(wall.OTHER).track_id) == (
        "2",
        "1",
    )
    for index in range(8, 12):
        ours, theirs = (session.process(wall.frame(index, BOTH)) for session in (switched, fresh))
        assert (ours.box, ours.confidence) == (theirs.box, theirs.confidence)


def test_catching_up_equals_having_started_on_time():
    late = session_with()
    walk(late, range(15))
    caught_up = late.set_target(wall.TARGET, wall.stamp(0) + 0.008)  # a colour camera's stamp
    assert caught_up == walk(session_with(box=wall.TARGET), range(15))[-1]


def test_a_box_may_come_before_its_frame():
    session = session_with()
    walk(session, [0])
    assert session.set_target(wall.moved(9), wall.stamp(3)) is None
    assert [result.box for result in walk(session, [1, 2, 3])] == [None, None, wall.moved(9)]


def test_a_box_on_a_blank_frame_is_refused():
    session = session_with()
    session.process(wall.frame(0, wall.image() * 0))
    with pytest.raises(TargetError, match="no depth"):
        session.set_target(wall.TARGET)


@pytest.mark.parametrize("stamp", [50.0, 1.7e9])
def test_a_stamp_from_another_clock_is_refused_and_the_track_goes_on(stamp):
    session = session_with(box=wall.TARGET)
    walk(session, range(3))
    with pytest.raises(TargetError, match="no frame has the stamp"):
        session.set_target(wall.OTHER, stamp)
    assert walk(session, [3])[0].track_id == "1"


def test_a_box_set_during_a_pause_waits_for_a_fresh_frame():
    session = session_with()
    walk(session, [0])
    session.pause()
    assert session.set_target(wall.moved(90)) is None
    assert walk(session, [30])[0].box == wall.moved(90)


@pytest.mark.parametrize(("start", "length"), [(100, 25), (100, 8), (0, 8)])
def test_each_lap_gives_the_same_boxes(start, length):
    session = session_with(box=wall.TARGET)
    frames = [DepthFrame(wall.image(wall.moved(3 * i)), start + i / 30) for i in range(length)]
    first, second = ([session.process(frame) for frame in frames] for _ in range(2))
    assert [result.box for result in first] == [result.box for result in second]
    assert {result.track_id for result in second} == {"2"}


def test_a_seek_is_idle_until_the_stamp_where_the_box_first_applied():
    session = session_with(box=wall.moved(15))
    walk(session, range(5, 25))
    results = walk(session, range(6))
    assert all(result.state is State.IDLE and "time" in result.reason for result in results[:5])
    assert results[5].box == wall.moved(15)


def test_untidy_stamps_are_no_jump():
    session = session_with(box=wall.TARGET)
    stamps = [100.0, 100.03, 100.03, 100.1, 100.07, 0, 100.17, 0, 0, 100.27]
    results = [session.process(DepthFrame(wall.image(), stamp)) for stamp in stamps]
    assert {(result.state, result.track_id) for result in results} == {(State.TRACKING, "1")}


@pytest.mark.parametrize(("restart_after", "last_id"), [(0, "1"), (1, "2")])
def test_after_a_long_loss_another_object_may_start_under_a_new_id(restart_after, last_id):
    session = session_with(nearest=True, restart_after=restart_after)
    session.process(wall.frame(0))
    gone = wall.image(None, (wall.OTHER, 2000))
    results = [session.process(wall.frame(index, gone)) for index in range(3, 60, 3)]
    assert {result.state for result in results[2:9]} == {State.LOST}
    assert results[-1].track_id == last_id
    assert all(result.track_id == "2" for result in results[2:] if result.box)


def test_raw_disparity_is_refused_and_leaves_the_track_alone():
    session = session_with(box=wall.TARGET)
    session.process(wall.frame(0))
    with pytest.raises(FrameError, match="disparity"):
        session.process(wall.frame(1, wall.raw_disparity()))
    assert session.process(wall.frame(2)).state is State.TRACKING


def test_a_real_wall_near_2047_mm_is_not_disparity():
    noise = np.random.default_rng(0).normal(0, 3, (480, 640))
    depth = np.round(wall.image(wall=2045) + noise).astype(np.uint16)
    assert session_with(box=wall.TARGET).process(wall.frame(0, depth)).state is State.TRACKING


def test_holes_and_infinities_give_finite_outputs_and_no_occlusion():
    session, random = session_with(box=wall.TARGET), np.random.default_rng(0)
    for index in range(20):
        depth = np.where(wall.image() == 1500, 1.5, np.inf).astype(np.float32)
        chance = random.random(depth.shape)
        depth[chance < 0.3], depth[chance > 0.99] = np.nan, -np.inf
        result = session.process(wall.frame(index, depth))
        assert result.state is State.TRACKING and result.box.iou(wall.TARGET) > 0.8
        numbers = [result.eta, *result.position, *result.size, *result.position_sigma]
        assert all(map(math.isfinite, numbers))


def test_identical_frames_cause_no_drift_and_an_occluder_is_still_noticed():
    session = session_with(box=wall.TARGET)
    for index in range(300):
        result = session.process(wall.frame(index))
        assert result.state is State.TRACKING
        assert np.allclose(tuple(result.box), tuple(wall.TARGET), atol=1)
    half_covered = wall.image(wall.TARGET, (Box(200, 100, 120, 300), 800))
    assert session.process(wall.frame(300, half_covered)).state is not State.TRACKING


def test_a_look_alike_from_the_other_side_is_not_the_target():
    session = session_with(box=wall.TARGET)
    path = [wall.moved(-8 * step) for step in range(46)] + [None] * 90
    for index, box in enumerate(path):
        session.process(wall.frame(index, wall.image(box)))
    for step in range(45):
        stranger = wall.image(wall.moved(360 - 8 * step))
        result = session.process(wall.frame(len(path) + step, stranger))
        assert (result.state, result.box, result.position) == (State.LOST, None, None)


def test_a_frame_that_repeats_for_longer_than_the_timeout_is_skipped():
    session = session_with(box=wall.TARGET)
    first = session.process(wall.frame(0), arrival=0)
    assert session.process(wall.frame(0), arrival=0.9) == first
    with pytest.raises(FrameError, match="repeats one image"):
        session.process(wall.frame(0), arrival=1.1)


def test_a_stamped_box_finds_its_frame_after_the_clock_was_set():
    session = session_with()
    walk(session, range(10))
    for index in range(10, 20):
        session.process(DepthFrame(wall.image(wall.moved(3 * index)), wall.stamp(index) - 60))
    assert session.set_target(wall.moved(36), wall.stamp(12) - 60).box.iou(wall.moved(57)) > 0.8


@pytest.mark.parametrize(
    "depth",
    [
        wall.image().astype(np.float32),  # millimetres
        wall.image().astype(np.float32) / 10,  # centimetres
        wall.image().astype(np.float32) / 1e6,  # metres that were divided once more
        wall.image() // 1000,  # whole metres
        wall.image() * 10,  # tenths of a millimetre
    ],
)
def test_depth_in_another_unit_gives_no_3d_and_names_the_setting(depth):
    session = session_with(box=wall.TARGET)
    try:
        result = session.process(wall.frame(0, depth))
    except TargetError:
        result = session.result
    assert "input.depth_scale" in result.reason
    assert result.position is None and result.estimate is None


@pytest.mark.parametrize("sky", [100.0, 3e38, np.inf])
def test_a_small_target_against_the_sky_is_in_its_unit(sky):
    depth = np.where(wall.image() == 1500, 12.0, sky).astype(np.float32)
    assert session_with(box=wall.TARGET).process(wall.frame(0, depth)).position[2] == 12


def test_far_millimetres_are_believed_if_the_ground_shows_or_the_unit_is_stated():
    far = wall.image() * 10
    with_ground = far.copy()
    with_ground[440:] = 4000
    stated = Settings().with_values({"target.box": wall.TARGET, "input.depth_scale": 1000})
    for session, depth in (session_with(box=wall.TARGET), with_ground), (Session(stated), far):
        assert session.process(wall.frame(0, depth)).position[2] == pytest.approx(15)


def positions(session, images):
    return [session.process(wall.frame(i, depth)).position for i, depth in enumerate(images)]


def test_tenths_stay_in_doubt_when_someone_passes_close_or_a_frame_is_odd():
    room, passing, glitch = (
        wall.image(wall.TARGET, (wall.OTHER, millimetres)) * 10 for millimetres in (2000, 650, 200)
    )
    images = [room, *[passing] * 20, room * 0, passing, glitch, passing, room]
    assert not any(positions(session_with(box=wall.TARGET), images))


@pytest.mark.parametrize("millimetres", [1500, 4000])
def test_a_far_hall_gives_positions_once_someone_comes_near(millimetres):
    session = session_with(nearest=True)
    hall = wall.image(None, (wall.OTHER, 18_000), wall=20_000)
    visited = wall.image(None, (wall.OTHER, 18_000), (wall.TARGET, millimetres), wall=20_000)
    positions(session, [hall] * 30)
    assert "tenths" in session.unit_fault
    results = [session.process(wall.frame(index, visited)) for index in range(30, 50)]
    assert results[-1].position[2] == pytest.approx(millimetres / 1000)
    assert not any("tenths" in result.reason for result in results[2:])
