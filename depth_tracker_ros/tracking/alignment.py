"""How the camera moved between two depth images, from the scene that stood still.

The images are compared as inverse depth ρ. There a triangulating sensor's noise is about the same
at every range, and a hole is a point at infinity, whose outline turns with the scene.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame, to_metres

COLUMNS, ROWS = 80, 60
STRIDE, BORDER = 3, 5  # cells between landmarks, and left out at the edge, where images are blank
NEAREST = 0.2  # m; nothing nearer is scenery
NOISE = 0.005  # 1/m
MISPLACEMENT = 0.4  # cells by which an outline may be off
COVERED = 0.08  # 1/m by which a reading is nearer than a landmark that it hides
NEAR = 4.0  # m; a landmark this near counts half, as it may be a passer-by
RECOGNISED = 0.55  # agreement below which the scene says nothing of the turn
SEARCH_STEP = 1.5  # cells between the turns that are tried
MAX_STEPS = 24  # to each side
TURN_PENALTY, MOST_PENALTY = 0.04, 0.25  # of agreement: for a usual swerve, and for any
FEW = 0.25  # of the landmarks; fewer cannot speak for the scene
MOVED = 3.0  # sigmas
AHEAD = 1e-3  # least depth of a moved ray
TOLERANCE = 2.0  # sigmas at which a landmark half agrees
TOLERANCES = (4.0, 2.5, 1.5)  # the same in each Gauss-Newton step: graduated non-convexity
STEP_SIGMA = np.array([0.03, 0.03, 0.001, 0.002, 0.002, 0.01])  # rad and m; damps what is not seen


class Scan:
    """A small copy of a frame."""

    def __init__(self, frame: DepthFrame, movers: Sequence[Box] = ()) -> None:
        lens, across, down = frame.lens, COLUMNS / frame.width, ROWS / frame.height
        self._readings = cv2.resize(frame.depth, (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST)
        self._movers, self._shrink = movers, (across, down)
        self._is_of_movers = False
        self._focal = lens.fx * across, lens.fy * down
        self._centre = lens.cx * across, lens.cy * down

    def without(self, movers: Sequence[Box]) -> Scan:
        """The same image, with no landmarks in these boxes."""
        other = copy.copy(self)
        other._movers = movers
        vars(other).pop("_landmarks", None)
        return other

    def of_movers(self) -> Scan:
        """The same image, with no landmarks outside them."""
        other = self.without(self._movers)
        other._is_of_movers = True
        return other

    def preference(self, earlier: Scan, motions: np.ndarray) -> float:
        """-1 to 1: the share of the readings that fit the first motion, less that of the second."""
        points, variance = earlier._landmarks
        _, _, residual, inside = self._compare(earlier, motions)
        first, second = _fit(residual, variance)[:, inside.all(axis=0) & (points[:, 3] > NOISE)]
        return float((first - second).sum() / max(len(first), len(points) * FEW, 1))

    def agreement(self, earlier: Scan, motions: np.ndarray) -> np.ndarray:
        """0 to 1 for each motion (n, 4, 4), which takes the earlier optical frame to this one."""
        _, _, residual, inside = self._compare(earlier, motions)
        fit = _fit(residual, earlier._landmarks[1])
        # A landmark that is covered or leaves the image is no evidence either way.
        inside &= residual < COVERED
        usual = (fit * inside).sum(axis=0) / np.maximum(inside.sum(axis=0), 1)
        weight = _weight(earlier._landmarks[0][:, 3])
        return np.where(inside, fit, usual) @ (weight / weight.sum())

    def align(
        self, earlier: Scan, guess: np.ndarray, up: np.ndarray, usual: float, reach: float
    ) -> np.ndarray:
        """The motion from `earlier`: the best pan about `up` from the guess, refined.

        That swerve is about `usual` radians, and `reach` at most.
        """
        if not len(earlier._landmarks[0]):
            return guess
        step = SEARCH_STEP / self._focal[0]
        count = min(math.ceil(reach / step), MAX_STEPS)
        steps = np.arange(-count, count + 1)
        motions = _pans(up, step * steps) @ guess
        penalties = np.minimum(TURN_PENALTY * np.abs(steps) * step / usual, MOST_PENALTY)
        scores = self.agreement(earlier, motions) - penalties
        motion = motions[scores.argmax()] if scores.max() > RECOGNISED else guess
        for tolerance in TOLERANCES:
            motion = self._gauss_newton_step(earlier, motion, tolerance) @ motion
        return motion

    def drop_what_moved(self, earlier: Scan, motion: np.ndarray) -> None:
        """Keep only the landmarks that stood still since `earlier`, or have come into view."""
        _, _, (residual,), (inside,) = earlier._compare(self, np.linalg.inv(motion)[None])
        points, variance = self._landmarks
        kept = ~inside | (residual**2 < MOVED**2 * variance)
        if 2 * np.count_nonzero(kept) > len(kept):
            self._landmarks = points[kept], variance[kept]

    @cached_property
    def _image(self) -> np.ndarray:
        """(rows, columns, 3): smoothed ρ, and its slope per cell across and down."""
        depth = cv2.medianBlur(to_metres(self._readings), 3)
        inverse = cv2.GaussianBlur((depth > NEAREST) / np.maximum(depth, NEAREST), (5, 5), 0)
        slopes = (cv2.Sobel(inverse, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        return cv2.merge([inverse, *slopes])

    @cached_property
    def _landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        """Homogeneous points (n, 4) as (x/z, y/z, 1, ρ), and the variance (n,) of each ρ."""
        row, column = np.mgrid[BORDER : ROWS - BORDER : STRIDE, BORDER : COLUMNS - BORDER : STRIDE]
        cells = np.column_stack([column.ravel(), row.ravel()])
        on_mover = np.zeros(len(cells), bool)
        for box in self._movers:
            reach = np.array([box.w, box.h]) * self._shrink / 2 + STRIDE * (not self._is_of_movers)
            on_mover |= (np.abs(cells - np.multiply(box.centre, self._shrink)) <= reach).all(axis=1)
        cells = cells[on_mover == self._is_of_movers]
        inverse, across, down = self._image[cells[:, 1], cells[:, 0]].T
        rays = (cells - self._centre) / self._focal
        points = np.column_stack([rays, np.ones(len(rays)), inverse]).astype(np.float32)
        return points, NOISE**2 + MISPLACEMENT**2 * (across**2 + down**2)

    def _compare(self, earlier: Scan, motions: np.ndarray) -> tuple[np.ndarray, ...]:
        """For (motions, landmarks): the moved point, what is seen there, and the residual."""
        points = earlier._landmarks[0]
        moved = motions.astype(np.float32) @ points.T
        moved /= np.maximum(moved[:, 2:3], AHEAD)
        column = moved[:, 0] * np.float32(self._focal[0]) + np.float32(self._centre[0])
        row = moved[:, 1] * np.float32(self._focal[1]) + np.float32(self._centre[1])
        inside = (column > 0) & (column < COLUMNS - 1) & (row > 0) & (row < ROWS - 1)
        seen: np.ndarray = np.zeros((len(motions), 0, 3))
        if len(points):
            # OpenCV 4 and 5 interpolate alike only between fixed-point coordinates.
            whole, fraction = cv2.convertMaps(column, row, cv2.CV_16SC2)
            seen = cv2.remap(self._image, whole, fraction, cv2.INTER_LINEAR)
        return moved, seen, seen[..., 0] - moved[:, 3], inside

    def _gauss_newton_step(self, earlier: Scan, motion: np.ndarray, tolerance: float) -> np.ndarray:
        moved, seen, residual, inside = (a[0] for a in self._compare(earlier, motion[None]))
        x, y, _, inverse = moved
        # The residual's gradient by the moved ray, and from it by a turn and by a shift.
        gx, gy = (seen[:, 1:] * self._focal).T
        gz = inverse - gx * x - gy * y
        turn = [y * gz - gy, gx - x * gz, x * gy - y * gx]
        J = np.array([*turn, inverse * gx, inverse * gy, inverse * gz])
        variance = earlier._landmarks[1]
        robust = inside / (1 + residual**2 / (tolerance**2 * variance)) ** 2  # Geman-McClure
        weighted = J * (robust * _weight(inverse) / _weight(inverse.mean()) / variance)
        change = -np.linalg.solve(weighted @ J.T + np.diag(STEP_SIGMA**-2), weighted @ residual)
        return rigid(change[:3], change[3:])


def rigid(turn: np.ndarray, shift: np.ndarray | float = 0.0) -> np.ndarray:
    """The transform (4, 4) of a rotation vector and a translation."""
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = cv2.Rodrigues(turn)[0], shift
    return transform


def _fit(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return 1 / (1 + residual**2 / (TOLERANCE**2 * variance))


def _weight(inverse: np.ndarray) -> np.ndarray:
    return 1 / (1 + (NEAR * inverse) ** 2)


def _pans(axis: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Rodrigues' formula for many angles."""
    x, y, z = axis.tolist()
    cross = np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0, 0, 0, 0]])
    angles = angles[:, None, None]
    return np.eye(4) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
