"""Scoring several tracks against several targets."""

from dataclasses import replace

import pytest

from depth_tracker_ros import Box, Result, State
from depth_tracker_ros.evaluation.identities import identities
from depth_tracker_ros.evaluation.labels import read_labels, read_track
from depth_tracker_ros.evaluation.metrics import compare, summarise
from depth_tracker_ros.evaluation.records import UNNAMED, Label, Row
from depth_tracker_ros.evaluation.stretches import Kind, find_stretches
from support.jostling import FRAMES, TRACKEVAL, write_crowd

LEFT, RIGHT, NOWHERE = (Box(x, 0, 10, 10) for x in (0, 50, 100))
PAIR = {"Ann": Label(LEFT), "Bo": Label(RIGHT)}


def track_of(*frames):
    """Each frame is the boxes of tracks 1, 2 and so on; None is a lost one."""

    def result(number, box):
        state, reason = (State.TRACKING, "") if box else (State.LOST, "it is hidden")
        return Result(state, box, confidence=1, track_id=str(number), reason=reason)

    return {
        n: Row(n / 10, [result(*pair) for pair in enumerate(boxes, 1)])
        for n, boxes in enumerate(frames)
    }


@pytest.mark.parametrize("seed", TRACKEVAL)
def test_the_measures_are_those_of_trackeval(seed, tmp_path):
    result, truth = tmp_path / "result.txt", tmp_path / "gt.txt"
    write_crowd(seed, result, truth)
    ours = identities(read_track(result), read_labels(truth, FRAMES))
    assert ours == pytest.approx(TRACKEVAL[seed], abs=1e-9)


def test_a_swap_is_wrong_for_as_long_as_it_lasts_and_switches_once_for_each():
    track = track_of(*[(LEFT, RIGHT)] * 3, *[(RIGHT, LEFT)] * 2)
    labels = dict.fromkeys(range(5), PAIR)
    scores = summarise([comparison := compare(track, labels)])
    assert (scores.frames, scores.success, scores.wrong) == (4, 0.5, 0.5)
    assert (scores.mota, scores.idf1, scores.id_switches) == pytest.approx((0.8, 0.6, 2))
    stretches = find_stretches(track, labels, comparison)
    assert [(s.kind, s.first, s.last, s.still.verdict) for s in stretches] == [
        (Kind.WRONG, 3, 4, "on Bo, not on Ann"),
        (Kind.WRONG, 3, 4, "on Ann, not on Bo"),
    ]


@pytest.mark.parametrize("extra", [NOWHERE, LEFT])
def test_a_box_on_nobody_or_a_second_on_someone_is_wrong(extra):
    scores = summarise([compare(track_of((LEFT, RIGHT), (LEFT, RIGHT, extra)), {1: PAIR})])
    assert (scores.wrong, scores.mota) == (1 / 3, 0.5)


@pytest.mark.parametrize(("is_distractor", "mota"), [(True, 1), (False, 1 / 3)])
def test_an_unscored_label_is_neither_missed_nor_makes_its_box_wrong(is_distractor, mota):
    labels = dict.fromkeys(range(3), PAIR | {"Bo": Label(RIGHT, False, is_distractor)})
    scores = summarise([compare(track_of((LEFT, RIGHT), (LEFT, RIGHT), (LEFT, None)), labels)])
    assert (scores.success, scores.wrong, scores.mota) == pytest.approx((1, 0, mota))


def test_a_new_id_on_every_frame_does_not_escape_being_scored():
    track = track_of(*[(None,) * n + (LEFT.scaled(2),) for n in range(4)])
    comparison = compare(track, dict.fromkeys(range(4), PAIR))
    assert comparison.frame[comparison.target == "Ann"].tolist() == [1, 2, 3]


def test_those_who_are_long_gone_do_not_raise_success():
    labels = {n: PAIR if n < 2 else {"Ann": Label(LEFT)} for n in range(100)}
    assert compare(track_of((LEFT, RIGHT), *[(None, None)] * 99), labels).success() == 1 / 101


def test_a_frame_that_the_result_skips_is_missed():
    track = track_of(*[(LEFT, RIGHT)] * 4)
    del track[2]
    assert identities(track, dict.fromkeys(range(4), PAIR)).mota == 0.75


def test_returns_are_counted_for_each_target_apart():
    gone = {"Ann": Label(LEFT)}
    labels = dict(enumerate([PAIR, PAIR, gone, PAIR, PAIR, {"Bo": Label(RIGHT)}]))
    track = track_of(*[(LEFT, RIGHT)] * 2, *[(LEFT, None)] * 2, (LEFT, RIGHT), (None, RIGHT))
    assert compare(track, labels).recovery_times() == pytest.approx([0.1])


def test_labels_with_no_ids_score_the_track_that_is_first_on_the_target():
    labels = {n: {UNNAMED: Label(RIGHT)} for n in range(3)}
    comparison = compare(track_of((LEFT, RIGHT), (LEFT, RIGHT), (RIGHT, LEFT)), labels)
    assert (comparison.success(), comparison.wrong(), comparison.identities) == (0.5, 0.5, None)


def test_each_loss_has_its_span_its_reason_and_what_the_labels_say():
    track = track_of([LEFT], [None], [None], [None], [LEFT], [None])
    track[5] = Row(0.5, [replace(track[5].results[0], reason="")])
    labels = {1: {UNNAMED: Label(None)}, 3: {UNNAMED: Label(LEFT)}}
    first, second = find_stretches(track, labels, compare(track, labels))
    assert first == (Kind.LOST, 1, 3, (3, "1", "it is hidden"), 2, 1)
    assert second == (Kind.LOST, 5, 5, (5, "1", "the tracker gave no box"), 0, 0)
