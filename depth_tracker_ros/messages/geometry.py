"""The small `geometry_msgs` from which others are built."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..core.result import Vector
from .header import Builder

UNTURNED = (0.0, 0.0, 0.0, 1.0)


def point(new: Builder, xyz: Vector) -> Any:
    x, y, z = map(float, xyz)
    return new("geometry_msgs/msg/Point", x=x, y=y, z=z)


def vector(new: Builder, xyz: Vector) -> Any:
    x, y, z = map(float, xyz)
    return new("geometry_msgs/msg/Vector3", x=x, y=y, z=z)


def quaternion(new: Builder, xyzw: Iterable[float]) -> Any:
    x, y, z, w = map(float, xyzw)
    return new("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)


def pose(new: Builder, position: Vector, turn: Iterable[float] = UNTURNED) -> Any:
    return new(
        "geometry_msgs/msg/Pose", position=point(new, position), orientation=quaternion(new, turn)
    )
