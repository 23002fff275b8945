"""Accuracy on real recordings may not fall below these figures. Raise them when it rises."""

import numpy as np
import pytest

from depth_tracker_ros import Settings
from depth_tracker_ros.evaluation.contenders import Contender
from depth_tracker_ros.evaluation.metrics import summarise
from depth_tracker_ros.evaluation.runs import run
from depth_tracker_ros.evaluation.sequences import Sequence
from support.driving import chair_films, conditions, figures, judge_chair


def accuracy(sequences, **values):
    contender = Contender("tracker", Settings().with_values(values))
    return summarise([run(contender, sequence).comparison for sequence in sequences])


def twelve(real_data, **changes):
    folders = sorted(index.parent for index in real_data.glob("ptb/*/frames.json"))
    return [Sequence(folder, **changes) for folder in folders]


def test_the_default_on_all_sequences(real_data):
    scores = accuracy(twelve(real_data))
    assert scores.success >= 0.84
    assert scores.wrong <= 0.01


def test_the_default_in_a_mirror_from_a_careless_box(real_data):
    scores = accuracy(twelve(real_data, mirrored=True, shift=3))
    assert scores.success >= 0.78
    assert scores.wrong <= 0.01


@pytest.mark.parametrize(
    ("condition", "least_success", "most_wrong"),
    [
        ("turning", 0.84, 0.015),
        ("turning, no pose", 0.82, 0.015),
        ("drop-outs", 0.78, 0.015),
    ],
)
def test_the_default_on_a_vehicle(real_data, condition, least_success, most_wrong):
    success, wrong = figures(conditions(real_data)[condition]())
    assert success >= least_success
    assert wrong <= most_wrong


@pytest.mark.parametrize("condition", ["crowd", "crowd, no pose"])
def test_nobody_in_a_real_crowd_is_swapped(real_data, condition):
    success, wrong = np.transpose([figures([film]) for film in conditions(real_data)[condition]()])
    assert success.mean() >= 0.88
    assert np.count_nonzero(wrong) == 0


def test_chairs_stay_at_their_desks_as_the_camera_and_a_crowd_move(real_data):
    films = chair_films(real_data / "crowd", every=8)
    speeds, wrong, _ = np.transpose([judge_chair(film) for film in films])
    assert np.mean(speeds < 0.1) >= 0.85
    assert wrong.mean() <= 0.015


def test_the_default_on_the_papers_bear(real_data):
    scores = accuracy([Sequence(real_data / "ptb/bear_front")])
    assert scores.success >= 0.93
    assert scores.centre_error <= 10


@pytest.mark.parametrize("seed", range(5))
def test_the_papers_wider_window_meets_its_table_2(real_data, seed):
    bear = [Sequence(real_data / "ptb/bear_front")]
    assert accuracy(bear, method="sparse_paper", recovery="window", seed=seed).centre_error <= 46.23


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_detector_meets_its_table_2_and_takes_nothing_else(real_data, seed):
    bear = [Sequence(real_data / "ptb/bear_front")]
    scores = accuracy(bear, method="sparse_paper", recovery="tld", seed=seed)
    assert scores.centre_error <= 27.98
    assert scores.wrong <= 0.02
