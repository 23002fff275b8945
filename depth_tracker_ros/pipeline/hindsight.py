"""One track's last moments, which late boxes and fixes are compared with. No frame is run again."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.beacon import Beacon
from ..core.box import OUTWARDS, Box
from ..core.detections import Candidate
from ..core.frame import DepthFrame
from ..core.result import State
from ..tracking.protocol import Fix, Hint, Match, Outcome, Verdict
from ..tracking.view import View

MOMENTS = 150  # frames
HINT_LIFE = 0.3  # s for which a hint is used, from when it came

BOXES = 10  # over which the offset of each edge is averaged
USUAL_SCATTER, USUAL_WEIGHT = 0.08, 2  # of an edge in sides, and the boxes that this guess is worth
SIGNIFICANT = 1.5  # standard errors, under which an offset is taken for the detector's noise
MOST_OFFSET = -0.3, 1.0  # sides, inwards and outwards
FADING_TIME = 10.0  # s in which a correction fades once the boxes stop


class _Moment(NamedTuple):
    stamp: float
    time: float  # of the view
    pose: np.ndarray
    box: Box | None  # the method's own, if the target was in the clear


class Hindsight:
    def __init__(self) -> None:
        self._moments: deque[_Moment] = deque(maxlen=MOMENTS)
        self._hints: list[tuple[float, Hint | Fix]] = []  # each with the time at which it came
        self._count, self._corrected_at = 0, 0.0
        self._mean, self._variance = np.zeros(4), np.full(4, USUAL_SCATTER**2)
        self._offsets = np.zeros(4)  # in sides, outwards

    def note(self, view: View, outcome: Outcome) -> Outcome:
        """Remember the outcome, and return it with its box as the detector would draw it."""
        state, match = outcome.state, outcome.match
        self._view, is_clear = view, state is State.TRACKING
        box = match.box.intersection(view.frame.bounds) if match and is_clear else None
        self._moments.append(_Moment(view.frame.stamp, view.time, view.pose, box))
        if match and state is not State.LOST and self._count:
            return Outcome(state, self._corrected(view, match))
        return outcome

    def correct(self, frame: DepthFrame, box: Box) -> None:
        """Learn how far each edge of the detector's box lies from the method's on that frame."""
        moment = self._moment(frame)
        if not (moment and (own := moment.box) and own.area):
            return
        offsets = (
            OUTWARDS * np.subtract(box.intersection(frame.bounds).edges, own.edges) / _sides(own)
        )
        deviation = offsets.clip(*MOST_OFFSET) - self._mean
        if self._count:
            self._variance += (deviation**2 - self._variance) / (self._count + USUAL_WEIGHT)
        self._count, self._corrected_at = min(self._count + 1, BOXES), self._moments[-1].time
        self._mean += deviation / self._count
        # James and Stein's shrinkage, so that a noisy detector does not shake a good box.
        noise = SIGNIFICANT**2 * self._variance / self._count
        self._offsets = self._mean * (1 - noise / np.maximum(self._mean**2, noise + 1e-12))

    def hint(self, frame: DepthFrame, verdicts: Mapping[Candidate, Verdict]) -> None:
        if verdicts and (moment := self._moment(frame)):
            view = self._view.earlier(frame, moment.pose, moment.time)
            for candidate, verdict in verdicts.items():
                point = (moment.pose[:3] @ (*candidate.position, 1)).tolist()
                self._hints.append((self._view.time, Hint(view, candidate.box, point, verdict)))

    def locate(self, frame: DepthFrame, beacon: Beacon) -> None:
        """The target's tag was there, in that image's optical frame."""
        if moment := self._moment(frame):
            turn, point = moment.pose[:3, :3], moment.pose[:3] @ (*beacon.position, 1)
            fix = Fix(moment.time, point, turn @ beacon.covariance @ turn.T)
            self._hints.append((self._view.time, fix))

    def hints(self, time: float) -> list[Hint | Fix]:
        """Those that still hold at a view's time."""
        self._hints = [(came, hint) for came, hint in self._hints if time - came <= HINT_LIFE]
        return [hint for _, hint in self._hints]

    def _moment(self, frame: DepthFrame) -> _Moment | None:
        return next((m for m in reversed(self._moments) if m.stamp == frame.stamp), None)

    def _corrected(self, view: View, match: Match) -> Match:
        box = match.box.intersection(view.frame.bounds)
        kept = math.exp((self._corrected_at - view.time) / FADING_TIME)
        edges = box.edges + kept * OUTWARDS * self._offsets * _sides(box)
        return replace(match, box=Box.from_edges(*edges))


def _sides(box: Box) -> np.ndarray:
    return np.array([box.w, box.h, box.w, box.h])
