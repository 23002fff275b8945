"""An object's own axes for Autoware, whose filters start from a yaw and a speed along it."""

from __future__ import annotations

import math

import numpy as np

from ..core.result import Estimate

UNKNOWN_YAW_VARIANCE = (math.pi / 2) ** 2  # rad²


def heading(estimate: Estimate, camera_pose: np.ndarray) -> tuple[np.ndarray, float]:
    """Level axes (3, 3) in the world, and the variance of their yaw.

    x is along the velocity, or for an object at rest, away from the camera.
    """
    x, y, _ = estimate.velocity
    speed = math.hypot(x, y)
    if not speed:
        x, y, _ = estimate.position - camera_pose[:3, 3]
    yaw = math.atan2(y, x)
    cos, sin = math.cos(yaw), math.sin(yaw)
    axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    across = float(axes[:, 1] @ estimate.covariance[3:, 3:] @ axes[:, 1])  # (m/s)²
    return axes, across / max(speed**2, across / UNKNOWN_YAW_VARIANCE)
