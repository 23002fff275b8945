"""Affine candidates and their patches (the paper's section 2.1).

A pose is a row of centre x, centre y, scale (width / patch side), aspect (height / width),
rotation and skew direction.
"""

from __future__ import annotations

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame


def poses_of(boxes: np.ndarray, side: int) -> np.ndarray:
    """Upright poses (n, 6) for boxes (n, 4)."""
    x, y, w, h = boxes.T
    return np.column_stack([x + w / 2, y + h / 2, w / side, h / w, 0 * x, 0 * x])


def box_of(pose: np.ndarray, side: int) -> Box:
    x, y, scale, aspect = pose[:4]
    return Box.around(x, y, scale * side, scale * aspect * side)


def perturb(poses: np.ndarray, sigmas: tuple[float, ...], rng: np.random.Generator) -> np.ndarray:
    """Add Gaussian noise to each pose, without letting a box turn inside out."""
    moved = poses + rng.normal(size=poses.shape) * sigmas
    moved[:, 2:4] = np.maximum(moved[:, 2:4], 0.1)
    return moved


def warp(frame: DepthFrame, poses: np.ndarray, side: int) -> np.ndarray:
    """Patches (n, side²) in metres, 0 for no reading."""
    x, y, scale, aspect, rotation, skew = poses.T
    stretch = np.stack([scale, scale * aspect], axis=1)[:, :, None]
    linear = _turns(rotation - skew) @ (stretch * _turns(skew))  # (n, 2, 2)
    centres = np.stack([x, y], axis=1)[:, :, None] - 0.5
    matrices = np.concatenate([linear, centres], axis=2).astype(np.float32)
    v, u = np.indices((side, side), np.float32).reshape(2, -1) - (side - 1) / 2
    grid = np.stack([u, v, np.ones_like(u)])
    return frame.sample_at(matrices[:, 0] @ grid, matrices[:, 1] @ grid)


def _turns(angles: np.ndarray) -> np.ndarray:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
