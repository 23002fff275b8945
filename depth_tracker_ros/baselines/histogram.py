"""Kernel-weighted histograms of grey (the survey's section 3.1.1)."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from .view import SIDE

BINS = 8
BANDWIDTH = SIDE / 2  # cells
RATE = 0.05  # at which a model follows the target's histogram
BACKGROUND = 0.1  # weight in a model of the darkest bin, which is all that is not the target


def histograms(
    patches: np.ndarray, centre: np.ndarray | float = 0.0, widening: float = 1.0
) -> np.ndarray:
    """The histogram (n, BINS) under one kernel on each patch, placed as a `Window` is."""
    weights = _epanechnikov((_cells(SIDE, SIDE) - centre) / (widening * BANDWIDTH))
    bins = _bins(patches) + BINS * np.arange(len(patches))[:, None]
    counts = np.bincount(bins.ravel(), np.tile(weights, len(patches)), BINS * len(patches))
    return counts.reshape(-1, BINS) / weights.sum()


class HistogramModel:
    """The target's histogram q under one kernel. It adapts, and plays down the background."""

    def __init__(
        self, patch: np.ndarray, centre: np.ndarray | float = 0.0, widening: float = 1.0
    ) -> None:
        self.centre, self.widening = centre, widening
        self.histogram = self._foreground(patch)

    def likeness(self, patches: np.ndarray) -> np.ndarray:
        """The Bhattacharyya coefficient Σ √(p q), rescaled so that a blank patch gives 0."""
        roots = np.sqrt(self.histogram)
        coefficients = np.sqrt(histograms(patches, self.centre, self.widening)) @ roots
        return (coefficients - roots[0]) / max(1 - roots[0], 1e-6)

    def learn(self, patch: np.ndarray) -> None:
        self.histogram += RATE * (self._foreground(patch) - self.histogram)

    def _foreground(self, patch: np.ndarray) -> np.ndarray:
        histogram = histograms(patch[None], self.centre, self.widening)[0]
        histogram[0] *= BACKGROUND
        return histogram / histogram.sum()


class Window:
    """The kernel at one place in a grey image."""

    def __init__(self, image: np.ndarray, centre: np.ndarray, widening: float = 1.0) -> None:
        """`centre` is x, y in cells from the middle of the image."""
        self.bandwidth = widening * BANDWIDTH
        offsets = _cells(*image.shape) - centre
        weights = _epanechnikov(offsets / self.bandwidth)
        inside = weights > 0
        self.offsets, self.bins = offsets[inside], _bins(image).ravel()[inside]
        self.mass = max(weights.sum(), 1e-9)
        self.histogram = np.bincount(self.bins, weights[inside], BINS) / self.mass

    def weights(self, model: np.ndarray) -> np.ndarray:
        """How much more of each cell's grey would raise `model` · √histogram."""
        return model[self.bins] / np.sqrt(self.histogram[self.bins])

    def jacobian(self) -> np.ndarray:
        """∂histogram / ∂centre (BINS, 2). The kernel's slope is 2 offset / bandwidth²."""
        sums = np.column_stack([np.bincount(self.bins, axis, BINS) for axis in self.offsets.T])
        rise = sums - np.outer(self.histogram, sums.sum(axis=0))
        return 2 * rise / (self.mass * self.bandwidth**2)


@lru_cache(maxsize=8)
def _cells(rows: int, columns: int) -> np.ndarray:
    """x, y (rows × columns, 2) of each cell from the middle of a grid."""
    return np.indices((rows, columns))[::-1].reshape(2, -1).T - (np.array([columns, rows]) - 1) / 2


def _epanechnikov(offsets: np.ndarray) -> np.ndarray:
    return np.maximum(1 - offsets[:, 0] ** 2 - offsets[:, 1] ** 2, 0)


def _bins(grey: np.ndarray) -> np.ndarray:
    return np.minimum((grey * BINS).astype(int), BINS - 1)
