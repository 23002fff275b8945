"""The target's shape on its depth layer: cheap enough to try at every shift."""

from __future__ import annotations

import cv2
import numpy as np

from .grid import Grid
from .layers import IN_FRONT, Layers

# What a cell of the silhouette scores. Seeing the target scores 1, and seeing through it -1.
HIDDEN = -0.15
FAILED_READING = -0.3  # a hole, where the background has none
OUT_OF_RANGE = -0.5  # a hole, where the background is all holes
# And a cell off it, if the layer goes on there: a wall, or a larger object.
SPILL = -1.5

NATS_PER_SCORE = 10.0

ATTACHED = 0.5  # weight of what goes with the target outside its box: an arm, shoulders
CLEARANCE = 0.9  # radii by which the surface itself may come forward
HOLLOW = 0.2  # radii behind its mean depth, from which that is measured at most
PRESUMED = 0.7  # that a hidden part of the first box is the target
ANCHOR = 0.4  # weight of the first frame, which stops drift
HOLE_LEARNING = 0.3  # a hole may be empty space or a failed reading, so it teaches slowly


class Silhouette:
    def __init__(self, grid: Grid, first: Layers) -> None:
        self._grid = grid
        self._unseen = first.nearer  # what the first frame hides is filled in when it shows
        self._first = self._recent = first.surface + PRESUMED * grid.inside * first.nearer
        self.relief = first.surface * first.relief  # expected in each cell
        self.void = self._void(first)  # share of the background that is holes
        self._blend()

    @property
    def hole_score(self) -> float:
        return FAILED_READING + (OUT_OF_RANGE - FAILED_READING) * self.void

    @property
    def front(self) -> np.ndarray:
        """Relief at which a reading is an occluder. It is closer where the surface is known."""
        return IN_FRONT + self.mask * (np.minimum(self.relief, HOLLOW) - CLEARANCE - IN_FRONT)

    def score(self, layers: Layers) -> np.ndarray:
        """Agreement (n,) with n patches: about 1 if perfect, -1 for empty space."""
        spill = SPILL / self.area * layers.surface.sum(axis=1)
        return self._credit(layers) @ self._weights + spill - 1

    def score_shifts(self, view: Layers) -> np.ndarray:
        """`score` for every position of the patch inside a larger image."""
        rows, columns = self._grid.shape
        weights = self._weights.reshape(rows, columns)
        credit = cv2.matchTemplate(self._credit(view), weights, cv2.TM_CCORR)
        table = cv2.integral(view.surface, sdepth=cv2.CV_64F)
        strips = table[rows:] - table[:-rows]
        sums = (strips[:, columns:] - strips[:, :-columns]).astype(np.float32)
        return credit + SPILL / self.area * sums - 1

    def learn(self, layers: Layers, rate: float, anchor_rate: float = 0.0) -> None:
        if self._unseen.any():
            self._first = np.where(self._unseen & ~layers.nearer, layers.surface, self._first)
            self._unseen = self._unseen & layers.nearer
        trust = np.where(layers.holes, np.float32(HOLE_LEARNING), ~layers.nearer)
        self._recent = self._recent + rate * trust * (layers.surface - self._recent)
        if anchor_rate:
            self._first = self._first + anchor_rate * trust * (layers.surface - self._first)
        self.relief = self.relief + rate * layers.surface * (layers.relief - self.relief)
        self.void += rate * (self._void(layers) - self.void)
        self._blend()

    def _credit(self, layers: Layers) -> np.ndarray:
        """Each cell's score above that of empty space, with its spill paid back in advance."""
        hidden = np.float32(1 + HIDDEN) * layers.nearer
        holes = np.float32(1 + self.hole_score) * layers.holes
        return (2 - SPILL) * layers.surface + hidden + holes

    def _void(self, layers: Layers) -> float:
        background = (1 - self._grid.inside) * ~layers.nearer * (1 - layers.surface)
        return float(background @ layers.holes / (background.sum() + 1))

    def _blend(self) -> None:
        expected = ANCHOR * self._first + (1 - ANCHOR) * self._recent
        self.mask = expected * self._grid.inside  # how surely each cell is the target's own
        self.area = max(float(self.mask.sum()), 1.0)
        self.share = self.mask / self.area
        self._weights = self.share + ATTACHED / self.area * (expected - self.mask)
