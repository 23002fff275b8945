"""One frame in the tracker's world, and what is derived from it once for all tracks.

A *point* is (x, y, z) in the world, in metres. A *place* is (u, v, z): pixels and depth.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.frame import DepthFrame
from .cells import Cells
from .odometry import Odometry
from .planes import find_floor
from .surface import disparity_step

Place = tuple[float, float, float]

NEAREST = 0.1  # m
FLOOR_PERIOD = 0.5  # s between fits of the floor
MOUNT_ERROR, UNKNOWN_TILT = math.radians(30), math.radians(50)  # of the floor from the expected


@dataclass
class _Floor:
    """What all views of a run know of it."""

    plane: np.ndarray | None = None
    sought: float = -math.inf  # when it was last
    found: float = -math.inf


class View:
    def __init__(
        self,
        frame: DepthFrame,
        odometry: Odometry,
        elapsed: float = 0.0,
        before: View | None = None,
    ) -> None:
        """The view `before`, `elapsed` seconds ago, passes on its time and its floor."""
        self.elapsed, self.restarts = float(elapsed), odometry.restarts
        self.time: float = before.time + self.elapsed if before else 0.0
        self._floor: _Floor = before._floor if before else _Floor()
        self._look_through(frame, odometry.pose)
        is_due = not before or self.time // FLOOR_PERIOD != before.time // FLOOR_PERIOD
        self._step: float = before._step if before and not is_due else disparity_step(frame)

    def after(self, elapsed: float) -> View:
        """The same view, for whoever last took one so many seconds ago."""
        other = copy.copy(self)
        other.elapsed = elapsed
        return other

    def through(self, frame: DepthFrame, axes: np.ndarray) -> View:
        """The same moment in another image; `axes` (4, 4) takes its optical frame to ours."""
        other = copy.copy(self)
        # Only this image's frame says which way is up, so the floor is sought in it.
        other.vertical, self._floor.plane = self.vertical, self.ground
        other._look_through(frame, self.pose @ axes)
        return other

    def earlier(self, frame: DepthFrame, pose: np.ndarray, time: float) -> View:
        """Of a past frame."""
        other = copy.copy(self)
        other.time = time
        other._look_through(frame, pose)
        return other

    def point(self, place: Sequence[float]) -> list[float]:
        (u, v, z), (cx, cy), (fx, fy) = place, self._centre, self.focal
        x, y = (u - cx) * z / fx, (v - cy) * z / fy
        return [a * x + b * y + c * z + origin for a, b, c, origin in self._rows]

    def place(self, point: Sequence[float]) -> Place:
        """What is behind the camera comes out far to its side, at the nearest depth."""
        (a, b, c, x), (d, e, f, y), (g, h, i, z) = self._rows
        x, y, z = point[0] - x, point[1] - y, point[2] - z
        x, y, z = a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z
        (cx, cy), (fx, fy) = self._centre, self.focal
        if z < NEAREST:
            x, z = math.copysign(abs(x) + NEAREST - z, x), NEAREST
        return x / z * fx + cx, y / z * fy + cy, z

    def points(self, places: np.ndarray) -> np.ndarray:
        """`point` for an array (…, 3)."""
        points = places.astype(float)
        points[..., :2] = (places[..., :2] - self._centre) / self.focal * places[..., 2:]
        return points @ self.pose[:3, :3].T + self.pose[:3, 3]

    def places(self, points: np.ndarray) -> np.ndarray:
        """`place` for an array (…, 3)."""
        x, y, z = ((points - self.pose[:3, 3]) @ self.pose[:3, :3]).T
        if np.count_nonzero(z < NEAREST):
            behind = np.maximum(NEAREST - z, 0)
            x, z = x + np.copysign(behind, x), z + behind
        (cx, cy), (fx, fy) = self._centre, self.focal
        return np.array([x / z * fx + cx, y / z * fy + cy, z]).T

    def world_variance(self, variance: Sequence[float]) -> list[float]:
        """Along the world's axes, from independent variances along the optical ones."""
        x, y, z = variance
        return [a * a * x + b * b * y + c * c * z for a, b, c, _ in self._rows]

    def by_axis(self, level: float, vertical: float) -> list[float]:
        """A figure for each of the world's axes, from its level and vertical values."""
        return [level + (vertical - level) * part * part for part in self.vertical]

    def rounding(self, z: float) -> float:
        """Metres by which a depth is off, where the camera gives it in coarse steps."""
        return self._step * z * z / math.sqrt(12)

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.frame)

    @property
    def ground(self) -> np.ndarray | None:
        """The floor as last seen: the plane (4,) that gives a point's height over it."""
        floor = self._floor
        if self.time - floor.sought >= FLOOR_PERIOD:
            given = self.frame.up
            expected = (self.pose[2, :3], UNKNOWN_TILT) if given is None else (given, MOUNT_ERROR)
            floor.sought = self.time
            if (found := find_floor(self.cells.depth, self.cells.rays, *expected)) is not None:
                plane = np.array([*-found, 1], float) / np.linalg.norm(found)
                floor.plane, floor.found = plane @ np.linalg.inv(self.pose), self.time
        return floor.plane

    @property
    def floor_age(self) -> float:
        """Seconds since it was seen."""
        return max(self.time - self._floor.found, 0)

    @cached_property
    def vertical(self) -> list[float]:
        """Up, in the world: from the pose, else from the floor, else as at the start."""
        if self.frame.up is not None:
            return (self.pose[:3, :3] @ self.frame.up).tolist()
        return [0.0, 0.0, 1.0] if self.ground is None else self.ground[:3].tolist()

    @property
    def up(self) -> np.ndarray:
        """The same in the optical frame."""
        return self.vertical @ self.pose[:3, :3]

    def _look_through(self, frame: DepthFrame, pose: np.ndarray) -> None:
        self.frame, self.pose, self._rows = frame, pose, pose[:3].tolist()
        self.focal = float(frame.lens.fx), float(frame.lens.fy)
        self._centre = float(frame.lens.cx) + 0.5, float(frame.lens.cy) + 0.5
        vars(self).pop("cells", None)
