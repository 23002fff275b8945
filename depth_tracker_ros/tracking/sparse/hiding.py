"""Where something unseen may be: particles that move as it might, and fade in open view."""

from __future__ import annotations

import math

import numpy as np

from ..cells import FRAME_EDGE
from ..kalman import KalmanFilter
from ..view import View
from .detection import Detection

PARTICLES, COURSES = 256, 16  # in all, and to stand for those that are at one place
# Each particle has its own temper, drawn between these: how fast it roams, in m/s along an axis,
# and for how many seconds it keeps a course. What was at rest may stay so.
PERSON_SPEEDS, THING_SPEEDS, PERSISTENCE = (0.02, 1.3), (0.003, 0.5), (0.4, 8.0)
NOTICE_RATE = 16.0  # 1/s at which something in plain view is detected
LONGEST_GLANCE = 0.2  # s that one frame can stand for
THROUGH_HOLE = 0.2  # share of plain view that a missing reading counts for: it may be glare
SURE_RANGE = 6.0  # m, at which half of that rate is left
BLUR = 0.2  # a particle stands for this share of the thing's scale, and of the way that it has come
UNFORESEEN, UNFORESEEN_SPEED = 0.02, 0.25  # probability of its going where no particle does; m/s
UNNOTICED = 0.15  # probability of its crossing over a scale of open ground unseen
ACROSS = np.array([[-0.15], [0], [0.15]])  # scales from its middle at which a thing is looked for


class HidingPlaces:
    def __init__(
        self,
        view: View,
        motion: KalmanFilter,
        scale: float,
        is_person: bool,
        speed: float,
        rng: np.random.Generator,
    ) -> None:
        """From the filter as it was at the last sighting, in `view`, and its `speed` of late."""
        self._rng, self._scale, self._is_person, self._time = rng, scale, is_person, view.time
        up = np.array(view.vertical) * is_person
        self._level = np.eye(3) - np.outer(up, up)  # people keep to the floor
        x, v, x_variance, v_variance = np.array([(a.x, a.v, a.Pxx, a.Pvv) for a in motion.axes]).T
        self._start, self._since = x, view.time
        self.points = x + self._noise() * np.sqrt(x_variance)
        speeds = np.add(PERSON_SPEEDS, (speed / 4, 0))
        persistence = np.array(PERSISTENCE)
        if not is_person:  # a thing is as quick as it was, and changes course sooner
            speeds, persistence = np.add(THING_SPEEDS, (speed / 4, speed)), persistence / 4
        low, high = np.log([speeds, persistence]).T
        self._speeds, self._persistence = np.exp(low + (high - low) * rng.random((PARTICLES, 2))).T
        doubt = np.minimum(np.sqrt(v_variance), self._speeds[:, None] + math.hypot(*v))
        self._velocities = v @ self._level + self._noise() * doubt
        self.weights = np.full(PARTICLES, 1 / PARTICLES)
        self._unnoticed, self._unforeseen_speed = 1.0, UNFORESEEN_SPEED + speed * (not is_person)

    @property
    def survival(self) -> float:
        """The probability of its having stayed unseen for so long."""
        return UNFORESEEN + (1 - UNFORESEEN) * self._unnoticed

    def explain(self, found: Detection) -> tuple[float, np.ndarray]:
        """Its density at a detection, and the velocities (n, 3) with which it would come there.

        The density is in a square scale for people and a cubic one for things, given that it has
        stayed unseen until now.
        """
        self._advance(found.view.time)
        # The last kernel is for the unforeseen. Each is as wide as the way that it stands for.
        points = np.vstack([self.points, self._start])
        weights = np.append((1 - UNFORESEEN) * self._unnoticed * self.weights, UNFORESEEN)
        widths = BLUR * (1 + np.linalg.norm(points - self._start, axis=1) / self._scale)
        widths[-1] = 1 + self._unforeseen_speed * (found.view.time - self._since) / self._scale
        offsets = (found.point - points) @ self._level / self._scale
        volumes = (math.sqrt(math.tau) * widths) ** (2 if self._is_person else 3)
        kernels = weights / volumes * np.exp(np.square(offsets).sum(axis=1) / (-2 * widths**2))
        # To get from a hiding place to there, it would have had to cross open ground unnoticed.
        crossed = self._shown(found.view, (points + found.point) / 2) * (
            np.linalg.norm(offsets, axis=1) > 1
        )
        kernels *= UNNOTICED ** (crossed * (1 - self._shown(found.view, points)))
        courses = self._velocities[_resampled(kernels[:-1], COURSES)]
        return float(kernels.sum()) / self.survival, courses

    def rule_out(self, view: View, seconds: float) -> float:
        """The view has been searched for so long in vain. Returns the likelihood of that."""
        before = self.survival
        self._advance(view.time)
        shown = self._shown(view, self.points)
        self.weights = self.weights * np.exp(-NOTICE_RATE * min(seconds, LONGEST_GLANCE) * shown)
        self._unnoticed *= (total := self.weights.sum())
        self.weights /= total
        if self.weights @ self.weights > 2 / PARTICLES:  # under half of them still count
            picks = _resampled(self.weights, PARTICLES)
            self.points, self._velocities = self.points[picks], self._velocities[picks]
            self._speeds, self._persistence = self._speeds[picks], self._persistence[picks]
            self.weights = np.full(PARTICLES, 1 / PARTICLES)
        return self.survival / before

    def _shown(self, view: View, points: np.ndarray) -> np.ndarray:
        """0 to 1: how plainly it would show at each point."""
        u, v, z = view.places(points).T
        if self._is_person:  # someone close shows, though their middle does not
            v = v.clip(view.frame.height * BLUR, view.frame.height * (1 - BLUR))
        columns = (u + ACROSS * self._scale * view.focal[0] / z).astype(np.float32)
        depth = view.frame.sample_at(columns, np.array([v, v, v], np.float32), FRAME_EDGE)
        is_open = np.where(
            depth == 0, THROUGH_HOLE, depth > np.maximum(z - self._scale / 3, 2 * FRAME_EDGE)
        )
        far = np.square(z / SURE_RANGE)
        return is_open.min(axis=0) / (1 + far * far * far)

    def _advance(self, time: float) -> None:
        """An Ornstein-Uhlenbeck velocity."""
        if (elapsed := time - self._time) > 0:
            kept = np.exp(-elapsed / self._persistence)[:, None]
            after = (
                kept * self._velocities
                + np.sqrt(1 - kept**2) * self._speeds[:, None] * self._noise()
            )
            reach = self._persistence[:, None] * (1 - kept) / (1 + kept)  # s: half of a short step
            self.points = self.points + reach * (self._velocities + after)
            self._velocities, self._time = after, time

    def _noise(self) -> np.ndarray:
        return self._rng.standard_normal((PARTICLES, 3)) @ self._level


def _resampled(weights: np.ndarray, count: int) -> np.ndarray:
    """Indices, by systematic resampling."""
    totals = weights.cumsum()
    return totals.searchsorted((np.arange(count) + 1 / 2) / count * totals[-1])
