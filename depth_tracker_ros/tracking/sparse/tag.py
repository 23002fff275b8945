"""A radio tag on the target: how much each of its fixes says for each track.

The tag has a Kalman filter of its own, which stands for the wearer's being unseen. A fix counts
for a track by how much better the track foretold it than that filter did.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..kalman import KalmanFilter
from ..protocol import Fix
from .track import FIRST_SPEED, Track

WORN_ASIDE = 0.15  # m along an axis from a tag to its wearer's middle
WALKING = 0.5, 0.5, 0.5  # m²/s³, the process noise of the tag's filter
OUTLIER_DENSITY = 0.002  # of a fix, in a square metre: a twentieth, spread over a room


class Tag:
    def __init__(self, fix: Fix, vertical: Sequence[float]) -> None:
        self.time = fix.time  # of the last fix that was no outlier
        self._level = np.linalg.svd([vertical])[2][1:]  # a tag's height is seldom any good
        self._filter = KalmanFilter(fix.point, fix.covariance.diagonal(), WALKING, FIRST_SPEED)
        self._predicted = fix.time

    def weigh(self, fix: Fix, tracks: Sequence[Track]) -> dict[Track, tuple[float, float]]:
        """Of each track: the wearer's density there before this fix, and the fix's ratio."""
        self._filter.predict(fix.time - self._predicted)
        self._predicted, expected = fix.time, self._filter.position
        doubt, aside = np.diag([axis.Pxx for axis in self._filter.axes]), WORN_ASIDE**2 * np.eye(3)
        foretold = self._density(fix.point, expected, fix.covariance + doubt)
        if foretold > OUTLIER_DENSITY:
            self._filter.update(fix.point.tolist(), fix.covariance.diagonal().tolist())
            self.time = fix.time
        weighed = {}
        for track in tracks:
            there = track.position_at(fix.time)
            own = self._density(fix.point, there, fix.covariance + aside)
            ratio = (own + OUTLIER_DENSITY) / (foretold + OUTLIER_DENSITY)
            weighed[track] = self._density(there, expected, doubt + aside), ratio
        return weighed

    def _density(self, at: ArrayLike, mean: Sequence[float], covariance: np.ndarray) -> float:
        """A Gaussian's, in a square metre of the floor."""
        x, S = self._level @ np.subtract(at, mean), self._level @ covariance @ self._level.T
        return math.exp(-x @ np.linalg.solve(S, x) / 2) / (math.tau * math.sqrt(np.linalg.det(S)))
