"""What else was in view beside the target. Whatever has not moved since is not the target."""

from __future__ import annotations

import numpy as np

from ..view import View
from .appearance import Look
from .grid import Grid, Window

UNMOVED = 0.4  # radii
RULED_OUT = 6.0  # nats against a sighting that is wholly scenery
SHARES = 0.4, 0.8  # of a sighting that has not moved, between which it comes to be ruled out
STRIDE = 3  # cells


class Scenery:
    def __init__(self, view: View, target: Window) -> None:
        self._view, self._cells, self._target = view, view.whole, target

    def evidence(self, view: View, grid: Grid, look: Look, radius: float) -> float:
        """0 or less. Where the camera has moved by more than it knows, nothing matches."""
        cells = np.flatnonzero(look.layers.surface * grid.inside > 1 / 2)[::STRIDE]
        if not len(cells):
            return 0.0
        (u,), (v,) = grid.pixels(view, [look.window])
        then = self._view.places(view.points(np.array([u, v, look.depth]).T[cells]))
        box = self._target.box(self._view)
        is_target = np.abs(then - self._target.place) < (box.w / 2, box.h / 2, 2 * radius)
        change = np.abs(self._cells.depth_at(then[None])[0] - then[:, 2])
        unmoved = np.count_nonzero((change < UNMOVED * radius) & ~is_target.all(axis=1))
        return -RULED_OUT * float(np.interp(unmoved / len(cells), SHARES, (0, 1)))
