"""A target's filtered position and velocity, from any method's measurements."""

from __future__ import annotations

import math

import numpy as np

from ..core.frame import DepthFrame
from ..core.result import Estimate, Vector
from ..tracking.kalman import KalmanFilter
from ..tracking.odometry import Odometry

PROCESS_NOISE = 0.15  # m²/s³ of a steady walker; more is learned
FIRST_SPEED = 1.0  # m/s, standard deviation before any motion is seen
JITTER = 0.3  # share of a measurement's sigma that changes from frame to frame
SURE = 4.0  # sigmas that bound a measurement's error
DRIFT = 0.1  # m that odometry may be off for each metre that the camera or its line of sight moves


class Estimator:
    """It filters in the tracker's world, and answers in the frame that the user gave."""

    def __init__(self, odometry: Odometry) -> None:
        self._odometry = odometry
        self._filter: KalmanFilter | None = None
        self._pose, self._sighted = odometry.pose, np.zeros(4)  # the last position, as seen
        self._swept = 0.0  # m that a point fixed to the camera there has moved since

    def predict(self, elapsed: float) -> None:
        if self._filter:
            if self._odometry.is_restarted:
                self._filter.forget_velocity()
            self._filter.predict(elapsed)
            pose = self._odometry.pose
            self._swept += math.dist(pose @ self._sighted, self._pose @ self._sighted)
            self._pose = pose

    def update(self, position: np.ndarray, sigma: np.ndarray) -> None:
        """Take a position in the optical frame, with its standard deviations."""
        self._pose = pose = self._odometry.pose
        self._sighted, self._swept = np.append(position, 1), 0.0
        self._measured, self._error = (pose @ self._sighted)[:3], SURE * float(sigma.max())
        self._covariance = (pose[:3, :3] * sigma**2) @ pose[:3, :3].T
        R = JITTER**2 * self._covariance
        if self._filter:
            self._filter.update(self._measured, R)
        else:
            Q, speed = PROCESS_NOISE * np.eye(3), FIRST_SPEED**2 * np.eye(3)
            self._filter = KalmanFilter(self._measured, R, Q, speed)

    def estimate(self, frame: DepthFrame, max_speed: float) -> Estimate | None:
        if not (self._filter and frame.calibration):
            return None
        odometry, velocity, unseen = self._odometry, self._filter.velocity, self._filter.unseen
        if frame.pose is None or odometry.anchor is None:
            to_world, velocity = odometry.pose, velocity - odometry.velocity
        else:
            to_world = odometry.anchor
        rotation, origin = to_world[:3, :3], to_world[:3, 3]

        P = self._filter.P.copy()
        P[:3, :3] += JITTER**2 * self._covariance  # an error that lasts, which no filter removes
        both = np.zeros((6, 6))
        both[:3, :3] = both[3:, 3:] = rotation
        reach = self._error + max_speed * unseen + DRIFT * self._swept
        measured = (self._measured - origin) @ rotation
        lower, upper = measured - reach, measured + reach
        return Estimate(
            position=_vector(((self._filter.position - origin) @ rotation).clip(lower, upper)),
            velocity=_vector(velocity @ rotation),
            covariance=both.T @ P @ both,
            unseen=unseen,
            in_world=frame.pose is not None,
            lower=_vector(lower),
            upper=_vector(upper),
        )


def _vector(values: np.ndarray) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
