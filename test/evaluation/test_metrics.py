import math

import numpy as np
import pytest

from depth_tracker_ros import Box, Result, State
from depth_tracker_ros.core.errors import SourceError
from depth_tracker_ros.evaluation.boxes import overlaps, pixel_errors
from depth_tracker_ros.evaluation.metrics import compare, summarise
from depth_tracker_ros.evaluation.records import UNNAMED, Label, Row

HERE, ELSEWHERE = Box(0, 0, 10, 10), Box(30, 40, 10, 10)  # 50 px apart
THIRD = Box(5, 0, 10, 10)  # IoU 1/3 with HERE


def track_of(*boxes, confidence=None):
    """Frame 0 has the given box, and `boxes` follow at 10 Hz."""
    return {
        n: Row(n / 10, [Result(State.TRACKING if box else State.LOST, box, confidence=sure)])
        for n, (box, sure) in enumerate(
            zip([HERE, *boxes], [1, *(confidence or [1] * len(boxes))], strict=True)
        )
    }


def labelled(boxes):
    return {frame: {UNNAMED: Label(box)} for frame, box in boxes.items()}


def compared(boxes, labels, **details):
    return compare(track_of(*boxes, **details), labelled(dict(enumerate([HERE, *labels]))))


@pytest.mark.parametrize(
    ("box", "label", "success", "wrong"),
    [
        (HERE, HERE, 1, 0),
        (None, None, 1, 0),
        (THIRD, HERE, 0, 0),
        (Box(0, 0, 5, 10), HERE, 0, 0),  # exactly 0.5 is not above it
        (None, HERE, 0, 0),
        (ELSEWHERE, HERE, 0, 1),
        (HERE, None, 0, 1),
    ],
)
def test_each_kind_of_frame(box, label, success, wrong):
    scores = summarise([compared([box], [label])])
    assert (scores.frames, scores.success, scores.wrong) == (1, success, wrong)


def test_the_last_box_stands_in_even_from_an_unlabelled_frame():
    scores = summarise([compare(track_of(ELSEWHERE, None, HERE), labelled({0: HERE, 2: HERE}))])
    assert (scores.frames, scores.centre_error) == (1, 50)


def test_waiting_for_a_target_is_scored_and_the_frame_of_the_start_is_not():
    track = track_of(HERE, HERE, HERE) | {0: Row(0.0, [Result(State.IDLE)])}
    comparison = compare(track, labelled(dict.fromkeys(range(4), HERE)))
    assert (comparison.frame.tolist(), comparison.success()) == ([0, 2, 3], 2 / 3)


@pytest.mark.parametrize(("label", "success"), [(HERE, 0), (None, 1)])
def test_a_tracker_that_never_starts_is_right_only_in_an_empty_room(label, success):
    scores = summarise([compare({0: Row(0.0, [Result(State.IDLE)])}, labelled({0: label}))])
    assert (scores.success, scores.wrong) == (success, 0)


def test_corner_error_is_the_root_mean_square_over_four_corners():
    def corners(box):
        return np.array([(box.x + i * box.w, box.y + j * box.h) for i in (0, 1) for j in (0, 1)])

    for a, b in np.random.default_rng(0).uniform(1, 100, (20, 2, 4)):
        squares = ((corners(Box(*a)) - corners(Box(*b))) ** 2).sum(axis=1)
        assert pixel_errors(a, b)[1] == pytest.approx(math.sqrt(squares.mean()))


def test_many_overlaps_at_once_are_exactly_those_of_each_box():
    boxes, others = np.random.default_rng(0).uniform(1, 100, (2, 200, 4))
    expected = [Box(*a).iou(Box(*b)) for a, b in zip(boxes, others, strict=True)]
    assert overlaps(boxes, others).tolist() == expected


def test_precision_and_recall_are_taken_at_the_best_confidence():
    boxes, labels = [HERE, THIRD, ELSEWHERE, None], [HERE, HERE, None, HERE]
    doubting = summarise([compared(boxes, labels, confidence=[0.9, 0.9, 0.2, 0])])
    assert (doubting.precision, doubting.recall) == pytest.approx((2 / 3, 4 / 9))
    assert doubting.f_score == pytest.approx(8 / 15)
    assert summarise([compared(boxes, labels)]).precision == pytest.approx(4 / 9)


def test_time_to_recover_runs_from_each_return():
    labels = [None, HERE, HERE, HERE, None, HERE, None, HERE]
    boxes = [None, None, ELSEWHERE, HERE, None, None, None, HERE]
    comparison = compared(boxes, labels)
    assert comparison.recovery_times() == pytest.approx([0.2, math.inf, 0])
    scores = summarise([comparison])
    assert (scores.returns, scores.recovered) == (3, 2)
    assert scores.recovery_time == pytest.approx(0.1)


def test_a_long_sequence_counts_no_more_than_a_short_one():
    scores = summarise([compared([HERE] * 9, [HERE] * 9), compared([ELSEWHERE], [HERE])])
    assert (scores.success, scores.wrong, scores.centre_error) == (0.5, 0.5, 25)


def test_nothing_to_score_is_an_error():
    with pytest.raises(SourceError, match="belong to this recording"):
        compare(track_of(HERE), labelled({0: HERE}))


def test_a_labelled_frame_with_no_row_has_no_box():
    rows = {n: row for n, row in track_of(*[HERE] * 5).items() if n in (2, 3, 5)}
    labels = labelled(dict(enumerate([None, HERE, HERE, HERE, HERE, HERE, None, HERE])))
    comparison = compare(rows, labels)
    assert comparison.frame.tolist() == [1, 3, 4, 5, 6, 7]
    assert comparison.success() == 3 / 6


@pytest.mark.parametrize(
    ("marks", "strangers", "losses"),
    [
        ("#xxx#xxx#", [], []),
        ("#xxxx#xxxxx", [0.4, 0.5], []),
        ("#xx..xx#", [0.4], [0.2]),
        ("#.#...#", [], [0.1, 0.3]),
        ("#   #.  .#", [], [0.2]),
        ("# XXXX #", [0.4], []),
    ],
)
def test_strangers_and_losses_last_until_the_box_is_right_again(marks, strangers, losses):
    """# is right, x is astray and . has no box. The target is away at X and at a space."""
    boxes = [{"#": HERE, "x": ELSEWHERE, "X": ELSEWHERE}.get(mark) for mark in marks]
    comparison = compared(boxes, [None if mark in "X " else HERE for mark in marks])
    assert comparison.strangers() == pytest.approx(strangers)
    assert comparison.losses() == pytest.approx(losses)
    scores, hours = summarise([comparison] * 2), len(marks) / 36_000
    assert (scores.strangers, scores.losses) == (2 * len(strangers), 2 * len(losses))
    assert scores.strangers_per_hour == pytest.approx(len(strangers) / hours)
    assert scores.losses_per_hour == pytest.approx(len(losses) / hours)
    assert scores.longest_stranger == pytest.approx(max(strangers, default=0))
    assert scores.longest_loss == pytest.approx(max(losses, default=0))


def test_a_sparse_label_stands_for_the_time_to_its_nearer_neighbour():
    track = track_of(*[ELSEWHERE] * 10, *[HERE] * 90)
    sparse = compare(track, labelled(dict.fromkeys((10, 15, 100), HERE)))
    assert sparse.strangers() == pytest.approx([0.5])


@pytest.mark.parametrize("stamp", [math.nan, 0.0])
def test_with_no_times_any_wrong_box_is_a_stranger(stamp):
    track = {n: row._replace(stamp=stamp) for n, row in track_of(ELSEWHERE, HERE).items()}
    labels = labelled(dict.fromkeys(range(3), HERE))
    assert [len(compare(track, labels, p).strangers()) for p in (math.nan, 0.1, 0.5)] == [1, 0, 1]
