"""The region of a plane that holds a Gaussian with a probability of 95%."""

import math

import numpy as np

RADIUS = math.sqrt(-2 * math.log(0.05))  # standard deviations


def ellipse(covariance: np.ndarray, plane: np.ndarray, count: int) -> np.ndarray:
    """Offsets (count, 3) from the mean to its rim, in the plane of two orthonormal rows (2, 3)."""
    variances, axes = np.linalg.eigh(plane @ covariance @ plane.T)
    angles = np.linspace(0, math.tau, count, endpoint=False)
    circle = RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    return circle * np.sqrt(variances.clip(0)) @ axes.T @ plane
