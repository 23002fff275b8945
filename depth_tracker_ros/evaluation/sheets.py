"""Text files of boxes, one row for each frame."""

from __future__ import annotations

import math
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..sources.tables import MAX_TITLE_LINES, SEPARATORS, Line, Table, is_comment

MAX_COORDINATE = 100_000  # px
MAX_FRAME = 2**53
NO_BOX = (math.nan,) * 4
BLANKS = ("", "nan", "na", "n/a", "#n/a", "none", "null", "-")
SYNONYMS = {"left": "x", "top": "y", "width": "w", "height": "h", "frames": "frame"}
UNITS = re.compile(r"[\W_]*(\(.*\)|\[.*\]|px|pixels|id|no|number|index)?[\W_]*$")

Item = TypeVar("Item")
Numbers = Sequence[float]


class ByFrame(Mapping[int, Item]):
    """Keeps rows of numbers and builds an item when asked: objects take ten times the memory."""

    def __init__(self, frames: array, rows: np.ndarray, build: Callable[..., Item]) -> None:
        self._frames, self._rows, self._build = frames, rows, build

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[int]:
        return iter(self._frames)

    def __getitem__(self, frame: int) -> Item:
        index = bisect_left(self._frames, frame)
        if index == len(self._frames) or self._frames[index] != frame:
            raise KeyError(frame)
        return self._build(*self._rows[index].tolist())


class Sheet(Table):
    """The lines below the header, or all lines if none names the columns x, y, w and h."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.columns: list[str] = []
        self._first, self._separator = self._find_header() or self._find_numbers()

    def __iter__(self) -> Iterator[Line]:
        """Every line but the empty ones and comments."""
        for number, cells in self.split(self._separator, self._first):
            if cells not in ([], [""]) and not is_comment(cells):
                yield number, cells

    def records(self, *names: str) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's line, its frame, and its cells in these columns, empty for any not there."""
        if "frame" not in self.columns:
            raise self.error("its header has no column named frame; add one, counted from 0")
        width, frame_at = len(self.columns), self.columns.index("frame")
        places = [self.columns.index(name) if name in self.columns else width for name in names]
        for line, cells in self:
            if any(cells[width:]):
                raise self.error(
                    "it has more cells than the header; write decimals with a point", line
                )
            cells += [""] * (width + 1 - len(cells))
            is_usual = cells[frame_at].isdecimal()
            if is_usual or (any(cells) and [*map(_column_name, cells[:width])] != self.columns):
                yield line, self._frame(cells[frame_at], line), [cells[at] for at in places]

    def by_frame(
        self, rows: Iterable[tuple[int, int, Numbers]], build: Callable[..., Item]
    ) -> Mapping[int, Item]:
        """From each row's line, frame and numbers. A frame may come twice only if they agree."""
        lines, frames, numbers = array("q"), array("q"), array("d")
        for line, frame, row in rows:
            lines.append(line)
            frames.append(frame)
            numbers.extend(row)
        if not frames:
            return {}
        table = np.frombuffer(numbers).reshape(len(frames), -1)
        if (np.diff(frames) > 0).all():
            return ByFrame(frames, table, build)
        unique, firsts, owners = np.unique(frames, return_index=True, return_inverse=True)
        kept = table[firsts]
        if (differs := ~(np.isclose(table, kept[owners], 0, 0, True).all(axis=1))).any():
            second = int(differs.argmax())
            raise self.error(
                f"frame {frames[second]} is also on line {lines[firsts[owners[second]]]}; "
                "keep one of them",
                lines[second],
            )
        return ByFrame(array("q", unique.tobytes()), kept, build)

    def number(self, cell: str, line: int) -> float:
        """NaN for a blank."""
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            if cell.lower() in BLANKS:
                return math.nan
            raise self.error(f"{cell[:40]!r} is not a number; correct or empty it", line) from None

    def box(self, cells: Sequence[str], line: int) -> Numbers:
        """x, y, w, h from those or a polygon's x, y pairs. NaN if all are blank, or all are 0."""
        box = values = [self.number(cell, line) for cell in cells]
        if not any(values) or all(map(math.isnan, values)):
            return NO_BOX
        if len(values) > 4:
            x, y = values[::2], values[1::2]
            box = [min(x), min(y), max(x) - min(x), max(y) - min(y)]
        if not all(abs(value) < MAX_COORDINATE for value in values) or min(box[2:]) <= 0:
            raise self.error(
                f"{','.join(cells)[:80]} is not a box; give x,y,w,h in pixels with w and h "
                "above 0, or empty all four where the target is absent",
                line,
            )
        return box

    def _frame(self, cell: str, line: int) -> int:
        if not cell.isdecimal() and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise self.error(f"the frame {cell} may mean thousands; write it in digits only", line)
        frame = self.number(cell, line)
        if not (0 <= frame < MAX_FRAME and frame.is_integer()):
            raise self.error(f"{cell!r} is not a frame; give a whole number, counted from 0", line)
        return int(frame)

    def _find_header(self) -> tuple[int, str] | None:
        for separator in SEPARATORS:
            for line, cells in self.split(separator, 0, MAX_TITLE_LINES):
                names = [*map(_column_name, cells)]
                if set("xywh") <= set(names):
                    if twice := [name for name in ("frame", *"xywh") if names.count(name) > 1]:
                        raise self.error(f"two columns are named {twice[0]}; rename one", line)
                    self.columns = names
                    return line, separator
        return None

    def _find_numbers(self) -> tuple[int, str]:
        """The first line that holds only numbers, and the separator of the first with four."""
        numeric = re.compile(r"""([-+.,;|"\s\d]|nan|(?<=\d)e)+""", re.IGNORECASE)
        first = None
        for index, text in enumerate(self.texts()):
            if numeric.fullmatch(text) and any(map(str.isalnum, text)):
                first = index if first is None else first
                for separator in SEPARATORS:
                    if text.strip().count(separator) >= 3:
                        return first, separator
            elif first is None and len(re.findall(r"[\t;|,]\s*[^\t;|,\s]", text)) >= 3:
                break  # the header of other columns, whose meaning would be a guess
        raise self.error(
            "it has no columns named x, y, w and h, and is not PTB's or VOT's list of boxes; "
            "give it the header frame,x,y,w,h"
        )


def _column_name(cell: str) -> str:
    name = UNITS.sub("", cell[:80].lower().lstrip("# "))
    return SYNONYMS.get(name, name)
