"""The poses that a vehicle reports for its camera, which are never quite the true ones."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .render import Viewpoint
from .solids import rotation


@dataclass(frozen=True)
class Odometry:
    """The faults of wheel odometry and of a measured mount. By default there are none."""

    distance_error: float = 0.0  # share of each distance
    turn_error: float = 0.0  # share of each turn
    veer: float = 0.0  # rad/m, as from wheels of unequal size
    mount_error: tuple[float, float, float] = (0.0, 0.0, 0.0)  # rad of yaw, pitch and roll
    shake: float = 0.0  # rad by which the camera trembles unreported, one standard deviation
    delay: float = 0.0  # s by which an image's stamp is late
    start: tuple[float, float, float] = (0.0, 0.0, 0.0)  # x, z and yaw that it has already gained

    @classmethod
    def typical(cls, random: np.random.Generator) -> Odometry:
        """Some percent of drift, a mount a few degrees off, and a stamp some milliseconds off."""

        def either_way(least: float, most: float) -> float:
            return float(random.choice([-1, 1]) * random.uniform(least, most))

        yaw, pitch, roll = (math.radians(either_way(0.5, 2.5)) for _ in range(3))
        return cls(
            distance_error=either_way(0.01, 0.04),
            turn_error=either_way(0.01, 0.04),
            veer=either_way(0.002, 0.015),
            mount_error=(yaw, pitch, roll),
            shake=math.radians(random.uniform(0.03, 0.15)),
            delay=either_way(0.002, 0.01),
            start=(either_way(0, 20), either_way(0, 20), either_way(0, math.pi)),
        )


class Odometer:
    """Dead reckoning: adds up each of the camera's moves, as the wheels measure it."""

    def __init__(self, faults: Odometry, first: Viewpoint, seed: int = 0) -> None:
        x, z, yaw = faults.start
        self._faults, self._last = faults, first
        self._position = np.add(first.position, (x, 0, z))
        self._yaw_error = yaw
        self._random = np.random.default_rng(seed)

    def advance(self, viewpoint: Viewpoint) -> np.ndarray:
        """The pose (4, 4) that is reported once the camera is at `viewpoint`."""
        faults = self._faults
        step = np.subtract(viewpoint.position, self._last.position)
        turn = math.remainder(viewpoint.yaw - self._last.yaw, math.tau)
        self._last = viewpoint
        self._yaw_error += faults.turn_error * turn + faults.veer * math.hypot(*step)
        self._position += (1 + faults.distance_error) * (rotation(self._yaw_error) @ step)
        yaw = viewpoint.yaw + self._yaw_error
        pose = replace(viewpoint, position=tuple(self._position), yaw=yaw).pose
        pose[:3, :3] = pose[:3, :3] @ rotation(
            *self._random.normal(faults.mount_error, faults.shake)
        )
        return pose
