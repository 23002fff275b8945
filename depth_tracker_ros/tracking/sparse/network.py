"""The trained networks: what they are given, and how they are run. `training/` makes them."""

from __future__ import annotations

import math
import threading

import cv2
import numpy as np

from ...core.frame import DepthFrame
from ..cells import without_speckle
from .window import CODE_RANGE, HOLE, LEVEL, OUTSIDE, PERSON, Window

SURVEY_CELLS = 128, 96  # columns and rows on which the whole image is searched
STEP = 0.03  # log ratio of neighbouring depths that is half-way to an edge
USUAL_RANGE, USUAL_CELL = 2.0, 0.02  # m; logarithms are taken of ratios to these

# What a look says besides its masks. The traits follow, and then the logarithm of each one's error.
WORN = "backpack", "skirt", "hair"
SCALARS = "same", "person", "head", *WORN, "depth"
# Each with its mean and unit in metres. The stoop is the stature less the height of what shows.
TRAITS = {"stature": (1.7, 0.1), "stoop": (0, 0.1), "breadth": (0.41, 0.05), "girth": (0.32, 0.05)}

GRID = 16  # cells along a side of a look's first layer; finer detail is folded into channels

# By code: the depth from -1 to 1, and how near that is to the expected, or -1.5 with no reading.
_LEVELS = (np.arange(256) - LEVEL) / CODE_RANGE
_PLANES = np.array([_LEVELS, 2 * np.exp(-4 * _LEVELS**2) - 1 / 2], np.float32)
_PLANES[:, HOLE], _PLANES[:, OUTSIDE] = (1, -1.5), (0, -1.5)


class Network:
    """An ONNX file, run by OpenCV. A `cv2.dnn.Net` holds its last input, so each thread has one."""

    def __init__(self, weights: bytes) -> None:
        self._weights, self._nets = np.frombuffer(weights, np.uint8), threading.local()

    def __call__(self, blob: np.ndarray) -> list[np.ndarray]:
        """The outputs, in the order of their names, for a batch of one."""
        if not hasattr(self._nets, "net"):
            self._nets.net = net = cv2.dnn.readNetFromONNX(self._weights)
            self._nets.outputs = sorted(net.getUnconnectedOutLayersNames())
        self._nets.net.setInput(blob)
        return [output[0] for output in self._nets.net.forward(self._nets.outputs)]


def setting_of(window: Window) -> tuple[float, float, float]:
    """A window hides the thing's size and range, so they are told beside it."""
    return math.log(window.scale), math.log(window.place[2] / USUAL_RANGE), window.size == PERSON


def look_input(codes: np.ndarray, memory: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """(n, 51, 16, 16), from codes (n, 64, 64), memories (n, 3, 32, 32) and settings (n, 3)."""
    past = _folded(memory)
    both = np.concatenate([_folded(codes[:, None]), past[:, :4]], axis=1)
    blob = np.empty((len(codes), 51, GRID, GRID), np.float32)
    blob[:, :20], blob[:, 20:40] = _PLANES.take(both, axis=1)
    np.multiply(past[:, 4:], np.float32(1 / 255), out=blob[:, 40:48])
    blob[:, 48:] = setting[:, :, None, None]
    return blob


def _folded(images: np.ndarray) -> np.ndarray:
    """Space to depth: (n, c, 16 k, 16 k) to (n, c k², 16, 16). Coarse layers are far cheaper."""
    count, channels, k = *images.shape[:2], images.shape[2] // GRID
    blocks = images.reshape(count, channels, GRID, k, GRID, k)
    return blocks.transpose(0, 1, 3, 5, 2, 4).reshape(count, -1, GRID, GRID)


def unfolded(masks: np.ndarray) -> np.ndarray:
    """The reverse, for a look's masks: (8, 16, 16) to (2, 32, 32)."""
    return masks.reshape(2, 2, 2, GRID, GRID).transpose(0, 3, 1, 4, 2).reshape(2, 2 * GRID, -1)


def survey_depth(frame: DepthFrame) -> np.ndarray:
    return without_speckle(frame.sample(frame.bounds, *SURVEY_CELLS))


def survey_angles(frame: DepthFrame) -> tuple[float, float]:
    """Radians in a cell: across and down."""
    (columns, rows), lens = SURVEY_CELLS, frame.lens
    return frame.width / columns / lens.fx, frame.height / rows / lens.fy


def survey_input(depth: np.ndarray, angles: tuple[float, float]) -> np.ndarray:
    """(5, rows, columns): holes, a cell's width and height in metres, and the steps in depth."""
    planes = np.zeros((5, *depth.shape), np.float32)
    planes[0] = is_hole = depth == 0
    level = cv2.log(np.where(is_hole, np.float32(10 * USUAL_RANGE), depth))
    planes[1:3] = level + np.log(np.divide(angles, USUAL_CELL), dtype=np.float32)[:, None, None]
    np.subtract(level[:, 1:], level[:, :-1], out=planes[3, :, 1:])
    np.subtract(level[1:], level[:-1], out=planes[4, 1:])
    planes[3:] /= np.abs(planes[3:]) + np.float32(STEP)
    return planes
