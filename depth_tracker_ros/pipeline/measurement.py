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
SAMPLES = (np.indices((GRID, GRID)).reshape(2, -1)[::-1].T + 1 / 2) / GRID  # as shares of it
OUTLINE_ERROR = 0.05  # of the extent
SENSOR_ERROR = 0.003  # m at 1 m; it grows as z across the image, and as z² in depth


def measure(
    frame: DepthFrame, camera: Camera, match: Match
) -> tuple[Vector, Vector, Vector] | None:
    """Centre, extent and the centre's standard deviation, if the box holds any of the surface."""
    box = match.box.intersection(frame.bounds)
    radius = layer_radius(math.sqrt(box.area) * match.depth / camera.fy, match.depth)
    depth = frame.sample(box, GRID, GRID).ravel()
    on_layer = (depth > 0) & (np.abs(depth - match.depth) <= radius)
    if not (count := np.count_nonzero(on_layer)):
        return None

    pixels = SAMPLES[on_layer] * (box.w, box.h) + (box.x - 1 / 2, box.y - 1 / 2)
    points = camera.back_project(pixels, depth[on_layer]).T.copy()
    x, y, z = (points.sum(axis=1) / count).tolist()
    cell = max(box.w, box.h) / GRID * z / camera.fy
    width, height, thickness = (points.max(axis=1) - points.min(axis=1) + cell).tolist()

    share = OUTLINE_ERROR + (match.eta or 0) / 2  # what is hidden shifts the centre by half of it
    noise = SENSOR_ERROR * z
    sigma = share * width + noise, share * height + noise, share * thickness + noise * z
    return (x, y, z), (width, height, thickness), sigma
