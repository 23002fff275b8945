"""The benchmark as one HTML page that needs no other file, no network and no script."""

from __future__ import annotations

import platform
from html import escape

import cv2
import numpy as np

from .. import __version__
from ..core.settings.files import dump_settings
from .gate import Verdict
from .plots import Plots
from .run_report import run_section, take_section, worst_stills
from .tables import IDENTITY, INCIDENTS, SPEED, Outcomes, Table

MOST_UNFOLDED = 3  # of our runs on a sequence; with more, each is folded away as a peer's is
GRIDS = {
    "success": "Success",
    "wrong": "Wrong",
    "strangers": "Strangers",
    "losses": "Losses",
    "IDF1": "IDF1",
    "corner px": "RMS corner error, px",
    "frames/s": "Frames a second",
}
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #212529; background: white;
  max-width: 1120px; margin: 0 auto; padding: 0 16px 48px; }
h2 { margin: 1.8em 0 0.3em; } h3 { margin: 1.6em 0 0.3em; } p { color: #495057; margin: 0.3em 0; }
nav { position: sticky; top: 0; background: white; padding: 8px 0; border-bottom: 1px solid #dee2e6;
  display: flex; flex-wrap: wrap; gap: 0 16px; font-size: 13px; max-height: 25vh; overflow: auto; }
nav label { white-space: nowrap; cursor: pointer; } nav svg { vertical-align: middle; }
.wide { overflow-x: auto; } .plot svg { width: 100%; height: auto; margin-top: 16px; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: 4px 10px; text-align: right; border-bottom: 1px solid #e9ecef; }
tr > :first-child { text-align: left; white-space: nowrap; padding-left: 0; }
th { font-size: 12px; vertical-align: bottom; }
.stills { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 10px; }
figure { margin: 0; font-size: 12px; } img { width: 100%; display: block; border-radius: 3px; }
figure:focus { grid-column: span 2; grid-row: span 2; outline: none; }
.grids { display: flex; flex-wrap: wrap; gap: 0 40px; } .grids > div { max-width: 100%; }
h4 { margin: 1em 0 0.2em; } .run summary { cursor: pointer; margin: 14px 0 6px; }
.run .stills { grid-auto-flow: dense; } .run .paths { grid-column: span 2; grid-row: span 2; }
.paths svg { width: 100%; height: auto; } figcaption { overflow-wrap: anywhere; }
.take { display: grid; grid-template-columns: repeat(3, 1fr); gap: 4px; margin-bottom: 12px; }
figcaption .wrong { color: #c92a2a; }
@media (max-width: 560px) { .stills { display: block; } figure { margin-bottom: 10px; } }
.passed { background: #ebfbee; border-left: 4px solid #2f9e44; padding: 8px 16px; }
.failures { background: #fff5f5; border-left: 4px solid #e03131; padding: 8px 32px; }
pre { background: #f8f9fa; padding: 12px; overflow-x: auto; }
"""


def report(outcomes: Outcomes, verdict: Verdict | None, command: str) -> str:
    """The page. `command` is how the benchmark was started."""
    plots = Plots(outcomes)
    hiding = (
        f'body:has(#{key}:not(:checked)) :is([id^="{key}-"], .{key}) {{ display: none; }}'
        for key in plots.keys.values()
    )
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">',
        f"<title>Depth tracker benchmark</title><style>{STYLE}{' '.join(hiding)}</style>",
        "<h1>Depth tracker benchmark</h1>",
        _legend(plots),
        _verdict(verdict) if verdict else "",
        _failures(outcomes),
        _takes(outcomes, plots),
        _incidents(outcomes) if outcomes.accuracy_columns else "",
        _accuracy(outcomes, plots) if outcomes.accuracy_columns else "",
        "<h2>Speed</h2><p>Processor time for a frame on one thread, lost frames included and "
        "decoding left out. Both ratios are to CSRT's mean.</p>",
        _table(outcomes.summary(SPEED)),
    ]
    columns = (outcomes.accuracy_columns and outcomes.accuracy_columns | INCIDENTS) | SPEED
    parts.append('<h2>On each sequence</h2><div class="grids">')
    for column, title in GRIDS.items():
        if column in columns:
            grid = outcomes.grid(columns[column])
            is_tall = len(outcomes.sequences) > len(outcomes.contenders)
            table = _table(_transposed(grid) if is_tall else grid)
            parts.append(f"<div><h4>{title}</h4>{table}</div>")
    parts.append(
        "</div><h2>Frame by frame</h2><p>Grey bands: the target is absent. While a tracker gives "
        "no box, its last one is measured. Each run lists where it was lost or wrong, in seconds "
        "from the recording's first frame. Labels are white in the stills; click one to enlarge "
        "it.</p>"
    )
    for sequence in outcomes.sequences:
        if runs := outcomes.on(sequence):
            parts.append(f"<h3>{escape(sequence.name)}</h3>")
            parts.append(f'<div class="plot">{plots.timeline(runs)}</div>')
            parts.append(worst_stills(runs, plots.keys))
            ours = [run for run in runs if run.contender.settings]
            unfolded = ours if len(ours) <= MOST_UNFOLDED else []
            parts += [run_section(r, plots.keys[r.contender.name], r in unfolded) for r in runs]
    return "\n".join([*parts, _record(outcomes, command), "</html>"])


def _verdict(verdict: Verdict) -> str:
    items = "".join(f"<li>{escape(text)}</li>" for text in verdict.causes)
    kind = "passed" if verdict.has_passed else "failures"
    listed = items and f"<ul>{items}</ul>"
    return f'<h2>Gate</h2><div class="{kind}">{escape(str(verdict))}{listed}</div>'


def _takes(outcomes: Outcomes, plots: Plots) -> str:
    sections = "".join(take_section(run, plots.keys[run.contender.name]) for run in outcomes.runs)
    return sections and (
        "<h2>Whom it took</h2><p>These recordings have no labels, so no figure can tell a swap. "
        "Here is every start, and every retake beside the last sighting before it. Keep a run as "
        f"a baseline only if each row shows the same target.</p>{sections}"
    )


def _incidents(outcomes: Outcomes) -> str:
    return (
        "<h2>Strangers and losses</h2><p>A <b>stranger</b> is a third of a second or more on "
        "something else. A <b>loss</b> is a time with no box on a target that is in view. Counts "
        "are sums over sequences, and hours are labelled ones.</p>"
    ) + _table(outcomes.summary(INCIDENTS))


def _accuracy(outcomes: Outcomes, plots: Plots) -> str:
    text = (
        "Means over sequences. <b>Success</b>: IoU above 0.5, or no box while the target is "
        "absent. <b>Wrong</b>: a box on something else. Precision, recall and F are VOT's "
        "long-term measures. <b>Recovered</b>: returns of the target after which a box was on it "
        "again, and how soon."
    )
    if IDENTITY.keys() <= outcomes.accuracy_columns.keys():
        text += " MOTA, IDF1 and the sum of identity switches are over the labels that have ids."
    if any(run.comparison and not run.is_labelled for run in outcomes.runs):
        text += " Where there are no labels, these measure agreement with the baseline's run."
    table = _table(outcomes.summary(outcomes.accuracy_columns))
    return f'<h2>Accuracy</h2><p>{text}</p>{table}<div class="plot">{plots.overview()}</div>'


def _legend(plots: Plots) -> str:
    """A tick box for each contender, which shows or hides its lines and stills."""
    entries = (
        f'<label><input type="checkbox" id="{plots.keys[name]}" checked> '
        f'<svg width="26" height="8"><path d="M0 4H26" stroke="{colour}" stroke-width="2.5" '
        f'stroke-dasharray="{" ".join(f"{1.5 * d:g}" for d in dashes) or "none"}"/></svg> '
        f"{escape(name)}</label>"
        for name, (colour, dashes) in plots.looks.items()
    )
    return f"<nav>{''.join(entries)}</nav>"


def _failures(outcomes: Outcomes) -> str:
    items = "".join(
        f"<li>{escape(f'{f.contender.name} on {f.sequence.name}: {f.cause}')}</li>"
        for f in outcomes.failures
    )
    return items and f'<h2>Failed, and left out below</h2><ul class="failures">{items}</ul>'


def _transposed(table: Table) -> Table:
    header, *rows = map(list, zip(*table, strict=True))
    return [["sequence", *header[1:]], *rows]


def _table(table: Table) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in table[1:])
    return f'<div class="wide"><table>{row("th", table[0])}{body}</table></div>'


def _record(outcomes: Outcomes, command: str) -> str:
    """What it takes to repeat the run."""
    settings = "".join(
        f"<details><summary>{escape(contender.name)}</summary>"
        f"<pre>{escape(dump_settings(contender.settings))}</pre></details>"
        for contender in outcomes.contenders
        if contender.settings
    )
    return (
        f"<h2>Settings</h2><pre>{escape(command)}</pre><p>depth_tracker_ros {__version__}, "
        f"Python {platform.python_version()}, NumPy {np.__version__}, OpenCV {cv2.__version__}, "
        f"{platform.system()} {platform.machine()}</p>{settings}"
    )
