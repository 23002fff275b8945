"""The floor and other level surfaces, which join all that stands on them.

A plane is written as p (3,), such that p·x = 1 for its points x in the optical frame. Along the ray
r = (x/z, y/z, 1) its inverse depth is then p·r, and the camera is 1/|p| above it.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

STRIDE = 4  # cells between the samples that the floor is fitted to
HYPOTHESES, REFITS = 32, 3
NOISE = 0.004  # 1/m
ROUGHNESS = 0.015  # m
MIN_SHARE = 0.03  # of the image
MIN_BREADTH = 0.8  # m; a floor is broader than this, and a lap or a book is not
MAX_HEIGHT = 3.5  # m of the camera above it; steps in the depth of a far hall can pass for a plane
BENEATH = 4.0  # samples on a plane that one beneath it outweighs: nothing is under the floor
BENEATH_MARGINS = 3.0  # times the margin of the plane itself
SMOOTH = 4.0  # times the noise: the most curvature of a sample that proposes a plane
CLEARANCE = 0.04  # m above the floor that still count as floor
CLEARANCE_GROWTH = 0.01  # and more for each m of range
MAX_SLOPE = 0.35  # of a level surface: m of height for each m of depth
MAX_BEND = 0.6  # of two steps in depth, their difference over their sum
GRAZING = 1.25  # m of depth for each m across the line of sight, from which it can be told
DEPTH_STEP = 0.004  # m of noise between neighbours at 1 m; it grows as z²


def find_floor(
    depth: np.ndarray, rays: np.ndarray, up: np.ndarray, tolerance: float
) -> np.ndarray | None:
    """The lowest broad plane whose normal is within `tolerance` radians of `up`, by RANSAC.

    `depth` is (rows, columns) and `rays` (rows, columns, 3).
    """
    depth, rays = depth[::STRIDE, ::STRIDE], rays[::STRIDE, ::STRIDE]
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    planes = _tangent_planes(inverse, rays)
    planes = planes[planes @ -up > math.cos(tolerance) * np.linalg.norm(planes, axis=1)]
    if not len(planes):
        return None
    planes = planes[:: len(planes) // HYPOTHESES + 1]
    rays, inverse = rays[depth > 0], inverse[depth > 0]

    def votes(planes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margin = NOISE + ROUGHNESS * np.linalg.norm(planes, axis=-1, keepdims=True) * inverse
        height = (inverse - planes @ rays.T) / margin
        on_plane = np.abs(height) < 1
        return on_plane, on_plane.sum(axis=-1) - BENEATH * (height < -BENEATH_MARGINS).sum(axis=-1)

    on_planes, scores = votes(planes)
    on_plane = on_planes[scores.argmax()]
    for _ in range(REFITS):
        plane = np.linalg.lstsq(rays[on_plane], inverse[on_plane], rcond=None)[0]
        on_plane, score = votes(plane)
    is_level = plane @ -up > math.cos(tolerance) * np.linalg.norm(plane)
    if not is_level or score < MIN_SHARE * depth.size or np.linalg.norm(plane) < 1 / MAX_HEIGHT:
        return None
    points = rays[on_plane] / inverse[on_plane, None]
    return plane if np.ptp(points, axis=0).max() > MIN_BREADTH else None


def on_floor(depth: np.ndarray, rays: np.ndarray, floor: np.ndarray) -> np.ndarray:
    steepness = float(np.linalg.norm(floor))
    sinking = _along(rays, floor / steepness) + CLEARANCE_GROWTH  # m for each m of depth
    return depth * sinking > max(1 / steepness - CLEARANCE, 0)


def on_level_surface(
    depth: np.ndarray, rays: np.ndarray, up: np.ndarray, focal: float
) -> np.ndarray:
    """Cells through which the surface recedes steadily and neither rises nor falls."""
    height, level = depth * _along(rays, up), np.zeros(depth.shape, bool)
    marked = level
    if abs(up[0]) > abs(up[1]):  # the camera is on its side
        depth, height, marked = depth.T, height.T, level.T
    recession, middle = depth[1:] - depth[:-1], depth[1:-1]
    is_flat = np.abs(height[1:] - height[:-1]) < MAX_SLOPE * np.abs(recession)
    before, after = recession[:-1], recession[1:]
    both = np.abs(before + after)
    is_steady = np.abs(before - after) < MAX_BEND * both  # unlike an object's edge
    is_grazing = both > middle * (2 * GRAZING / focal + 2 * DEPTH_STEP * middle)
    marked[1:-1] = is_flat[1:] & is_flat[:-1] & is_steady & is_grazing
    return level


def _along(rays: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return cv2.transform(rays, direction[None])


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
