"""The folder that a benchmark leaves: its report, tables, settings and tracks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.settings.files import dump_settings
from ..messages.rows import COLUMNS, as_text, result_rows
from ..sources.tables import csv_writer
from .baseline import RUNS, SETTINGS
from .gate import Verdict
from .report import report
from .tables import Figures, Outcomes

REPORT = "report.html"


def write_results(folder: Path, outcomes: Outcomes, verdict: Verdict | None, command: str) -> None:
    for contender in outcomes.contenders:
        own = folder / RUNS / contender.folder_name
        own.mkdir(parents=True)
        if contender.settings:
            (own / SETTINGS).write_text(dump_settings(contender.settings), "utf-8")
        world_frame = contender.settings.world_frame if contender.settings else ""
        for run in outcomes.of(contender):
            rows = (
                row
                for number, (stamp, results) in run.track.items()
                for row in result_rows(number, stamp, results, world_frame)
            )
            _write_csv(own / f"{run.sequence.name}.csv", [COLUMNS, *rows])
    _write_figures(folder / "by_tracker.csv", outcomes.by_contender())
    _write_figures(folder / "by_sequence.csv", outcomes.by_run())
    (folder / REPORT).write_text(report(outcomes, verdict, command), "utf-8", errors="replace")


def _write_figures(path: Path, rows: list[Figures]) -> None:
    _write_csv(path, [list(rows[0]), *([*map(_cell, row.values())] for row in rows)])


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return as_text(value)
    return "" if math.isnan(value) else str(round(value, 5))


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with csv_writer(path) as write:
        write(rows)
