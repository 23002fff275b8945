"""An estimate on the depth image: white, and never a box, so it cannot pass for a sighting."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..core.camera import Camera
from ..core.ellipse import ellipse
from ..core.frame import DepthFrame
from ..core.result import Estimate, Result
from .pen import Pen, Pixel

LOOK_AHEAD = 0.6  # s; an arrow ends where the target would be after this
LEAST_SPEED = 0.2  # m/s, below which an arrow would only tremble
NEAREST = 0.1  # m; a point with less depth has no place in the image
DOTS = 720  # that a ring is drawn through


class Belief(NamedTuple):
    """An estimate in the optical frame."""

    position: np.ndarray
    velocity: np.ndarray
    covariance: np.ndarray  # (3, 3), of the position

    @classmethod
    def of(cls, estimate: Estimate | None, frame: DepthFrame) -> Belief | None:
        """None if this frame cannot place it."""
        pose = frame.pose if estimate and estimate.in_world else np.eye(4)
        if estimate is None or pose is None:
            return None
        turn, shift = pose[:3, :3], pose[:3, 3]
        covariance = turn.T @ estimate.covariance[:3, :3] @ turn
        return cls((estimate.position - shift) @ turn, estimate.velocity @ turn, covariance)

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    def ellipse(self, plane: np.ndarray) -> np.ndarray:
        """Points (n, 3) around the 95% region, in the plane of two orthonormal rows (2, 3)."""
        return self.position + ellipse(self.covariance, plane, DOTS)


def draw_estimate(pen: Pen, frame: DepthFrame, result: Result, name: str = "") -> tuple[str, Pixel]:
    """The velocity of a target that is seen, or a dotted ring around where it may be.

    It returns the caption and its place, to be written once all marks are drawn.
    """
    estimate, camera = result.estimate, frame.calibration
    if not (estimate and camera and (belief := Belief.of(estimate, frame))):
        return "", (0, 0)
    centre = _project(belief.position, camera)
    is_in_view = bool((centre >= 0).all() and (centre < (frame.width, frame.height)).all())
    if is_in_view and belief.speed >= LEAST_SPEED:
        approach = max(-belief.velocity[2] / belief.position[2], 0)  # 1/s
        seconds = LOOK_AHEAD / (1 + LOOK_AHEAD * approach)  # so that it ends before the camera
        if np.isfinite(tip := _project(belief.position + seconds * belief.velocity, camera)).all():
            pen.arrow(centre, tip)
    if box := result.box:
        text = f"{belief.speed:.1f} m/s" + ("" if estimate.in_world else " relative")
        return text, (box.centre[0], box.y + box.h + 14 * pen.unit)
    across_sight = np.linalg.svd(belief.position[None])[2][1:]
    pen.dotted(_project(belief.ellipse(across_sight), camera))
    if not is_in_view:
        centre = _point_outside(pen, belief.position, camera)
    text = f"{name} unseen {estimate.unseen:.1f} s" + ", unconfirmed" * result.awaits_confirmation
    return text.strip(), np.add(centre, (0, 38 * pen.unit))


def _project(points: np.ndarray, camera: Camera) -> np.ndarray:
    """Pixels (..., 2), or NaN for points that are not before the camera."""
    depth = np.where(points[..., 2:] >= NEAREST, points[..., 2:], np.nan)
    return points[..., :2] / depth * (camera.fx, camera.fy) + (camera.cx, camera.cy)


def _point_outside(pen: Pen, position: np.ndarray, camera: Camera) -> np.ndarray:
    """Draw a dotted chevron at the image's edge, on the side of `position`, and give its tip."""
    angle = math.atan2(position[1], position[0])
    outwards = np.array([math.cos(angle), math.sin(angle)])
    middle = np.array([camera.width, camera.height]) / 2
    inset = (middle - np.multiply((12, 44), pen.unit)).clip(1)  # clear of the status line
    tip = middle + outwards / np.abs(outwards / inset).max()
    sideways = np.linspace(-21, 21, 43)[:, None] * pen.unit
    chevron = tip + sideways * (-outwards[1], outwards[0]) - np.abs(sideways) * outwards
    pen.dotted(chevron)
    rim = 4 * pen.unit
    pen.taken.append(Box.from_edges(*chevron.min(axis=0) - rim, *chevron.max(axis=0) + rim))
    return tip
