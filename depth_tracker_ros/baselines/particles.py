"""The affine particle filter of Ross, Lim, Lin and Yang, which `ipca` and `dikt` share."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from . import affine
from .base import Baseline
from .view import SIDE, View, rows_of

PARTICLES = 600
SHIFT = 0.12  # standard deviation of a particle's step, in sizes of the target
STRETCH = 0.005  # of its scale and aspect, as a share of each
ROTATION, SKEW = 0.01, 0.001  # rad
TEMPERATURE = 0.02  # the loss of score that makes a particle e times less likely


@dataclass(frozen=True, eq=False, kw_only=True)
class Cloud(Match):
    offsets: np.ndarray  # (PARTICLES, 6) from the upright pose of the box; the winner is first


class ParticleFilter(Baseline[Cloud]):
    """A subclass's `score` is 1 for a perfect match and 0 for a patch that is nothing like it."""

    def begin(self, view: View, box: Box) -> None:
        self.offsets = np.zeros((PARTICLES, 6))
        self.start_model(view.warp(_pose(box))[0])

    @abstractmethod
    def start_model(self, patch: np.ndarray) -> None: ...

    @abstractmethod
    def update_model(self, patch: np.ndarray) -> None: ...

    def search(self, view: View, box: Box) -> Cloud:
        poses = _pose(box) + self.offsets
        step, (scale, aspect) = SHIFT * math.sqrt(box.area), STRETCH * poses[0, 2:4]
        # The last winner stays where it is, so that a still target gives a still box.
        poses[1:] = affine.perturb(poses[1:], (step, step, scale, aspect, ROTATION, SKEW), self.rng)
        scores = self.score(view.warp(poses)).astype(float)

        best = scores.argmax()
        weights = np.exp((scores - scores[best]) / TEMPERATURE)
        survivors = self.rng.choice(PARTICLES, PARTICLES, p=weights / weights.sum())
        survivors[0] = best
        box = affine.box_of(poses[best], SIDE)
        return Cloud(box, float(view.depth), scores[best], offsets=poses[survivors] - _pose(box))

    def learn(self, view: View, match: Cloud) -> None:
        self.offsets = match.offsets
        self.update_model(view.warp(_pose(match.box) + match.offsets[:1])[0])


def _pose(box: Box) -> np.ndarray:
    return affine.poses_of(rows_of(box), SIDE)
