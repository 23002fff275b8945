"""The folder that a benchmark leaves: its report, tables, settings and tracks."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from ..core.settings.files import dump_settings
from ..messages.rows import COLUMNS, result_row
from .report import report
from .tables import Figures, Outcomes

REPORT = "report.html"


def write_results(folder: Path, outcomes: Outcomes, command: str) -> None:
    for contender in outcomes.contenders:
        own = folder / "runs" / quote(contender.name.replace(" ", ","), safe="=,")
        own.mkdir(parents=True)
        if contender.settings:
            (own / "settings.yaml").write_text(dump_settings(contender.settings), "utf-8")
        for run in outcomes.of(contender):
            rows = (result_row(number, *row) for number, row in run.track.items())
            _write_csv(own / f"{run.sequence.name}.csv", [COLUMNS, *rows])
    _write_figures(folder / "by_tracker.csv", outcomes.by_contender())
    _write_figures(folder / "by_sequence.csv", outcomes.by_run())
    (folder / REPORT).write_text(report(outcomes, command), "utf-8", errors="replace")


def _write_figures(path: Path, rows: list[Figures]) -> None:
    _write_csv(path, [list(rows[0]), *([*map(_cell, row.values())] for row in rows)])


def _cell(value: str | float) -> str:
    if isinstance(value, str):  # a spreadsheet would run a name that starts like a formula
        return "'" * value.lstrip().startswith(tuple("=+-@")) + value
    return "" if math.isnan(value) else str(round(value, 5))


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
