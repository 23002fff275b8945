"""A depth image on coarse cells: the same work at any resolution."""

from __future__ import annotations

import math
from functools import lru_cache

import cv2
import numpy as np

from ..core.camera import Camera
from ..core.frame import DepthFrame

COUNT = 160 * 120  # in an image
FRAME_EDGE = 0.001  # m; what lies outside the image is hidden, as if by something very near
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Cells:
    def __init__(self, frame: DepthFrame) -> None:
        self.rays = _rays(frame.lens)  # (rows, columns, 3): points at a depth of 1 m
        rows, columns = self.rays.shape[:2]
        self.size = frame.width / columns, frame.height / rows  # px
        self.depth = without_speckle(frame.sample(frame.bounds, columns, rows))  # m


def without_speckle(depth: np.ndarray) -> np.ndarray:
    """Fill small holes in place. Outlines do not grow."""
    np.copyto(depth, cv2.morphologyEx(depth, cv2.MORPH_CLOSE, _NEIGHBOURS), where=depth == 0)
    return depth


@lru_cache(maxsize=4)
def _rays(lens: Camera) -> np.ndarray:
    scale = min(math.sqrt(COUNT / (lens.width * lens.height)), 1)
    rows, columns = max(round(lens.height * scale), 1), max(round(lens.width * scale), 1)
    down, across = (np.indices((rows, columns)) + 0.5) / np.reshape([rows, columns], (2, 1, 1))
    x = (across * lens.width - 0.5 - lens.cx) / lens.fx
    y = (down * lens.height - 0.5 - lens.cy) / lens.fy
    return np.dstack([x, y, np.ones_like(x)]).astype(np.float32)
