"""What the tracker says about one frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .box import Box
from .enums import StrEnum
from .head import Head

Vector = tuple[float, float, float]


class State(StrEnum):
    IDLE = "idle"
    TRACKING = "tracking"
    PARTLY_OCCLUDED = "partly_occluded"
    LOST = "lost"


@dataclass(frozen=True, eq=False)
class Occlusion:
    """Where the target is covered: a boolean grid stretched over the whole target's box."""

    box: Box
    mask: np.ndarray


@dataclass(frozen=True)
class Estimate:
    """Where the target is believed to be. It is filtered, and goes on while the target is hidden.

    It is in the frame that `DepthFrame.pose` leads to if `in_world`, and otherwise in the optical
    frame and relative to the camera.
    """

    position: Vector  # m; centre of the whole target's surface that faces the camera
    velocity: Vector  # m/s
    covariance: np.ndarray = field(compare=False, repr=False)  # (6, 6), position then velocity
    unseen: float  # s since it was measured; 0 if that was in this frame
    in_world: bool
    lower: Vector  # corners of a box that holds the position, unless the target
    upper: Vector  # is faster than `target.max_speed`


@dataclass(frozen=True)
class Result:
    """The box and the 3D fields are measurements, so they are None when idle or lost.

    The 3D fields are metres along the optical frame's x (right), y (down) and z (forward), and
    need a calibrated camera.
    """

    state: State
    box: Box | None = None
    eta: float | None = None  # share of the target that is covered; sparse methods only
    confidence: float = 0.0  # 0 to 1
    position: Vector | None = None  # centre of the visible surface
    size: Vector | None = None  # extent of the visible surface
    position_sigma: Vector | None = None  # one standard deviation
    track_id: str = ""
    reason: str = ""  # why there is no box or no position
    occlusion: Occlusion | None = field(default=None, compare=False, repr=False)
    estimate: Estimate | None = None  # present while lost too; None if idle or uncalibrated
    class_id: str = ""  # as a detector calls it, if one has
    awaits_confirmation: bool = False  # lost, and depth alone may no longer take it back
    head: Head | None = None  # None unless the kind of target is `head`


def of_targets(results: Sequence[Result]) -> list[Result]:
    """Without the idle one that stands for a missing primary target, unless it is alone."""
    return [result for result in results if result.state is not State.IDLE] or list(results)
