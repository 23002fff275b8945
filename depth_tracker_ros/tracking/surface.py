"""Which depths belong to the object in a box."""

from __future__ import annotations

import math
from typing import TypeVar

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame, to_metres

Depth = TypeVar("Depth", float, np.ndarray)

NOISE = 0.004  # m at 1 m; a triangulating camera's error grows with the square of the range
FINEST = 0.002  # m of error at any range
LINES = 6  # rows and columns in which the steps of depth are counted
RELIEF, LEAST_RELIEF, MOST_RELIEF = 0.3, 0.06, 0.45  # of an object's size; then m
PLANE_READINGS, PLANE_SHARE = 0.9, 0.97  # shares of a bare plane that are read, and lie on it
PLANE_SIGMAS, PLANE_STEP = 2.5, 0.6  # to within, and by which a box's mean may stand off it
SURROUND, SAMPLES = 1.5, 24  # a box and its surround: the side in boxes, and in samples
INSIDE = np.pad(np.ones((16, 16), bool), 4)
_MIDDLE = np.pad(np.ones((10, 10)), 7)
AGAINST = 1.2  # weight of a layer outside the box, against its being the object
LAYERS = np.linspace(0.05, 0.95, 10)  # quantiles of depth that are tried
VOTES = (INSIDE / INSIDE.sum() + _MIDDLE / _MIDDLE.sum()) / 2 - AGAINST * ~INSIDE / (~INSIDE).sum()


def surface_depth(frame: DepthFrame, box: Box) -> float:
    """Depth of the object that a box is drawn around, or 0 if the box holds no reading.

    That object fills the box and ends there. The background goes on outside it, and so does a
    pole or an arm in front.
    """
    depth = frame.sample(box.scaled(SURROUND), SAMPLES, SAMPLES)
    readings = np.sort(depth[INSIDE & (depth > 0)])
    if not len(readings):
        return 0.0
    layers = readings[(LAYERS * len(readings)).astype(int)]
    radii = [layer_radius(math.sqrt(box.area) * z / frame.focal_length, z) for z in layers.tolist()]
    members = (np.abs(depth.ravel() - layers[:, None]) < np.c_[radii]) & (depth.ravel() > 0)
    best = members[(members @ VOTES.ravel()).argmax()] & INSIDE.ravel()
    return float(np.median(depth.ravel()[best]))


def is_featureless(frame: DepthFrame, box: Box) -> bool:
    """Whether the box and all around it are one plane, such as a bare wall or floor."""
    depth = frame.sample(box.scaled(SURROUND).intersection(frame.bounds), SAMPLES, SAMPLES)
    rows, columns = np.nonzero(depth)
    if len(rows) < PLANE_READINGS * depth.size:
        return False
    z = depth[rows, columns].astype(float)
    rays = np.column_stack([columns, rows, np.ones_like(rows)])
    plane = rays @ np.linalg.lstsq(rays, 1 / z, rcond=None)[0]  # a plane is linear in 1/z
    relief = (1 / z - plane) * z**2 / noise_at(z)  # in sigmas
    is_level = abs(relief[INSIDE[rows, columns]].mean()) < PLANE_STEP
    return bool(is_level and np.mean(np.abs(relief) < PLANE_SIGMAS) > PLANE_SHARE)


def centre_depths(frame: DepthFrame, boxes: np.ndarray) -> np.ndarray:
    """A rough depth for many boxes (n, 4) at once, from nine readings in each."""
    x, y, w, h = boxes.T.astype(np.float32)[:, :, None]
    down, across = (np.indices((3, 3), np.float32).reshape(2, -1) + 1) / 4
    depth = np.sort(frame.sample_at(x + w * across, y + h * down), axis=1)
    holes = np.count_nonzero(depth == 0, axis=1)
    return depth[np.arange(len(depth)), np.minimum(holes + (9 - holes) // 3, 8)]


def noise_at(depth: Depth) -> Depth:
    """The sensor's error in metres."""
    return FINEST + NOISE * depth**2


def disparity_step(frame: DepthFrame) -> float:
    """The step in 1/m between the readings that the camera can give, or 0 if none shows."""
    lines = frame.depth[:, :: frame.width // LINES + 1], frame.depth[:: frame.height // LINES + 1]
    readings = to_metres(np.unique(np.concatenate([line.ravel() for line in lines]))[None])
    gaps = np.sort(-np.diff(1 / readings[readings > 0]))
    if len(gaps) < LINES:
        return 0.0
    low, high = gaps[[len(gaps) // 4, len(gaps) // 2]].tolist()
    return high if high < 1.1 * low else 0.0  # the depths of a few plates are not evenly spaced


def layer_radius(size: float, depth: Depth) -> Depth:
    """How far from `depth` the surface of an object `size` metres across may lie."""
    return min(max(RELIEF * size, LEAST_RELIEF), MOST_RELIEF) + NOISE * depth**2
