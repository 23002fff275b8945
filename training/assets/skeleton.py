"""The joints and parts that all bodies share.

Metres, z up. At rest a body stands in an A-pose and faces -y, with its left at +x and the origin
midway between its hip joints. Every joint's rest frame is the world's.
"""

import numpy as np

LEFT, BACK, UP = np.eye(3)


def sided(*names: str) -> list[str]:
    return [f"{side}_{name}" for side in "lr" for name in names]


ARM, LEG = ("upperarm", "forearm", "hand"), ("thigh", "shin", "foot")
JOINTS = ["pelvis", "spine1", "spine2", "chest", "neck", "head", *sided("clavicle", *ARM, *LEG)]
PARENTS = [-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 0, 10, 11, 3, 13, 14, 15, 0, 17, 18]
GROUPS = ["body", "skirt", "hair", "backpack"]
PARTS = ["head", "neck", "torso", "pelvis", *sided(*ARM), *sided(*LEG), *GROUPS[1:]]


def index(*names: str) -> list[int]:
    return [JOINTS.index(name) for name in names]


def leg_length(joints: np.ndarray) -> np.ndarray:
    """Thigh plus shin, of joints (..., 20, 3)."""
    left = joints[..., index("l_thigh", "l_shin", "l_foot"), :]
    return np.linalg.norm(np.diff(left, axis=-2), axis=-1).sum(-1)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def ramp(x: np.ndarray, start: float, end: float) -> np.ndarray:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)
