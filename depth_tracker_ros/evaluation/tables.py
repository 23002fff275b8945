"""The benchmark's outcomes, grouped, and summed up in tables."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .contenders import Contender
from .metrics import summarise
from .peers import YARDSTICK
from .runs import Failure, Run
from .sequences import Sequence

Figures = dict[str, Any]
Table = list[list[str]]  # the first row is the header

ACCURACY = {  # heading, and how its cell is written
    "success": "{success:.3f}",
    "wrong": "{wrong:.3f}",
    "centre px": "{centre_error:.1f}",
    "corner px": "{corner_error:.1f}",
    "precision": "{precision:.3f}",
    "recall": "{recall:.3f}",
    "F": "{f_score:.3f}",
    "recovered": "{recovered}/{returns}",
    "after s": "{recovery_time:.2f}",
}
IDENTITY = {"MOTA": "{mota:.3f}", "IDF1": "{idf1:.3f}", "id switches": "{id_switches:.0f}"}
INCIDENTS = {
    "strangers": "{strangers}",
    "strangers/h": "{strangers_per_hour:.1f}",
    "longest stranger s": "{longest_stranger:.2f}",
    "losses": "{losses}",
    "losses/h": "{losses_per_hour:.1f}",
    "longest loss s": "{longest_loss:.2f}",
}
SPEED = {
    "mean ms": "{mean_ms:.2f}",
    "99th ms": "{p99_ms:.2f}",
    "frames/s": "{frames_per_second:.0f}",
    "mean / CSRT": "{mean_over_csrt:.3f}",
    "99th / CSRT": "{p99_over_csrt:.3f}",
}


@dataclass(frozen=True)
class Outcomes:
    """Runs and failures, in the order in which the contenders and sequences were given."""

    contenders: list[Contender]
    sequences: list[Sequence]
    runs: list[Run]
    failures: list[Failure]

    @classmethod
    def sort(
        cls, contenders: list[Contender], sequences: list[Sequence], found: Iterable[Run | Failure]
    ) -> Outcomes:
        by_names = {(o.contender.name, o.sequence.name): o for o in found}
        ordered = [by_names.get((c.name, s.name)) for c in contenders for s in sequences]
        runs = [outcome for outcome in ordered if isinstance(outcome, Run)]
        return cls(contenders, sequences, runs, [o for o in ordered if isinstance(o, Failure)])

    @property
    def accuracy_columns(self) -> dict[str, str]:
        """Empty if nothing was scored."""
        comparisons = [run.comparison for run in self.runs if run.comparison]
        has_ids = any(comparison.identities for comparison in comparisons)
        return (ACCURACY if comparisons else {}) | (IDENTITY if has_ids else {})

    def of(self, contender: Contender) -> list[Run]:
        return [run for run in self.runs if run.contender.name == contender.name]

    def on(self, sequence: Sequence) -> list[Run]:
        return [run for run in self.runs if run.sequence.name == sequence.name]

    def by_contender(self) -> list[Figures]:
        finished = ((contender, self.of(contender)) for contender in self.contenders)
        return [
            {"tracker": contender.name, "sequences": len(runs), **self._figures(runs)}
            for contender, runs in finished
            if runs
        ]

    def by_run(self) -> list[Figures]:
        return [
            {"tracker": run.contender.name, "sequence": run.sequence.name, **self._figures([run])}
            for run in self.runs
        ]

    def summary(self, columns: dict[str, str]) -> Table:
        """A row for each contender. One that missed a sequence says on how many it ran."""
        table, total = [["tracker", *columns]], len(self.sequences)
        for row in self.by_contender():
            part = f" ({row['sequences']} of {total})" if row["sequences"] < total else ""
            table.append([row["tracker"] + part, *(cell(form, row) for form in columns.values())])
        return table

    def details(self, contender: Contender, columns: dict[str, str]) -> Table:
        """A row for each of one contender's sequences."""
        rows = [(run.sequence.name, self._figures([run])) for run in self.of(contender)]
        body = ([name, *(cell(form, row) for form in columns.values())] for name, row in rows)
        return [[contender.name, *columns], *body]

    def grid(self, form: str) -> Table:
        """One figure, with a row for each contender and a column for each sequence."""
        cells = {(row["tracker"], row["sequence"]): cell(form, row) for row in self.by_run()}
        cells |= {(f.contender.name, f.sequence.name): "failed" for f in self.failures}
        names = [sequence.name for sequence in self.sequences]
        rows = [[c.name, *(cells.get((c.name, n), "-") for n in names)] for c in self.contenders]
        return [["tracker", *names], *rows]

    def _figures(self, runs: list[Run]) -> Figures:
        """Times are over all frames. Both ratios are to CSRT's mean on the same sequences."""
        mean, slow = _times(runs)
        yardsticks = {r.sequence.name: r for r in self.of(Contender(YARDSTICK))}
        shared = [run for run in runs if run.sequence.name in yardsticks]
        yardstick, _ = _times([yardsticks[run.sequence.name] for run in shared])
        shared_mean, shared_slow = _times(shared)
        comparisons = [run.comparison for run in runs if run.comparison]
        figures = asdict(summarise(comparisons)) | {
            "mean_ms": mean * 1000,
            "p99_ms": slow * 1000,
            "frames_per_second": 1 / mean,
            "mean_over_csrt": shared_mean / yardstick,
            "p99_over_csrt": shared_slow / yardstick,
        }
        for name in (form[1:-1].partition(":")[0] for form in INCIDENTS.values()):
            value = figures.pop(name)  # the CSV's newest columns are its last
            figures[name] = value if comparisons else math.nan
        return figures


def cell(form: str, figures: Figures) -> str:
    return form.format(**figures).replace("nan", "-")


def _times(runs: list[Run]) -> tuple[float, float]:
    """The mean and the 99th percentile, in seconds."""
    seconds = np.concatenate([[], *(run.seconds for run in runs)])
    if not seconds.size:
        return math.nan, math.nan
    return float(seconds.mean()) or math.nan, float(np.percentile(seconds, 99))
