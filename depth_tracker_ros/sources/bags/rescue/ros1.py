"""A ROS 1 bag, which `rosbags` reads only by the index at its end (wiki.ros.org/Bags/Format)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_uint32

from ..records import CUT_OFF, Damage, Record, Topic, decompress, read_up_to, ros2_type


def scan(path: Path) -> Iterator[Record | Damage]:
    with path.open("rb") as file:
        file.readline()
        with suppress(ReaderError):
            index_start = Header.read(file).get_uint64("index_pos")  # 0 if it was never closed
            read_up_to(file, read_uint32(file))
            yield from _records(file, {}, index_start)
            return
        yield Damage(CUT_OFF)


def _records(stream: BinaryIO, topics: dict[int, Topic], end: int) -> Iterator[Record | Damage]:
    """Raises `ReaderError` if the stream stops before `end`."""
    while not end or stream.tell() < end:
        header, size = Header.read(stream), read_uint32(stream)
        data, kind = read_up_to(stream, size), header.get_uint8("op")
        if kind == RecordType.CHUNK and data:  # an unfinished chunk's records just follow it
            try:
                whole = header.get_uint32("size")
                content = decompress(header.get_string("compression"), data, whole)
                yield from _records(BytesIO(content), topics, whole)
            except (ValueError, KeyError, ReaderError):
                yield Damage("has a damaged chunk" if len(data) == size else CUT_OFF)
        elif len(data) < size:
            raise ReaderError(CUT_OFF)
        elif kind == RecordType.CONNECTION:
            details = Header.read(BytesIO(size.to_bytes(4, "little") + data))
            topic = Topic(header.get_string("topic"), ros2_type(details.get_string("type")))
            topics[header.get_uint32("conn")] = topic
        elif kind == RecordType.MSGDATA:
            yield Record(topics[header.get_uint32("conn")], header.get_time("time"), data, True)
