"""Where a radio tag says that the primary target is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .errors import TargetError
from .transforms import TransformTree
from .units import SECOND

USUAL_ERROR = 0.3  # m along each axis, of a tag that states none
VAGUEST = 1.0  # m; about as far as people stand from each other
FURTHEST = 1e7  # m, of a position and of its error


@dataclass(frozen=True, eq=False)
class Beacon:
    position: np.ndarray  # (3,)
    covariance: np.ndarray  # (3, 3)
    stamp: float = 0.0  # s; zero means the newest depth image
    frame_id: str = ""

    def seen_from(self, frame_id: str, stamp: float, tf: TransformTree) -> Beacon:
        """In that frame of TF. A `TargetError` says why it cannot be."""
        position, covariance = self.position, (self.covariance + self.covariance.T) / 2
        is_finite = (np.abs(position) < FURTHEST).all() and (np.abs(covariance) < FURTHEST**2).all()
        if not is_finite or (variances := np.linalg.eigvalsh(covariance))[0] < -1e-9:
            raise TargetError("its position or covariance is no number, or a variance is negative")
        # The middle one of the three, since the height may be given as exact or as unknown.
        if (error := math.sqrt(max(variances[1], 0))) > VAGUEST:
            raise TargetError(
                f"its error of {error:.1f} m cannot tell people apart; {VAGUEST:g} m is the most"
            )
        if not covariance.any():
            covariance = USUAL_ERROR**2 * np.eye(3)
        if self.frame_id != frame_id:
            placement = tf.place(self.frame_id, round(stamp * SECOND), frame_id)
            if (pose := placement.pose) is None:
                raise TargetError(
                    f"TF does not join its frame {self.frame_id!r} to {frame_id!r} at its stamp; "
                    "publish that transform, and leave world_frame set so that TF is read"
                )
            position = pose[:3] @ (*position, 1)
            covariance = pose[:3, :3] @ covariance @ pose[:3, :3].T
        return Beacon(position, covariance, stamp, frame_id)

    def distance(self, point: Sequence[float], up: np.ndarray | None) -> float:
        """Metres over the floor, since a tag's height is seldom any good."""
        vertical = (0, -1, 0) if up is None else up  # of a level camera
        return float(np.linalg.norm(np.cross(self.position - point, vertical)))
