"""What the network is shown of a place: depth on a grid whose size is fixed in metres.

A thing then looks the same at any range, through any lens.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from ...core.box import Box
from ...core.frame import DepthFrame
from ..cells import FRAME_EDGE, without_speckle
from ..view import Place

Size = tuple[float, float]  # m, across and down

CELLS, MASK_CELLS = 64, 32  # along a side: of the depth, and of masks and the memory
CONTEXT = 1.1  # scales that a window is wider and taller than its thing
PERSON, HEAD = (0.6, 1.5), (0.16, 0.21)  # m; all people get one window, so their size shows in it
FINEST, FURTHEST = 0.05, 3.0  # scales: depth is coded evenly within the first, up to the second
HOLE, OUTSIDE, LEVEL = 0, 1, 128  # codes: no reading, beyond the image, and the window's own depth
CODE_RANGE = 254 - LEVEL  # codes to either side of `LEVEL`


@dataclass(frozen=True, eq=False)
class Window:
    frame: DepthFrame
    place: Place  # of the centre
    size: Size  # of the thing that is expected there

    @property
    def scale(self) -> float:
        """r = √(wh), in metres."""
        return math.sqrt(self.size[0] * self.size[1])

    @cached_property
    def box(self) -> Box:
        (u, v, z), (w, h), lens = self.place, self.size, self.frame.lens
        margin = CONTEXT * self.scale
        return Box.around(u, v, (w + margin) * lens.fx / z, (h + margin) * lens.fy / z)

    @cached_property
    def core(self) -> Box:
        """Where the thing itself should be."""
        return self.box.scaled(1 / 2)

    def depth(self, cells: int = CELLS) -> np.ndarray:
        """(cells, cells) in metres: 0 for no reading, and `FRAME_EDGE` beyond the image."""
        return without_speckle(self.frame.sample(self.box, cells, cells, FRAME_EDGE))

    def encode(self, depth: np.ndarray) -> np.ndarray:
        """uint8 codes of sign(d) log(1 + |d| / 0.05 r), where d is the depth behind the centre."""
        behind = depth - float(self.place[2])
        most, steps = FURTHEST / FINEST, np.abs(behind) * (1 / (FINEST * self.scale))
        level = np.copysign(cv2.log(cv2.threshold(steps, most, 0, cv2.THRESH_TRUNC)[1] + 1), behind)
        codes = cv2.convertScaleAbs(level, alpha=CODE_RANGE / math.log1p(most), beta=LEVEL)
        codes[depth < 2 * FRAME_EDGE] = OUTSIDE
        codes[depth == 0] = HOLE
        return codes

    def redraw(self, image: np.ndarray, source: Box, cells: int = MASK_CELLS) -> np.ndarray:
        """A float image that spans the box `source`, on this window's grid."""
        box, (rows, columns) = self.box, image.shape
        down = _overlaps(box.y - source.y, box.h / cells, cells, source.h / rows, rows)
        across = _overlaps(box.x - source.x, box.w / cells, cells, source.w / columns, columns)
        return down @ image @ across.T

    def spread(self, mask: np.ndarray, region: Box, columns: int, rows: int) -> np.ndarray:
        """One of this window's masks, interpolated on a finer grid over `region`."""
        box, cells = self.box, len(mask)
        down = _tents(region.y - box.y, region.h / rows, rows, box.h / cells, cells)
        across = _tents(region.x - box.x, region.w / columns, columns, box.w / cells, cells)
        return down @ mask @ across.T


def _tents(start: float, step: float, count: int, old_step: float, old_count: int) -> np.ndarray:
    """(count, old_count): the weights of linear interpolation."""
    centres = (start + step * (_indices(count) + 0.5)) / np.float32(old_step) - 0.5
    return np.maximum(1 - np.abs(centres[:, None] - _indices(old_count)), 0)


def _overlaps(start: float, step: float, count: int, old_step: float, old_count: int) -> np.ndarray:
    """(count, old_count): the share of each new cell that each old one covers.

    OpenCV's own interpolation rounds differently in versions 4 and 5.
    """
    edges = (start + step * _indices(count + 1)) / np.float32(old_step)
    passed = (edges[:, None] - _indices(old_count)).clip(0, 1)
    return (passed[1:] - passed[:-1]) * np.float32(old_step / step)


@cache
def _indices(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.float32)


def centre_and_size(mask: np.ndarray, window: Window, z: float) -> tuple[Place, Size]:
    """The mask's centroid at depth `z`, and the sides of the rectangle that has its variance."""
    box, lens, spans = window.box, window.frame.lens, []
    moments = cv2.moments(mask)
    total, cells = max(moments["m00"], 1e-6), len(mask)
    for first, second, start, side in ("m10", "mu20", box.x, box.w), ("m01", "mu02", box.y, box.h):
        middle, width = moments[first] / total + 1 / 2, math.sqrt(12 * moments[second] / total + 1)
        spans.append((start + middle * side / cells, width * side / cells))
    (u, w), (v, h) = spans
    return (u, v, z), (w * z / lens.fx, h * z / lens.fy)
