"""The camera's pose in the tracker's own world, which never jumps.

It follows the given poses. Where one is missing or has jumped, the turn comes from the depth, and
the given frame is anchored afresh.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from .alignment import Scan, rigid

LEVEL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # looking along x
COASTING_TIME = 0.3  # s for which the camera is taken to keep its speed with no pose
MAX_TURN_RATE = 1.6  # rad/s
ACCELERATION, ANGULAR_ACCELERATION = 10.0, 20.0  # m/s² and rad/s², which no vehicle exceeds
POSITION_JITTER, ANGLE_JITTER = 0.05, 0.04  # m and rad
IMPOSSIBLE = 8.0  # times the plausible step: a jump, whether or not the depth can show it
CLEARLY_BETTER = 0.1  # of agreement
KEYFRAME_AGE, KEYFRAME_TURN = 0.3, 0.1  # s and rad after which the depth is matched to a newer one


class Odometry:
    def __init__(self, frame: DepthFrame) -> None:
        self.pose = LEVEL if frame.pose is None else frame.pose  # optical frame to the world
        self.anchor = None if frame.pose is None else np.eye(4)  # given frame to the world
        self.velocity = np.zeros(3)  # m/s
        self.jumps = 0
        # Whether the world stopped moving with the camera in this frame, so that speeds are void.
        self.is_restarted = False
        self._spin = np.zeros(3)  # rad/s about the optical axes
        self._knows_speed = False
        self._blind_for = 0.0 if frame.pose is not None else math.inf  # s
        self._keep(Scan(frame))

    def advance(self, frame: DepthFrame, elapsed: float, movers: Sequence[Box] = ()) -> None:
        """`movers` are the boxes, in the frame before, of things that may move."""
        if not self._keyframe_age:
            self._keyframe.movers = movers
        self._keyframe_age += elapsed
        scan, before = Scan(frame), self.pose
        self.is_restarted = frame.pose is not None and self._blind_for > COASTING_TIME
        self.pose = self._locate(frame, scan, elapsed)

        if frame.pose is None:
            self._blind_for += elapsed
            self.velocity = self.velocity * (self._blind_for <= COASTING_TIME)
        else:
            self._knows_speed = not self.is_restarted
            self.velocity = (self.pose[:3, 3] - before[:3, 3]) / elapsed * self._knows_speed
            self._blind_for = 0.0
        self._spin = _turn(before, self.pose) / elapsed
        if (
            frame.pose is not None
            or self._keyframe_age > KEYFRAME_AGE
            or math.hypot(*_turn(self._keyframe_pose, self.pose)) > KEYFRAME_TURN
        ):
            self._keep(scan)

    def _locate(self, frame: DepthFrame, scan: Scan, elapsed: float) -> np.ndarray:
        expected = self.pose @ rigid(self._spin * elapsed * (elapsed < COASTING_TIME), np.zeros(3))
        expected[:3, 3] += self.velocity * elapsed
        if frame.pose is None or self.anchor is None or self.is_restarted:
            seen = self._turned(frame, scan, expected, elapsed)
        else:
            given = self.anchor @ frame.pose
            excess = _excess(expected, given, elapsed) if self._knows_speed else 0
            if excess < 1:
                return given
            seen = self._turned(frame, scan, expected, elapsed)
            motions = np.linalg.inv([seen, given]) @ self._keyframe_pose
            for_jump, against = scan.agreement(self._keyframe, motions)
            if for_jump < against + (CLEARLY_BETTER if excess < IMPOSSIBLE else -CLEARLY_BETTER):
                return given
            self.jumps += 1
        if frame.pose is not None:
            self.anchor = seen @ np.linalg.inv(frame.pose)
        return seen

    def _turned(
        self, frame: DepthFrame, scan: Scan, expected: np.ndarray, elapsed: float
    ) -> np.ndarray:
        """`expected`, turned as the depth shows. Along an aisle it cannot show a shift."""
        guess = np.linalg.inv(expected) @ self._keyframe_pose
        up = expected[2, :3] if frame.up is None else frame.up
        motion = scan.align(self._keyframe, guess, up, MAX_TURN_RATE * elapsed)
        pose = expected.copy()
        pose[:3, :3] = self._keyframe_pose[:3, :3] @ motion[:3, :3].T
        return pose

    def _keep(self, scan: Scan) -> None:
        self._keyframe, self._keyframe_pose, self._keyframe_age = scan, self.pose, 0.0


def _turn(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The rotation vector between two poses, about the optical axes."""
    return cv2.Rodrigues(before[:3, :3].T @ after[:3, :3])[0].ravel()


def _excess(expected: np.ndarray, given: np.ndarray, elapsed: float) -> float:
    """How far a pose is from the expected one, in steps that a vehicle could make."""
    shift = math.dist(expected[:3, 3], given[:3, 3])
    turn = math.hypot(*_turn(expected, given))
    return max(
        shift / (POSITION_JITTER + ACCELERATION * elapsed**2 / 2),
        turn / (ANGLE_JITTER + ANGULAR_ACCELERATION * elapsed**2 / 2),
    )
