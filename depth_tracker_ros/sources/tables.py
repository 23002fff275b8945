"""Text files of rows, as programs write them, spreadsheets save them and people type them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from ..core.errors import SourceError

MAX_BYTES = 200_000_000  # seven hours of results at 30 Hz
MAX_LINES = 5_000_000  # two days of labels at 30 Hz
MAX_LINE = 100_000  # characters
MAX_TITLE_LINES = 50
BLOCK = 2**16  # characters
SEPARATORS = ("\t", ";", "|", ",", " ")  # a comma or space may also be part of a cell
SWALLOWED_ROW = re.compile(r"\n[\d.]+[\t;|, ]")
CELL_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")

Line = tuple[int, list[str]]  # its number in the file, and its cells


class Table:
    """Streams the file, so memory does not grow with it."""

    def __init__(self, path: Path, max_lines: int = MAX_LINES) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise self.error(f"it is over {MAX_BYTES // 10**6} MB; split it")
        lines = 0
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            while block := file.read(BLOCK):
                if "\0" in block:
                    raise self.error(
                        "it is a workbook or other binary file, or UTF-16; save it as CSV"
                    )
                if (lines := lines + block.count("\n")) > max_lines:
                    raise self.error(f"it has over {max_lines // 10**6} million lines; split it")

    def texts(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        """The lines from index `start`, each with a line end and no space around it."""
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for text in islice(iter(partial(file.readline, MAX_LINE), ""), start, stop):
                if len(text) == MAX_LINE:
                    raise self.error(f"a line has {MAX_LINE} characters or more; save it as CSV")
                yield text.strip(" \xa0\n").replace("\N{MINUS SIGN}", "-") + "\n"

    def split(self, separator: str, start: int = 0, stop: int | None = None) -> Iterator[Line]:
        texts = self.texts(start, stop)
        if separator == " ":  # typed columns are lined up with tabs too
            texts = (text.replace("\t", " ").replace("\xa0", " ") for text in texts)
        reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        line = start
        try:
            for cells in reader:
                previous, line = line, start + reader.line_num
                if stop is None and line > previous + 1 and any(map(SWALLOWED_ROW.search, cells)):
                    raise csv.Error("a quotation mark above is not closed")
                yield line, [*map(str.strip, cells)]
        except csv.Error as error:
            raise self.error(f"{error}; save it as CSV", start + reader.line_num) from None

    def error(self, message: str, line: int | None = None) -> SourceError:
        return SourceError(f"{self.path}{f', line {line}' if line else ''}: {message}")


@contextmanager
def csv_writer(path: Path) -> Iterator[Callable[[Iterable[Sequence[object]]], None]]:
    """A function that adds rows to a new file."""
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        yield csv.writer(file, lineterminator="\n").writerows


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells with which a spreadsheet fills up a row."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def is_comment(cells: list[str]) -> bool:
    """A spreadsheet's errors start with # too."""
    return bool(cells) and cells[0].startswith("#") and not CELL_ERROR.fullmatch(cells[0])


def find_file(folder: Path, *names: str) -> Path | None:
    """The first of these lower-case names that the folder has, in any letter case."""
    files = {path.name.lower(): path for path in folder.iterdir() if path.name.lower() in names}
    return next((files[name] for name in names if name in files and files[name].is_file()), None)
