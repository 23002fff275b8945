"""A transform tree like tf2's, for the node and for bags alike: where was the camera at a stamp?"""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from .rigid import Quaternion, angle_between, matrix_of, quaternion_of, slerp
from .units import SECOND

MEMORY = 10 * SECOND  # of each edge, as in tf2
MAX_SAMPLES = 2000  # of each edge
MAX_FRAMES = 500  # beyond it, the frame that was updated longest ago is forgotten
MAX_GAP = SECOND // 2  # between samples; over a longer one, the path is anyone's guess
MAX_DISTANCE = 1e8  # m; further than any frame on Earth
NORM_TOLERANCE = 0.05  # a quaternion that was typed with one decimal passes
# A step is a jump if it exceeds what the step before it promised, this many times over, by these.
JUMP_FACTOR, JUMP_DISTANCE, JUMP_ANGLE = 3, 0.2, math.radians(15)  # 1, m, rad

VEHICLE_FRAME = re.compile(r"base_(link|footprint)$")  # level, by REP 105 and REP 120
CAMERA_FRAME = re.compile(r"camera|optical|^ref_\d+$")  # the last is the RealSense recorder's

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


@dataclass(frozen=True, eq=False)
class Placement:
    """What TF says of one image. `pose` and `up` are those of `DepthFrame`."""

    pose: np.ndarray | None = None
    up: np.ndarray | None = None
    fault: str = ""  # what is wrong with a path that exists, and the remedy
    is_joined: bool = False  # there is a path to the world frame, usable or not
    may_come: bool = False  # the pose lacks only samples that are not overdue


class _NoSample(Exception):
    def __init__(self, fault: str, may_come: bool = False) -> None:
        self.fault, self.may_come = fault, may_come


class _Edge:
    """One frame's transforms to its parent, in order of their stamps."""

    def __init__(self) -> None:
        self.samples: list[Transform] = []
        self.invalid: Transform | None = None  # the last that was refused

    def add(self, new: Transform) -> None:
        samples = self.samples
        if not new.is_valid:
            self.invalid = new
        elif new.is_static or not samples or samples[-1].is_static:
            self.samples, self.invalid = [new], None
        elif new.stamp > samples[-1].stamp:
            # Aged by the sample before, so that one stray stamp does not empty the edge.
            if len(samples) >= MAX_SAMPLES or samples[-1].stamp - samples[0].stamp > MEMORY:
                del samples[0]
            samples.append(new)
        else:
            start = bisect_left(samples, new.stamp, key=_stamp_of)
            time_went_back = samples[-1].stamp - new.stamp > MAX_GAP
            end = None if time_went_back else bisect_right(samples, new.stamp, key=_stamp_of)
            samples[start:end] = [new]
            del samples[:-MAX_SAMPLES]

    def parent_at(self, stamp: int) -> str:
        if not self.samples:
            return self.invalid.parent if self.invalid else ""
        return self.samples[max(bisect_right(self.samples, stamp, key=_stamp_of) - 1, 0)].parent

    def invalidity(self, stamp: int) -> str:
        """The fault, if what came for about this stamp was refused."""
        bad = self.invalid
        if not bad or (self.samples and not bad.is_static and abs(stamp - bad.stamp) > MAX_GAP):
            return ""
        return f"{_name(bad)} holds NaN or no valid rotation and position; check its publisher"

    def at(self, stamp: int) -> np.ndarray:
        """(4, 4), interpolated. Raises `_NoSample`."""
        samples = self.samples
        if not samples:
            raise _NoSample(self.invalidity(stamp))
        index = bisect_right(samples, stamp, key=_stamp_of)
        before = samples[max(index - 1, 0)]
        if before.is_static or before.stamp == stamp:
            return before.matrix
        offset = abs(stamp - before.stamp) / SECOND
        if index == 0:
            raise _NoSample(
                f"{_name(before)} begins {offset:.2f} s after the image; "
                "if that lasts, put the camera and the odometry on one clock"
            )
        if index == len(samples):
            raise _NoSample(
                f"{_name(before)} is late or has stopped: its newest is {offset:.2f} s older than "
                "the image; publish it at 10 Hz or more, on the camera's clock",
                may_come=stamp - before.stamp <= MAX_GAP,
            )
        after = samples[index]
        if after.parent != before.parent or after[3:5] == before[3:5]:
            return before.matrix
        if after.stamp - before.stamp > MAX_GAP:
            raise _NoSample(
                f"{_name(before)} has a gap of {(after.stamp - before.stamp) / SECOND:.2f} s; "
                "publish it at 10 Hz or more"
            )
        if index >= 2 and _is_jump(samples[index - 2], before, after):
            # Spread over several images, a reset of the odometry would pass for motion.
            return _interpolate(samples[index - 2], before, stamp)
        return _interpolate(before, after, stamp)


class TransformTree:
    def __init__(self) -> None:
        self._edges: dict[str, _Edge] = {}  # by child, the most recently updated last

    def add(self, transform: Transform) -> None:
        parent, child = transform.parent.lstrip("/"), transform.child.lstrip("/")
        if not parent or not child or parent == child:
            return
        if (parent, child) != transform[:2]:
            transform = transform._replace(parent=parent, child=child)
        edge = self._edges.pop(child) if child in self._edges else _Edge()
        self._edges[child] = edge
        edge.add(transform)
        if len(self._edges) > MAX_FRAMES:
            del self._edges[min(self._edges, key=self._is_static)]  # sent once, so it goes last

    def place(self, frame: str, stamp: int, world: str) -> Placement:
        """The pose of the optical `frame` in `world`, or failing that, which way is up."""
        frame, world = frame.lstrip("/"), world.lstrip("/")
        if not (frame and world) or frame == world:  # an optical frame does not have z up
            return Placement()
        try:
            rising, falling = self._ancestry(frame, stamp), self._ancestry(world, stamp)
        except _NoSample as loop:
            return Placement(fault=loop.fault)
        fork = next((name for name in rising if name in falling), None)
        if fork is None:
            return Placement(up=self._up(rising, stamp))

        rising, falling = rising[: rising.index(fork)], falling[: falling.index(fork)]
        faults = (self._edges[name].invalidity(stamp) for name in rising + falling)
        invalidity = next(filter(None, faults), "")
        try:
            pose = self._compose(rising, stamp)
            if falling:
                pose = np.linalg.inv(self._compose(falling, stamp)) @ pose
        except _NoSample as lack:
            up = self._up(rising, stamp)
            return Placement(None, up, invalidity or lack.fault, True, lack.may_come)
        return Placement(pose, pose[2, :3], invalidity, is_joined=True)

    def _is_static(self, child: str) -> bool:
        return any(sample.is_static for sample in self._edges[child].samples[:1])

    def _ancestry(self, frame: str, stamp: int) -> list[str]:
        """`frame`, its parent, and so on to the root."""
        names = [frame]
        while edge := self._edges.get(names[-1]):
            parent = edge.parent_at(stamp)
            if parent in names:
                raise _NoSample(f"TF has a loop through {parent}; give each frame one parent")
            names.append(parent)
        return names

    def _compose(self, children: list[str], stamp: int) -> np.ndarray:
        """The pose of the first frame in the parent of the last."""
        pose = np.eye(4)
        for child in children:
            pose = self._edges[child].at(stamp) @ pose
        return pose

    def _up(self, ancestry: list[str], stamp: int) -> np.ndarray | None:
        """The z axis of the vehicle, or else of the last frame, as the first frame sees it."""
        level = next(filter(VEHICLE_FRAME.search, reversed(ancestry)), None)
        if not ancestry or (not level and _is_part_of_camera(ancestry[-1], ancestry[0])):
            return None
        try:
            return self._compose(ancestry[: ancestry.index(level or ancestry[-1])], stamp)[2, :3]
        except _NoSample:
            return None


def _is_part_of_camera(frame: str, optical: str) -> bool:
    """A driver's own root, such as `kinect2_link`, says nothing of how the camera is mounted."""
    own, other = (re.split(r"[_-]", name.rpartition("/")[2])[0] for name in (frame, optical))
    return own == other or bool(CAMERA_FRAME.search(frame))


def _name(transform: Transform) -> str:
    return f"the transform from {transform.parent} to {transform.child}"


def _interpolate(first: Transform, second: Transform, stamp: int) -> np.ndarray:
    share = (stamp - first.stamp) / (second.stamp - first.stamp)
    ends = zip(first.translation, second.translation, strict=True)
    position = [a + share * (b - a) for a, b in ends]
    return matrix_of(position, slerp(first.rotation, second.rotation, share))


def _is_jump(first: Transform, second: Transform, third: Transform) -> bool:
    intervals = (third.stamp - second.stamp) / (second.stamp - first.stamp)
    allowance = JUMP_FACTOR * intervals
    return first.parent == second.parent and (
        math.dist(second.translation, third.translation)
        > JUMP_DISTANCE + allowance * math.dist(first.translation, second.translation)
        or angle_between(second.rotation, third.rotation)
        > JUMP_ANGLE + allowance * angle_between(first.rotation, second.rotation)
    )
