"""What else was in view beside the target. Whatever has not moved since is not the target."""

from __future__ import annotations

import numpy as np

from ..bodies import Body
from ..cells import FRAME_EDGE
from ..view import View
from .appearance import Look
from .grid import Grid, Window

UNMOVED = 0.4  # radii
RULED_OUT = 6.0  # nats against a sighting that is wholly scenery
SHARES = 0.4, 0.8  # of a sighting that has not moved, between which it comes to be ruled out
RIM = 0.08  # of a sighting; those shares are of the part that showed, or of this much
TELLING = 0.25  # of a sighting that must have showed, to tell that it is new
STRIDE = 3  # cells


class Scenery:
    def __init__(self, view: View, target: Window, body: Body | None = None) -> None:
        self._view, self._cells, self._target, self._body = view, view.whole, target, body

    def evidence(self, view: View, grid: Grid, look: Look, radius: float) -> float | None:
        """0 or less, or None if too little of the place showed to say that anything has changed.

        Where the camera has moved by more than it knows, nothing matches.
        """
        cells = np.flatnonzero(look.layers.surface * grid.inside > 1 / 2)[::STRIDE]
        if not len(cells):
            return None
        then = self._view.places(grid.points(view, look.window, look.depth, cells))
        seen, is_other = self._cells.depth_at(then[None])[0], self._was_other(then, radius)
        behind = (then[:, 2] - seen) / (UNMOVED * radius)
        unmoved = np.count_nonzero((np.abs(behind) < 1) & is_other)
        # Most of a headrest was hidden, but its rim showed, and is where it was.
        hidden = np.count_nonzero((behind >= 1) & (seen != np.float32(FRAME_EDGE)) & is_other)
        shown = len(cells) - int(hidden)
        nats = -RULED_OUT * float(np.interp(unmoved / max(shown, RIM * len(cells)), SHARES, (0, 1)))
        return nats if nats or shown > TELLING * len(cells) else None

    def _was_other(self, places: np.ndarray, radius: float) -> np.ndarray:
        """Outside the target's window, or on another body in it, like a desk behind a chair."""
        box = self._target.box(self._view)
        is_outside = np.abs(places - self._target.place) >= (box.w / 2, box.h / 2, 2 * radius)
        if not self._body:
            return is_outside.any(axis=1)
        u, v, _ = places.T[:, None].astype(np.float32)
        labels = self._cells.resample_at(self._view.bodies.labels, u, v)[0]
        return is_outside.any(axis=1) | ~np.isin(labels, (0, *self._body.labels))
