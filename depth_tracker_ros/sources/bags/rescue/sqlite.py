"""An sqlite3 file, row by row if all its pages are there. The file itself is never written to."""

from __future__ import annotations

import shutil
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from ..records import CUT_OFF, Damage, Record, Topic, ros2_type
from .sqlite_pages import Pages

HEADER = struct.Struct(">16xH10xI")  # page size, number of pages


def scan(path: Path) -> Iterator[Record | Damage]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        try:
            database.execute("PRAGMA writable_schema=ON")  # or a cut-off file would not open
            listed = database.execute("SELECT id, name, type FROM topics")
            topics = {key: Topic(str(name), ros2_type(str(kind))) for key, name, kind in listed}
        except (sqlite3.Error, UnicodeDecodeError):
            yield Damage("has no readable list of topics")
            return
        is_cut = is_cut_off(path)
        damage = Damage(CUT_OFF if is_cut else "is damaged")
        try:
            for key, time, data in Pages(path, _layout(path)[0]) if is_cut else _rows(database):
                yield Record(topics[key], time, data) if isinstance(data, bytes) else damage
        except sqlite3.Error:
            yield damage
        if is_cut:
            yield damage


def _rows(database: sqlite3.Connection) -> Iterator[tuple[int, int, object]]:
    """Each blob is fetched by itself, so that a damaged one loses no other."""
    query = "SELECT id, topic_id, ifnull(CAST(timestamp AS INT), 0) FROM messages ORDER BY id"
    for row, key, time in database.execute(query):
        data = None
        with suppress(sqlite3.Error, TypeError):
            (data,) = database.execute("SELECT data FROM messages WHERE id = ?", (row,)).fetchone()
        yield key, time, data


def is_cut_off(path: Path) -> bool:
    """SQLite itself would fill the rest of a last page with zeros, and alter a frame."""
    page_size, pages = _layout(path)
    return path.stat().st_size < pages * page_size


def _layout(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        page_size, pages = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
    return page_size if page_size > 1 else 2**16, pages


def with_log_applied(path: Path, scratch: Callable[[], Path]) -> Path:
    """After a crash the newest messages are only in the write-ahead log; merge them in a copy."""
    log = Path(f"{path}-wal")
    if not log.exists() or not log.stat().st_size:
        return path
    copy = scratch() / path.name
    shutil.copyfile(path, copy)
    shutil.copyfile(log, f"{copy}-wal")
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy
