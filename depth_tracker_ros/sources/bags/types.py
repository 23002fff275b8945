"""Messages to and from bytes, through `rosbags`."""

from __future__ import annotations

from array import array
from functools import cache
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ...core.errors import FrameError
from ...messages import detector_msgs, results, vision_msgs
from ...messages.depth import IMAGE
from .records import MAX_MESSAGE, ZSTD_MAGIC, Record, decompress


@cache
def typestore() -> Typestore:
    """The standard types that we use are the same from Humble on."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    types: dict[str, Any] = {}
    for name, definition in results.DEFINITIONS.items():
        types |= get_types_from_msg(definition, name)
    packages = {"vision_msgs": vision_msgs.DEFINITIONS, **detector_msgs.DEFINITIONS}
    for package, definitions in packages.items():
        for name, definition in definitions.items():
            types |= get_types_from_msg(definition, f"{package}/msg/{name}")
    store.register(types)
    return store


def new_message(type_name: str, /, **fields: Any) -> Any:
    as_numpy = {name: np.asarray(data) for name, data in fields.items() if isinstance(data, array)}
    return typestore().types[type_name](**fields | as_numpy)


def deserialise(record: Record) -> Any:
    """A ROS 2 message, whichever ROS recorded it."""
    data: Any = record.data
    type_name = record.topic.type
    try:
        if record.is_ros1:
            data = _from_ros1(data, type_name)
        elif data[:4] == ZSTD_MAGIC:
            data = decompress("zstd", data, MAX_MESSAGE)
        return typestore().deserialize_cdr(data, type_name)
    except (SerdeError, ValueError, AssertionError):
        raise FrameError(
            f"the message is cut off, damaged or over {MAX_MESSAGE // 10**6} MB; "
            "check the recording"
        ) from None


def _from_ros1(data: bytes, type_name: str) -> memoryview:
    try:
        return typestore().ros1_to_cdr(data, type_name)
    except SerdeError:
        if type_name != IMAGE:
            raise
        return typestore().ros1_to_cdr(data[:-4], IMAGE)  # RealSense's recorder appends a float
