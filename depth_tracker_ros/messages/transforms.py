"""Transforms from and to `tf2_msgs/TFMessage`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.transforms import Transform
from .geometry import quaternion, vector
from .header import Builder, header_message, nanoseconds

TF_MESSAGE = "tf2_msgs/msg/TFMessage"
TF, TF_STATIC = "/tf", "/tf_static"


def unreadable(topic: str, type_name: str = TF_MESSAGE) -> str:
    cause = "a message that cannot be decoded" if type_name == TF_MESSAGE else type_name
    return f"{topic} carries {cause}; it must be {TF_MESSAGE}, so check its publishers"


def decode_transforms(message: Any, is_static: bool) -> Iterator[Transform]:
    for stamped in message.transforms:
        header = stamped.header
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        yield Transform(
            header.frame_id,
            stamped.child_frame_id,
            nanoseconds(header.stamp),
            (shift.x, shift.y, shift.z),
            (turn.x, turn.y, turn.z, turn.w),
            is_static,
        )


def tf_message(new: Builder, transforms: Iterable[Transform]) -> Any:
    return new(TF_MESSAGE, transforms=[_stamped(new, transform) for transform in transforms])


def _stamped(new: Builder, transform: Transform) -> Any:
    return new(
        "geometry_msgs/msg/TransformStamped",
        header=header_message(new, transform.stamp, transform.parent),
        child_frame_id=transform.child,
        transform=new(
            "geometry_msgs/msg/Transform",
            translation=vector(new, transform.translation),
            rotation=quaternion(new, transform.rotation),
        ),
    )
