"""The camera's pose in the tracker's own world, which never jumps.

It follows the given poses. Where one is missing or has jumped, the turn comes from the depth, and
the given frame is anchored afresh.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from .alignment import Scan, rigid

LEVEL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # looking along x
COASTING_TIME = 0.3  # s for which the camera is taken to keep its speed with no pose
SHORTEST = 0.01  # s; a shorter time between frames is an error of the stamps
SPIN_MEMORY = 0.25  # s for which it is taken to keep turning
LEVELLING_TIME = 1.0  # s in which, with no pose, it returns to its last known tilt
MAX_TURN_RATE = 1.6  # rad/s
TREMOR, SWERVE = 0.1, 2.0  # its usual departure from that: rad/√s, and times its turn rate
FIRST_TURN_RATE, TURN_RATE_MEMORY = 0.3, 1.0  # rad/s and s
ACCELERATION, ANGULAR_ACCELERATION = 10.0, 20.0  # m/s² and rad/s², which no vehicle exceeds
POSITION_JITTER, ANGLE_JITTER = 0.05, 0.04  # m and rad
IMPOSSIBLE = 8.0  # times the plausible step: a jump, unless the depth clearly says otherwise
CLEARLY_BETTER = 0.1  # of agreement
KEYFRAME_AGE, KEYFRAME_TURN = 0.3, 0.1  # s and rad after which the depth is matched to a newer one
DRIFT = 0.02  # share of each move and turn that may be error
SWERVE_ERROR = 0.5  # the same, of a change of turn that only the depth shows
PLUMB = 0.99  # cosine from which the camera looks straight up or down
SHAKE = 0.01  # rad of such a change that is no cause for doubt


class Odometry:
    def __init__(self, frame: DepthFrame) -> None:
        self.pose = _upright(frame.up)  # optical frame to the world
        # The given frame to the world, once there has been one.
        self.anchor = None if frame.pose is None else self.pose @ np.linalg.inv(frame.pose)
        self.velocity = [0.0, 0.0, 0.0]  # m/s
        self.drift = 0.0, 0.0  # m and rad of error that may have built up
        self.jumps = 0
        self.restarts = 0  # times that the world stopped moving with the camera, voiding speeds
        self._spin = [0.0, 0.0, 0.0]  # rad/s about the optical axes
        self._vertical = self.pose[2, :3]  # the world's z in the optical frame, at the last pose
        self._knows_speed = False
        self._turn_rate = FIRST_TURN_RATE  # the mean of late
        self._blind_for = 0.0 if frame.pose is not None else math.inf  # s
        self._keep(Scan(frame))

    def advance(self, frame: DepthFrame, elapsed: float, movers: Sequence[Box] = ()) -> None:
        """`movers` are the boxes, in the frame before, of things that may move."""
        scan, before, spin = Scan(frame, movers), self.pose, self._spin
        self._keyframe_age += elapsed
        if frame.pose is None:
            self._look(frame, scan, elapsed)
        else:
            self._follow(frame, frame.pose, scan, elapsed)

        turn, shift = _step(before, self.pose)
        interval = max(elapsed, SHORTEST)
        self._spin = [angle / interval for angle in turn]
        rate = -math.expm1(-elapsed / TURN_RATE_MEMORY)
        self._turn_rate += rate * (math.hypot(*self._spin) - self._turn_rate)
        angle_error = DRIFT * math.hypot(*turn)
        if frame.pose is None:
            swerve = math.dist(turn, [rate * min(elapsed, SPIN_MEMORY) for rate in spin])
            angle_error += SWERVE_ERROR * max(swerve - SHAKE, 0)
        elif self._knows_speed:
            self.velocity = [length / interval for length in shift]
        self.drift = self.drift[0] + DRIFT * math.hypot(*shift), self.drift[1] + angle_error

    def _follow(self, frame: DepthFrame, given: np.ndarray, scan: Scan, elapsed: float) -> None:
        is_restart = self._blind_for > COASTING_TIME
        pose = None if self.anchor is None or is_restart else self.anchor @ given
        if pose is None or self._has_jumped(frame, pose, scan, elapsed):
            self.jumps += pose is not None
            pose = self._turned(frame, scan, elapsed)[0]
            self.anchor = pose @ np.linalg.inv(given)
        self.restarts += is_restart
        self.pose, self._vertical = pose, pose[2, :3]
        self._knows_speed, self._blind_for = not is_restart, 0.0
        self._keep(scan)

    def _look(self, frame: DepthFrame, scan: Scan, elapsed: float) -> None:
        self._blind_for += elapsed
        if self._blind_for > COASTING_TIME:
            self.velocity = [0.0, 0.0, 0.0]
        self.pose, motion = self._turned(frame, scan, elapsed)
        turned = math.hypot(*_step(self._keyframe_pose, self.pose)[0])
        if self._keyframe_age > KEYFRAME_AGE or turned > KEYFRAME_TURN:
            scan.drop_what_moved(self._keyframe, motion)
            self._keep(scan)

    def _has_jumped(self, frame: DepthFrame, pose: np.ndarray, scan: Scan, elapsed: float) -> bool:
        """Whether no vehicle moves like that, and the depth does not say that it did."""
        turn, shift = _step(self.pose, pose)
        excess = max(
            math.dist(shift, [speed * elapsed for speed in self.velocity])
            / (POSITION_JITTER + ACCELERATION * elapsed**2 / 2),
            math.dist(turn, [rate * elapsed for rate in self._spin])
            / (ANGLE_JITTER + ANGULAR_ACCELERATION * elapsed**2 / 2),
        )
        if excess < 1 or not self._knows_speed:
            return False
        motions = np.linalg.inv([self._turned(frame, scan, elapsed)[0], pose]) @ self._keyframe_pose
        for_jump, against = scan.agreement(self._keyframe, motions)
        return bool(
            for_jump - against > (CLEARLY_BETTER if excess < IMPOSSIBLE else -CLEARLY_BETTER)
        )

    def _turned(
        self, frame: DepthFrame, scan: Scan, elapsed: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pose, turned as the depth shows, and the motion from the keyframe.

        Its position only coasts, as along an aisle the depth cannot show a shift.
        """
        turn = np.multiply(self._spin, elapsed * math.exp(-elapsed / SPIN_MEMORY))
        pose = self.pose @ rigid(turn)
        pose[:3, 3] += np.multiply(self.velocity, elapsed)
        guess = np.linalg.inv(pose) @ self._keyframe_pose
        up = pose[2, :3] if frame.up is None else frame.up
        usual = TREMOR * math.sqrt(min(elapsed, SPIN_MEMORY)) + SWERVE * self._turn_rate * elapsed
        motion = scan.align(self._keyframe, guess, up, usual, MAX_TURN_RATE * elapsed)
        pose[:3, :3] = self._keyframe_pose[:3, :3] @ motion[:3, :3].T
        # A vehicle pans freely and keeps its tilt, so a lasting change of tilt is drift.
        levelling = np.cross(self._vertical, pose[2, :3]) * -math.expm1(-elapsed / LEVELLING_TIME)
        return pose @ rigid(levelling), motion

    def _keep(self, scan: Scan) -> None:
        self._keyframe, self._keyframe_pose, self._keyframe_age = scan, self.pose, 0.0


def _upright(up: np.ndarray | None) -> np.ndarray:
    """A pose at the origin, with z along `up` and x as near to the line of sight as it can be."""
    if up is None:
        return LEVEL
    left = np.cross(up, (0, 0, 1) if abs(up[2]) < PLUMB else (0, -1, 0))
    left /= np.linalg.norm(left)
    pose = np.eye(4)
    pose[:3, :3] = np.cross(left, up), left, up
    return pose


def _step(before: np.ndarray, after: np.ndarray) -> tuple[list[float], list[float]]:
    """The rotation vector between two poses about the optical axes, and the shift in the world."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = (before[:3, :3].T @ after[:3, :3]).tolist()
    axis = zy - yz, xz - zx, yx - xy  # times 2 sin θ, while the trace is 1 + 2 cos θ
    length = math.hypot(*axis)
    angle = math.atan2(length, xx + yy + zz - 1)
    turn = [angle * part / length for part in axis] if length else [0.0, angle, 0.0]
    return turn, [after.item(i, 3) - before.item(i, 3) for i in range(3)]
