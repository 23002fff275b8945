"""One file of a bag, in any storage format."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.records import MessageIndex
from rosbags import rosbag1, rosbag2

from ...core.errors import SourceError
from ...messages.depth import COMPRESSED_IMAGE, IMAGE
from .records import ZSTD_MAGIC, Damage, Record, Topic, ros2_type, zstd
from .rescue import mcap, ros1, sqlite

FORMATS = {b"SQLite format 3\0": sqlite, b"\x89MCAP0\r\n": mcap, b"#ROSBAG V2.0\n": ros1}
MCAP_RECORD_HEAD = 9  # bytes


class Storage:
    """Read by `rosbags` as far as that gives all that the index lists, and from there by rescue.

    The library is given the bare file: with a folder, it leaves out the topics on which
    `metadata.yaml` disagrees. It raises errors of every kind on a damaged one.
    """

    def __init__(self, path: Path, scratch: Callable[[], Path]) -> None:
        """`scratch` makes a folder that outlives the storage."""
        if _opening(path).startswith(ZSTD_MAGIC):
            path = _unpack(path, scratch() / path.stem)
        opening = _opening(path)
        if not (known := [FORMATS[magic] for magic in FORMATS if opening.startswith(magic)]):
            raise SourceError("is not an sqlite3, MCAP or ROS 1 bag" if opening else "is empty")
        self._format = known[0]
        try:
            self._path = sqlite.with_log_applied(path, scratch) if self._format is sqlite else path
        except sqlite3.Error:
            raise SourceError("has no readable list of topics") from None
        self.counts: Counter[Topic] = Counter()
        self._is_sound = False
        with suppress(Exception):
            self._read_index()
        if not self.counts:
            self._is_sound = False
            self.counts.update(item.topic for item in self._rescue() if isinstance(item, Record))

    def scan(self, topics: Collection[Topic]) -> Iterator[Record | Damage]:
        given: Counter[Topic] = Counter()
        if self._is_sound:
            with suppress(Exception):
                for record in self._read(topics):
                    given[record.topic] += 1
                    yield record
            if all(given[topic] == self.counts[topic] for topic in topics):
                return
        for item in self._rescue():
            if isinstance(item, Damage):
                yield item
            elif given[item.topic]:
                given[item.topic] -= 1
            elif item.topic in topics:
                yield item

    def _reader(self) -> Any:
        return (rosbag1.Reader if self._format is ros1 else rosbag2.Reader)(self._path)

    def _read_index(self) -> None:
        with self._reader() as reader:
            for connection in reader.connections:
                self.counts += Counter({_topic(connection): connection.msgcount})
            # The library sorts by time, which would shuffle images across a clock that was set.
            self._is_sound = not (self._format is sqlite and sqlite.is_cut_off(self._path)) and all(
                earlier <= later
                for connection in reader.connections
                if _topic(connection).type in (IMAGE, COMPRESSED_IMAGE)
                for earlier, later in pairwise(self._times_as_written(reader, connection.id))
            )

    def _times_as_written(self, reader: Any, connection: int) -> Iterator[int]:
        if self._format is sqlite:
            query = "SELECT timestamp FROM messages WHERE topic_id = ? ORDER BY id"
            yield from (time for (time,) in reader.storage.dbconn.execute(query, (connection,)))
        elif self._format is ros1:
            in_place = sorted(reader.indexes[connection], key=lambda at: (at.chunk_pos, at.offset))
            yield from (at.time for at in in_place)
        else:
            for chunk in reader.storage.chunks:
                if offset := chunk.message_index_offsets.get(connection):
                    reader.storage.bio.seek(offset + MCAP_RECORD_HEAD)
                    index = MessageIndex.read(ReadDataStream(reader.storage.bio)).records
                    yield from (time for time, _ in sorted(index, key=lambda at: at[1]))

    def _read(self, topics: Collection[Topic]) -> Iterator[Record]:
        with self._reader() as reader:
            wanted = {each.id: _topic(each) for each in reader.connections}
            if connections := [each for each in reader.connections if wanted[each.id] in topics]:
                for connection, time, data in reader.messages(connections):
                    yield Record(wanted[connection.id], time, data, self._format is ros1)

    def _rescue(self) -> Iterator[Record | Damage]:
        try:
            yield from self._format.scan(self._path)
        except (ValueError, KeyError, McapError):
            yield Damage("is damaged")


def _topic(connection: Any) -> Topic:
    return Topic(connection.topic, ros2_type(connection.msgtype))


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _unpack(packed: Path, path: Path) -> Path:
    """Keeps what comes before any damage; scanning it then shows that it is cut off."""
    with zstd.open(packed) as source, path.open("wb") as target, suppress(EOFError, zstd.ZstdError):
        while block := source.read1(2**20):
            target.write(block)
    return path
