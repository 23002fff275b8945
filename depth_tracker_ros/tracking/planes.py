"""Large planes, and among them the floor, over which people are measured.

A plane is written as p (3,), such that p·x = 1 for its points x in the optical frame. Along the ray
r = (x/z, y/z, 1) its inverse depth is then p·r, and the camera is 1/|p| from it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

STRIDE = 4  # cells between the samples that a plane is fitted to
HYPOTHESES, REFITS = 32, 3
NOISE = 0.004  # 1/m
ROUGHNESS = 0.015  # m
MIN_SHARE = 0.03  # of the image
MIN_BREADTH = 0.8  # m; a floor is broader than this, and a lap or a book is not
MAX_HEIGHT = 3.5  # m of the camera above it; steps in the depth of a far hall can pass for a plane
BENEATH = 4.0  # samples on a plane that one beneath it outweighs: nothing is under the floor
BENEATH_MARGINS = 3.0  # times the margin of the plane itself
SMOOTH = 4.0  # times the noise: the most curvature of a sample that proposes a plane


class Fit(NamedTuple):
    plane: np.ndarray
    points: np.ndarray  # (n, 3) that are on it
    score: float  # their share of the image, less what is counted against it


def find_floor(
    depth: np.ndarray, rays: np.ndarray, up: np.ndarray, tolerance: float
) -> np.ndarray | None:
    """The lowest broad plane whose normal is within `tolerance` radians of `up`."""

    def is_level(planes: np.ndarray) -> np.ndarray:
        return planes @ -up > math.cos(tolerance) * np.linalg.norm(planes, axis=-1)

    fit = dominant_plane(depth, rays, is_level, BENEATH)
    if not fit or not is_level(fit.plane) or fit.score < MIN_SHARE:
        return None
    is_near = np.linalg.norm(fit.plane) > 1 / MAX_HEIGHT
    return fit.plane if is_near and np.ptp(fit.points, axis=0).max() > MIN_BREADTH else None


def dominant_plane(
    depth: np.ndarray,
    rays: np.ndarray,
    is_wanted: Callable[[np.ndarray], np.ndarray] | None = None,
    beneath: float = 0.0,
) -> Fit | None:
    """By RANSAC, for `depth` (rows, columns) and `rays` (rows, columns, 3).

    A sample on a plane is one vote for it, and a sample behind it is `beneath` votes against.
    """
    depth, rays = depth[::STRIDE, ::STRIDE], rays[::STRIDE, ::STRIDE]
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    planes = _tangent_planes(inverse, rays)
    if not len(planes := planes[is_wanted(planes)] if is_wanted else planes):
        return None
    rays, inverse = rays[depth > 0], inverse[depth > 0]

    def votes(planes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margin = NOISE + ROUGHNESS * np.linalg.norm(planes, axis=-1, keepdims=True) * inverse
        height = (inverse - planes @ rays.T) / margin
        on_plane = np.abs(height) < 1
        return on_plane, on_plane.sum(axis=-1) - beneath * (height < -BENEATH_MARGINS).sum(axis=-1)

    on_planes, scores = votes(planes[:: len(planes) // HYPOTHESES + 1])
    on_plane = on_planes[scores.argmax()]
    for _ in range(REFITS):
        plane = np.linalg.lstsq(rays[on_plane], inverse[on_plane], rcond=None)[0]
        on_plane, score = votes(plane)
    return Fit(plane, rays[on_plane] / inverse[on_plane, None], float(score) / depth.size)


def _tangent_planes(inverse: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """(n, 3), through each sample whose four neighbours have readings."""
    if min(inverse.shape) < 3:
        return np.zeros((0, 3))
    left, right, above, below = (
        inverse[1:-1, :-2],
        inverse[1:-1, 2:],
        inverse[:-2, 1:-1],
        inverse[2:, 1:-1],
    )
    a = (right - left) / (rays[0, 2, 0] - rays[0, 0, 0])
    b = (below - above) / (rays[2, 0, 1] - rays[0, 0, 1])
    middle, x, y = inverse[1:-1, 1:-1], rays[1:-1, 1:-1, 0], rays[1:-1, 1:-1, 1]
    is_smooth = (
        np.abs(left + right - 2 * middle) + np.abs(above + below - 2 * middle) < SMOOTH * NOISE
    )
    return np.dstack([a, b, middle - a * x - b * y])[is_smooth & (middle > 0)]
