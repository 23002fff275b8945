"""What a vehicle's poses say of its motion, and how far a new one is from that.

A *step* (2, 3) is a rotation vector and a shift. Both are along the camera's own axes, which a
reset of the odometry does not change.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.edges import STAMP_ERROR
from .alignment import rigid

# Each pair is of a turn and of a shift.
ACCELERATION = np.array([20.0, 10.0])  # rad/s² and m/s², which no vehicle exceeds
JITTER = np.array([0.04, 0.05])  # rad and m
ACCELERATING_TIME = 1.0  # s for which it can accelerate that hard
MAX_SPEED = 70.0  # m/s
CONFIRMING_TIME = 0.2  # s; steps that repeat for so long are a speed, and no jump


class Departure(NamedTuple):
    """Of a pose from the course."""

    distance: float  # m
    size: float  # times the jitter
    excess: float  # likewise, beyond what any vehicle could have done


class Course:
    def __init__(self, given: np.ndarray) -> None:
        self.given = given  # the last pose
        self.rates = np.zeros((2, 3))  # rad/s and m/s
        self.jumps = 0
        self._offered = self.rates  # by the last step, whether or not it was believed
        self._offered_for = 0.0  # s for which steps in doubt have repeated
        self._is_in_doubt = False

    def departure(self, given: np.ndarray, span: float) -> Departure:
        """Of a pose that comes `span` seconds after the last."""
        return _departure(step_between(self.given, given), self.rates, span)

    def advance(self, given: np.ndarray, span: float, is_believed: bool) -> None:
        """A step that is not believed counts as a jump once the next has not repeated it."""
        step = step_between(self.given, given)
        repeats = _departure(step, self._offered, span).excess < 1
        repeats &= math.hypot(*step[1]) < MAX_SPEED * span
        goes_on = self._is_in_doubt and repeats and not is_believed
        self.jumps += self._is_in_doubt and not goes_on
        self._offered, self._offered_for = step / span, self._offered_for + span if goes_on else 0.0
        self._is_in_doubt = not is_believed and self._offered_for < CONFIRMING_TIME
        if is_believed:  # by no more than a vehicle can, so that one bad pose leaves no speed
            change, most = self._offered - self.rates, ACCELERATION * span
            self.rates = self.rates + change * (most / np.maximum(lengths(change), most))[:, None]
        elif not self._is_in_doubt:
            self.rates = self._offered
        if not self._is_in_doubt:
            turn = self.given[:3, :3].T @ given[:3, :3]
            self.rates, self._offered = self.rates @ turn, self._offered @ turn
        self.given = given

    def reach(self, start: float, end: float) -> float:
        """Metres that it may travel between two times after the last pose."""
        return float(lengths(self.rates)[1] * (end - start) + _leeway(end)[1] - _leeway(start)[1])


def step_between(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    axes = before[:3, :3]
    turn = cv2.Rodrigues(axes.T @ after[:3, :3])[0].ravel()
    return np.array([turn, (after[:3, 3] - before[:3, 3]) @ axes])


def between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """The pose `share` of the way from one to another."""
    return start @ rigid(*share * step_between(start, end))


def lengths(step: np.ndarray) -> np.ndarray:
    return np.hypot.reduce(step, axis=1)


def _departure(step: np.ndarray, rates: np.ndarray, span: float) -> Departure:
    off = lengths(step - rates * span)
    beyond = off - _leeway(span) - lengths(rates) * STAMP_ERROR
    return Departure(off.item(1), max((off / JITTER).tolist()), max((beyond / JITTER).tolist()))


def _leeway(span: float) -> np.ndarray:
    """By how much a vehicle can leave its course in that time."""
    accelerating = min(span, ACCELERATING_TIME)
    return ACCELERATION * (accelerating * (span - accelerating / 2))
