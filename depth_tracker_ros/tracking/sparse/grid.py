"""A grid that is stretched over the target, so that it looks the same at any range."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...core.box import Box
from ..bodies import Place
from ..spans import Pair
from ..view import View

MARGIN = 5  # cells of context on each side of the target
MIN_CELLS = 4  # along a side


class Window(NamedTuple):
    """Where the whole target would be in the image, covered or not."""

    place: Place  # of its centre
    size: Pair  # m, across the image and down it

    @classmethod
    def of(cls, view: View, box: Box, z: float) -> Window:
        """The reverse of `box`."""
        return cls((*box.centre, z), (box.w * z / view.focal[0], box.h * z / view.focal[1]))

    def box(self, view: View) -> Box:
        (u, v, z), (fx, fy) = self.place, view.focal
        return Box.around(u, v, self.size[0] * fx / z, self.size[1] * fy / z)

    def fitting_share(self, view: View) -> float:
        """The most of it that the image could hold at this range."""
        box = self.box(view)
        return min(view.frame.width / box.w, 1) * min(view.frame.height / box.h, 1)

    def share_in_view(self, view: View) -> float:
        box = self.box(view)
        return box.intersection(view.frame.bounds).area / box.area


class Grid:
    def __init__(self, size: Pair, cells: int) -> None:
        """About `cells` squared cells, each near square on a target of this `size`."""
        side = math.sqrt(size[0] * size[1])
        self.cells = across, down = [max(round(cells * s / side), MIN_CELLS) for s in size]
        self.shape = rows, columns = down + 2 * MARGIN, across + 2 * MARGIN
        self.inside = np.pad(np.ones((down, across), np.float32), MARGIN).ravel()
        row, column = np.indices(self.shape).reshape(2, -1)
        offsets = (column - (columns - 1) / 2) / across, (row - (rows - 1) / 2) / down
        self.offsets = np.array(offsets, np.float32)  # (2, d) from the centre, in sizes

    def pixels(self, view: View, windows: list[Window]) -> tuple[np.ndarray, np.ndarray]:
        """Column and row indices (n, d) of every cell of each window."""
        fx, fy = view.focal
        boxes = [(u - 0.5, v - 0.5, w * fx / z, h * fy / z) for (u, v, z), (w, h) in windows]
        u, v, w, h = np.array(boxes, np.float32).T[:, :, None]
        return u + w * self.offsets[0], v + h * self.offsets[1]

    def points(
        self, view: View, window: Window, depth: np.ndarray, cells: np.ndarray
    ) -> np.ndarray:
        """Where some `cells` (n,) of a window's `depth` (d,) are in the world: (n, 3)."""
        (u,), (v,) = self.pixels(view, [window])
        return view.points(np.array([u, v, depth]).T[cells])

    def patches(self, view: View, windows: list[Window]) -> tuple[np.ndarray, np.ndarray]:
        """Depth and body label (n, d) on the grid and its margin."""
        stacked = (pixels.reshape(-1, self.shape[1]) for pixels in self.pixels(view, windows))
        depth, labels = view.sample_at(*stacked)
        return depth.reshape(len(windows), -1), labels.reshape(len(windows), -1)

    def surround(self, view: View, window: Window, reach: list[int]) -> np.ndarray:
        """One patch's depth as an image, widened by `reach` (x, y) cells on each side."""
        return view.sample(*self.widened(view, window, [MARGIN + more for more in reach]))

    def widened(self, view: View, window: Window, margin: list[int]) -> tuple[Box, int, int]:
        """The box, columns and rows of the window's cells with `margin` (x, y) more a side."""
        columns, rows = (n + 2 * more for n, more in zip(self.cells, margin, strict=True))
        size = window.size[0] * columns / self.cells[0], window.size[1] * rows / self.cells[1]
        return Window(window.place, size).box(view), columns, rows
