"""Rotations as ROS writes them: quaternions in the order x, y, z, w, of about unit length."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence

import numpy as np

Quaternion = tuple[float, float, float, float]

SMALL_ANGLE = 1e-6  # rad; below it, an arc is its chord


def matrix_of(translation: Sequence[float], rotation: Quaternion) -> np.ndarray:
    """The (4, 4) matrix of a rotation followed by a translation."""
    x, y, z, w = _unit(rotation)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), translation[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), translation[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), translation[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def quaternion_of(matrix: np.ndarray) -> Quaternion:
    """Shepperd's method: of the rows of 4 q qᵀ, the one with the largest diagonal is the surest."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrix[:3, :3].tolist()
    rows = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    diagonal = [rows[0][0], rows[1][1], rows[2][2], rows[3][3]]
    return _unit(rows[diagonal.index(max(diagonal))])


def rotation_vector(matrix: np.ndarray) -> tuple[float, float, float]:
    """The axis times the angle, the shorter way round."""
    x, y, z, w = quaternion_of(matrix)
    sine = math.hypot(x, y, z)  # of half the angle
    scale = math.copysign(2 * math.atan2(sine, abs(w)) / sine, w) if sine else 0.0
    return x * scale, y * scale, z * scale


def angle_between(first: Quaternion, second: Quaternion) -> float:
    """Radians, from 0 to π."""
    cosine = _dot(first, second) / (math.hypot(*first) * math.hypot(*second))
    return 2 * math.acos(min(abs(cosine), 1.0))


def slerp(first: Quaternion, second: Quaternion, share: float) -> Quaternion:
    """The rotation `share` of the shorter way from `first` to `second`, or beyond if over 1."""
    first, second = _unit(first), _unit(second)
    cosine = _dot(first, second)
    arc = math.acos(min(abs(cosine), 1.0))
    a, b = 1 - share, share
    if arc > SMALL_ANGLE:
        a, b = math.sin(a * arc), math.sin(b * arc)
    b *= math.copysign(1, cosine)
    return _unit([a * p + b * q for p, q in zip(first, second, strict=True)])


def _dot(first: Quaternion, second: Quaternion) -> float:
    return sum(map(operator.mul, first, second))


def _unit(rotation: Sequence[float]) -> Quaternion:
    x, y, z, w = rotation
    norm = math.hypot(x, y, z, w)
    return x / norm, y / norm, z / norm, w / norm
