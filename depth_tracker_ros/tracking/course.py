"""What a vehicle's poses say of its motion, and how far a new one is from that.

A *step* (2, 3) is a rotation vector and a shift. Both are along the camera's own axes, which a
reset of the odometry does not change.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.edges import STAMP_ERROR
from ..core.rigid import rotation_vector
from .alignment import rigid

Pair = tuple[float, float]  # of a turn and of a shift

ACCELERATION = 20.0, 10.0  # rad/s² and m/s², which no vehicle exceeds
JITTER = 0.04, 0.05  # rad and m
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

    def departure(self, step: np.ndarray, span: float) -> Departure:
        """Of a step from the last pose that took `span` seconds."""
        return _departure(step, self.rates, span)

    def advance(self, given: np.ndarray, step: np.ndarray, span: float, is_believed: bool) -> None:
        """A step that is not believed counts as a jump once the next has not repeated it."""
        goes_on = self._is_in_doubt and not is_believed and self._repeats(step, span)
        self.jumps += self._is_in_doubt and not goes_on
        self._offered, self._offered_for = step / span, self._offered_for + span if goes_on else 0.0
        self._is_in_doubt = not is_believed and self._offered_for < CONFIRMING_TIME
        if not self._is_in_doubt:
            rates, change = self._offered, self._offered - self.rates
            # By no more than a vehicle can, so that one bad pose leaves no speed.
            if is_believed and max(needed := _shares(change, ACCELERATION)) > span:
                rates = self.rates + change * (span / np.maximum(needed, span))[:, None]
            self.rates = rates @ (self.given[:3, :3].T @ given[:3, :3])
        self.given = given

    def reach(self, start: float, end: float) -> float:
        """Metres that it may travel between two times after the last pose."""
        speed = math.hypot(*self.rates[1])
        return speed * (end - start) + ACCELERATION[1] * (_leeway(end) - _leeway(start))

    def _repeats(self, step: np.ndarray, span: float) -> bool:
        is_possible = math.hypot(*step[1]) < MAX_SPEED * span
        return is_possible and _departure(step, self._offered, span).excess < 1


def step_between(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    axes = before[:3, :3]
    return np.array([rotation_vector(axes.T @ after[:3, :3]), (after - before)[:3, 3] @ axes])


def between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """The pose `share` of the way from one to another."""
    return start @ rigid(*share * step_between(start, end))


def size_of(step: np.ndarray, unit: Pair) -> float:
    """Of its turn or its shift, whichever is the more units."""
    return max(_shares(step, unit))


def _shares(step: np.ndarray, unit: Pair) -> Pair:
    turn, shift = step.tolist()
    return math.hypot(*turn) / unit[0], math.hypot(*shift) / unit[1]


def _departure(step: np.ndarray, rates: np.ndarray, span: float) -> Departure:
    sizes = _shares(step - rates * span, JITTER)
    excess = max(
        size - acceleration * _leeway(span) / jitter - rate * STAMP_ERROR
        for size, rate, acceleration, jitter in zip(
            sizes, _shares(rates, JITTER), ACCELERATION, JITTER, strict=True
        )
    )
    return Departure(sizes[1] * JITTER[1], max(sizes), excess)


def _leeway(span: float) -> float:
    """By how much a vehicle can leave its course in that time, at a unit acceleration."""
    accelerating = min(span, ACCELERATING_TIME)
    return accelerating * (span - accelerating / 2)
