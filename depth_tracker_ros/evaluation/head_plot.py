"""A driver's yaw and pitch against time, with their attention and the warnings."""

from __future__ import annotations

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.head import Alert, Attention, Head
from .plots import COLOURS, STYLE, svg
from .runs import Run

SHADES = {
    Attention.UNKNOWN: "#f1f3f5",
    Attention.AWAY: "#ffe8a3",
    Attention.DOWN: "#ffd0b5",
    Attention.COVERED: "#d0ebff",
    Attention.ABSENT: "#ced4da",
}
WARNING = "#c92a2a"


def head_plot(run: Run) -> str:
    """Of the primary target, or "" if it never has an orientation."""
    heads = [row.results[0].head or Head() for row in run.track.values()]
    if all(head.rotation is None for head in heads):
        return ""
    times = np.array([run.elapsed[frame] for frame in run.track])
    yaws, pitches = np.degrees(np.array([(head.yaw, head.pitch) for head in heads], float)).T
    nods = np.flatnonzero(np.diff([head.nods_in_60s for head in heads]) > 0) + 1
    with matplotlib.rc_context(STYLE):
        figure = Figure((11, 3.6), constrained_layout=True)
        angles, warnings = figure.subplots(2, sharex=True, gridspec_kw={"height_ratios": (3, 1)})
        angles.plot(times, yaws, color=COLOURS[0], label="yaw, to the left")
        angles.plot(times, pitches, color=COLOURS[2], label="pitch, down")
        angles.plot(times[nods], np.zeros(len(nods)), "v", color=WARNING, label="nod")
        for attention, shade in SHADES.items():
            is_so = [head.attention is attention for head in heads]
            style = {"transform": angles.get_xaxis_transform(), "label": str(attention)}
            _bars(angles, times, is_so, (0, 1), color=shade, zorder=0, **style)
        for row, alert in enumerate(Alert):
            is_so = [alert in head.warnings for head in heads]
            _bars(warnings, times, is_so, (row - 0.35, 0.7), color=WARNING)
        angles.set_ylabel("° from the usual direction")
        angles.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=8, frameon=False)
        warnings.set_yticks(range(len(Alert)), [alert.replace("_", " ") for alert in Alert])
        warnings.set(xlabel="s", ylim=(len(Alert) - 0.5, -0.5))
        warnings.margins(x=0)
        return svg(figure)


def _bars(
    axes: Axes, times: np.ndarray, is_so: list[bool], span: tuple[float, float], **style: object
) -> None:
    """A bar for each stretch, which lasts until the frame after its last."""
    edges = times.take(np.flatnonzero(np.diff([0, *is_so, 0])), mode="clip").reshape(-1, 2)
    bars = [(start, end - start) for start, end in edges]
    axes.broken_barh(bars, span, linewidth=0, **style)  # type: ignore[arg-type]
