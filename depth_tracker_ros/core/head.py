"""What is said of a target that is a head."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .enums import StrEnum


class Attention(StrEnum):
    UNKNOWN = "unknown"  # until the usual direction is learned
    AHEAD = "ahead"
    AWAY = "away"
    DOWN = "down"
    COVERED = "covered"
    ABSENT = "absent"


class Alert(StrEnum):
    LONG_LOOK = "long_look"
    MANY_LOOKS = "many_looks"
    NODS = "nods"
    SLUMP = "slump"


@dataclass(frozen=True)
class Head:
    """The pose and the angles are measurements, so they are None when the fit is doubtful."""

    # (3, 3): the face's forward, left and up as columns, in the optical frame
    rotation: np.ndarray | None = field(default=None, compare=False, repr=False)
    # The same in the frame that `DepthFrame.pose` leads to, if the frame has one.
    world_rotation: np.ndarray | None = field(default=None, compare=False, repr=False)
    position: tuple[float, float, float] | None = None  # m; between the eyes, in the optical frame
    yaw: float | None = None  # rad from the usual direction, to the driver's left
    pitch: float | None = None  # downwards
    roll: float | None = None  # towards the right shoulder
    attention: Attention = Attention.UNKNOWN
    away_for: float = 0.0  # s that the present look away or down has lasted
    away_in_30s: float = 0.0  # s
    nods_in_60s: int = 0
    warnings: tuple[Alert, ...] = ()

    def unseen(self) -> Head:
        """What remains to be said while there are no images."""
        known = Attention.UNKNOWN if self.attention is Attention.UNKNOWN else Attention.COVERED
        counted = tuple(w for w in self.warnings if w in (Alert.MANY_LOOKS, Alert.NODS))
        return Head(
            attention=known,
            away_in_30s=self.away_in_30s,
            nods_in_60s=self.nods_in_60s,
            warnings=counted,
        )
