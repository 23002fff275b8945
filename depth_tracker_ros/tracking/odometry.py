"""The camera's pose in the tracker's own world, in which the scenery stands still.

This is the one place that judges the given poses.

- A step that a vehicle can make is followed, also across a gap in the frames.
- One that it cannot make, or that the depth refutes, is a *jump*: the given frame is anchored anew.
- In an *outage* the turn comes from the depth. The first pose after it is judged like any other.
- A scene that stays as it is while the poses move on is *carried*, as a cab is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from .alignment import Scan, rigid
from .course import Course, Departure, between, size_of, step_between

LEVEL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # looking along x
COASTING_TIME = 0.3  # s for which the camera is taken to keep its speed with no pose
SHORTEST = 0.01  # s; a shorter time between frames is an error of the stamps
SPIN_MEMORY = 0.25  # s for which it is taken to keep turning
LEVELLING_TIME = 1.0  # s in which, with no pose, it returns to its last known tilt
MAX_TURN_RATE = 1.6  # rad/s
TREMOR, SWERVE = 0.1, 2.0  # its usual departure from that: rad/√s, and times its turn rate
FIRST_TURN_RATE, TURN_RATE_MEMORY = 0.3, 1.0  # rad/s and s
BLATANT = 7.0  # times a pose's jitter
NUDGE = 0.1, 0.2  # rad and m: a move that shows in the depth, and keeps the view
CLEARLY, SURELY = 0.1, 0.2  # shares of the landmarks
KEYFRAME_AGE, KEYFRAME_TURN = 0.3, 0.1  # s and rad after which the depth is matched to a newer one
WITNESS_AGE = 2.0  # s after which a newer image is taken to judge the poses by
DRIFT = 0.02  # share of each move and turn that may be error
SWERVE_ERROR = 0.5  # the same, of a change of turn that only the depth shows
LIKELY_TRAVEL = 0.2  # share of the furthest that a vehicle could have gone
PLUMB = 0.99  # cosine from which the camera looks straight up or down
SHAKE = 0.01  # rad of such a change that is no cause for doubt


class _Witness(NamedTuple):
    """An earlier image in which a target showed, so that it is not of something over the lens."""

    scan: Scan
    pose: np.ndarray
    given: np.ndarray


class Outage(NamedTuple):
    """One that has just ended."""

    guessed: np.ndarray  # the pose, by the depth and by coasting
    found: np.ndarray  # and by the odometry
    duration: float  # s in which the camera was taken to stand
    doubt: float  # m by which `found` may be wrong

    def pose_for(self, unseen: float) -> np.ndarray:
        """The camera's, among things that were last seen so long ago."""
        return between(self.guessed, self.found, min(unseen / self.duration, 1))


class Odometry:
    def __init__(self, frame: DepthFrame) -> None:
        self.pose = _upright(frame.up)  # optical frame to the world
        # The given frame to the world, once there has been one.
        self.anchor = None if frame.pose is None else self.pose @ np.linalg.inv(frame.pose)
        self.velocity = [0.0, 0.0, 0.0]  # m/s
        self.drift = 0.0, 0.0  # m and rad of error that may have built up
        self.restarts = 0  # times that the world began or ceased to move, voiding speeds
        self.outage: Outage | None = None  # if this frame ended one
        self.is_carried = False
        self._course = None if frame.pose is None else Course(frame.pose)
        self._spin = [0.0, 0.0, 0.0]  # rad/s about the optical axes
        self._vertical = self.pose[2, :3]  # the world's z in the optical frame, at the last pose
        self._turn_rate = FIRST_TURN_RATE  # the mean of late
        self._blind_for = self._unseen = 0.0  # s since the last pose, and since a target showed
        self._keep(Scan(frame))
        self._witness = _Witness(
            self._keyframe, self.pose, LEVEL if frame.pose is None else frame.pose
        )
        self._witness_age = math.inf

    @property
    def jumps(self) -> int:
        return self._course.jumps if self._course else 0

    def advance(self, frame: DepthFrame, elapsed: float, movers: Sequence[Box] = ()) -> None:
        """`movers` are the boxes, in the frame before, of things that may move."""
        is_due = self._witness_age > WITNESS_AGE and (movers or self.is_carried)
        if is_due and self._course and not self._blind_for:
            self._witness = _Witness(self._keyframe.without(movers), self.pose, self._course.given)
            self._witness_age = 0.0
        self._witness_age += elapsed
        self._keyframe_age += elapsed
        self._blind_for += elapsed
        self._unseen = 0.0 if movers else self._unseen + elapsed

        scan, before, self.outage = Scan(frame, movers), self.pose, None
        if frame.pose is None:
            self._look(frame, scan, elapsed)
        else:
            self._follow(frame, frame.pose, scan, elapsed)

        after = self.outage.guessed if self.outage else self.pose
        turn, shift = step_between(before, after).tolist()
        angle_error = DRIFT * math.hypot(*turn)
        if frame.pose is None:
            swerve = math.dist(turn, np.multiply(self._spin, min(elapsed, SPIN_MEMORY)))
            angle_error += SWERVE_ERROR * max(swerve - SHAKE, 0)
        self.drift = self.drift[0] + DRIFT * math.hypot(*shift), self.drift[1] + angle_error
        self._spin = [angle / max(elapsed, SHORTEST) for angle in turn]
        rate = -math.expm1(-elapsed / TURN_RATE_MEMORY)
        self._turn_rate += rate * (math.hypot(*self._spin) - self._turn_rate)

    def unreported(self, seconds: float) -> float:
        """Metres that the camera may have travelled in the last `seconds`, while poses are out."""
        if not (self._course and self._blind_for) or self.is_carried:
            return 0.0
        return self._course.reach(max(self._blind_for - seconds, 0), self._blind_for)

    def carriage(self, point: Sequence[float]) -> Sequence[float]:
        """The velocity over the ground of a point of the world, along the world's axes."""
        if not (self._course and self.is_carried):
            return 0.0, 0.0, 0.0
        spin, velocity = self._course.rates @ self.pose[:3, :3].T
        return (velocity + np.cross(spin, point - self.pose[:3, 3])).tolist()

    def _follow(self, frame: DepthFrame, given: np.ndarray, scan: Scan, elapsed: float) -> None:
        if self._course:
            self._judge(self._course, frame, given, scan, elapsed)
        else:
            self._course, self.pose = Course(given), self._turned(frame, scan, elapsed)[0]
            self._witness = _Witness(scan, self.pose, given)
            self.anchor = self.pose @ np.linalg.inv(given)
            self.restarts += 1
        moving = (self.pose[:3, :3] @ self._course.rates[1]).tolist()
        self.velocity = [0.0, 0.0, 0.0] if self.is_carried else moving
        self._vertical, self._blind_for = self.pose[2, :3], 0.0
        self._keep(scan)

    def _judge(
        self, course: Course, frame: DepthFrame, given: np.ndarray, scan: Scan, elapsed: float
    ) -> None:
        span = max(self._blind_for, SHORTEST)
        was_out = self._blind_for - elapsed > COASTING_TIME and not self.is_carried
        step = step_between(course.given, given)
        departure = course.departure(step, span)
        is_odd = departure.excess > 1 or departure.size > BLATANT
        guessed, found = self.pose, self.anchor @ given
        if (is_odd or was_out) and not self.is_carried:
            guessed = self._turned(frame, scan, elapsed)[0]

        if has_jumped := is_odd and self._has_jumped(scan, departure, guessed, found):
            found, doubt = guessed, course.reach(0, span)
            then = given @ np.linalg.inv(guessed) @ self._witness.pose
            self._witness = self._witness._replace(given=then)
        else:
            doubt = departure.distance
            self._check_carriage(scan, given)
        course.advance(given, step, span, is_believed=not has_jumped)

        self.pose = guessed if self.is_carried else found
        if was_out:
            # What is in view has moved with the guess, and what is hidden has not.
            self.outage = Outage(guessed, self.pose, span - COASTING_TIME, doubt)
            self.pose = self.outage.pose_for(self._unseen)
            self.restarts += 1
            if has_jumped and self._unseen:  # so how far it went meanwhile is never known
                self.drift = self.drift[0] + LIKELY_TRAVEL * doubt, self.drift[1]
        if has_jumped or was_out or self.is_carried:
            self.anchor = self.pose @ np.linalg.inv(given)

    def _has_jumped(
        self, scan: Scan, departure: Departure, guessed: np.ndarray, found: np.ndarray
    ) -> bool:
        """By the depth where it is clear, and else by whether any vehicle moves like that."""
        if self.is_carried:
            return departure.excess > BLATANT
        earlier, then = self._witness.scan, self._witness.pose
        lead = _support(scan, earlier, then, guessed, found)
        lead -= _support(scan, earlier, then, found, guessed)
        return lead > (-CLEARLY if departure.excess > BLATANT else CLEARLY)

    def _check_carriage(self, scan: Scan, given: np.ndarray) -> None:
        """Either change needs proof, which a bare aisle or a covered lens does not give."""
        earlier, _, then = self._witness
        if size_of(step_between(then, given), NUDGE) < 1:
            return
        self._witness_age = math.inf
        if self.is_carried:
            changes = _support(scan, earlier, then, given, then) > CLEARLY
        else:  # a load may fill the view, and the target still stand on the ground
            changes = _support(scan, earlier, then, then, given) > SURELY and all(
                _support(scan, part, then, given, then) < CLEARLY
                for part in (earlier, earlier.of_movers())
            )
        self.is_carried ^= changes
        self.restarts += changes

    def _look(self, frame: DepthFrame, scan: Scan, elapsed: float) -> None:
        if self._blind_for > COASTING_TIME:
            self.velocity = [0.0, 0.0, 0.0]
        self.pose, motion = self._turned(frame, scan, elapsed)
        turned = math.hypot(*step_between(self._keyframe_pose, self.pose)[0])
        if self._keyframe_age > KEYFRAME_AGE or turned > KEYFRAME_TURN:
            scan.drop_what_moved(self._keyframe, motion)
            self._keep(scan)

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


def _support(
    scan: Scan, earlier: Scan, then: np.ndarray, pose: np.ndarray, rival: np.ndarray
) -> float:
    """How much better `scan` fits `pose` than a nudge towards `rival`, if `earlier` was at `then`.

    The rival itself may be so far off that the two views share nothing, so a nudge that fits
    better says nothing for it.
    """
    nudged = between(pose, rival, 1 / max(size_of(step_between(pose, rival), NUDGE), 1))
    return max(scan.preference(earlier, np.linalg.inv([pose, nudged]) @ then), 0)
