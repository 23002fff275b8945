"""Text files of boxes, with a row for each target in each frame."""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from ..core.errors import SourceError
from ..sources.tables import MAX_TITLE_LINES, SEPARATORS, Line, Table, is_comment, trimmed
from .packed import NO_BOX, Columns, Numbers, Record
from .records import UNNAMED

MAX_COORDINATE = 100_000  # px
MAX_FRAME = 2**53
BLANKS = ("", "nan", "na", "n/a", "#n/a", "none", "null", "-")
FLAGS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
SYNONYMS = {"left": "x", "top": "y", "width": "w", "height": "h", "frames": "frame"}
OF_A_BOX = re.compile(r"^(bb|bbox|box)[\W_]+")
UNITS = re.compile(r"(?<=.)[\W_]*(\(.*\)|\[.*\]|px|pixels|id|no|number|index)?[\W_]*$")
ID_NAMES = ("track", "id", "person", "identity")
VAGUE_ID_NAMES = ("target", "object", "obj", "tracker", "pedestrian", "subject", "name", "label")
ID_SAMPLE = 10_000  # rows
WHOLE_NUMBER = re.compile(r"0*(\d+?)([.,]0+)?")
MOT_COLUMNS = ("frame", "id", *"xywh", "scored", "class")  # its frames count from 1
NO_TRACK_ID = -1  # MOTChallenge's, for a box that stands alone
MOT_LINE = re.compile(
    r"(-?\d+(\.0+)? ){2}(\S+ ){4}([01](\.0+)? \S+ -?[01](\.\d*)?|(\S+ ){3}-1(\.0+)?)"
)


class Sheet(Table):
    """The lines below the header, or all lines if none names the columns x, y, w and h."""

    def __init__(self, path: Path, origin: Path) -> None:
        """`origin` is what a message names: the file itself, or what it was unpacked from."""
        self._origin = origin
        super().__init__(path)
        self.columns: list[str] = []
        self._first, self._separator = self._find_header() or self._find_numbers()
        self._ids: dict[str, str] = {}  # each as it was first spelt
        cells = [] if self.columns else trimmed(next(iter(self), (0, []))[1])
        self.is_mot = _is_mot(cells)
        self._first_frame = int(self.is_mot)
        if self.is_mot:
            self.columns = [*MOT_COLUMNS, *[""] * (len(cells) - len(MOT_COLUMNS))]

    def error(self, message: str, line: int | None = None) -> SourceError:
        return SourceError(f"{self._origin}{f', line {line}' if line else ''}: {message}")

    def __iter__(self) -> Iterator[Line]:
        """Every line but the empty ones and comments."""
        for number, cells in self.split(self._separator, self._first):
            if (len(cells) > 1 or any(cells)) and not is_comment(cells):
                yield number, cells

    @cached_property
    def id_column(self) -> int | None:
        """The column that tells the most targets apart. One that only numbers the rows does not."""
        if self.is_mot:
            return MOT_COLUMNS.index("id")
        counts = {
            at: self._count_ids(at)
            for name in (*ID_NAMES, *VAGUE_ID_NAMES)
            for at, column in enumerate(self.columns)
            if column == name
        }
        return max((at for at in counts if counts[at]), key=counts.__getitem__, default=None)

    def records(self, *names: str) -> Iterator[tuple[int, int, str, Sequence[str]]]:
        """Each row's line, frame, id, and cells in these columns, empty for any not there."""
        id_at, width = self.id_column, len(self.columns)
        places = [self.columns.index(name) if name in self.columns else width for name in names]
        wanted = itemgetter(*places)
        for line, frame, cells in self._rows():
            name = UNNAMED if id_at is None else self._id(cells[id_at])
            if self.is_mot and self.number(name, line) == NO_TRACK_ID:
                raise self.error(
                    "its box belongs to no track; in CVAT, draw it as a track and not as a shape, "
                    "or merge it into one",
                    line,
                )
            yield line, frame, name, wanted(cells)

    def by_frame(self, rows: Iterable[tuple[int, Record]]) -> Columns:
        """From each row's line and record. Rows for one box must agree."""
        lines = array("i")

        def records() -> Iterator[Record]:
            for line, record in rows:
                lines.append(line)
                yield record

        frames, ids, numbers, names = columns = Columns.of(records())
        if (frames[1:] > frames[:-1]).all():
            return columns

        order = np.lexsort((ids, frames))
        repeats = np.flatnonzero((np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0))
        firsts, seconds = order[repeats], order[repeats + 1]
        differs = ~np.isclose(numbers[firsts], numbers[seconds], 0, 0, True).all(axis=1)
        if differs.any():
            first, second = firsts[differs][0], seconds[differs][0]
            name = names[ids[second]]
            raise self.error(
                f"{f'{name[:40]!r} in ' * bool(name)}frame {frames[second] + self._first_frame} is "
                f"also on line {lines[first]}; keep one of them, or tell them apart by a column id",
                lines[second],
            )
        return columns.only(np.delete(order, repeats + 1))

    def flag(self, cell: str, line: int) -> bool:
        """True for a blank."""
        return FLAGS[cell.lower()] if cell.lower() in FLAGS else self.number(cell, line) != 0

    def number(self, cell: str, line: int) -> float:
        """NaN for a blank."""
        try:
            return float(cell.replace(",", ".")) if cell else math.nan
        except ValueError:
            if cell.lower() in BLANKS:
                return math.nan
            raise self.error(f"{cell[:40]!r} is not a number; correct or empty it", line) from None

    def box(self, cells: Sequence[str], line: int) -> Numbers:
        """x, y, w, h from those or a polygon's x, y pairs. NaN if all are blank, or all are 0."""
        box = values = [self.number(cell, line) for cell in cells]
        if len(values) > 4:
            x, y = values[::2], values[1::2]
            box = [min(x), min(y), max(x) - min(x), max(y) - min(y)]
        has_area = box[2] > 0 and box[3] > 0
        if has_area and max(map(abs, values)) < MAX_COORDINATE and not math.isnan(sum(values)):
            return box
        if not any(values) or all(map(math.isnan, values)):
            return NO_BOX
        raise self.error(
            f"{','.join(cells)[:80]} is not a box; give x,y,w,h in pixels with w and h "
            "above 0, or empty all four where the target is absent",
            line,
        )

    def _rows(self) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's line, frame and cells, with an empty one after the last column."""
        if "frame" not in self.columns:
            raise self.error("its header has no column named frame; add one, counted from 0")
        width, frame_at = len(self.columns), self.columns.index("frame")
        for line, cells in self:
            if any(cells[width:]):
                raise self.error(
                    "it has more cells than the header; write decimals with a point", line
                )
            cells += [""] * (width + 1 - len(cells))
            is_usual = cells[frame_at].isdecimal()
            if is_usual or (any(cells) and [*map(_column_name, cells[:width])] != self.columns):
                yield line, self._frame(cells[frame_at], line), cells

    def _count_ids(self, at: int) -> int:
        """0 if no value comes back in another frame, or a vague column never tells two apart."""
        named = ((frame, _id_key(cells[at])) for _, frame, cells in self._rows())
        pairs = set(islice((pair for pair in named if pair[1]), ID_SAMPLE))
        frames, ids = ({pair[side] for pair in pairs} for side in (0, 1))
        is_clear = self.columns[at] in ID_NAMES or len(frames) < len(pairs)
        return len(ids) if is_clear and len(ids) < len(pairs) else 0

    def _id(self, cell: str) -> str:
        key = _id_key(cell)
        return key and self._ids.setdefault(key, key if key.isdecimal() else cell)

    def _frame(self, cell: str, line: int) -> int:
        if not cell.isdecimal() and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise self.error(f"the frame {cell} may mean thousands; write it in digits only", line)
        frame = self.number(cell, line) - self._first_frame
        if not (0 <= frame < MAX_FRAME and frame.is_integer()):
            raise self.error(
                f"{cell!r} is not a frame; give a whole number, counted from {self._first_frame}",
                line,
            )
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
    name = UNITS.sub("", OF_A_BOX.sub("", cell[:80].lower().lstrip("# ")))
    return SYNONYMS.get(name, name)


@lru_cache(maxsize=ID_SAMPLE)
def _id_key(cell: str) -> str:
    """The same for 7, 07 and 7.0, and for Ann and ANN, and however Unicode spells an é."""
    cell = unicodedata.normalize("NFKC", cell)
    if whole := WHOLE_NUMBER.fullmatch(cell[:80]):
        return whole[1]
    key = " ".join(unicodedata.normalize("NFKC", cell.casefold()).split())
    return UNNAMED if key in BLANKS else key


def _is_mot(cells: list[str]) -> bool:
    """MOTChallenge's labels end in a flag, a class and a share, and its results in -1."""
    return bool(MOT_LINE.fullmatch(" ".join(cells).replace(",", ".")))
