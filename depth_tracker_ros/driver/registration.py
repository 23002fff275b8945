"""Point-to-plane registration of a head's patches to a depth image, for many poses at once.

A pose (4, 4) takes the head's axes to the optical frame. Arrays are (poses, patches).
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import DepthFrame
from .surface import OUTLIER, Patches, robust_weights

NOISE = 0.003  # m at 1 m or nearer, with that of ragged outlines; it grows with the range
GRAZING = 0.25  # cosine of the steepest view in which a patch gives a usable reading
NEAREST = 0.05  # m; a patch is never projected from nearer
DAMPING = np.repeat([0.3, 0.05], 3) ** -2.0  # rad and m: the size of a likely step
CLUTTER = 0.1  # m over which readings would be spread if this were no head
IN_FRONT = 0.02  # m; a reading that is nearer than its patch by more is of something else
NOSE = 0.015  # m; no feature stands out further
WHOLE_RELIEF = 3e-3  # m²; what the squares of a face's relief sum to, from the front
SHYNESS = 1.5  # hands and hair lie before a head, so a reading that does is that much less trusted
IF_COVERED, IF_SEEN_THROUGH = 0.3, 0.03  # how likely such a reading is, against clutter


class Comparison(NamedTuple):
    gaps: np.ndarray  # m by which each reading is nearer than its patch
    rises: np.ndarray  # m: the same along the patch's normal
    facing: np.ndarray  # cosine of the view of each patch; 0 if it is turned away
    read: np.ndarray  # likewise, but 0 too if it has no reading
    variances: np.ndarray  # m² of the rises

    @property
    def agrees(self) -> np.ndarray:
        return self.rises**2 < OUTLIER**2 * self.variances


def noise_at(pose: np.ndarray) -> float:
    return NOISE * max(float(pose[2, 3]), 1.0)


def compare(
    frame: DepthFrame, patches: Patches, poses: np.ndarray, shapes: np.ndarray | None = None
) -> Comparison:
    """Each patch with the reading on its own ray. `shapes` (poses, k) weigh the patches' modes."""
    turns, shifts = poses[:, :3, :3].astype(np.float32), poses[:, :3, 3:].astype(np.float32)
    points, normals = turns @ patches.points.T + shifts, turns @ patches.normals.T  # (poses, 3, n)
    if shapes is not None and shapes.size:
        points += (shapes @ patches.modes.T)[:, None] * normals
    heights = -(normals * points).sum(axis=1)  # of the camera over each patch
    depths = np.maximum(points[:, 2], NEAREST, out=points[:, 2])
    pixels = frame.lens.project(points.transpose(1, 0, 2).reshape(3, -1).T)
    readings = frame.sample_at(*pixels.T.astype(np.float32, order="C").reshape(2, *depths.shape))
    gaps, cosines = depths - readings, heights / depths
    facing = cosines * (cosines > GRAZING)
    variances = patches.variances + noise_at(poses[0]) ** 2
    return Comparison(gaps, gaps * cosines, facing, facing * (readings > 0), variances)


def align(
    frame: DepthFrame, patches: Patches, poses: np.ndarray, slacks: Iterable[float]
) -> tuple[np.ndarray, Comparison]:
    """A Gauss-Newton step for each of `slacks`: the metres by which the patches may still be off.

    Patches that have modes are fitted in shape too, under a standard normal prior.
    """
    shapes = np.zeros((len(poses), patches.modes.shape[1]), np.float32)
    stiffness = np.diag([*DAMPING, *[1.0] * shapes.shape[1]])
    for slack in slacks:
        seen = compare(frame, patches, poses, shapes)
        misfits = np.maximum(-seen.rises, SHYNESS * seen.rises)
        weights = seen.read * robust_weights(misfits, seen.variances + slack**2)
        weighted = patches.jacobian.T * weights[:, None]
        pulls = weighted @ seen.rises[..., None]
        pulls[:, 6:, 0] -= shapes
        steps = np.linalg.solve(weighted @ patches.jacobian + stiffness, pulls)[..., 0]
        poses = poses @ np.array([motion(step) for step in steps[:, :6]])
        shapes += steps[:, 6:]
    return poses, compare(frame, patches, poses, shapes)


def motion(step: np.ndarray) -> np.ndarray:
    """(4, 4), from a rotation vector and a shift (6,)."""
    moved = np.eye(4)
    moved[:3, :3], moved[:3, 3] = cv2.Rodrigues(step[:3].astype(float))[0], step[3:]
    return moved


def evidence(seen: Comparison) -> np.ndarray:
    """For each pose, log p(reading | head) / p(reading | clutter), summed over the patches."""
    on_head = np.exp(-(seen.rises**2) / (2 * seen.variances)) / np.sqrt(2 * np.pi * seen.variances)
    off_head = np.where(seen.gaps > 0, IF_COVERED, IF_SEEN_THROUGH)
    return (np.log(CLUTTER * on_head + off_head) * seen.read).sum(axis=1)


def features(patches: Patches, seen: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """For each pose, how much of a face's relief the readings have, and how much they could have.

    Both are about 1 for a face seen from the front. An egg has none of the first, and a face that
    is covered or turned away has little of either.
    """
    weights = seen.read * (seen.gaps < IN_FRONT) * patches.relief / WHOLE_RELIEF
    expected = weights @ patches.relief
    return expected + (weights * seen.rises.clip(-NOSE, NOSE)).sum(axis=1), expected
