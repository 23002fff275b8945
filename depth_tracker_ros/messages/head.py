"""A head's orientation and attention as a message."""

from __future__ import annotations

import math
from typing import Any

from ..core.head import Head
from ..core.rigid import quaternion_of
from .estimates import UNKNOWN
from .geometry import pose
from .header import Builder

HEAD_STATE = "depth_tracker_ros/msg/HeadState"  # on `head`, for that kind of target alone
HEAD_DEFINITION = (
    "std_msgs/Header header\nstring track_id\ngeometry_msgs/Pose pose\n"
    "float32 yaw\nfloat32 pitch\nfloat32 roll\nstring attention\n"
    "float32 away_for\nfloat32 away_in_30s\nuint32 nods_in_60s\n"
)


def head_message(new: Builder, header: Any, track_id: str, head: Head) -> Any:
    turn = [math.nan] * 4 if head.rotation is None else quaternion_of(head.rotation)
    yaw, pitch, roll = (math.nan if a is None else a for a in (head.yaw, head.pitch, head.roll))
    return new(
        HEAD_STATE,
        header=header,
        track_id=track_id,
        pose=pose(new, head.position or UNKNOWN, turn),
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        attention=head.attention.value,
        away_for=head.away_for,
        away_in_30s=head.away_in_30s,
        nods_in_60s=head.nods_in_60s,
    )
