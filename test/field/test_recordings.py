"""Real recordings, started carelessly or played for a long time."""

from dataclasses import replace
from itertools import cycle, islice, pairwise

import numpy as np

from depth_tracker_ros import Box, Tracker
from depth_tracker_ros.evaluation.metrics import WRONG_IOU, compare, summarise
from depth_tracker_ros.evaluation.records import Row
from depth_tracker_ros.evaluation.sequences import Sequence

BODY_DEPTH = 0.6  # m; a box further than this from where the target just was is on someone else


def truth(sample):
    return next(iter(sample.labels.values())).box if sample.labels else None


def scores_from(box, samples):
    tracker = Tracker()
    tracker.start(samples[0].frame, box)
    track = {s.number: Row(s.frame.stamp, [tracker.update(s.frame)]) for s in samples[1:]}
    return summarise(
        [compare(track, {s.number: s.labels for s in samples[1:] if s.labels is not None})]
    )


def test_a_tight_first_box_does_as_well_as_the_true_one(real_data):
    samples = list(Sequence(real_data / "ptb/bear_front").samples())
    true, tight = (scores_from(box, samples) for box in (truth(samples[0]), Box(199, 194, 78, 108)))
    assert tight.success >= true.success - 0.03
    assert tight.wrong <= true.wrong + 0.005


def forth_and_back(samples):
    """Without end, with the recording's own intervals."""
    stamp = samples[0].frame.stamp
    for last, sample in pairwise(cycle([*samples, *samples[-2:0:-1]])):
        stamp += abs(sample.frame.stamp - last.frame.stamp)
        yield sample._replace(frame=replace(sample.frame, stamp=stamp))


def test_ten_thousand_frames_among_passers_by(real_data):
    samples, tracker = list(Sequence(real_data / "ptb/studentcenter3.1").samples()), Tracker()
    depth = tracker.start(samples[0].frame, truth(samples[0])).position[2]
    followed, on_another = [], []
    for count, sample in enumerate(islice(forth_and_back(samples), 10_000)):
        result = tracker.update(sample.frame)
        if result.awaits_confirmation and sample.number == samples[0].number:
            result = tracker.start(sample.frame, truth(sample))  # as its operator would
        if truth(sample):
            followed.append(bool(result.box) and result.box.iou(truth(sample)) >= WRONG_IOU)
            if result.box and not followed[-1]:
                on_another.append(count)
            elif result.position:
                depth = result.position[2]
        # A part of the target can show in depth where the labels call it absent.
        elif (
            sample.labels is not None
            and result.position
            and abs(result.position[2] - depth) > BODY_DEPTH
        ):
            on_another.append(count)
    assert on_another == []
    assert np.mean(followed[-1000:]) > 0.5
