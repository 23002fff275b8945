"""A radio tag on the first person of a crowd, and a detector that knows everyone."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.core.beacon import Beacon
from depth_tracker_ros.core.detections import Detection, Detections

from .crowds import Crowd
from .film import Shot
from .truth import truth_of

TAG_PERIOD, TAG_ERROR, OUTLIERS, OUTLIER_ERROR = 0.199, 0.3, 0.05, 3.0  # s, m, share and m
TAG_HEIGHT = 1.0  # m
ID_PERIOD, ID_DELAY, BOX_ERROR = 0.499, 0.15, 0.03  # s, s and sides
KNOWABLE, SMALLEST = 0.4, 8  # the share that shows of someone who gets a box, and its pixels


class Tag:
    def __init__(self, film: Crowd) -> None:
        self._wearer, self._rng, self._due = film.walkers[0], np.random.default_rng(0), 0.0

    def messages(self, shot: Shot) -> Iterator[Beacon]:
        if (stamp := shot.frame.stamp) >= self._due:
            self._due, rng = stamp + TAG_PERIOD, self._rng
            at = np.linalg.solve(shot.moment.pose, (*self._wearer.at, TAG_HEIGHT, 1))[:3]
            error = OUTLIER_ERROR if rng.random() < OUTLIERS else TAG_ERROR
            yield Beacon(rng.normal(at, error), TAG_ERROR**2 * np.eye(3), stamp)


class Ids:
    def __init__(self, film: Crowd) -> None:
        self._film, self._rng, self._due = film, np.random.default_rng(0), 0.0
        self._under_way: deque[Detections] = deque()

    def messages(self, shot: Shot) -> Iterator[Detections]:
        if (stamp := shot.frame.stamp) >= self._due:
            self._due = stamp + ID_PERIOD
            self._under_way.append(Detections(tuple(self._boxes(shot)), stamp))
        if self._under_way and stamp - self._under_way[0].stamp >= ID_DELAY:
            yield self._under_way.popleft()

    def _boxes(self, shot: Shot) -> Iterator[Detection]:
        for walker in self._film.walkers:
            truth = truth_of(self._film, shot, walker.subject)
            if truth and truth.shown > KNOWABLE and (box := truth.visible_box).w > SMALLEST:
                edges = self._rng.normal(box.edges, BOX_ERROR * np.tile((box.w, box.h), 2))
                yield Detection(Box.from_edges(*edges), "person", name=str(walker.subject.owner))
