"""What the readers of every storage format share."""

from __future__ import annotations

import bz2
import sys
from typing import Any, BinaryIO, NamedTuple

import lz4.frame

from ...core.frame import MAX_PIXELS
from ...messages.transforms import TF_MESSAGE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_MESSAGE = 4 * MAX_PIXELS + 2**20  # bytes: the largest frame, as floats
MAX_CHUNK = 2**30  # bytes
CUT_OFF = "is cut off"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

DECOMPRESSORS: dict[str, Any] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


class Topic(NamedTuple):
    name: str
    type: str  # as ROS 2 spells it


class Record(NamedTuple):
    """One message, still serialised."""

    topic: Topic
    time: int  # ns, when it was recorded
    data: bytes
    is_ros1: bool = False


class Damage(NamedTuple):
    """Messages are missing here. The cause completes a sentence about the file."""

    cause: str


def ros2_type(name: str) -> str:
    name = name.replace("/", "/msg/") if name.count("/") == 1 else name
    return TF_MESSAGE if name == "tf/msg/tfMessage" else name  # as it was before tf2


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    """Shorter where the file is cut off. A damaged length is refused, not allocated."""
    if not 0 <= size <= MAX_CHUNK:
        raise ValueError(f"a record of {size} bytes")
    return stream.read(size)


def decompress(method: str, data: bytes, size: int) -> bytes:
    """At most `size` bytes, and as many as there are if the data is cut off."""
    if method in ("", "none"):
        return data
    if size > MAX_CHUNK:
        raise ValueError(f"a chunk of {size} bytes")
    try:
        return DECOMPRESSORS[method]().decompress(data, max_length=size)
    except (KeyError, OSError, RuntimeError, zstd.ZstdError) as error:
        raise ValueError(f"unreadable {method} data") from error
