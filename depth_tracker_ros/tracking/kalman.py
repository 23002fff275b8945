"""A constant-velocity Kalman filter in metres, which learns its process noise."""

from __future__ import annotations

import math

import numpy as np

STEADY_TIME = 0.3  # s unseen for which a velocity is kept whole
FADING_TIME = 2.0  # s over which it is then forgotten
ADAPTATION_TIME = 0.5  # s over which Q follows the innovations
MAX_PROCESS_NOISE = 100.0  # m²/s³, summed over the axes: a bouncing ball
MANOEUVRE = 9.0  # squared Mahalanobis distance of an innovation that Q does not explain
DEGREES_OF_FREEDOM = 4.0  # of Student's t; real motion has heavy tails
_DIAGONAL = np.arange(3), np.arange(3, 6)


def surprise(squared_distance: np.ndarray) -> np.ndarray:
    """Negative log of Student's t in 3D, less its value at 0."""
    return (DEGREES_OF_FREEDOM + 3) / 2 * np.log1p(squared_distance / DEGREES_OF_FREEDOM)


def along(axis: np.ndarray, variance: float, across: float) -> np.ndarray:
    """The covariance (3, 3) that has `variance` along a unit axis, and `across` at right angles."""
    return across * np.eye(3) + (variance - across) * axis[:, None] * axis


class KalmanFilter:
    """State x (6,) is position then velocity, with covariance P. Only position is measured.

    Q (3, 3) is the spectral density of acceleration, in m²/s³.
    """

    def __init__(
        self, position: np.ndarray, R: np.ndarray, Q: np.ndarray, velocity_covariance: np.ndarray
    ) -> None:
        self.x, self.P = np.concatenate([position, np.zeros(3)]), np.zeros((6, 6))
        self.P[:3, :3] = R
        self.Q = self._least_Q = Q
        self.unseen = 0.0  # s since the last update
        self._first_velocity_covariance = velocity_covariance
        self.forget_velocity()

    @property
    def position(self) -> np.ndarray:
        return self.x[:3]

    @property
    def velocity(self) -> np.ndarray:
        return self.x[3:]

    def predict(self, elapsed: float) -> None:
        steady = min(max(STEADY_TIME - self.unseen, 0), elapsed)
        kept = math.exp((steady - elapsed) / FADING_TIME)
        F = np.diag([1, 1, 1, kept, kept, kept])
        F[_DIAGONAL] = steady + FADING_TIME * (1 - kept)
        noise = _integrated_noise(elapsed)[:, None, :, None] * self.Q[:, None]
        self.x = F @ self.x
        self.P = F @ self.P @ F.T + noise.reshape(6, 6)
        self.unseen += elapsed

    def log_density(self, positions: np.ndarray, R: np.ndarray) -> np.ndarray:
        """Of measurements (n, 3), per cubic metre and up to a constant."""
        S, innovations = self.P[:3, :3] + R, positions - self.position
        distance = ((innovations @ np.linalg.inv(S)) * innovations).sum(axis=1)
        return -surprise(distance) - math.log(np.linalg.det(S)) / 2

    def update(self, position: np.ndarray, R: np.ndarray) -> None:
        P, innovation = self.P, position - self.position
        information = np.linalg.inv(P[:3, :3] + R)
        if (inflation := innovation @ information @ innovation / MANOEUVRE) > 1:
            P = P * inflation
            information = np.linalg.inv(P[:3, :3] + R)
        K = P[:, :3] @ information
        correction = K @ innovation
        P = P - K @ P[:3]
        self.x, self.P = self.x + correction, (P + P.T) / 2
        self._adapt(correction[3:])
        self.unseen = 0.0

    def forget_velocity(self) -> None:
        self.x = np.concatenate([self.position, np.zeros(3)])
        self.P[:3, 3:] = self.P[3:, :3] = 0
        self.P[3:, 3:] = self._first_velocity_covariance

    def _adapt(self, change: np.ndarray) -> None:
        """Covariance matching: if Q is right, corrections to velocity have covariance Q dt."""
        kept = math.exp(-self.unseen / ADAPTATION_TIME)
        observed = change[:, None] * change / max(self.unseen, ADAPTATION_TIME)
        Q = kept * self.Q + (1 - kept) * self._least_Q + observed / 2
        self.Q = Q * min(MAX_PROCESS_NOISE / Q.trace(), 1)


def _integrated_noise(elapsed: float) -> np.ndarray:
    """Covariance (2, 2) of position and velocity from unit Q (Ornstein-Uhlenbeck)."""
    tau, lost = FADING_TIME, -math.expm1(-elapsed / FADING_TIME)
    position = tau**2 * max(elapsed - tau * (lost + lost**2 / 2), 0)
    cross = (tau * lost) ** 2 / 2
    return np.array([[position, cross], [cross, tau * (lost - lost**2 / 2)]])
