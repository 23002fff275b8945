"""Accuracy and processor time with and without a poor detector, on the real recordings.

    DEPTH_TRACKER_DATA=folder python benchmarks/detector.py [SEEDS]

The detector is made from the labels, in a colour camera of its own. It runs at 5 Hz and is 150 ms
late, each box is 10% off in place and in size, 10% are missed, and one a second is false.
"""

import csv
import os
import sys
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from depth_tracker_ros import Box, Camera, Settings
from depth_tracker_ros.core.detections import Detection, Detections
from depth_tracker_ros.core.transforms import Transform, TransformTree
from depth_tracker_ros.evaluation.cases import SUCCESS_IOU, WRONG_IOU
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.tracking.surface import surface_depth

PERIOD, LATENESS = 0.2, 0.15  # s
ERROR, MISSED, FALSE_RATE = 0.1, 0.1, 1.0  # standard deviation in sides; share; a second
BASELINE, ZOOM = 0.05, 2  # m to the colour camera, and its pixels to a depth pixel
CROWD_INTRINSICS = 542.82, 542.58, 315.59, 237.76
CROWD_STARTS = 48  # frames between two starts on one person


class PoorDetector:
    def __init__(self, session, seed):
        self._session, self._random, self._tf = (
            session,
            np.random.default_rng(seed),
            TransformTree(),
        )
        self._tf.add(Transform("depth", "colour", 0, (BASELINE, 0, 0), (0, 0, 0, 1), True))
        self._due, self._on_the_way = -np.inf, deque()

    def see(self, frame, boxes):
        """`boxes` are all that is labelled, or None if this frame has no labels."""
        while self._on_the_way and frame.stamp >= self._on_the_way[0].stamp + LATENESS:
            self._session.offer(self._on_the_way.popleft(), self._tf)
        if boxes is None or frame.stamp < self._due:
            return
        self._due = max(self._due, frame.stamp - PERIOD) + PERIOD
        random, lens = self._random, frame.lens
        seen = [self._rough(box) for box in boxes if random.random() > MISSED]
        for _ in range(random.poisson(FALSE_RATE * PERIOD)):
            size = frame.width, frame.height
            seen.append(Box.around(*random.random(2) * size, *random.uniform(0.1, 0.5, 2) * size))
        centre = (ZOOM * (c + 0.5) - 0.5 for c in (lens.cx, lens.cy))
        colour = Camera(
            ZOOM * lens.width, ZOOM * lens.height, ZOOM * lens.fx, ZOOM * lens.fy, *centre
        )
        found = tuple(Detection(in_colour(frame, box), "thing", 0.8) for box in seen)
        self._on_the_way.append(Detections(found, frame.stamp, "colour", colour, "colour"))

    def _rough(self, box):
        x, y, w, h = self._random.normal(0, ERROR, 4) * (box.w, box.h, box.w, box.h)
        return Box.around(box.centre[0] + x, box.centre[1] + y, box.w + w, box.h + h)


def in_colour(frame, box):
    disparity = frame.lens.fx * BASELINE / (surface_depth(frame, box) or np.inf)
    return Box(*(ZOOM * value for value in replace(box, x=box.x - disparity)))


def ptb_clips(data):
    """A clip is a list of (frame, the labelled boxes by name, or None), and its target's name."""
    for index in sorted(data.glob("ptb/*/frames.json")):
        samples = Sequence(index.parent).samples()
        clip = [
            (s.frame, None if s.labels is None else {k: v.box for k, v in s.labels.items()})
            for s in samples
        ]
        yield clip, next(iter(clip[0][1]))


def crowd_clips(data):
    """Each person, from several moments at which they are clear, for as long as they stay."""
    frames, labels = list(open_source(data / "crowd", intrinsics=CROWD_INTRINSICS)), {}
    with (data / "crowd/people.csv").open() as file:
        for row in csv.DictReader(file):
            people = labels.setdefault(int(row["frame"]), {})
            if row["person"]:
                is_scored = row["x"] and row["scored"] == "1"
                people[row["person"]] = Box(*(float(row[k]) for k in "xywh")) if is_scored else None
    started = {}
    for number, people in labels.items():
        for name, box in people.items():
            others = [other for other in people.values() if other and other is not box]
            is_clear = box and 10 < box.x < 630 - box.w and all(box.iou(o) < 0.1 for o in others)
            if is_clear and number >= started.get(name, 0):
                started[name] = number + CROWD_STARTS
                yield [(frames[n], labels.get(n)) for n in range(number, len(frames))], name


def run(clip, name, seed):
    """Success, wrong and processor time. With no seed there is no detector."""
    values = {"target.box": tuple(clip[0][1][name]), "detector.classes": "thing"}
    session = Session(Settings().with_values(values))
    detector, seconds, outcomes = PoorDetector(session, seed), 0.0, []
    for frame, labels in clip:
        if seed is not None:
            detector.see(frame, labels if labels is None else list(filter(None, labels.values())))
        began = time.process_time()
        box = session.process(frame, "depth").box
        seconds += time.process_time() - began
        if labels is not None and (labels.get(name) or len(labels) == 1 or name not in labels):
            truth = labels.get(name)
            overlap = box.iou(truth) if box and truth else 0
            outcomes.append(
                (overlap > SUCCESS_IOU or not (box or truth), bool(box) and overlap < WRONG_IOU)
            )
    return *np.mean(outcomes[1:], axis=0), seconds


def compare(title, clips, seeds):
    """In turns on each clip, so that both meet the same load."""
    runs = np.array([[run(*clip, seed) for seed in (None, *range(seeds))] for clip in clips])
    (success, wrong, seconds), beside = runs[:, 0].mean(axis=0), runs[:, 1:].mean(axis=(0, 1))
    print(
        f"{title}, {len(runs)} clips: success {success:.3f} alone and {beside[0]:.3f} with the "
        f"detector, wrong {wrong:.3f} and {beside[1]:.3f}, time {beside[2] / seconds - 1:+.0%}"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    if not (folder := os.environ.get("DEPTH_TRACKER_DATA")):
        print("It needs real recordings; set DEPTH_TRACKER_DATA to their folder.")
        sys.exit()
    count = int(sys.argv[1]) if sys.argv[1:] else 3
    compare("PTB", ptb_clips(Path(folder)), count)
    compare("Crowd", crowd_clips(Path(folder)), count)
