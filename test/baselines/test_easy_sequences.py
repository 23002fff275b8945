"""Easy sequences, on which no baseline may be weak."""

from functools import cache

import numpy as np
import pytest

from depth_tracker_ros import Settings, Tracker
from depth_tracker_ros.baselines.base import Baseline
from depth_tracker_ros.evaluation.contenders import Contender
from depth_tracker_ros.evaluation.metrics import summarise
from depth_tracker_ros.evaluation.runs import run
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.pipeline.methods import METHODS
from depth_tracker_ros.sources.scenes import Scene, Shot, person, room

BASELINES = [name for name, method in METHODS.items() if Baseline in method.__mro__]
ROOM = room(3, 3.5)


@pytest.mark.parametrize("sequence", ["toy_no", "walking_no_occ"])
@pytest.mark.parametrize("method", BASELINES)
def test_follows_a_real_target_without_recovery(method, sequence, real_data):
    contender = Contender(method, Settings(method=method, recovery="none"))
    outcome = run(contender, Sequence(real_data / "ptb" / sequence))
    assert summarise([outcome.comparison]).success >= 0.6


@cache
def swaying_head():
    def shot(time, seed):
        feet = 0.25 * np.sin(1.3 * time), 1.55, 1.4 + 0.2 * np.sin(0.9 * time)
        head, *body = person(feet, np.pi + 0.9 * np.sin(1.1 * time))
        return Shot({"target": [head], "body": body}, ROOM)

    return list(Scene(shot, duration=5, rate=15, width=320, height=240).labelled())


@pytest.mark.parametrize("method", ["kpf", "mkt", "svt", "kfd"])
def test_a_box_on_a_head_does_not_slide_onto_the_chest(method):
    (first, label), *rest = swaying_head()
    tracker = Tracker(Settings(method=method, recovery="none"))
    tracker.start(first, label.box)
    assert min(tracker.update(frame).box.iou(label.box) for frame, label in rest) > 0.5
