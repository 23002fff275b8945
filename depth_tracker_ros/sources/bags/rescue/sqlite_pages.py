"""The rows of `messages` in a cut-off database, found page by page (sqlite.org/fileformat.html).

SQLite moves the upper pages of a growing table towards the end of the file. Once those are cut
off it can reach none of the rows, however many are whole.
"""

from __future__ import annotations

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

TABLE_LEAF = 0x0D
NULL, FIRST_BLOB = 0, 12  # serial types; the even ones from 12 on are blobs
INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # 8 and 9 stand for 0 and 1


class _Cell(NamedTuple):
    topic: int
    time: int
    start: int  # of the blob in the file
    end: int  # of the part that is in the leaf; the first overflow page's number follows
    size: int  # of the whole blob


class Pages:
    def __init__(self, path: Path, page_size: int) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._page_size = page_size
        self._cells: dict[int, _Cell] = {}
        for page in range(page_size, len(self._file) - page_size + 1, page_size):
            if self._file[page] == TABLE_LEAF:
                with suppress(IndexError, KeyError, struct.error):  # another table's leaf
                    (count,) = struct.unpack_from(">H", self._file, page + 3)
                    offsets = struct.unpack_from(f">{count}H", self._file, page + 8)
                    self._cells.update(self._cell(page + offset) for offset in offsets)

    def __iter__(self) -> Iterator[tuple[int, int, bytes | None]]:
        """The topic id, time and blob of each row in order; None for a blob that is not whole."""
        for _, cell in sorted(self._cells.items()):
            yield cell.topic, cell.time, self._blob(cell)

    def _blob(self, cell: _Cell) -> bytes | None:
        parts = [self._file[cell.start : cell.end]]
        left, link = cell.size - len(parts[0]), cell.end
        while left > 0:
            link = (int.from_bytes(self._file[link : link + 4], "big") - 1) * self._page_size
            wanted = min(left, self._page_size - 4)
            if not 0 < link <= len(self._file) - 4 - wanted or left > len(self._file):
                return None
            parts.append(self._file[link + 4 : link + 4 + wanted])
            left -= wanted
        return b"".join(parts)

    def _cell(self, at: int) -> tuple[int, _Cell]:
        (payload, row), start = self._varints(at, 2)
        (header, key, *integers, blob), at = self._varints(start, 5)
        if at != start + header or key != NULL or blob < FIRST_BLOB or blob % 2:
            raise KeyError(row)
        values = []
        for kind in integers:
            end = at + INTEGER_SIZES[kind]
            values.append(int.from_bytes(self._file[at:end], "big", signed=True) + (kind == 9))
            at = end
        topic, time = values
        return row, _Cell(topic, time, at, start + self._in_leaf(payload), (blob - FIRST_BLOB) // 2)

    def _in_leaf(self, payload: int) -> int:
        """How many of a row's bytes stay in its leaf, by the format's own rule."""
        most, least = self._page_size - 35, (self._page_size - 12) * 32 // 255 - 23
        if payload <= most:
            return payload
        remainder = least + (payload - least) % (self._page_size - 4)
        return remainder if remainder <= most else least

    def _varints(self, at: int, count: int) -> tuple[list[int], int]:
        values = []
        for _ in range(count):
            value = 0
            for byte in self._file[at : at + 8]:
                value, at = value << 7 | byte & 0x7F, at + 1
                if byte < 0x80:
                    break
            values.append(value)
        return values, at
