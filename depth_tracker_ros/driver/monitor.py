"""One head from frame to frame. It needs only the image, and the tracker's position of the head."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..core.frame import DepthFrame
from ..core.head import Attention, Head
from ..core.result import Vector
from ..core.settings.head import HeadSettings
from .attention import OFF_ROAD, Looks, Posture
from .orientation import Orientation
from .registration import IN_FRONT, compare
from .surface import generic
from .usual import UsualPose

LONGEST_FRAME = 0.5  # s; of a longer gap between images nothing is known
BLINK = 0.3  # s without an orientation, through which the attention stands
CHANGEOVER = 2.5  # s of an empty seat, after which whoever comes is a new driver
SET_OFF = 5.0  # m that a vehicle covers before it counts as driving
IN_VIEW = 0.7  # share of a head
BEHIND_FACE = 0.08  # m; a driver who sits back is nearer than this, and a headrest is further


class Monitor:
    def __init__(self) -> None:
        self._time = self._unposed_for = self._absent_for = 0.0  # s
        self._meet_driver()

    def update(
        self, frame: DepthFrame, position: Vector | None, elapsed: float, settings: HeadSettings
    ) -> Head:
        """`position` is None if the tracker has not measured the head in this frame."""
        self._time += elapsed
        seconds = min(elapsed, LONGEST_FRAME)
        if self._looks.attention is Attention.ABSENT:  # so it stayed through a gap, for all we know
            self._absent_for += elapsed - seconds
        if position and self._absent_for >= CHANGEOVER:
            self._meet_driver()
        self._notice_setting_off(frame)

        pose = self._orientation.update(frame, position, self._time)
        self._unposed_for = self._unposed_for + seconds if pose is None else 0.0
        if pose is not None:
            self._last_pose, self._absent_for = pose, 0.0
            self._usual.add(pose, seconds)
        if (usual := self._usual.pose) is None:
            return _with_pose(Head(), pose, frame)

        posture = None if pose is None else Posture.of(pose, usual)
        if posture:
            self._looks.see(posture, settings)
        elif self._unposed_for > BLINK:
            self._looks.attention = self._without_face(frame, position, usual)
        if self._looks.attention is Attention.ABSENT:
            self._absent_for += elapsed
        head = self._looks.advance(self._time, seconds)
        if posture:
            head = replace(head, yaw=posture.yaw, pitch=posture.pitch, roll=posture.roll)
        return _with_pose(head, pose, frame)

    def _meet_driver(self) -> None:
        self._orientation, self._usual, self._looks = Orientation(), UsualPose(), Looks()
        self._last_pose = np.eye(4)
        self._parked_at: np.ndarray | None = None
        self._has_set_off, self._absent_for = False, 0.0

    def _notice_setting_off(self, frame: DepthFrame) -> None:
        """Where the driver of a parked car looks says nothing of the road."""
        if self._has_set_off or frame.pose is None:
            return
        if self._parked_at is None:
            self._parked_at = frame.pose[:3, 3]
        if math.dist(frame.pose[:3, 3], self._parked_at) > SET_OFF:
            self._usual, self._looks, self._has_set_off = UsualPose(), Looks(), True

    def _without_face(
        self, frame: DepthFrame, position: Vector | None, usual: np.ndarray
    ) -> Attention:
        if position is None:
            return Attention.ABSENT if _is_seen_through(frame, usual) else Attention.COVERED
        # A head that was turning away, and is still in view, has turned its face out of sight.
        has_turned = self._looks.attention in OFF_ROAD and not _is_hidden(frame, self._last_pose)
        return self._looks.attention if has_turned else Attention.COVERED


def _is_hidden(frame: DepthFrame, pose: np.ndarray) -> bool:
    seen = compare(frame, generic().patches, pose[None])
    return bool(seen.read[seen.gaps < IN_FRONT].sum() < IN_VIEW * seen.facing.sum())


def _is_seen_through(frame: DepthFrame, pose: np.ndarray) -> bool:
    """Whether most readings on a face's rays lie well behind it. Holes prove nothing."""
    seen = compare(frame, generic().patches, pose[None])
    behind = seen.read[seen.gaps < -BEHIND_FACE].sum()
    return bool(behind > max(seen.read.sum() / 2, seen.facing.sum() / 4))


def _with_pose(head: Head, pose: np.ndarray | None, frame: DepthFrame) -> Head:
    if pose is None:
        return head
    rotation, (x, y, z) = pose[:3, :3].copy(), pose[:3, 3].tolist()
    in_world = None if frame.pose is None else frame.pose[:3, :3] @ rotation
    return replace(head, rotation=rotation, world_rotation=in_world, position=(x, y, z))
