"""The reported box: it follows the target's extent, and leaves out what is covered."""

from __future__ import annotations

import math

import numpy as np

from ...core.box import OUTWARDS, Box
from ..spans import profiles, trimmed_span
from .grid import MARGIN, Grid
from .layers import Layers

TAIL = 0.04  # share of the surface that may lie beyond each edge
SMOOTHING = 0.1  # s
LOOSE = 0.1  # share of the target by which a first box may stand off; half of any more is given up


class Outline:
    def __init__(self, grid: Grid, first: Layers) -> None:
        self._grid = grid
        self.edges = self._whole = MARGIN + np.array([0.0, 0, *grid.cells])
        self._first = self._extent(self._solid(first) + grid.inside * first.nearer)
        slack = OUTWARDS * (self.edges - self._first)
        excess = np.maximum(slack - LOOSE * np.tile(self._first[2:] - self._first[:2], 2), 0)
        self._resting = self.edges - OUTWARDS * (np.minimum(slack, 0) + excess / 2)

    def restart(self) -> None:
        self.edges = self._resting = self._first = self._whole

    def fitted(self, layers: Layers, mask: np.ndarray, elapsed: float) -> np.ndarray:
        """The whole target's next edges. Where the camera cannot tell, `mask` stands in."""
        surface = self._solid(layers) + mask * (layers.holes | layers.nearer)
        goal = self._resting + self._extent(surface) - self._first
        return goal + math.exp(-elapsed / SMOOTHING) * (self.edges - goal)

    def uncovered(self, edges: np.ndarray, mask: np.ndarray, covered: np.ndarray) -> np.ndarray:
        retreat = OUTWARDS * (self._extent(mask) - self._extent(mask * ~covered))
        return edges - OUTWARDS * np.maximum(retreat, 0)

    def box(self, edges: np.ndarray, whole: Box) -> Box:
        pixels = np.divide((whole.w, whole.h), self._grid.cells)
        corner = (whole.x, whole.y) + (edges[:2] - MARGIN) * pixels
        return Box(*corner.tolist(), *(np.maximum(edges[2:] - edges[:2], 1) * pixels).tolist())

    def _solid(self, layers: Layers) -> np.ndarray:
        """Cells on the layer, less whatever runs on out of the patch, such as a holder's arm."""
        solid = (layers.surface > 1 / 2).reshape(self._grid.shape)
        own = solid.copy()
        for kept, whole in (own, solid), (own.T, solid.T):
            kept[:MARGIN] &= ~whole[0]
            kept[-MARGIN:] &= ~whole[-1]
        return own.ravel()

    def _extent(self, surface: np.ndarray) -> np.ndarray:
        """Edges that ignore thin outliers, and are exact for a rectangle."""
        image = surface.reshape(self._grid.shape).astype(np.float32)
        (left, right), (top, bottom) = (trimmed_span(passed, TAIL) for passed in profiles(image))
        return np.array([left, top, right, bottom])
