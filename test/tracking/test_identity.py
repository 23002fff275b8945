"""The default tracker takes back its own target, or nothing."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, State, Tracker
from depth_tracker_ros.sources.scenes import SCENES, Block, Ellipsoid, Plane, Scene
from support import wall
from support.stage import ROOM, Step, follow, share_on_target, stage, walk, wrong_times

SCREEN = (*ROOM, Block((0, 0, 2.2), (1.0, 2.0, 0.1)))


def test_a_long_wait_behind_a_screen_ends_with_the_target_found():
    steps = follow(stage(12, SCREEN, target=walk([0, 1.5, 9.5, 11], [-1.4, 0, 0, 1.4], 3.2)))
    assert {step.result.state for step in steps if 2 < step.time < 9} == {State.LOST}
    assert not wrong_times(steps)
    assert share_on_target(steps, since=10.5) == 1


def test_a_twin_who_stands_beside_the_screen_is_not_taken():
    target = walk([0, 1.5, 4, 5.5], [-1.4, 0, 0, -1.4], 3.2)
    steps = follow(stage(6, SCREEN, target=target, twin=walk([0, 6], [1.1, 1.3], 3.2)))
    assert not wrong_times(steps)
    assert share_on_target(steps, since=5) == 1


def test_a_twin_who_walks_up_to_the_screen_is_not_taken():
    target = walk([0, 1.5], [-1.4, 0], 3.2)
    twin = walk([2, 4, 5, 7], [2.6, 1.0, 1.0, 2.6], 3.2)
    assert not wrong_times(follow(stage(7, SCREEN, target=target, twin=twin)))


@pytest.mark.parametrize("rate", [5, 15, 30])
@pytest.mark.parametrize("gap", [0.45, 1.0])
def test_the_person_who_crosses_in_front_is_not_taken(gap, rate):
    scene = stage(4, target=walk([0, 4], [-0.8, 0.8], 3.5), other=walk([0, 4], [2, -2], 3.5 - gap))
    steps = follow(replace(scene, rate=rate))
    assert not wrong_times(steps)
    assert share_on_target(steps, since=2.6) == 1


def test_the_person_who_stops_in_front_is_not_taken():
    other = walk([0, 1.5, 4, 5.5], [1.5, 0, 0, -1.5], 2.8)
    steps = follow(stage(6, target=walk([0, 6], [0, 0], 3.5), other=other))
    assert not wrong_times(steps)
    assert share_on_target(steps, since=5) == 1


def test_a_target_that_left_is_found_when_it_comes_back_the_same_way():
    steps = follow(stage(9, target=walk([0, 2, 6, 8], [-0.5, -2.6, -2.6, -0.5], 3.2)))
    assert {step.result.state for step in steps if 2 < step.time < 6} == {State.LOST}
    assert share_on_target(steps, since=7.2) == 1


def test_a_twin_from_the_other_side_is_not_taken_even_where_the_target_left():
    target, twin = walk([0, 2], [-0.5, -2.6], 3.2), walk([4, 9], [2.4, -2.4], 3.2)
    assert not wrong_times(follow(stage(9, target=target, twin=twin)))


@pytest.mark.parametrize(
    "surface",
    [
        Plane((0, 0, 1.7), (0, 0, 1)),
        Plane((0, 0, 1.8), (1, 0, 1)),
        Plane((0, 0.16, 0), (0, 1, 0)),
    ],
    ids=["wall", "slanted wall", "floor"],
)
def test_a_vanished_target_is_not_replaced_by_the_surface_beside_it(surface):
    def ball(time):
        return [Ellipsoid((0.1 * np.sin(time), 0, 1.5), (0.3, 0.3, 0.3))] if time < 1 else []

    steps = follow(stage(5, (*ROOM, surface), target=ball))
    assert [step.result.box is None for step in steps] == [step.time >= 1 for step in steps]


def test_the_driver_is_followed_and_never_mistaken_for_the_headrest():
    steps = follow(replace(SCENES["driver"], rate=15, width=320, height=240))
    measured = [step for step in steps if step.result.box]
    assert max(abs(step.result.position[2] - step.label.position[2]) for step in measured) < 0.1
    assert share_on_target(steps) > 0.95


def test_people_crossing_before_a_turning_camera():
    steps = follow(replace(SCENES["crossing"], rate=10, width=320, height=240))
    assert not wrong_times(steps)
    assert share_on_target(steps) > 0.95


@pytest.mark.parametrize("gap", [1, 2, 4])
def test_nobody_else_is_taken_after_a_gap_in_the_frames(gap):
    frames = list(replace(SCENES["crossing"], rate=10, width=320, height=240).labelled())
    tracker = Tracker()
    tracker.start(frames[0][0], frames[0][1].box)
    for index, (frame, _) in enumerate(frames[1:150], 1):
        tracker.update(frame)
        if index % 15 == 0:
            resumed, rest = deepcopy(tracker), frames[index + 10 * gap :][:10]
            assert not wrong_times([Step(f.stamp, resumed.update(f), label) for f, label in rest])


@pytest.mark.parametrize("blank", [False, True], ids=["no frames", "blank frames"])
def test_after_a_blackout_the_target_is_taken_back_and_nothing_else(blank):
    other = Box(420, 210, 80, 60)
    for box, is_taken in [(wall.TARGET, True), (wall.moved(140), True), (other, False)]:
        tracker = Tracker()
        tracker.start(wall.frame(0), wall.TARGET)
        for index in range(1, 70 if blank else 10):
            tracker.update(wall.frame(index, wall.image() * (index < 10)))
        results = [tracker.update(wall.frame(index, wall.image(box))) for index in range(70, 90)]
        assert {result.box is not None for result in results} == {is_taken}


@pytest.mark.parametrize("pole", [Box(309, 0, 22, 480), Box(280, 0, 34, 480)])
def test_a_pole_that_crosses_the_first_box_is_not_the_target(pole):
    tracker = Tracker()
    tracker.start(wall.frame(0, wall.image(wall.TARGET, (pole, 1000))), wall.TARGET)
    for index in range(1, 50):
        result = tracker.update(wall.frame(index, wall.image(wall.moved(3 * index), (pole, 1000))))
    assert result.box.iou(wall.moved(3 * index)) > 0.7


@pytest.mark.parametrize("gap", [0.6, 1.2])
def test_a_walker_is_followed_across_a_short_gap_in_the_frames(gap):
    frames = stage(4, target=walk([0, 4], [-1.6, 1.6], 3.5)).labelled()
    first, *rest = ((frame, label) for frame, label in frames if not 0 < frame.stamp - 1.5 < gap)
    tracker = Tracker()
    tracker.start(first[0], first[1].box)
    assert share_on_target([Step(f.stamp, tracker.update(f), label) for f, label in rest]) > 0.95


def test_a_twin_that_appears_in_front_sooner_than_the_target_could_is_not_taken():
    tracker, covered = Tracker(), wall.image(None, (wall.TARGET.scaled(2), 800))
    tracker.start(wall.frame(0), wall.TARGET)
    results = [tracker.update(wall.frame(i, covered if i > 9 else None)) for i in range(1, 120)]
    assert not any(result.box for result in results[9:])


def test_a_calibration_that_comes_late_keeps_the_track_and_gives_a_position():
    wide, tracker = replace(wall.CAMERA, fx=340.0, fy=340.0), Tracker()
    tracker.start(replace(wall.frame(0), camera=None), wall.TARGET)
    for index in range(1, 20):
        result = tracker.update(replace(wall.frame(index), camera=wide if index > 9 else None))
        assert result.box.iou(wall.TARGET) > 0.9
    assert result.estimate.velocity == pytest.approx((0, 0, 0), abs=0.01)


def test_a_headrest_that_comes_into_view_while_an_arm_hides_the_face_is_not_taken():
    driver = SCENES["driver"]
    steps = follow(Scene(lambda time, seed: driver.script(488 + time, seed), duration=5.5))
    measured = [step for step in steps if step.result.position and step.label.position]
    assert State.LOST in {step.result.state for step in steps}
    assert max(step.result.position[2] - step.label.position[2] for step in measured) < 0.1
    assert steps[-1].overlap > 0.5
