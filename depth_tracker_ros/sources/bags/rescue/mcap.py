"""An MCAP file, through the `mcap` library's records."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from mcap.exceptions import EndOfFile, McapError
from mcap.records import Channel, Chunk, DataEnd, Footer, Message, Schema
from mcap.stream_reader import MAGIC_SIZE, StreamReader

from ..records import CUT_OFF, Damage, Record, Topic, decompress, read_up_to, ros2_type


def scan(path: Path) -> Iterator[Record | Damage]:
    types: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        file.seek(MAGIC_SIZE)
        for item in _records(file):
            if isinstance(item, DataEnd | Footer):
                return
            if isinstance(item, Schema):
                types[item.id] = ros2_type(item.name)
            elif isinstance(item, Channel):
                channels[item.id] = item
            elif isinstance(item, Message) and (channel := channels.get(item.channel_id)):
                topic = Topic(channel.topic, types.get(channel.schema_id, ""))
                yield Record(topic, item.log_time, item.data, channel.message_encoding == "ros1")
            elif isinstance(item, Message | Damage):
                yield item if isinstance(item, Damage) else Damage("has lost a topic's name")
    yield Damage(CUT_OFF)


def _records(file: BinaryIO, in_chunk: bool = False) -> Iterator[Any]:
    """The library drops all of a chunk that is cut off, so chunks are opened here."""
    stream: Any = _Stream(file)
    with suppress(EndOfFile, struct.error):
        for record in StreamReader(stream, skip_magic=True, emit_chunks=True).records:
            if isinstance(record, Chunk) and not in_chunk:
                yield from _open(record, is_whole=not stream.is_cut)
            elif not stream.is_cut:
                yield record
            if stream.is_cut:
                return


def _open(chunk: Chunk, is_whole: bool) -> Iterator[Any]:
    try:
        size, crc = chunk.uncompressed_size, chunk.uncompressed_crc
        content = decompress(chunk.compression, chunk.data, size)
        if is_whole and (len(content) != size or (crc and crc != zlib.crc32(content))):
            raise ValueError("wrong checksum")
        yield from _records(BytesIO(content), in_chunk=True)
    except (ValueError, McapError):
        yield Damage("has a damaged chunk" if is_whole else CUT_OFF)


class _Stream:
    """Notes a short read, which the library would pass off as a whole message."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.is_cut = False

    def read(self, size: int) -> bytes:
        data = read_up_to(self._file, size)
        self.is_cut |= len(data) < size
        return data or bytes(1)  # on no data at all, it would drop the record that it has begun
