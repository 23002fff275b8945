"""Position and size in metres, from the target's own pixels."""

from __future__ import annotations

import math

import numpy as np

from ..core.camera import Camera
from ..core.frame import DepthFrame
from ..core.result import Vector
from ..tracking.protocol import Match
from ..tracking.surface import layer_radius

GRID = 16  # samples along each side of the box
_SHARES = (np.arange(GRID) + 1 / 2) / GRID
SAMPLES = np.array([(across, down, 1) for down in _SHARES for across in _SHARES])  # of the box
OUTLINE_ERROR = 0.05  # of the extent
SENSOR_ERROR = 0.003  # m at 1 m; it grows as z across the image, and as z² in depth


def measure(
    frame: DepthFrame, camera: Camera, match: Match
) -> tuple[Vector, Vector, Vector] | None:
    """Centre, extent and the centre's standard deviation, if the box holds any of the surface."""
    box = match.box.intersection(frame.bounds)
    radius = layer_radius(math.sqrt(box.area) * match.depth / camera.fy, match.depth)
    depth = frame.sample(box, GRID, GRID).ravel()
    (on_layer,) = (
        (depth > max(match.depth - radius, 0)) & (depth <= match.depth + radius)
    ).nonzero()
    if not len(on_layer):
        return None

    to_pixels = np.array([[box.w, 0], [0, box.h], [box.x - 1 / 2, box.y - 1 / 2]])
    points = camera.back_project(SAMPLES.take(on_layer, axis=0) @ to_pixels, depth[on_layer])
    x, y, z = [total / len(points) for total in points.sum(axis=0).tolist()]
    cell = max(box.w, box.h) / GRID * z / camera.fy
    width, height, thickness = (points.max(axis=0) - points.min(axis=0) + cell).tolist()

    share = OUTLINE_ERROR + (match.eta or 0) / 2  # what is hidden shifts the centre by half of it
    noise = SENSOR_ERROR * z
    sigma = share * width + noise, share * height + noise, share * thickness + noise * z
    return (x, y, z), (width, height, thickness), sigma
