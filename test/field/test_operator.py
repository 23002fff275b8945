"""Pairing with an operator, and confirming them after a loss: by hand, by id and by a tag."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, Settings, State
from depth_tracker_ros.core.beacon import Beacon
from depth_tracker_ros.core.errors import TargetError
from depth_tracker_ros.core.transforms import Transform, TransformTree
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import Actor, Course
from depth_tracker_ros.sources.scenes.warehouse import block
from support import wall
from support.operator import (
    BEHIND,
    FACING,
    HALL,
    OPERATOR,
    PLACE,
    SETUP,
    coming,
    hail,
    ids,
    leaving,
    play,
    scene_of,
    tag_on,
)
from support.stage import share_on_target, wrong_times

DEFAULT = Settings()


def chosen(scene, base=DEFAULT, **values):
    return base.with_values({"target.box": tuple(scene.first_box), **values})


def kinds(events):
    return [event.kind.value for event in events]


@pytest.mark.parametrize(("z", "side"), [(2.2, 1), (3.0, -1), (4.0, 1)])
def test_a_raised_hand_starts_on_that_person_though_another_is_nearer(z, side):
    operator = hail(Course.at(0.2, z, FACING), side=side)
    scene = scene_of(3.2, target=operator, nearer=Course.at(-0.6, 1.7, FACING).wait(1))
    steps, _ = play(scene, OPERATOR)
    first = next(step for step in steps if step.result.box)
    assert 1.9 < first.time < 3 and "hold a hand up" in steps[0].result.reason
    assert share_on_target(steps, since=first.time) == 1


STANDING = Course.at(0, 3, FACING)
NO_SIGNS = {
    "reaching": Course.at(0, 3, math.pi / 2).change(0.3, reach=1).wait(2),
    "pointing": STANDING.change(0.3, reach=1).wait(2),
    "brief": hail(STANDING, seconds=0.4),
    "in passing": Course.at(0, 5, FACING).change(0.3, hail=1).go(0, 1.5, 1.2),
}


@pytest.mark.parametrize("name", NO_SIGNS)
def test_what_is_no_sign_starts_nothing(name):
    steps, events = play(scene_of(2.8, target=NO_SIGNS[name]), OPERATOR)
    assert not events and steps[-1].result.state is State.IDLE


def test_two_hands_at_once_are_refused_with_the_reason():
    first, second = Course.at(-0.7, 3.2, FACING), Course.at(0.5, 3, FACING).wait(0.3)
    steps, events = play(scene_of(3, target=hail(first, 3), other=hail(second, 3)), OPERATOR)
    assert not events and "two people" in steps[-1].result.reason


def test_a_sign_never_moves_a_track_that_is_followed():
    scene = scene_of(3.2, target=STANDING.wait(1), other=hail(Course.at(-1.1, 3, FACING)))
    steps, events = play(scene, chosen(scene, OPERATOR))
    assert kinds(events) == ["started"] and share_on_target(steps) == 1


def test_a_sign_is_waited_for_with_no_kind_set():
    scene = scene_of(3.2, target=hail(STANDING))
    values = {"target.nearest": True, "identity.sign": "raised_hand"}
    steps, _ = play(scene, DEFAULT.with_values(values))
    assert 1.9 < next(step.time for step in steps if step.result.box) < 3


def test_a_detector_starts_nobody_who_gives_no_sign():
    scene = scene_of(3.2, target=hail(STANDING), nearer=Course.at(-0.6, 1.7, FACING).wait(1))
    steps, _ = play(scene, OPERATOR.with_values({"detector.classes": ["person"]}), ids)
    first = next(step for step in steps if step.result.box)
    assert first.time > 1.9 and share_on_target(steps, since=first.time) == 1


def head_in(box):
    return Box(box.x + box.w / 4, box.y, box.w / 2, box.h / 7)


CHOICES = {
    "box": lambda box: {"target.box": tuple(box)},
    "click on the head": lambda box: {"target.point": head_in(box).centre},
}


@pytest.mark.parametrize("choice", CHOICES)
def test_the_operator_is_waited_for_until_they_raise_a_hand_and_keeps_the_id(choice):
    back = leaving().wait(2.5).go(*PLACE, 1.3).wait(1)
    scene = scene_of(back.end.time + 3, target=hail(back))
    values = CHOICES[choice](scene.first_box) | {"identity.confirm_after": 2}
    steps, events = play(scene, OPERATOR.with_values(values))
    waiting = [step.result for step in steps if step.time < back.end.time + 1.8][-1]
    assert waiting.awaits_confirmation and "a raised hand" in waiting.reason
    assert kinds(events) == ["started", "lost", "unconfirmed", "confirmed"]
    assert {event.track_id for event in events} == {"1"} and steps[-1].overlap > 0.5


def test_someone_who_was_chosen_by_the_head_alone_must_be_confirmed_but_not_by_hand():
    scene = scene_of(5, target=leaving())
    values = {"target.box": head_in(scene.first_box), "identity.confirm_after": 2}
    waiting = play(scene, OPERATOR.with_values(values))[0][-1].result
    assert waiting.awaits_confirmation and "hand" not in waiting.reason


def test_what_is_said_to_be_a_person_must_be_confirmed_whatever_it_looks_like():
    values = {"target.box": wall.TARGET, "target.kind": "person", "identity.confirm_after": 0.5}
    session, covered = Session(DEFAULT.with_values(values)), np.full_like(wall.image(), 700)
    results = [session.process(wall.frame(n, covered if 5 < n < 30 else None)) for n in range(45)]
    assert results[5].box and results[-1].awaits_confirmation and not results[-1].box


def test_a_box_on_a_crate_that_is_said_to_be_a_person_takes_nobody_beside_it():
    crate = block((0.55, 1.05), (2.75, 3.15), (0, 0.9))
    scene = SETUP.scene(1, (*HALL, crate), target=Actor(STANDING.wait(1)))
    box = Box(256, 130, 41, 66)
    steps, _ = play(scene, OPERATOR.with_values({"target.box": box}))
    assert all(step.result.box.iou(box) > 0.5 for step in steps)


def test_a_click_on_a_head_behind_someone_never_takes_the_one_in_front():
    behind, before = Course.at(0, 3.3, FACING).wait(1), Course.at(-0.12, 2.8, FACING).wait(1)
    scene = scene_of(1, target=Actor(behind, 1.9), other=Actor(before, 1.55))
    (session := Session(OPERATOR)).process(scene.take(0)[0])
    with pytest.raises(TargetError, match="mostly behind someone"):
        session.set_point(213, 67)


@pytest.mark.parametrize("leap", [-4000, 60])
def test_a_silence_counts_though_the_cameras_clock_is_set_meanwhile(leap):
    scene = scene_of(1, target=STANDING.wait(1))
    session = Session(chosen(scene, OPERATOR))
    for frame in scene:
        is_late = frame.stamp > 0.5
        stamp, arrival = 5000 + frame.stamp + leap * is_late, frame.stamp + 6 * is_late
        result = session.process(replace(frame, stamp=stamp), arrival=arrival)
        assert (result.box is None) == result.awaits_confirmation == is_late


def test_someone_in_plain_view_never_waits_to_be_confirmed():
    scene = scene_of(2, target=STANDING.wait(1))
    _, events = play(scene, chosen(scene, **{"identity.confirm_after": 0.1}))
    assert kinds(events) == ["started"]


def test_a_hand_does_not_confirm_someone_of_plainly_another_stature():
    colleague = hail(coming(4), 2.5)
    scene = scene_of(
        colleague.end.time, target=Actor(leaving(), 1.85), other=Actor(colleague, 1.55)
    )
    steps, _ = play(scene, chosen(scene, OPERATOR, **{"identity.confirm_after": 2}))
    assert not wrong_times(steps) and steps[-1].result.awaits_confirmation


def twin_then_operator():
    """A twin comes out where the operator went in, and walks off. Then the operator returns."""
    twin = coming(1.2).wait(1).go(-2.5, 4.5, 1.3)
    operator = leaving().until(twin.end.time - 1.5).go(*PLACE, 1.3).wait(1.5)
    return scene_of(operator.end.time, target=operator, twin=twin), operator, twin


def test_trusted_ids_veto_a_twin_and_restore_the_operator_at_any_time():
    scene, operator, _ = twin_then_operator()
    values = {"identity.confirm_after": 3, "detector.trust_ids": True}
    steps, events = play(scene, chosen(scene, **values), ids)
    assert not wrong_times(steps) and kinds(events)[-1] == "confirmed"
    assert share_on_target(steps, since=operator.end.time - 1) == 1


def test_ids_that_are_not_trusted_confirm_nobody():
    scene = scene_of(9, target=leaving().wait(3.5).go(*PLACE, 1.3))
    steps, _ = play(scene, chosen(scene, **{"identity.confirm_after": 2}), ids)
    assert steps[-1].result.awaits_confirmation


def test_another_id_vetoes_the_one_who_is_followed():
    def renamed(index, frame, labels):
        return ids(index, frame, {"target" if frame.stamp < 1 else "colleague": labels["target"]})

    scene = scene_of(2.5, target=STANDING.wait(1))
    steps, events = play(scene, chosen(scene, **{"detector.trust_ids": True}), renamed)
    assert kinds(events) == ["started", "lost"] and "is another" in steps[-1].result.reason


def test_a_tag_keeps_a_twin_out_and_restores_the_operator_though_its_outliers_fall_on_the_twin():
    scene, operator, twin = twin_then_operator()
    settings = chosen(scene, **{"identity.confirm_after": 3})
    steps, events = play(scene, settings, tag_on(operator, 0.1, decoy=twin))
    assert not wrong_times(steps) and kinds(events)[-1] == "confirmed"
    assert share_on_target(steps, since=operator.end.time - 0.7) == 1


def test_outliers_and_silence_of_a_tag_move_nothing():
    course = STANDING.wait(0.5).go(-1.5, 4, 0.5)
    scene = scene_of(5, target=course, other=Course.at(0.6, 4.2).wait(1))
    plain, aided = (
        play(scene, chosen(scene), *aid)[0] for aid in ([], [tag_on(course, 0.15, 2.5)])
    )
    assert [step.result.box for step in aided] == [step.result.box for step in plain]


def test_a_tag_on_someone_hidden_confirms_nobody_in_view():
    scene = scene_of(8, target=leaving(), other=coming(3.5))
    settings = chosen(scene, **{"identity.confirm_after": 2})
    steps, _ = play(scene, settings, tag_on(Course.at(*BEHIND).wait(1)))
    assert not wrong_times(steps)


def test_a_tag_is_brought_into_the_cameras_frame_with_its_covariance():
    tf, quarter = TransformTree(), (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5))
    tf.add(Transform("camera", "anchor", 0, (1.0, 0.0, 0.0), quarter, True))
    seen = Beacon(np.array([2.0, 0, 0]), np.diag([0.4, 0.1, 0.9]), 0, "anchor").seen_from(
        "camera", 1, tf
    )
    assert seen.position == pytest.approx((1, 2, 0))
    assert seen.covariance == pytest.approx(np.diag([0.1, 0.4, 0.9]))


@pytest.mark.parametrize(
    ("beacon", "cause"),
    [
        (Beacon(np.full(3, math.nan), np.eye(3)), "no number"),
        (Beacon(np.zeros(3), -np.eye(3)), "negative"),
        (Beacon(np.zeros(3), np.diag([4.0, 0, 4])), "error of 2.0 m cannot tell people apart"),
        (Beacon(np.zeros(3), np.eye(3), frame_id="uwb"), "TF does not join its frame 'uwb'"),
    ],
)
def test_a_bad_position_of_a_tag_is_refused_with_its_cause_and_the_track_goes_on(beacon, cause):
    session = Session(Settings().with_values({"target.box": wall.TARGET}))
    session.process(wall.frame(0))
    session.offer(beacon)
    assert session.process(wall.frame(1)).box and cause in session.refusals[0]
