"""An upright picture of one thing, in metres: the same from any distance and any tilt or roll."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.box import Box
from ..core.frame import MAX_RANGE
from ..tracking.bodies import step
from ..tracking.cells import FRAME_EDGE
from ..tracking.view import View

NEAREST = 0.05  # m


class Canvas(NamedTuple):
    """In metres from the anchor."""

    half_width: float
    above: float
    below: float
    cell: float


class Runs(NamedTuple):
    """Of each row of a mask, in metres. An empty row has zeros."""

    filled: np.ndarray
    longest: np.ndarray  # unbroken
    middle: np.ndarray  # of the longest, to the right of the anchor
    second: np.ndarray  # the next longest


class Portrait:
    """The depth on a vertical plane that faces the camera, through an `anchor` in the world."""

    def __init__(self, view: View, anchor: np.ndarray, canvas: Canvas) -> None:
        self.view, self.anchor, self.cell = view, anchor, canvas.cell
        half, above, below = (round(side / canvas.cell) for side in canvas[:3])
        self.across = np.arange(-half, half + 1) * canvas.cell  # m to the right, of each column
        self.down = np.arange(-above, below + 1) * canvas.cell  # m, of each row
        self.origin = above, half  # the anchor's row and column

        right, distance = facing(view, anchor)
        (fx, fy), (cx, cy) = view.focal, (view.frame.lens.cx, view.frame.lens.cy)
        to_image = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) @ view.pose[:3, :3].T
        plane = np.column_stack([right, np.negative(view.vertical), anchor - view.origin])
        x, y = self.across.astype(np.float32), self.down.astype(np.float32)[:, None]
        u, v, z = (a * x + (b * y + c) for a, b, c in (to_image @ plane).tolist())
        z = np.maximum(z, NEAREST)
        self._u, self._v = u / z, v / z

        self.depth, self.labels = view.sample_at(self._u, self._v)
        is_blank = view.cells.resample_at(view.cells.blank.view(np.uint8), self._u, self._v) > 0
        self.outside = (z <= NEAREST) | (self.depth > 0) & (self.depth < 2 * FRAME_EDGE)
        self.outside |= is_blank & (self.depth == 0)
        # Metres behind the plane. Holes, the ground and what is outside the image are far behind.
        self.behind = np.where(
            (self.depth > 0) & ~self.outside, (self.depth / z - 1) * float(distance), MAX_RANGE
        )

    @cached_property
    def height(self) -> float | None:
        """Of the anchor above the floor, if that is known."""
        heights = above_floor(self.view, self.anchor)
        return None if heights is None else float(heights)

    @cached_property
    def holes(self) -> np.ndarray:
        """Even those that are too narrow to be left in `depth`."""
        return self.view.frame.sample_at(self._u, self._v) == 0

    def rows(self, start: float, stop: float) -> slice:
        """From `start` to `stop` metres below the anchor."""
        first, last = (max(self.origin[0] + round(down / self.cell), 0) for down in (start, stop))
        return slice(first, last + 1)

    def between(self, mask: np.ndarray, start: float, stop: float) -> np.ndarray:
        """`mask` in those rows alone."""
        part, rows = np.zeros_like(mask), self.rows(start, stop)
        part[rows] = mask[rows]
        return part

    def attached(self, mask: np.ndarray) -> np.ndarray:
        """The piece of `mask` that hangs from the anchor."""
        labels = cv2.connectedComponents(mask.view(np.uint8))[1]
        row, column = self.origin
        votes = np.bincount(labels[row : row + 4, column - 1 : column + 2].ravel(), minlength=2)
        return mask & (labels == votes[1:].argmax() + 1) & votes[1:].any()

    def widened(self, mask: np.ndarray, across: float, down: float = 0.0) -> np.ndarray:
        """By these metres to each side."""
        shape = [2 * round(reach / self.cell) + 1 for reach in (down, across)]
        return cv2.dilate(mask.view(np.uint8), np.ones(shape, np.uint8)).view(bool)

    def runs(self, mask: np.ndarray) -> Runs:
        count = np.cumsum(mask, axis=1)
        lengths = count - np.maximum.accumulate(count * ~mask, axis=1)  # of the run so far
        lengths[:, :-1] *= ~mask[:, 1:]
        second, longest = np.sort(lengths, axis=1)[:, -2:].T * self.cell
        middle = self.across[lengths.argmax(axis=1)] - (longest - self.cell) / 2
        return Runs(count[:, -1] * self.cell, longest, middle * (longest > 0), second)

    def profiles(self, runs: Runs, rows: np.ndarray, at: Sequence[float]) -> np.ndarray:
        """(at, rows): `behind` along the longest runs, whose ends are at -1 and 1."""
        across = runs.middle[rows] + np.outer(at, runs.longest[rows] - self.cell) / 2
        return self.behind[rows, np.rint(across / self.cell).astype(int) + self.origin[1]]

    def freedom(
        self, mask: np.ndarray, hidden: np.ndarray | None = None, steps: float = 1.0
    ) -> list[float]:
        """For the left and right side, the share that has a drop of `steps` beyond it."""
        rows, *sides = ends(mask)
        shares = []
        for edge, outwards in zip(sides, (-2, 2), strict=True):
            beyond = np.minimum(np.maximum(edge + outwards, 0), mask.shape[1] - 1)
            drop = self.behind[rows, beyond] - self.behind[rows, edge]
            is_free = drop > steps * step(self.depth[rows, edge])
            if hidden is not None:
                is_free &= ~hidden[rows, edge]
            shares.append(float(np.count_nonzero(is_free) / len(rows)))
        return shares

    def places(self, mask: np.ndarray) -> np.ndarray:
        """(n, 3): pixels and depth."""
        return np.column_stack([self._u[mask] + 0.5, self._v[mask] + 0.5, self.depth[mask]])

    def box(self, mask: np.ndarray) -> Box:
        places = self.places(mask)
        margin = self.cell / 2 * self.view.focal[0] / places[:, 2].mean()
        low, high = places[:, :2].min(axis=0) - margin, places[:, :2].max(axis=0) + margin
        return Box.from_edges(*low, *high).intersection(self.view.frame.bounds)


def facing(view: View, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For points (…, 3): the level direction to their right, and how far off they are on a map."""
    x, y, z = view.vertical
    right = (points - view.origin) @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])  # ray × up
    distance = np.maximum(np.linalg.norm(right, axis=-1), NEAREST)
    return right / distance[..., None], distance


def level_distance(view: View, offsets: np.ndarray) -> np.ndarray:
    """The lengths of offsets (…, 3) on a map."""
    return np.linalg.norm(offsets - (offsets @ view.vertical)[..., None] * view.vertical, axis=-1)


def above_floor(view: View, points: np.ndarray) -> np.ndarray | None:
    if (floor := view.floor) is None:
        return None
    return (1 - (points - view.origin) @ view.pose[:3, :3] @ floor) / np.linalg.norm(floor)


def ends(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that hold anything, and the first and last column of each."""
    rows = np.flatnonzero(mask.any(axis=1))
    return rows, mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)


def median(values: np.ndarray) -> float:
    """0 of nothing. For a few values, sorting takes a tenth of `np.median`'s time."""
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
