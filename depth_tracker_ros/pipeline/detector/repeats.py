"""A false box comes and goes. One that keeps coming in the same place is on something."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...core.detections import Candidate
from ...tracking.solver import assignment

SIGHTINGS, LEAST_TIME = 3, 0.25  # boxes in a run, and the seconds that it must last
MOST_MISSES, MOST_GAP = 1, 1.5  # messages in a row without it, and seconds, that a run survives
WALK = 1.5  # m/s
ALIKE = 1.5  # ratio of sizes


@dataclass(eq=False)
class _Run:
    last: Candidate
    began: float
    seen: float
    count: int = 1
    misses: int = 0

    def distance(self, candidate: Candidate, time: float) -> float:
        """As a share of how far it could have gone; infinite for another kind of thing."""
        last = self.last
        is_alike = 1 / ALIKE < candidate.size / last.size < ALIKE
        if not is_alike or candidate.detection.class_id != last.detection.class_id:
            return math.inf
        reach = last.size / 4 + WALK * abs(time - self.seen)
        return math.dist(candidate.position, last.position) / reach


class Repeats:
    def __init__(self) -> None:
        self._runs: list[_Run] = []

    def forget(self, candidate: Candidate) -> None:
        self._runs = [run for run in self._runs if run.last is not candidate]

    def confirmed(self, candidates: list[Candidate], time: float) -> list[Candidate]:
        """Those of one message that have kept coming, nearest first."""
        waiting = [run for run in self._runs if abs(time - run.seen) <= MOST_GAP]
        distances = [[run.distance(candidate, time) for candidate in candidates] for run in waiting]
        rows = assignment(1 - np.reshape(distances, (len(waiting), len(candidates))))
        seen = [_Run(candidate, time, time) for candidate in candidates]
        for j, i in rows.items():
            seen[j].began, seen[j].count = waiting[i].began, waiting[i].count + 1
        waiting = [run for i, run in enumerate(waiting) if i not in rows.values()]
        for run in waiting:
            run.misses += 1
        self._runs = seen + [run for run in waiting if run.misses <= MOST_MISSES]
        long = (run for run in seen if run.count >= SIGHTINGS and time - run.began >= LEAST_TIME)
        return sorted((run.last for run in long), key=lambda candidate: candidate.position[2])
