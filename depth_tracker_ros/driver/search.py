"""A face's pose from nothing but the place of the head."""

from __future__ import annotations

import math
from functools import cache
from itertools import product

import numpy as np

from ..core.frame import DepthFrame
from ..core.result import Vector
from .registration import align, evidence, features, motion
from .surface import Patches

YAWS, PITCHES = np.radians([-90, -60, -30, 0, 30, 60, 90]), np.radians([-25, 5, 35])
BEHIND_EYES = 0.06  # m to the head's centre, which is as far behind the mean of what shows
ROUGH_PATCHES, ROUGH_SLACKS = 250, (0.03, 0.02, 0.015, 0.01, 0.007, 0.005)  # m
FINALISTS, FINE_SLACKS = 5, (0.008, 0.005, 0.003, 0.0)
FEATURES, HINT = 300.0, 50.0  # in the units of `evidence`, of which a whole face has about 600
DISTINCT = math.radians(25)  # between poses that are rivals


def search(
    frame: DepthFrame, patches: Patches, position: Vector, hint: np.ndarray | None = None
) -> np.ndarray:
    """The best of many rough fits, each refined. `hint` is a pose that is likelier than others."""
    few = patches.subset(np.arange(ROUGH_PATCHES))
    poses, seen = align(frame, few, _facing_camera(frame, position) @ _turns(), ROUGH_SLACKS)
    finalists = poses[_distinct(poses, evidence(seen))[:FINALISTS]]
    if hint is not None:
        finalists = np.concatenate([finalists, [hint]])
    poses, seen = align(frame, patches, finalists, FINE_SLACKS)
    scores = evidence(seen)
    if patches.modes.size:  # a head of free shape fits a cheek or a fall of hair nearly as well
        scores += FEATURES * np.minimum(*features(patches, seen))
    scores[-1] += HINT * (hint is not None)
    return poses[scores.argmax()]


def are_alike(poses: np.ndarray) -> np.ndarray:
    """For each pair of poses (n, 4, 4), whether they are too near in angle to be rivals."""
    turns = poses[:, :3, :3].reshape(-1, 9)
    return turns @ turns.T > 1 + 2 * math.cos(DISTINCT)  # tr(AᵀB) = 1 + 2 cos θ


def _facing_camera(frame: DepthFrame, position: Vector) -> np.ndarray:
    """The pose of the centre of an upright head."""
    forward = np.divide(position, -math.hypot(*position))
    left = np.cross((0, -1, 0) if frame.up is None else frame.up, forward)
    left /= np.linalg.norm(left) + 1e-12
    pose = np.eye(4)
    pose[:3] = np.c_[forward, left, np.cross(forward, left), position - BEHIND_EYES * forward]
    return pose


@cache
def _turns() -> np.ndarray:
    _, pitch, yaw, forward, *_ = np.eye(6)
    to_eyes = motion(BEHIND_EYES * forward)
    return np.array(
        [motion(a * yaw) @ motion(b * pitch) @ to_eyes for a, b in product(YAWS, PITCHES)]
    )


def _distinct(poses: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Indices, the best first, of the poses that have no better one near them."""
    order = np.argsort(-scores)
    return order[~np.tril(are_alike(poses[order]), -1).any(axis=1)]
