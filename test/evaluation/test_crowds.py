"""Scoring several tracks against several targets."""

from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, Result, State
from depth_tracker_ros.evaluation.identities import identities
from depth_tracker_ros.evaluation.metrics import compare, summarise
from depth_tracker_ros.evaluation.records import UNNAMED, Label, Row
from depth_tracker_ros.evaluation.stretches import Kind, find_stretches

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


def jostling_crowd(seed):
    """People close enough to be confused, and tracks that drop out, swap, double and start anew."""
    random = np.random.default_rng(seed)
    places, ids = random.uniform(0, 25, (5, 2)), list(range(5))
    track, labels = {}, {}
    for frame in range(60):
        places += random.normal(0, 1, places.shape)
        first, second = random.integers(5, size=2)
        if random.random() < 0.1:
            ids[first], ids[second] = ids[second], ids[first]
        if random.random() < 0.1:
            ids[first] = max(ids) + 1
        labels[frame] = {
            str(n): Label(Box(*place, 20, 40))
            for n, place in enumerate(places)
            if random.random() < 0.85
        }
        found = [*zip(ids, places, strict=True), (1000, places[second])]
        results = [
            Result(State.TRACKING, Box(*place + random.normal(0, 3, 2), 20, 40), track_id=str(n))
            for n, place in found
            if random.random() < 0.8
        ]
        track[frame] = Row(frame / 10, results)
    return track, labels


@pytest.mark.parametrize("seed", range(10))
def test_the_measures_are_those_of_motmetrics(seed):
    motmetrics = pytest.importorskip("motmetrics")  # which rosdep cannot install
    track, labels = jostling_crowd(seed)
    events = motmetrics.MOTAccumulator(auto_id=True)
    for shown, (_, results) in zip(labels.values(), track.values(), strict=True):
        truths = np.reshape([[*label.box] for label in shown.values()], (-1, 1, 4))
        boxes = np.reshape([[*result.box] for result in results], (1, -1, 4))
        distances = 1 - motmetrics.distances.boxiou(truths, boxes)
        distances[distances > 0.5] = np.nan
        events.update([*map(int, shown)], [int(r.track_id) for r in results], distances)
    names = ["mota", "idf1", "num_switches"]
    theirs = motmetrics.metrics.create().compute(events, names, return_dataframe=False)
    assert theirs["num_switches"] > 5
    assert identities(track, labels) == pytest.approx(tuple(theirs[name] for name in names))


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


def test_an_unscored_label_is_neither_missed_nor_makes_its_box_false():
    labels = dict.fromkeys(range(3), PAIR | {"Bo": Label(RIGHT, is_scored=False)})
    scores = summarise([compare(track_of((LEFT, RIGHT), (LEFT, RIGHT), (LEFT, None)), labels)])
    assert (scores.success, scores.wrong, scores.mota, scores.idf1) == (1, 0, 1, 1)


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
