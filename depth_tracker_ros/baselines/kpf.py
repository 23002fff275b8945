"""`kpf`: the kernel particle filter (Chang and Ansari, IEEE Signal Processing Letters 2005).

Mean shift moves the particles to where the posterior is dense, so that few are needed.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .parts import Parts
from .view import View, rows_of

PARTICLES = 40
SHIFTS = 3  # rounds of mean shift in a frame
MOTION = 0.15  # standard deviation of the target's step, in its own sizes
BANDWIDTH = 1.0  # of the first round's kernel, in standard deviations of that step
ANNEALING = 0.5  # of each round's bandwidth to the one before
TEMPERATURE = 0.02  # the loss of score that makes a place e times less likely


class Particles(NamedTuple):
    states: np.ndarray  # (n, d)
    weights: np.ndarray  # (n,), summing to 1

    @classmethod
    def weighted(cls, states: np.ndarray, log_weights: np.ndarray) -> Particles:
        weights = np.exp(log_weights - log_weights.max())
        return cls(states, weights / weights.sum())

    @property
    def mean(self) -> np.ndarray:
        return self.weights @ self.states

    def log_density(self, points: np.ndarray, bandwidth: float) -> np.ndarray:
        """The kernel density estimate (the survey's equation 1), up to a constant factor."""
        return np.log(self._kernels(points, bandwidth).sum(axis=1))

    def shifted(self, bandwidth: float) -> np.ndarray:
        """Each state after one step of mean shift, up the gradient of that density."""
        kernels = self._kernels(self.states, bandwidth)
        return kernels @ self.states / kernels.sum(axis=1, keepdims=True)

    def _kernels(self, points: np.ndarray, bandwidth: float) -> np.ndarray:
        """(points, n): each particle's weighted Gaussian, never quite 0."""
        squared = np.square(points[:, None] - self.states).sum(axis=2)
        return self.weights * np.exp(-squared / (2 * bandwidth**2)) + np.finfo(float).tiny


def filter_step(
    prior: Particles,
    log_likelihood: Callable[[np.ndarray], np.ndarray],
    motion: float,
    shifts: int,
    rng: np.random.Generator,
) -> Particles:
    """The posterior after a Gaussian step of deviation `motion`. With no shifts, this is the
    ordinary particle filter."""
    count = len(prior.states)
    states = rng.normal(rng.choice(prior.states, count, p=prior.weights), motion)
    posterior = Particles.weighted(states, log_likelihood(states))

    for bandwidth in BANDWIDTH * motion * ANNEALING ** np.arange(shifts):
        proposal = Particles(posterior.shifted(bandwidth), np.full(count, 1 / count))
        states = rng.normal(proposal.states, bandwidth)
        # The states no longer follow the prediction, so w = likelihood × prediction / proposal.
        correction = prior.log_density(states, motion) - proposal.log_density(states, bandwidth)
        posterior = Particles.weighted(states, log_likelihood(states) + correction)
    return posterior


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior(Match):
    particles: Particles  # x, y from the box's centre, in sizes of the target


class Kpf(Baseline[Posterior]):
    def begin(self, view: View, box: Box) -> None:
        self.parts = Parts(view.patch(box))
        self.particles = Particles.weighted(np.zeros((PARTICLES, 2)), np.zeros(PARTICLES))

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.parts.likeness(patches)

    def search(self, view: View, box: Box) -> Posterior:
        size = math.sqrt(box.area)

        def log_likelihood(states: np.ndarray) -> np.ndarray:
            boxes = rows_of(box) + np.pad(size * states, ((0, 0), (0, 2)))
            return self.score(view.patches(boxes)) / TEMPERATURE

        posterior = filter_step(self.particles, log_likelihood, MOTION, SHIFTS, self.rng)
        x, y = box.centre + size * posterior.mean
        found, score = self.move_if_better(view, box, Box.around(x, y, box.w, box.h))
        states = posterior.states - np.subtract(found.centre, box.centre) / size
        particles = Particles(states, posterior.weights)
        return Posterior(found, float(view.depth), score, particles=particles)

    def learn(self, view: View, match: Posterior) -> None:
        self.particles = match.particles
