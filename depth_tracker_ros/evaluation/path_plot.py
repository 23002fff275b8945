"""The camera's and the targets' paths from above, as SVG."""

from __future__ import annotations

from itertools import cycle

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .plots import COLOURS, STYLE, svg
from .runs import Run
from .stretches import Kind

CAMERA, WRONG, LOST = "#343a40", "#c92a2a", "#495057"
TRACK_COLOURS = COLOURS[:8]  # the rest are the camera's greys
HEADINGS = 8  # arrows along the camera's path
LEAST_SPAN = 1.0  # m, so that a target that stands still is not blown up to its noise
MOST_NAMED = 8  # tracks in the legend


def path_plot(run: Run) -> str:
    camera, targets = run.paths.camera(), run.paths.targets()
    with matplotlib.rc_context(STYLE):
        figure = Figure((5.5, 5), constrained_layout=True)
        axes = figure.subplots()
        _draw_camera(axes, camera)
        for (track_id, path), colour in zip(targets.items(), cycle(TRACK_COLOURS)):
            _draw_target(axes, path, colour, f"track {track_id}")
        for number, stretch in enumerate(run.stretches, 1):
            path = targets.get(stretch.still.track_id, np.empty((0, 4)))
            for _, x, y, _ in path[path[:, 0] == stretch.first]:
                _mark(axes, (x, y), number, WRONG if stretch.kind is Kind.WRONG else LOST)

        middle = axes.dataLim.get_points().mean(axis=0)
        axes.update_datalim([middle - LEAST_SPAN / 2, middle + LEAST_SPAN / 2])
        axes.margins(0.1)
        axes.set_aspect("equal", "datalim")
        names = ("x", "y") if run.paths.in_world else ("to the right", "ahead")
        axes.set(xlabel=f"{names[0]}, m", ylabel=f"{names[1]}, m")
        _legend(axes)
        return svg(figure)


def _draw_camera(axes: Axes, camera: np.ndarray) -> None:
    axes.plot(*camera[:, 1:3].T, color=CAMERA, marker="o", markevery=[0], label="camera")
    posed = camera[np.isfinite(camera[:, 0])]
    _, x, y, along_x, along_y = posed[
        np.unique(np.linspace(0, len(posed) - 1, HEADINGS, dtype=int))
    ].T
    axes.quiver(x, y, along_x, along_y, color=CAMERA, alpha=0.5, scale=14, width=0.004)


def _draw_target(axes: Axes, path: np.ndarray, colour: str, name: str) -> None:
    measured = np.where(path[:, 3:] == 1, path[:, 1:3], np.nan)
    axes.plot(*path[:, 1:3].T, color=colour, linewidth=1, linestyle=":")
    axes.plot(*measured.T, color=colour, linewidth=1.6, marker="o", markevery=[0], label=name)


def _mark(axes: Axes, place: tuple[float, float], number: int, colour: str) -> None:
    axes.plot(*place, marker="x", color=colour, markersize=5)
    axes.annotate(
        str(number), place, (4, 4), textcoords="offset points", color=colour, weight="bold"
    )


def _legend(axes: Axes) -> None:
    handles = axes.get_legend_handles_labels()[0][: MOST_NAMED + 1]
    axes.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), ncol=5, frameon=False)
