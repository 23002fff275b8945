"""A constant-velocity Kalman filter in metres, which learns its process noise."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

STEADY_TIME = 0.3  # s unseen for which a velocity is kept whole
FADING_TIME = 2.0  # s over which it is then forgotten
ADAPTATION_TIME = 0.5  # s over which Q follows the innovations
MAX_PROCESS_NOISE = 60.0  # m²/s³: a bouncing ball
MANOEUVRE = 2.5  # sigmas of an innovation that Q does not explain
MATCHING = 0.7  # share of the corrections to the velocity that are put down to Q


@dataclass(slots=True)
class Axis:
    """Position x and velocity v along one axis, and the three entries of their covariance P."""

    x: float
    v: float
    Pxx: float
    Pxv: float
    Pvv: float
    Q: float  # m²/s³, spectral density of acceleration
    least_Q: float


class KalmanFilter:
    """Only position is measured, with variances R. The axes are independent, so each is scalar."""

    def __init__(
        self, position: Iterable[float], R: Iterable[float], Q: Iterable[float], speed: float
    ) -> None:
        """`speed` is the standard deviation of the velocity before any motion is seen."""
        self.axes = [
            Axis(x, 0.0, r, 0.0, speed**2, q, q) for x, r, q in zip(position, R, Q, strict=True)
        ]
        self.unseen = 0.0  # s since the last update
        self._first_speed = speed

    @property
    def position(self) -> list[float]:
        x, y, z = self.axes
        return [x.x, y.x, z.x]

    @property
    def velocity(self) -> list[float]:
        return [axis.v for axis in self.axes]

    def copy(self) -> KalmanFilter:
        twin = copy.copy(self)
        twin.axes = [Axis(a.x, a.v, a.Pxx, a.Pxv, a.Pvv, a.Q, a.least_Q) for a in self.axes]
        return twin

    def predict(self, elapsed: float) -> None:
        """x ← Fx and P ← FPFᵀ + ∫Q, with F = [[1, travel], [0, kept]]."""
        steady = min(max(STEADY_TIME - self.unseen, 0), elapsed)
        kept = math.exp((steady - elapsed) / FADING_TIME)
        travel = steady + FADING_TIME * (1 - kept)
        Qxx, Qxv, Qvv = _integrated_noise(elapsed)
        for axis in self.axes:
            axis.x += travel * axis.v
            axis.v *= kept
            axis.Pxx += travel * (2 * axis.Pxv + travel * axis.Pvv) + Qxx * axis.Q
            axis.Pxv = kept * (axis.Pxv + travel * axis.Pvv) + Qxv * axis.Q
            axis.Pvv = kept**2 * axis.Pvv + Qvv * axis.Q
        self.unseen += elapsed

    def innovation_variance(self, R: Sequence[float]) -> list[float]:
        return [axis.Pxx + r for axis, r in zip(self.axes, R, strict=True)]

    def update(self, position: Sequence[float], R: Sequence[float]) -> None:
        kept = math.exp(-self.unseen / ADAPTATION_TIME)
        for axis, measured, r in zip(self.axes, position, R, strict=True):
            innovation = measured - axis.x
            # Covariance inflation: after a manoeuvre the prediction was less sure than it said.
            inflation = max(innovation**2 / (axis.Pxx + r) / MANOEUVRE**2, 1)
            Pxx, Pxv, Pvv = inflation * axis.Pxx, inflation * axis.Pxv, inflation * axis.Pvv
            Kx, Kv = Pxx / (Pxx + r), Pxv / (Pxx + r)
            axis.x += Kx * innovation
            axis.v += Kv * innovation
            axis.Pxx, axis.Pxv, axis.Pvv = (1 - Kx) * Pxx, (1 - Kx) * Pxv, Pvv - Kv * Pxv
            # Covariance matching: if Q is right, corrections to the velocity have variance Q dt.
            observed = MATCHING * (Kv * innovation) ** 2 / max(self.unseen, ADAPTATION_TIME)
            axis.Q = min(kept * axis.Q + (1 - kept) * axis.least_Q + observed, MAX_PROCESS_NOISE)
        self.unseen = 0.0

    def forget_velocity(self) -> None:
        for axis in self.axes:
            axis.v, axis.Pxv, axis.Pvv = 0.0, 0.0, self._first_speed**2


def _integrated_noise(elapsed: float) -> tuple[float, float, float]:
    """What a unit Q adds to Pxx, Pxv and Pvv, for an Ornstein-Uhlenbeck velocity."""
    tau, lost = FADING_TIME, -math.expm1(-elapsed / FADING_TIME)
    Qxx = tau**2 * max(elapsed - tau * (lost + lost**2 / 2), 0)
    return Qxx, (tau * lost) ** 2 / 2, tau * (lost - lost**2 / 2)
