"""The report's plots, as SVG. A contender's lines carry ids by which the page can hide them."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, product
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..drawing.overlay import NAME_LENGTH
from .contenders import Contender
from .runs import Run
from .tables import Outcomes

COLOURS = (
    *("#1f6feb", "#e8590c", "#2b8a3e", "#c2255c", "#7048e8"),
    *("#0ca5b8", "#a0671c", "#d4a500", "#343a40", "#9098a1"),
)
DASHES = ((), (5, 2), (1.2, 1.6), (6, 2, 1.2, 2))
ABSENT = "#e9ecef"
ERROR_TICKS = (0, 5, 10, 30, 100, 300)  # px
STYLE: Any = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#868e96",
    "axes.grid": True,
    "grid.color": "#f1f3f5",
    "axes.axisbelow": True,
}

Line = tuple[np.ndarray, np.ndarray, str]  # frames, their values, and a name


class Plots:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._lines = 0
        self.looks = _looks(outcomes.contenders)
        self.keys = {contender.name: f"c{n}" for n, contender in enumerate(outcomes.contenders)}

    def overview(self) -> str:
        """Success against the IoU that it needs, and the share of frames within a centre error."""
        overlaps, distances = np.linspace(0, 1, 51), np.arange(51)
        with matplotlib.rc_context(STYLE):
            figure = Figure((11, 3.4), constrained_layout=True)
            left, right = figure.subplots(1, 2)
            for contender in self._outcomes.contenders:
                comparisons = [r.comparison for r in self._outcomes.of(contender) if r.comparison]
                if success := [[c.success(iou) for iou in overlaps] for c in comparisons]:
                    self._line(left, contender, overlaps, np.mean(success, axis=0))
                if errors := [c.centre_error[c.present] for c in comparisons if c.present.any()]:
                    near = [(error[:, None] <= distances).mean(axis=0) for error in errors]
                    self._line(right, contender, distances, np.mean(near, axis=0))
            left.set(xlabel="IoU needed", ylabel="success", xlim=(0, 1), ylim=(0, 1.02))
            right.set(xlabel="centre error allowed, px", xlim=(0, 50), ylim=(0, 1.02))
            right.set(ylabel="share of frames with a target")
            return svg(figure)

    def timeline(self, runs: list[Run]) -> str:
        """The RMS corner error and η in each frame of a sequence, as far as there are any."""
        errors = [(run.contender, *line) for run in runs for line in _errors(run)]
        etas = [(run.contender, *line) for run in runs for line in _etas(run)]
        heights = [2] * bool(errors) + [1] * bool(etas)
        if not heights:
            return ""
        with matplotlib.rc_context(STYLE):
            figure = Figure((11, 0.5 + sum(heights)), constrained_layout=True)
            grid = figure.add_gridspec(len(heights), height_ratios=heights)
            panels = grid.subplots(sharex=True, squeeze=False)[:, 0]
            for axes, lines in (panels[0], errors), (panels[-1], etas):
                for line in lines:
                    self._line(axes, *line)
            if (labelled := runs[0].comparison) and len(set(labelled.target)) == 1:
                for axes in panels:
                    axes.fill_between(
                        labelled.frame,
                        1,
                        where=~labelled.present,
                        color=ABSENT,
                        zorder=0,
                        transform=axes.get_xaxis_transform(),
                    )
            if errors:
                panels[0].set_yscale("symlog", linthresh=10)  # good and lost both stay legible
                panels[0].set_yticks(ERROR_TICKS, [*map(str, ERROR_TICKS)])
                panels[0].set(ylabel="RMS corner error, px", ylim=(0, None))
            if etas:
                panels[-1].set(ylabel="η", ylim=(-0.02, 1.02))
            panels[-1].set_xlabel("frame")
            panels[-1].set_xlim(min(min(run.track) for run in runs), max(runs[0].track) or 1)
            return svg(figure)

    def _line(
        self, axes: Axes, contender: Contender, x: np.ndarray, y: np.ndarray, name: str = ""
    ) -> None:
        colour, dashes = self.looks[contender.name]
        self._lines += 1
        known = np.pad(np.isfinite(y), 1)
        alone = np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:])  # a line would not show them
        axes.plot(
            x,
            y,
            color=colour,
            dashes=dashes,
            linewidth=1.3,
            marker=".",
            markersize=3,
            markevery=alone.tolist(),
            gid=f"{self.keys[contender.name]}-{self._lines}",
        )
        if name.isascii() and name.isalnum():  # any other may be no plain text to Matplotlib
            first = np.isfinite(y).argmax()
            gid = f"{self.keys[contender.name]}-{self._lines}-name"
            axes.text(x[first], y[first], name[:NAME_LENGTH], color=colour, va="bottom", gid=gid)


def _errors(run: Run) -> Iterator[Line]:
    """For each target."""
    if scored := run.comparison:
        for target in dict.fromkeys(scored.target):
            is_own = scored.target == target
            if np.isfinite(errors := scored.corner_error[is_own]).any():
                yield scored.frame[is_own], errors, target


def _etas(run: Run) -> Iterator[Line]:
    """For each track."""
    lines = defaultdict(list)
    for frame, (_, results) in run.track.items():
        for result in results:
            lines[result.track_id].append((frame, result.eta))
    for line in lines.values():
        frames, etas = np.array(line, float).T
        if np.isfinite(etas).any():
            yield frames, etas, ""


def _looks(contenders: list[Contender]) -> dict[str, tuple[str, tuple[float, ...]]]:
    """A colour each while they last; with more contenders, a colour a method and dashes within."""
    if len(contenders) <= len(COLOURS):
        return {c.name: (colour, ()) for c, colour in zip(contenders, COLOURS, strict=False)}
    families: dict[str, list[str]] = {}
    for contender in contenders:
        method = contender.settings.method if contender.settings else contender.name
        families.setdefault(method, []).append(contender.name)
    if max(map(len, families.values())) > len(DASHES):
        looks = cycle((colour, dashes) for dashes, colour in product(DASHES, COLOURS))
        return {contender.name: look for contender, look in zip(contenders, looks, strict=False)}
    return {
        name: (colour, dashes)
        for names, colour in zip(families.values(), cycle(COLOURS))
        for name, dashes in zip(names, DASHES, strict=False)
    }


def svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return text.getvalue()[text.getvalue().index("<svg") :]
