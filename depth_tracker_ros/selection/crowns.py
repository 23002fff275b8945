"""Crowns: the tops of things, or where the image's edge cuts them off. A search begins there."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from ..tracking.bodies import step
from ..tracking.cells import FRAME_EDGE
from ..tracking.view import View
from .portrait import facing

THICKNESS = 0.25  # m within which a reading belongs to the same thing
# Places round a crown, in m to the right and up.
OVERHEAD = (0, 0.04), (-0.07, 0.04), (0.07, 0.04)  # clear, even under a car's roof
BENEATH = (0, -0.07), (0, -0.14)  # solid
FLANKS = [(reach, -0.07) for reach in (0.18, 0.3, 0.45)]  # one is clear, on each side
APART = 0.2  # m between two crowns
MOST = 12  # in one look, which bounds its work


def find_crowns(view: View, near: float, far: float) -> np.ndarray:
    """Points (n, 3) in the world, at depths from `near` to `far`."""
    cells, depth = view.cells, view.bodies.solid_depth
    upwards = np.zeros((3, 3), np.uint8)
    upwards[(2 * view.top_end, 1) if view.upright else (1, 2 * view.top_end)] = 1
    above = cv2.dilate(depth, upwards, borderValue=(np.inf,))
    is_top = (above > depth + step(cells.depth)) & (depth >= near) & (depth <= far)
    points = cells.rays[is_top] * depth[is_top, None] @ view.pose[:3, :3].T + view.origin

    gaps = behind(view, points, [*BENEATH, *OVERHEAD, *FLANKS, *np.multiply(FLANKS, (-1, 1))])
    ends = np.cumsum([len(BENEATH), len(OVERHEAD), len(FLANKS)])
    beneath, overhead, right, left = np.split(gaps, ends, axis=1)
    drop = step(depth[is_top, None])
    return points[
        (np.abs(beneath) < THICKNESS).all(axis=1)
        & (overhead > drop).all(axis=1)
        & (right > drop).any(axis=1)
        & (left > drop).any(axis=1)
    ]


def distinct(view: View, crowns: np.ndarray, deep: float = APART) -> list[np.ndarray]:
    """One for each thing, from the middle of its top; the highest first.

    What lies `deep` metres behind or before a crown is another thing.
    """
    found = []
    while len(crowns):
        highest = crowns[(crowns @ view.vertical).argmax()]
        offsets = crowns - highest
        is_near = np.linalg.norm(offsets, axis=1) < APART
        is_near &= np.abs(offsets @ view.pose[:3, 2]) < deep
        top, crowns = crowns[is_near], crowns[~is_near]
        found.append(top[np.linalg.norm(top - top.mean(axis=0), axis=1).argmin()])
    nearest = np.argsort([view.place(crown)[2] for crown in found])[:MOST]
    return [found[index] for index in sorted(nearest)]


def behind(view: View, points: np.ndarray, offsets: Sequence[Sequence[float]]) -> np.ndarray:
    """(points, offsets): m by which the scene lies behind each point, once moved right and up.

    It is infinite where there is no reading.
    """
    if not len(points):
        return np.zeros((0, len(offsets)))
    right, up = np.transpose(offsets)[..., None]
    moved = points[:, None] + right * facing(view, points)[0][:, None] + up * view.vertical
    places = view.places(moved)
    seen = view.cells.depth_at(places)
    return np.where(seen > 2 * FRAME_EDGE, seen - places[..., 2], np.inf)
