"""Kernel-weighted histograms of grey (the survey's section 3.1.1)."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from .view import SIDE

BINS = 8
BANDWIDTH = SIDE / 2  # cells


def histograms(patches: np.ndarray) -> np.ndarray:
    """The histogram (n, BINS) under a kernel on the middle of each patch."""
    return histograms_under(patch_kernel(np.zeros(2))[None], patches, BINS)[:, 0]


def histograms_under(kernels: np.ndarray, patches: np.ndarray, bins: int) -> np.ndarray:
    """The histograms (n, K, bins) of each patch under each of the kernels (K, SIDE²)."""
    indices = _bins(patches, bins)
    return np.stack([(indices == index) @ kernels.T for index in range(bins)], axis=2)


def patch_kernel(centre: np.ndarray, widening: float = 1.0) -> np.ndarray:
    """Weights (SIDE²) that sum to 1, placed on a patch as a `Window` is on an image."""
    weights = _epanechnikov((_cells(SIDE, SIDE) - centre) / (widening * BANDWIDTH))
    return weights / weights.sum()


class Window:
    """The kernel at one place in a grey image."""

    def __init__(
        self, image: np.ndarray, centre: np.ndarray, widening: float = 1.0, bins: int = BINS
    ) -> None:
        """`centre` is x, y in cells from the middle of the image."""
        self.bandwidth = widening * BANDWIDTH
        offsets = _cells(*image.shape) - centre
        weights = _epanechnikov(offsets / self.bandwidth)
        inside = np.flatnonzero(weights)
        self.offsets, self.bins = offsets[inside], _bins(image.ravel()[inside], bins)
        self.mass = max(weights.sum(), 1e-9)
        self.histogram = np.bincount(self.bins, weights[inside], bins) / self.mass

    def weights(self, model: np.ndarray) -> np.ndarray:
        """How much more of each cell's grey would raise `model` · √histogram."""
        return model[self.bins] / np.sqrt(self.histogram[self.bins])

    def jacobian(self) -> np.ndarray:
        """∂histogram / ∂centre (bins, 2). The kernel's slope is 2 offset / bandwidth²."""
        sums = (np.arange(len(self.histogram))[:, None] == self.bins) @ self.offsets
        rise = sums - np.outer(self.histogram, sums.sum(axis=0))
        return 2 * rise / (self.mass * self.bandwidth**2)


@lru_cache(maxsize=8)
def _cells(rows: int, columns: int) -> np.ndarray:
    """x, y (rows × columns, 2) of each cell from the middle of a grid."""
    return np.indices((rows, columns))[::-1].reshape(2, -1).T - (np.array([columns, rows]) - 1) / 2


def _epanechnikov(offsets: np.ndarray) -> np.ndarray:
    return np.maximum(1 - offsets[:, 0] ** 2 - offsets[:, 1] ** 2, 0)


def _bins(grey: np.ndarray, count: int) -> np.ndarray:
    return np.minimum((grey * count).astype(np.int8), count - 1)
