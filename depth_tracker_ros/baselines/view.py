"""Depth as the grey image that trackers made for video expect."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.box import Box
from ..core.frame import DepthFrame
from . import affine

SIDE = 24  # cells along each side of a patch
CONTEXT = 1.4  # a patch's side in boxes: in depth, most of what marks an object is its outline
RELIEF = 0.25  # change of grey over one radius of depth

# Points on a square around a box, well clear of it: x and y in box sides from its corner.
_BORDER = np.pad(np.zeros((6, 6)), 1, constant_values=1)
FENCE = np.linspace(-0.29, 1.29, 8, dtype=np.float32)[np.argwhere(_BORDER).T]


@dataclass(frozen=True, eq=False)
class View:
    """A frame in which the surface around one depth is bright, and all else is black.

    `depth` and `radius` are metres: one number each, or a column with a row for each patch.
    """

    frame: DepthFrame
    depth: float | np.ndarray
    radius: float | np.ndarray

    def grey(self, metres: np.ndarray) -> np.ndarray:
        """0 to 1, brighter towards the camera. Holes, occluders and background all give 0."""
        offset = (metres - self.depth) / self.radius
        squared = offset * offset
        shade = 1 - RELIEF * (1 + offset.clip(-1, 1))
        return (metres > 0) * shade / (1 + squared * squared)

    def warp(self, poses: np.ndarray) -> np.ndarray:
        """Patches (n, SIDE²) at affine poses (n, 6)."""
        return self.grey(affine.warp(self.frame, poses * (1, 1, CONTEXT, 1, 1, 1), SIDE))

    def patches(self, boxes: np.ndarray) -> np.ndarray:
        """Patches (n, SIDE²) at boxes (n, 4)."""
        return self.warp(affine.poses_of(boxes, SIDE))

    def patch(self, box: Box) -> np.ndarray:
        return self.patches(rows_of(box))[0]

    def spill(self, boxes: np.ndarray) -> np.ndarray:
        """The mean grey on the `FENCE` around each box, as far as that lies in the image."""
        x, y, w, h = boxes.T.astype(np.float32)[:, :, None]
        columns, rows = x + w * FENCE[0] - 0.5, y + h * FENCE[1] - 0.5
        inside = (columns >= 0) & (columns < self.frame.width)
        inside &= (rows >= 0) & (rows < self.frame.height)
        return self.grey(self.frame.sample_at(columns, rows)).sum(axis=1) / inside.sum(1).clip(1)

    def layer_depth(self, box: Box) -> float:
        """The median of the readings in `box` that are near `depth`, or 0 if none is."""
        metres = self.frame.sample(box.scaled(0.7), 16, 16)
        near = metres[(metres > 0) & (np.abs(metres - self.depth) < 1.5 * self.radius)]
        return float(np.median(near)) if len(near) else 0.0

    def surroundings(self, box: Box, reach: float) -> Surroundings:
        """The patch at `box`, widened to allow for a move of `reach` times the box's size."""
        cell = np.array([box.w, box.h]) * CONTEXT / SIDE
        margin = np.ceil(reach * math.sqrt(box.area) / cell).astype(int)
        columns, rows = (SIDE + 2 * margin).tolist()
        area = Box.around(*box.centre, *cell * (columns, rows))
        return Surroundings(self.grey(self.frame.sample(area, columns, rows)), box, cell, margin)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A grid of grey cells centred on a box. Pairs are ordered x, y."""

    image: np.ndarray
    box: Box
    cell: np.ndarray  # px
    margin: np.ndarray  # cells on each side of the box's own patch

    def windows(self) -> np.ndarray:
        """The patch at every whole shift: (rows, columns, SIDE²)."""
        windows = sliding_window_view(self.image, (SIDE, SIDE))
        return windows.reshape(*windows.shape[:2], -1)

    def shifted(self, cells: np.ndarray) -> Box:
        x, y = self.box.centre + cells * self.cell
        return Box.around(x, y, self.box.w, self.box.h)

    def peak(self, scores: np.ndarray) -> tuple[Box, float]:
        """The box and score of the best of `windows`; among equals, of the one that moves least."""
        shifts = np.argwhere(scores == scores.max())[:, ::-1] - self.margin
        return self.shifted(shifts[np.hypot(*shifts.T).argmin()]), float(scores.max())


def rows_of(box: Box, *others: np.ndarray) -> np.ndarray:
    """Boxes (n, 4): `box`, then any others."""
    return np.vstack([list(box), *others])


def ring(box: Box, reach: float, count: int, turn: float = 0.0) -> np.ndarray:
    """Copies (count, 4) of `box`, moved by `reach` times its size; `turn` is in steps."""
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    boxes = np.tile(list(box), (count, 1))
    boxes[:, :2] += reach * math.sqrt(box.area) * np.column_stack([np.cos(angles), np.sin(angles)])
    return boxes
