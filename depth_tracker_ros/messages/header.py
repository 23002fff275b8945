"""Stamps and headers, and how a message is built without naming its library."""

from typing import Any, Protocol

from ..core.units import SECOND


class Builder(Protocol):
    """Makes a message from a type name such as `std_msgs/msg/Header` and all of its fields."""

    def __call__(self, type_name: str, /, **fields: Any) -> Any: ...


def nanoseconds(stamp: Any) -> int:
    return stamp.sec * SECOND + stamp.nanosec


def seconds(stamp: Any) -> float:
    return nanoseconds(stamp) / SECOND


def header_message(new: Builder, stamp: int, frame_id: str) -> Any:
    """A `std_msgs/Header`; `stamp` is in nanoseconds."""
    sec, nanosec = divmod(stamp, SECOND)
    time = new("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
    return new("std_msgs/msg/Header", stamp=time, frame_id=frame_id)
