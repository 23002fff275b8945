"""Walls, ceilings and table tops: the large planes, other than the floor, that join objects.

A triangulating sensor's noise is about constant in inverse depth, so one tolerance serves.
"""

from __future__ import annotations

import cv2
import numpy as np

from ..tracking.planes import dominant_plane

MAX_PLANES = 8
NOISE = 0.006  # 1/m
ROUGHNESS = 0.012  # m
MIN_SHARE = 0.015  # of the image, for a plane to be worth a look
WALL_SIDE = 1.0  # m; a wall is broader than this both ways, and a person is not
TABLE_SIDE = 0.6  # m
LEVEL = 0.8  # least share of a table top's normal that lies along the vertical


def find_structure(
    depth: np.ndarray, rays: np.ndarray, floor: np.ndarray | None, up: np.ndarray
) -> np.ndarray:
    """Mask of the cells of `depth` (metres, 0 for none) on such a plane, or on the `floor`."""
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    tolerance = NOISE + ROUGHNESS * inverse**2

    structure = np.zeros(depth.shape, bool)
    if floor is not None:  # as a plane (4,) of the optical frame
        structure = inverse + rays @ floor[:3] / floor[3] < tolerance
    unexplained = (depth > 0) & ~structure
    for _ in range(MAX_PLANES):
        if not (fit := dominant_plane(depth * unexplained, rays)):
            break
        nearer = inverse - rays @ (plane := fit.plane)
        on_plane = (np.abs(nearer) < tolerance) & (depth > 0)
        surface = _broad_parts(on_plane & unexplained)
        if surface.mean() < MIN_SHARE:
            unexplained &= ~on_plane
            continue
        unexplained &= ~surface
        if _is_structure(
            surface, rays * depth[..., None], plane, up, behind=nearer < -3 * tolerance
        ):
            fringe = cv2.dilate(surface.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
            structure |= on_plane & fringe
    return structure


def _broad_parts(mask: np.ndarray) -> np.ndarray:
    """`mask` without the lines and patches that a plane leaves where it cuts through an object."""
    opened = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(opened)
    is_broad = stats[:, cv2.CC_STAT_AREA] > MIN_SHARE / 2 * mask.size
    return is_broad[labels.astype(int)] & (opened > 0)


def _is_structure(
    surface: np.ndarray, points: np.ndarray, plane: np.ndarray, up: np.ndarray, behind: np.ndarray
) -> bool:
    """Whether a flat surface is too large for an object, and is not a row of objects."""
    outline = np.zeros(surface.shape, np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(surface.astype(np.uint8))), (1,))
    readings = points[..., 2] > 0
    if (behind & readings)[outline > 0].sum() > 0.25 * surface.sum():
        return False
    # An even spread over a length L has the variance L² / 12.
    variances = np.linalg.eigvalsh(np.cov(points[surface].T, bias=True))
    _, narrow, broad = np.sqrt(12 * np.abs(variances))
    if abs(plane @ up) > LEVEL * np.linalg.norm(plane):
        return broad > TABLE_SIDE
    is_backdrop = (behind & readings).sum() < 0.02 * surface.sum() and surface.mean() > 0.4
    return narrow > WALL_SIDE or is_backdrop
