"""`kfd`: a kernel Fisher discriminant of target against background (Mika et al., 1999), learned
on line within a budget (the survey's section 4.1.2)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .view import SIDE, View, ring, rows_of

REACH = 0.35  # of the search, in sizes of the target
GAMMA = 5.0  # of the Gaussian kernel, on the mean squared difference of two patches
REGULARISATION = 0.1
BUDGET = 100  # samples
NEGATIVE_REACHES, SPOKES = (0.3, 0.6), 8  # rings of boxes that are learned as background
NEGATIVES = 4  # of those boxes, in each frame after the first


def gaussian(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squared = np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T
    return np.exp(-GAMMA * squared / a.shape[1])


class Discriminant:
    """w = (S_W + λI)⁻¹ (m₊ − m₋) in the kernel's feature space, as w = Σ αᵢ φ(xᵢ).

    Least squares on the labels y gives that same direction, from one linear system:

        [0  1ᵀ    ] [b]   [0]
        [1  K + λI] [α] = [y]

    Its inverse is kept, so that adding or dropping a sample costs n² and not n³.
    """

    def __init__(
        self,
        kernel: Callable[[np.ndarray, np.ndarray], np.ndarray],
        samples: np.ndarray,
        labels: np.ndarray,
        budget: int,
    ) -> None:
        """`labels` are 1 for the target and 0 for the background. These samples stay for good."""
        self.kernel, self.budget, self.permanent = kernel, budget, len(samples)
        self.samples, self.labels = samples.astype(float), labels
        system = kernel(self.samples, self.samples) + REGULARISATION * np.eye(len(samples))
        system = np.pad(system, (1, 0), constant_values=1)
        system[0, 0] = 0
        self.inverse = np.linalg.inv(system)

    def project(self, samples: np.ndarray) -> np.ndarray:
        """w · φ(x), scaled so that the target's mean is at 1 and the background's at 0."""
        solution = self.inverse[:, 1:] @ self.labels
        bias, alpha = solution[0], solution[1:]
        fitted = self.labels - REGULARISATION * alpha  # Kα + b
        low, high = (fitted[self.labels == label].mean() for label in (0, 1))
        return (self.kernel(samples, self.samples) @ alpha + bias - low) / max(high - low, 1e-9)

    def learn(self, samples: np.ndarray, labels: np.ndarray) -> None:
        """Add samples, and drop the oldest of those that are over the budget."""
        self._add(samples.astype(float), labels)
        self._drop(self.permanent + np.arange(len(self.samples) - self.budget))

    def _add(self, samples: np.ndarray, labels: np.ndarray) -> None:
        """The inverse of a matrix with more rows and columns, by the Schur complement."""
        border = np.vstack([np.ones(len(samples)), self.kernel(self.samples, samples)])
        corner = self.kernel(samples, samples) + REGULARISATION * np.eye(len(samples))
        explained = self.inverse @ border
        change = np.vstack([explained, -np.eye(len(samples))])
        growth = change @ np.linalg.solve(corner - border.T @ explained, change.T)
        self.inverse = np.pad(self.inverse, (0, len(samples))) + (growth + growth.T) / 2
        self.samples = np.vstack([self.samples, samples])
        self.labels = np.append(self.labels, labels)

    def _drop(self, indices: np.ndarray) -> None:
        rows = indices + 1  # the first is the bias's
        columns = self.inverse[:, rows]
        loss = columns @ np.linalg.solve(columns[rows], columns.T)
        inverse = self.inverse - (loss + loss.T) / 2
        self.inverse = np.delete(np.delete(inverse, rows, axis=0), rows, axis=1)
        self.samples = np.delete(self.samples, indices, axis=0)
        self.labels = np.delete(self.labels, indices)


class Kfd(Baseline[Match]):
    def begin(self, view: View, box: Box) -> None:
        patches = np.vstack([view.patches(rows_of(box, _misses(box))), np.zeros(SIDE**2)])
        self.discriminant = Discriminant(gaussian, patches, _first_of(len(patches)), BUDGET)

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.discriminant.project(patches)

    def search(self, view: View, box: Box) -> Match:
        around = view.surroundings(box, REACH)
        windows = around.windows()
        box, score = around.peak(self.score(np.concatenate(windows)).reshape(windows.shape[:2]))
        return Match(box, float(view.depth), score)

    def learn(self, view: View, match: Match) -> None:
        misses = self.rng.choice(_misses(match.box), NEGATIVES, replace=False)
        patches = view.patches(rows_of(match.box, misses))
        self.discriminant.learn(patches, _first_of(len(patches)))


def _misses(box: Box) -> np.ndarray:
    return np.vstack([ring(box, reach, SPOKES) for reach in NEGATIVE_REACHES])


def _first_of(count: int) -> np.ndarray:
    """Labels for the target's patch followed by the background's."""
    return np.append(1.0, np.zeros(count - 1))
