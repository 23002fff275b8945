"""A depth image, or a region of it, on coarse cells: the same work at any resolution."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache

import cv2
import numpy as np

from ..core.box import Box
from ..core.camera import Camera
from ..core.frame import DepthFrame, on_grid

COUNT = 160 * 120  # in a whole image
FRAME_EDGE = 0.001  # m; what lies outside the image is hidden, as if by something very near
BLANK_MARGIN = 0.08  # of the image; a registered one has no readings there
ROUNDING = 1e-6  # cells
NEIGHBOURS = np.ones((3, 3), np.uint8)


class Cells:
    def __init__(self, frame: DepthFrame, region: Box) -> None:
        rays, margin = _layout(frame.lens)
        rows, columns = margin.shape
        self.size = across, down = frame.width / columns, frame.height / rows  # px
        self.angles = across / float(frame.lens.fx), down / float(frame.lens.fy)  # rad
        left, right = _span(region.x / across, (region.x + region.w) / across, columns)
        top, bottom = _span(region.y / down, (region.y + region.h) / down, rows)
        self.box = Box(left * across, top * down, (right - left) * across, (bottom - top) * down)
        self.depth = without_speckle(frame.sample(self.box, right - left, bottom - top))  # m
        self.rays = rays[top:bottom, left:right]  # (rows, columns, 3): points at a depth of 1 m
        self.in_margin = margin[top:bottom, left:right]

    def pixel(self, column: float, row: float) -> tuple[float, float]:
        """Of a cell's centre."""
        return self.box.x + (column + 0.5) * self.size[0], self.box.y + (row + 0.5) * self.size[1]

    @cached_property
    def blank(self) -> np.ndarray:
        """The holes in the margin that reach the edge, unlike a shadow beside a body."""
        holes, blank = self.in_margin & (self.depth == 0), np.zeros(self.depth.shape, bool)
        width = math.ceil(BLANK_MARGIN * math.sqrt(2 * COUNT))
        for image, marked in (holes, blank), (holes.T, blank.T):
            for inwards in np.s_[:width], np.s_[: -width - 1 : -1]:
                marked[inwards] |= np.logical_and.accumulate(image[inwards])
        return blank

    def depth_at(self, places: np.ndarray) -> np.ndarray:
        """Along the rays through places (m, n, 3); `FRAME_EDGE` outside."""
        cells = ((places[..., :2] - (self.box.x, self.box.y)) / self.size - 0.5).astype(np.float32)
        return cv2.remap(
            self.depth, cells[..., 0], cells[..., 1], cv2.INTER_NEAREST, borderValue=(FRAME_EDGE,)
        )

    def resample(self, image: np.ndarray, box: Box, columns: int, rows: int) -> np.ndarray:
        """An image on these cells, at the centres of a grid over `box`; 0 outside."""
        across, down = self.size
        step = box.w / columns / across, box.h / rows / down
        corner = (box.x - self.box.x) / across, (box.y - self.box.y) / down
        return on_grid(image, corner, step, (columns, rows))

    def resample_at(self, image: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        (across, down), box = self.size, self.box
        columns, rows = (
            (u - (box.x + (across - 1) / 2)) / across,
            (v - (box.y + (down - 1) / 2)) / down,
        )
        return cv2.remap(image, columns, rows, cv2.INTER_NEAREST)


def without_speckle(depth: np.ndarray) -> np.ndarray:
    """Fill small holes in place. Outlines do not grow."""
    np.copyto(depth, cv2.morphologyEx(depth, cv2.MORPH_CLOSE, NEIGHBOURS), where=depth == 0)
    return depth


def _span(low: float, high: float, count: int) -> tuple[int, int]:
    """Whole cells that cover low to high, and at least one."""
    first = min(max(math.floor(low + ROUNDING), 0), count - 1)
    return first, min(max(math.ceil(high - ROUNDING), first + 1), count)


@lru_cache(maxsize=4)
def _layout(lens: Camera) -> tuple[np.ndarray, np.ndarray]:
    """For the whole image: each cell's ray, and whether it is in the margin."""
    scale = min(math.sqrt(COUNT / (lens.width * lens.height)), 1)
    rows, columns = max(round(lens.height * scale), 1), max(round(lens.width * scale), 1)
    down, across = (np.indices((rows, columns)) + 0.5) / np.reshape([rows, columns], (2, 1, 1))
    x = (across * lens.width - 0.5 - lens.cx) / lens.fx
    y = (down * lens.height - 0.5 - lens.cy) / lens.fy
    margin = np.maximum(np.abs(across - 0.5), np.abs(down - 0.5)) > 0.5 - BLANK_MARGIN
    return np.dstack([x, y, np.ones_like(x)]).astype(np.float32), margin
