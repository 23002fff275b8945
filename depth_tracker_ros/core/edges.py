"""One edge of the transform tree: a frame's poses in its parent, and whether they make sense."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from .rigid import Quaternion, angle_between, matrix_of, quaternion_of, slerp
from .units import SECOND

MEMORY = 10 * SECOND  # as in tf2
MAX_SAMPLES = 2000
MAX_GAP = SECOND // 2  # between samples; over a longer one, the path is anyone's guess
MAX_DISTANCE = 1e8  # m; further than any frame on Earth
NORM_TOLERANCE = 0.05  # a quaternion that was typed with one decimal passes
# A step is a jump if it exceeds what the step before it promised, this many times over, by these.
JUMP_FACTOR, JUMP_DISTANCE, JUMP_ANGLE = 3, 0.2, math.radians(15)  # 1, m, rad
LEAP = 0.08  # m or rad off a smooth path
STAMP_ERROR = 0.01  # s; at speed, it looks like a leap along the path
RETURNED = 0.25  # share of a leap that the next may leave undone, if it leads back
RETURNS, RIVALRY_TIME = 3, 5 * SECOND // 2  # so many within this time show two publishers

_stamp_of = attrgetter("stamp")


class Transform(NamedTuple):
    """The pose of `child` in `parent`, as in `geometry_msgs/TransformStamped`."""

    parent: str
    child: str
    stamp: int  # ns
    translation: tuple[float, float, float]  # m
    rotation: Quaternion
    is_static: bool = False

    @classmethod
    def from_matrix(
        cls, parent: str, child: str, stamp: int, matrix: np.ndarray, is_static: bool = False
    ) -> Transform:
        x, y, z = matrix[:3, 3].tolist()
        return cls(parent, child, stamp, (x, y, z), quaternion_of(matrix), is_static)

    @property
    def matrix(self) -> np.ndarray:
        return matrix_of(self.translation, self.rotation)

    @property
    def is_valid(self) -> bool:
        """False for NaN too."""
        return (
            abs(math.hypot(*self.rotation) - 1) < NORM_TOLERANCE
            and math.hypot(*self.translation) < MAX_DISTANCE
        )


class NoSample(Exception):
    def __init__(self, fault: str, may_come: bool = False) -> None:
        self.fault, self.may_come = fault, may_come


class Edge:
    def __init__(self) -> None:
        self.fixed: Transform | None = None
        self.moving: list[Transform] = []  # in order of their stamps
        self._invalid: Transform | None = None  # the last that was refused
        self._late: list[Transform] = []  # the last that came, if they were older than the newest
        self._leapt = -math.inf  # the stamp of the last that was far from its neighbour

    def add(self, new: Transform) -> None:
        if not new.is_valid:
            self._invalid = new
        elif new.is_static:
            self.fixed, self.moving, self._invalid = new, [], None
        else:
            self._insert(new)

    def is_stale(self, stamp: int) -> bool:
        return bool(self.moving) and stamp - self.moving[-1].stamp > MAX_GAP

    def samples_at(self, stamp: int) -> list[Transform]:
        """A stray message or two on `/tf` outrank a static transform only for a moment."""
        is_stray = self.is_stale(stamp) and self.moving[-1].stamp - self.moving[0].stamp <= MAX_GAP
        return [self.fixed] if self.fixed and (is_stray or not self.moving) else self.moving

    def parent_at(self, stamp: int) -> str:
        if not (samples := self.samples_at(stamp)):
            return self._invalid.parent if self._invalid else ""
        return samples[max(bisect_right(samples, stamp, key=_stamp_of) - 1, 0)].parent

    def invalidity(self, stamp: int) -> str:
        """The fault, if what came for about this stamp was refused."""
        bad, has_samples = self._invalid, self.fixed or self.moving
        if not bad or (has_samples and not bad.is_static and abs(stamp - bad.stamp) > MAX_GAP):
            return ""
        return f"{_name(bad)} holds NaN or no valid rotation and position; check its publisher"

    def rivalry(self, stamp: int) -> str:
        """The fault, if the samples about this stamp take turns between two accounts."""
        if self._leapt < stamp - RIVALRY_TIME:
            return ""
        start = bisect_left(self.moving, stamp - RIVALRY_TIME, key=_stamp_of)
        recent = self.moving[start : bisect_right(self.moving, stamp + MAX_GAP, key=_stamp_of)]
        if sum(a.parent != b.parent for a, b in pairwise(recent)) > RETURNS:
            parents = " and ".join(sorted({sample.parent for sample in recent})[:2])
            return f"two publishers give {recent[0].child} the parents {parents}; stop one of them"
        if len(recent) > RETURNS and (distance := _to_and_fro(recent)):
            return (
                f"{_name(recent[0])} leaps to and fro by {distance:.2f} m or rad, as it does with "
                "two publishers; stop one of them"
            )
        return ""

    def at(self, stamp: int) -> np.ndarray:
        """(4, 4), interpolated. Raises `NoSample`."""
        if not (samples := self.samples_at(stamp)):
            raise NoSample(self.invalidity(stamp))
        index = bisect_right(samples, stamp, key=_stamp_of)
        before = samples[max(index - 1, 0)]
        if before.is_static or before.stamp == stamp:
            return before.matrix
        if index == 0:
            raise NoSample(
                f"{_name(before)} begins {(before.stamp - stamp) / SECOND:.2f} s after the image; "
                "if that lasts, put the camera and the odometry on one clock"
            )
        if index == len(samples):
            raise NoSample(lateness(before, stamp), may_come=stamp - before.stamp <= MAX_GAP)
        after = samples[index]
        if after.parent != before.parent or after[3:5] == before[3:5]:
            return before.matrix
        if after.stamp - before.stamp > MAX_GAP:
            raise NoSample(
                f"{_name(before)} has a gap of {(after.stamp - before.stamp) / SECOND:.2f} s; "
                "publish it at 10 Hz or more",
                may_come=self._late[-1:] == [before] and stamp - before.stamp <= MAX_GAP,
            )
        if index >= 2 and _is_jump(samples[index - 2], before, after):
            # Spread over several images, a reset of the odometry would pass for motion.
            return _interpolate(samples[index - 2], before, stamp)
        return _interpolate(before, after, stamp)

    def _insert(self, new: Transform) -> None:
        """As in tf2, a late sample goes among the others. If only such come, time went back."""
        moving, late = self.moving, self._late
        if not moving or new.stamp > moving[-1].stamp:
            late.clear()
            # Aged by the sample before, so that one stray stamp does not empty the edge.
            if moving and moving[-1].stamp - moving[0].stamp > MEMORY:
                del moving[0]
            index = len(moving)
        else:
            late[:] = [*late, new] if late and new.stamp > late[-1].stamp else [new]
            if new.stamp - late[0].stamp > MAX_GAP:
                moving[bisect_left(moving, late[0].stamp, key=_stamp_of) :] = late[:-1]
            index = bisect_right(moving, new.stamp, key=_stamp_of)

        if index and (before := moving[index - 1]) == new:
            return
        if index and (
            before.parent != new.parent
            or math.dist(before.translation, new.translation) > LEAP
            or angle_between(before.rotation, new.rotation) > LEAP
        ):
            self._leapt = new.stamp
        moving.insert(index, new)
        del moving[:-MAX_SAMPLES]


def lateness(newest: Transform, stamp: int) -> str:
    return (
        f"{_name(newest)} is late or has stopped: its newest is "
        f"{(stamp - newest.stamp) / SECOND:.2f} s older than the image; "
        "publish it at 10 Hz or more, on the camera's clock"
    )


def _to_and_fro(samples: list[Transform]) -> float:
    """The size of the leaps off a smooth path, if most are undone by the next, as noise is not."""
    times = np.array([sample.stamp - samples[0].stamp for sample in samples]) / SECOND
    poses = np.array([sample.translation + sample.rotation for sample in samples], float)
    poses[:, 3:] *= np.copysign(2, poses[:, 3:] @ poses[0, 3:])[:, None]  # then about radians
    poses -= poses[0].copy()
    powers = np.vander(times, 3)
    steps = np.diff(poses - powers @ np.linalg.lstsq(powers, poses, rcond=None)[0], axis=0)
    if speed := np.linalg.norm(course := poses[-1] / (times[-1] or np.inf)):
        along = (steps @ course / speed**2).clip(-STAMP_ERROR, STAMP_ERROR)  # s
        steps -= np.outer(along, course)
    sizes = np.linalg.norm(steps, axis=1)
    leaps, sizes = steps[sizes > LEAP], sizes[sizes > LEAP]
    undone = np.linalg.norm(leaps[:-1] + leaps[1:], axis=1) < RETURNED * sizes[1:]
    is_regular = undone.sum() >= RETURNS and undone.mean() > 1 - RETURNED
    return float(np.median(sizes)) if is_regular else 0.0


def _name(transform: Transform) -> str:
    return f"the transform from {transform.parent} to {transform.child}"


def _interpolate(first: Transform, second: Transform, stamp: int) -> np.ndarray:
    share = (stamp - first.stamp) / (second.stamp - first.stamp)
    ends = zip(first.translation, second.translation, strict=True)
    position = [a + share * (b - a) for a, b in ends]
    return matrix_of(position, slerp(first.rotation, second.rotation, share))


def _is_jump(first: Transform, second: Transform, third: Transform) -> bool:
    if first.stamp == second.stamp:
        return False
    intervals = (third.stamp - second.stamp) / (second.stamp - first.stamp)
    allowance = JUMP_FACTOR * intervals
    return first.parent == second.parent and (
        math.dist(second.translation, third.translation)
        > JUMP_DISTANCE + allowance * math.dist(first.translation, second.translation)
        or angle_between(second.rotation, third.rotation)
        > JUMP_ANGLE + allowance * angle_between(first.rotation, second.rotation)
    )
