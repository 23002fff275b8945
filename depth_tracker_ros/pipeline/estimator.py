"""A target's filtered position and velocity, from any method's measurements."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable

import numpy as np

from ..core.frame import DepthFrame
from ..core.result import Estimate, Vector
from ..tracking.kalman import KalmanFilter
from ..tracking.odometry import SHORTEST, Odometry, Outage

PROCESS_NOISE = 0.08, 0.08, 0.01  # m²/s³ of a steady walker along x, y and z; more is learned
FIRST_SPEED = 1.0  # m/s, standard deviation before any motion is seen
JITTER = 0.4, 0.4, 2.0  # times a measurement's sigma, from frame to frame; feet come and go
COVER = 0.5  # share of what is covered that may be misplaced
REST_TIME, AT_REST = 1.0, 0.7  # s and sigmas: a target that stays so near one spot does not move
LONGEST_STEP = 0.1  # s that one measurement can stand for, in finding that spot
ROUNDING_TIME = 0.5  # s for which a walker stays on one step of depth
SURE = 4.0  # sigmas that bound a measurement's error
DRIFT_BOUND = 5.0  # times the odometry's likely drift


class Estimator:
    """It filters in the tracker's world, and answers in the frame that the user gave."""

    def __init__(self, odometry: Odometry) -> None:
        self._odometry, self._restarts = odometry, odometry.restarts
        self._filter: KalmanFilter | None = None
        self._spot: list[float] = []  # the mean position of late
        # Metres by which outages of the poses may have misplaced it: past ones, and the present.
        self._doubt = self._unreported = 0.0

    def predict(self, elapsed: float) -> None:
        if self._filter:
            if self._restarts != self._odometry.restarts:
                self._filter.forget_velocity()
            if outage := self._odometry.outage:
                self._resume(self._filter, outage)
            self._filter.predict(elapsed)
            self._unreported = self._odometry.unreported(self._filter.unseen)
        self._restarts = self._odometry.restarts

    def update(
        self, position: Vector, sigma: Vector, covered: float, rounding: float, is_still: bool
    ) -> None:
        """Take a position in the optical frame, with its standard deviations.

        `covered` is how much of the target did not show, and `rounding` the error of a depth that
        comes in steps, in metres. `is_still` says that its surface was seen to be where it was.
        """
        rows, (x, y, z), (sx, sy, sz) = self._odometry.pose.tolist()[:3], position, sigma
        self._measured = [a * x + b * y + c * z + origin for a, b, c, origin in rows]
        variance = [(a * sx) ** 2 + (b * sy) ** 2 + (c * sz) ** 2 for a, b, c, _ in rows]
        self._error, self._range, self._drift = SURE * max(sigma), position[2], self._odometry.drift
        self._doubt = self._unreported = 0.0
        R = [j * j * var + (COVER * covered) ** 2 for j, var in zip(JITTER, variance, strict=True)]
        if self._filter:
            # That error stays for a while, so frames in a row do not average it out.
            repeats = max(ROUNDING_TIME / max(self._filter.unseen, SHORTEST), 1)
            R = [r + repeats * (row[2] * rounding) ** 2 for r, row in zip(R, rows, strict=True)]
            rate = -math.expm1(-min(self._filter.unseen, LONGEST_STEP) / REST_TIME)
            self._filter.update(self._measured, R)
            now = self._filter.position
            self._spot = [a + rate * (b - a) for a, b in zip(self._spot, now, strict=True)]
        else:
            self._filter = KalmanFilter(self._measured, R, PROCESS_NOISE, FIRST_SPEED)
            self._spot = self._measured
        # A filter that is quick enough for a walker reads a wavering outline as speed.
        strayed = math.dist(self._filter.position, self._spot) / (AT_REST * math.hypot(*sigma))
        self._moving = 0.0 if is_still else -math.expm1(-(strayed**4) / 2)

    def estimate(self, frame: DepthFrame, max_speed: float) -> Estimate | None:
        if not (self._filter and frame.calibration):
            return None
        odometry, unseen = self._odometry, self._filter.unseen
        velocity = [self._moving * speed for speed in self._filter.velocity]
        if frame.pose is None or odometry.anchor is None:
            to_world, velocity = odometry.pose, [*map(operator.sub, velocity, odometry.velocity)]
        else:
            to_world, carried = odometry.anchor, odometry.carriage(self._filter.position)
            velocity = [*map(operator.add, velocity, carried)]
        axes = to_world.T.tolist()
        position, measured = (
            _along(axes, map(operator.sub, point, axes[3]))
            for point in (self._filter.position, self._measured)
        )

        drift = (
            odometry.drift[0] - self._drift[0] + self._range * (odometry.drift[1] - self._drift[1])
        )
        drift += (self._doubt + self._unreported) / DRIFT_BOUND
        reach = self._error + max_speed * unseen + DRIFT_BOUND * drift
        lower, upper = [x - reach for x in measured], [x + reach for x in measured]
        return Estimate(
            position=_vector(map(min, map(max, position, lower), upper)),
            velocity=_along(axes, velocity),
            covariance=self._covariance(self._filter, to_world[:3, :3], drift),
            unseen=unseen,
            in_world=frame.pose is not None,
            lower=_vector(lower),
            upper=_vector(upper),
        )

    def _resume(self, motion: KalmanFilter, outage: Outage) -> None:
        """Take back the camera's travel that went unreported since the last measurement."""
        if motion.unseen < outage.duration:  # what it took for speed was that travel
            position, self._doubt = self._measured, self._doubt + self._unreported
        else:
            position, self._doubt = motion.position, self._doubt + outage.doubt
        amend = self._odometry.pose @ np.linalg.inv(outage.pose_for(motion.unseen))
        points = np.array([position, self._measured, self._spot]) @ amend[:3, :3].T + amend[:3, 3]
        position, self._measured, self._spot = points.tolist()
        for axis, x in zip(motion.axes, position, strict=True):
            axis.x = x

    def _covariance(self, motion: KalmanFilter, rotation: np.ndarray, drift: float) -> np.ndarray:
        P, both = np.zeros((2, 6, 6))
        for i, axis in enumerate(motion.axes):
            P[i, i], P[i + 3, i + 3] = axis.Pxx + drift**2, axis.Pvv
            P[i, i + 3] = P[i + 3, i] = axis.Pxv
        both[:3, :3] = both[3:, 3:] = rotation
        return both.T @ P @ both


def _along(axes: list[list[float]], vector: Iterable[float]) -> Vector:
    """Its parts along the first three axes."""
    x, y, z = vector
    return _vector([a * x + b * y + c * z for a, b, c, _ in axes[:3]])


def _vector(values: Iterable[float]) -> Vector:
    x, y, z = values
    return x, y, z
