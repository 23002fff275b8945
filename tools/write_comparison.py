"""Rewrite the table in docs/comparison.md from the folder that `depth-tracker bench` left."""

import csv
import re
import sys
from itertools import groupby
from pathlib import Path

from depth_tracker_ros.evaluation.peers import PEERS
from depth_tracker_ros.pipeline.methods import METHODS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "comparison.md"
RECOVERIES = ("none", "window", "tld")
TRACKERS = [*(f"{method} recovery={name}" for method in METHODS for name in RECOVERIES), *PEERS]
COLUMNS = {  # heading: the column of by_tracker.csv, and its decimals
    "Success": ("success", 2),
    "Wrong": ("wrong", 2),
    "RMS corner error, px": ("corner_error", 0),
    "Frames a second": ("frames_per_second", 0),
}


def read_runs(results: Path) -> list[dict[str, str]]:
    """The figures of all `TRACKERS`, in order. Means over unequal sequences cannot be compared."""
    with (results / "by_tracker.csv").open(encoding="utf-8") as file:
        runs = {run["tracker"]: run for run in csv.DictReader(file)}
    most = max(int(run["sequences"]) for run in runs.values())
    whole = {name for name, run in runs.items() if int(run["sequences"]) == most}
    if missing := [name for name in TRACKERS if name not in whole]:
        sys.exit(f"{results} lacks runs of {', '.join(missing)}; use the command in {PAGE.name}")
    return [runs[name] for name in TRACKERS]


def table(runs: list[dict[str, str]]) -> str:
    """A row for each method, whose cells give its recoveries."""
    rows = [["Tracker", *COLUMNS, "Time ÷ CSRT's"], ["---"] * (len(COLUMNS) + 2)]
    for method, group in groupby(runs, lambda run: run["tracker"].split()[0]):
        own = list(group)
        cells = [
            " / ".join(f"{float(run[column]):.{decimals}f}" for run in own)
            for column, decimals in COLUMNS.values()
        ]
        slowest = max(float(run["mean_over_csrt"]) for run in own)
        rows.append([f"`{method}`", *cells, f"{slowest:.2f}"])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    old_table = re.compile(r"^\| Tracker \| Success .*\n(\|.*\n)*", re.MULTILINE)
    page = old_table.sub(table(read_runs(Path(sys.argv[1]))), PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")
