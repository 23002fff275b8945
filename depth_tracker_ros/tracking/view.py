"""One frame in the tracker's world, and what is derived from it once for all tracks.

A *point* is (x, y, z) in the world, in metres. A *place* is (u, v, z): pixels and depth.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.box import Box
from ..core.frame import MAX_RANGE, DepthFrame
from .bodies import GROUND, Bodies, Place
from .cells import FRAME_EDGE, Cells, without_speckle
from .ground import find_floor, on_floor, on_level_surface
from .odometry import Odometry
from .surface import disparity_step

NEAREST = 0.1  # m
FLOOR_PERIOD = 0.5  # s between fits of the floor
MOUNT_ERROR, UNKNOWN_TILT = math.radians(30), math.radians(50)  # of the floor from the expected


class View:
    def __init__(
        self,
        frame: DepthFrame,
        odometry: Odometry,
        elapsed: float = 0.0,
        before: View | None = None,
    ) -> None:
        """The view `before`, `elapsed` seconds ago, passes on its time and its floor."""
        self.elapsed = elapsed
        self.time: float = before.time + elapsed if before else 0.0
        self.drift, self.restarts = odometry.drift, odometry.restarts
        self._look_through(frame, odometry.pose)
        is_due = not before or self.ticks(FLOOR_PERIOD)
        self._step: float = before._step if before and not is_due else disparity_step(frame)
        # The floor as a plane (4,) of the world, and when it was fitted.
        self._floor: np.ndarray | None = before._floor if before else None
        self._floor_time: float = before._floor_time if before else -math.inf

    def point(self, place: Sequence[float]) -> list[float]:
        (u, v, z), (cx, cy), (fx, fy) = place, self._centre, self.focal
        x, y = (u - cx) * z / fx, (v - cy) * z / fy
        return [a * x + b * y + c * z + origin for a, b, c, origin in self._rows]

    def place(self, point: Sequence[float]) -> Place:
        """What is behind the camera comes out far to its side, at the nearest depth."""
        x, y, z = self._optical(point)
        (cx, cy), (fx, fy), z = self._centre, self.focal, max(z, NEAREST)
        return x / z * fx + cx, y / z * fy + cy, z

    def points(self, places: np.ndarray) -> np.ndarray:
        """`point` for an array (…, 3)."""
        points = places.astype(float)
        points[..., :2] = (places[..., :2] - self._centre) / self.focal * places[..., 2:]
        return points @ self.pose[:3, :3].T + self.pose[:3, 3]

    def places(self, points: np.ndarray) -> np.ndarray:
        """`place` for an array (…, 3)."""
        places = (points - self.pose[:3, 3]) @ self.pose[:3, :3]
        places[..., 2] = np.maximum(places[..., 2], NEAREST)
        places[..., :2] = places[..., :2] / places[..., 2:] * self.focal + self._centre
        return places

    def optical_variance(self, variance: Sequence[float]) -> list[float]:
        """Along the optical axes, from independent variances along the world's."""
        x, y, z = variance
        return [a * a * x + b * b * y + c * c * z for a, b, c in zip(*self._rows, strict=True)][:3]

    def world_variance(self, variance: Sequence[float]) -> list[float]:
        """The reverse."""
        x, y, z = variance
        return [a * a * x + b * b * y + c * c * z for a, b, c, _ in self._rows]

    def by_axis(self, level: float, vertical: float) -> list[float]:
        """A figure for each of the world's axes, from its level and vertical values."""
        return [level + (vertical - level) * part * part for part in self.vertical]

    def ticks(self, period: float) -> bool:
        """True once in each `period` of seconds."""
        return self.time // period != (self.time - self.elapsed) // period

    def rounding(self, z: float) -> float:
        """Metres by which a depth is off, where the camera gives it in coarse steps."""
        return self._step * z * z / math.sqrt(12)

    @property
    def is_whole(self) -> bool:
        return self.region is self.frame.bounds

    @cached_property
    def whole(self) -> Cells:
        return Cells(self.frame, self.frame.bounds)

    @cached_property
    def floor(self) -> np.ndarray | None:
        """As a plane of `ground`, if it shows. It is fitted anew only to a whole image."""
        if self.time - self._floor_time >= FLOOR_PERIOD and self.is_whole:
            found = self._fit_floor()
            self._floor = None if found is None else (*found, -1) @ np.linalg.inv(self.pose)
            self._floor_time = self.time
        if self._floor is None:
            return None
        plane = self._floor @ self.pose
        return plane[:3] / -plane[3] if plane[3] < 0 else None

    @cached_property
    def up(self) -> np.ndarray:
        """In the optical frame: from the pose, else from the floor, else as at the start."""
        if self.frame.up is not None:
            return self.frame.up
        if self._floor is None:
            return self.pose[2, :3]
        return -self._floor[:3] @ self.pose[:3, :3] / math.hypot(*self._floor[:3])

    @cached_property
    def vertical(self) -> list[float]:
        """`up` in the world."""
        return (self.pose[:3, :3] @ self.up).tolist()

    @cached_property
    def upright(self) -> int:
        """The image's axis that is nearer to the vertical: 1, or 0 for a camera on its side."""
        return int(abs(self.up[1]) >= abs(self.up[0]))

    @cached_property
    def top_end(self) -> int:
        """Which end of that axis is up: 0, or 1 for a camera that is upside down."""
        return int(self.up[self.upright] > 0)

    @cached_property
    def cells(self) -> Cells:
        """Of the region."""
        return self.whole if self.is_whole else Cells(self.frame, self.region)

    @cached_property
    def bodies(self) -> Bodies:
        cells, floor = self.cells, self.floor
        ground = on_level_surface(cells.depth, cells.rays, self.up, 1 / cells.angles[1])
        if floor is not None:
            ground |= on_floor(cells.depth, cells.rays, floor)
        return Bodies(cells, ground)

    def sample(self, box: Box, columns: int, rows: int) -> np.ndarray:
        """Depth on a grid over `box`. The ground is far away."""
        depth = without_speckle(self.frame.sample(box, columns, rows, FRAME_EDGE))
        depth[self.cells.resample(self.bodies.labels, box, columns, rows) == GROUND] = MAX_RANGE
        return depth

    def sample_at(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same, and the bodies' labels, at pixel indices given as two float32 images."""
        depth = without_speckle(self.frame.sample_at(u, v, FRAME_EDGE))
        labels = self.cells.resample_at(self.bodies.labels, u, v)
        depth[labels == GROUND] = MAX_RANGE
        return depth, labels

    def _fit_floor(self) -> np.ndarray | None:
        given = self.frame.up
        expected = (self.pose[2, :3], UNKNOWN_TILT) if given is None else (given, MOUNT_ERROR)
        return find_floor(self.whole.depth, self.whole.rays, *expected)

    def _look_through(self, frame: DepthFrame, pose: np.ndarray) -> None:
        self.frame, self.pose, self._rows = frame, pose, pose[:3].tolist()
        self.focal = float(frame.lens.fx), float(frame.lens.fy)
        self.pixels = frame.width, frame.height
        self.region = frame.bounds  # in which bodies are sought; narrow it before asking for them
        self._centre = float(frame.lens.cx) + 0.5, float(frame.lens.cy) + 0.5
        self.origin = [row[3] for row in self._rows]

    def _optical(self, point: Sequence[float]) -> tuple[float, float, float]:
        x = y = z = 0.0
        for (a, b, c, origin), along in zip(self._rows, point, strict=True):
            along -= origin
            x, y, z = x + a * along, y + b * along, z + c * along
        return x, y, z
