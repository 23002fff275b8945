"""Whether something moved in the world, and did not just seem to because the camera did."""

from __future__ import annotations

import cv2
import numpy as np

from ..tracking.bodies import step
from ..tracking.cells import FRAME_EDGE, NEIGHBOURS
from ..tracking.view import View
from .portrait import level_distance
from .sighting import Sighting

PACE = 0.15  # m, the least move
SEEN_THROUGH = 0.2  # share of a thing that is where there was nothing, or the reverse
STILL_THERE = 0.6  # share of it that was there already, from which it did not move
TOLERANCE = 0.5  # of a step in depth, within which a reading confirms a point
STRIDE = 4  # cells between the samples of the scenery
AROUND = 0.6  # m from the thing, beyond which the scenery begins
WITNESSES, MAJORITY = 12, 4  # samples that must vouch for a camera with no pose, and by what ratio


def has_moved(before: Sighting, now: Sighting) -> bool:
    """A centre also shifts when more comes into view, so space must have filled or emptied."""
    shift = now.centre - before.centre
    shift -= np.multiply(now.view.vertical, shift @ now.view.vertical)
    if np.linalg.norm(shift) < PACE:
        return now.is_legs and _has_stepped(before, now, shift)
    filled, emptied = _seen_through(now.points, before.view), _seen_through(before.points, now.view)
    return bool(
        max(filled, emptied) > SEEN_THROUGH
        and _compared(now.points, before.view)[1].mean() < STILL_THERE
        and _scenery_stood_still(before.view, now, shift)
    )


def _has_stepped(before: Sighting, now: Sighting, shift: np.ndarray) -> bool:
    """Legs that a camera with no pose keeps up with stay in place, but no shift aligns them."""
    return all(
        _seen_through(now.points - offset, before.view) > SEEN_THROUGH
        and _seen_through(before.points + offset, now.view) > SEEN_THROUGH
        for offset in (0 * shift, shift)
    )


def _seen_through(points: np.ndarray, view: View) -> float:
    """The share of them beyond which the view sees, with a cell to spare on every side."""
    cells = view.cells
    clear = np.where((cells.depth > 0) | cells.blank, cells.depth, np.float32(np.inf))
    u, v, z = view.places(points).astype(np.float32).T[:, None]
    return float((cells.resample_at(cv2.erode(clear, NEIGHBOURS), u, v) > z + step(z)).mean())


def _compared(points: np.ndarray, view: View) -> tuple[np.ndarray, np.ndarray]:
    """For each point, whether the view has a reading that way, and whether it confirms it."""
    places = view.places(points)
    seen, depth = view.cells.depth_at(places[None])[0], places[:, 2]
    return seen > 2 * FRAME_EDGE, np.abs(seen - depth) < TOLERANCE * step(depth)


def _scenery_stood_still(before: View, thing: Sighting, shift: np.ndarray) -> bool:
    """Were the pose wrong, or the camera travelling without one, all would share the shift."""
    view, every = thing.view, np.s_[::STRIDE, ::STRIDE]
    depth, has_pose = view.cells.depth[every], view.frame.pose is not None
    optical = view.cells.rays[every][depth > 0] * depth[depth > 0, None]
    points = optical @ view.pose[:3, :3].T + view.origin
    points = points[level_distance(view, points - thing.centre) > AROUND]
    if not len(points):
        return has_pose
    (shows, if_still), (shows_shifted, if_shifted) = (
        _compared(earlier, before) for earlier in (points, points - shift)
    )
    witnesses = shows & shows_shifted & (if_still != if_shifted)
    still, shifted = (
        np.count_nonzero(witnesses & if_still),
        np.count_nonzero(witnesses & if_shifted),
    )
    return bool(
        shifted <= still + WITNESSES if has_pose else still >= WITNESSES + MAJORITY * shifted
    )
