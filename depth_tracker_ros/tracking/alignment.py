"""How the camera moved between two depth images, from the scene that stood still.

The images are compared as inverse depth ρ. There a triangulating sensor's noise is about the same
at every range, and a hole is a point at infinity, whose outline turns with the scene.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame

COLUMNS, ROWS = 80, 60
STRIDE, BORDER = 3, 5  # cells between landmarks, and left out at the edge, where images are blank
NEAREST = 0.2  # m; nothing nearer is scenery
NOISE = 0.008  # 1/m
MISPLACEMENT = 0.4  # cells by which an outline may be off
OUT_OF_VIEW = 0.4  # agreement that a landmark gets for leaving the image
SEARCH_STEP = 1.5  # cells between the turns that are tried
MAX_STEPS = 24  # to each side
TURN_PENALTY = 0.02  # of agreement, for a turn as far from the guess as is searched
ITERATIONS = 3
STEP_SIGMA = np.array([0.01, 0.01, 0.003, 0.03, 0.03, 0.03])  # rad and m; damps what is not seen


class Scan:
    """A small copy of a frame."""

    def __init__(self, frame: DepthFrame) -> None:
        camera = frame.lens
        self._depth = frame.sample(frame.bounds, COLUMNS, ROWS)
        self.movers: Sequence[Box] = ()  # things that are not scenery
        self._shrink = np.array([COLUMNS / frame.width, ROWS / frame.height])
        self._focal = self._shrink * (camera.fx, camera.fy)
        self._centre = self._shrink * (camera.cx + 0.5, camera.cy + 0.5) - 0.5

    def agreement(self, earlier: Scan, motions: np.ndarray) -> np.ndarray:
        """0 to 1 for each motion (n, 4, 4), which takes the earlier optical frame to this one."""
        _, _, _, weight, inside = self._compare(earlier, motions)
        return np.where(inside, weight, OUT_OF_VIEW).sum(axis=1) / max(weight.shape[1], 1)

    def align(self, earlier: Scan, guess: np.ndarray, up: np.ndarray, reach: float) -> np.ndarray:
        """The motion from `earlier`: the best pan about `up` within `reach` radians, refined."""
        if not len(earlier._landmarks[0]):
            return guess
        step = SEARCH_STEP / self._focal[0]
        count = min(math.ceil(reach / step), MAX_STEPS)
        steps = np.arange(-count, count + 1)
        motions = _pans(up, step * steps) @ guess
        scores = self.agreement(earlier, motions) - TURN_PENALTY * np.abs(steps) / max(count, 1)
        motion = motions[scores.argmax()]
        for _ in range(ITERATIONS):
            motion = self._gauss_newton_step(earlier, motion) @ motion
        return motion

    @cached_property
    def _image(self) -> np.ndarray:
        """(rows, columns, 3): smoothed ρ, and its slope per cell across and down."""
        depth = cv2.medianBlur(self._depth, 3)
        inverse = cv2.GaussianBlur((depth > NEAREST) / np.maximum(depth, NEAREST), (5, 5), 0)
        slopes = (cv2.Sobel(inverse, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        return cv2.merge([inverse, *slopes])

    @cached_property
    def _landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        """Homogeneous points (n, 4) as (x/z, y/z, 1, ρ), and the variance (n,) of each ρ."""
        row, column = np.mgrid[BORDER : ROWS - BORDER : STRIDE, BORDER : COLUMNS - BORDER : STRIDE]
        cells = np.column_stack([column.ravel(), row.ravel()])
        for box in self.movers:
            reach = np.array([box.w, box.h]) * self._shrink / 2 + STRIDE
            cells = cells[(np.abs(cells - box.centre * self._shrink) > reach).any(axis=1)]
        inverse, across, down = self._image[cells[:, 1], cells[:, 0]].T
        rays = (cells - self._centre) / self._focal
        points = np.column_stack([rays, np.ones(len(rays)), inverse]).astype(np.float32)
        return points, NOISE**2 + MISPLACEMENT**2 * (across**2 + down**2)

    def _compare(self, earlier: Scan, motions: np.ndarray) -> tuple[np.ndarray, ...]:
        """For (motions, landmarks): the moved point, what is seen there, and their agreement."""
        points, variance = earlier._landmarks
        moved = motions.astype(np.float32) @ points.T
        moved /= np.maximum(moved[:, 2:3], 1e-3)
        column = moved[:, 0] * np.float32(self._focal[0]) + np.float32(self._centre[0])
        row = moved[:, 1] * np.float32(self._focal[1]) + np.float32(self._centre[1])
        inside = (column > 0) & (column < COLUMNS - 1) & (row > 0) & (row < ROWS - 1)
        seen: np.ndarray = np.zeros((len(motions), 0, 3))
        if len(points):
            seen = cv2.remap(self._image, column, row, cv2.INTER_LINEAR)
        residual = seen[..., 0] - moved[:, 3]
        return moved, seen, residual, inside / (1 + residual**2 / variance), inside

    def _gauss_newton_step(self, earlier: Scan, motion: np.ndarray) -> np.ndarray:
        moved, seen, residual, weight, _ = (a[0] for a in self._compare(earlier, motion[None]))
        x, y, _, inverse = moved
        # The residual's gradient by the moved ray, and from it by a turn and by a shift.
        gx, gy = (seen[:, 1:] * self._focal).T
        gz = inverse - gx * x - gy * y
        turn = [y * gz - gy, gx - x * gz, x * gy - y * gx]
        J = np.array([*turn, inverse * gx, inverse * gy, inverse * gz])
        weighted = J * (weight**2 / earlier._landmarks[1])  # Geman-McClure
        change = -np.linalg.solve(weighted @ J.T + np.diag(STEP_SIGMA**-2), weighted @ residual)
        return rigid(change[:3], change[3:])


def rigid(turn: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """The transform (4, 4) of a rotation vector and a translation."""
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = cv2.Rodrigues(turn)[0], shift
    return transform


def _pans(axis: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Rodrigues' formula for many angles."""
    x, y, z = axis.tolist()
    cross = np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0, 0, 0, 0]])
    angles = angles[:, None, None]
    return np.eye(4) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
