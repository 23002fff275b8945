"""Whether a target is still where it was chosen. Once it has left, the camera sees through there.

An outline wavers as a chair joins its desk or is covered, and a filter reads that as speed.
"""

from __future__ import annotations

import numpy as np

from ..cells import FRAME_EDGE
from ..surface import layer_radius
from ..view import View
from .detection import Detection

SAMPLES = 100  # most points of its first surface that are watched
STILL, VACATED = 0.1, 0.5  # shares of the uncovered ones that the camera sees through


class Rest:
    def __init__(self, first: Detection) -> None:
        look, (x, y, w, h) = first.look, first.look.window.box
        depth = look.window.depth(len(look.mask))
        self._radius = layer_radius(first.scale, look.surface)
        rows, columns = np.nonzero(
            (look.mask > 0.9) & (np.abs(depth - look.surface) < self._radius)
        )
        cells = len(depth)
        places = np.column_stack(
            [x + (columns + 0.5) * w / cells, y + (rows + 0.5) * h / cells, depth[rows, columns]]
        )
        self._surface = first.view.points(places[:: len(places) // SAMPLES + 1])

    def holds(self, view: View, depth: float) -> bool:
        """The target shows in this view, at this depth."""
        if not len(self._surface):
            return False
        u, v, z = view.places(self._surface).T[:, None].astype(np.float32)
        behind = (view.frame.sample_at(u - 0.5, v - 0.5, FRAME_EDGE) - z) / (self._radius / 2)
        uncovered, through = np.count_nonzero(behind > -1), np.count_nonzero(behind > 1)
        if through > VACATED * uncovered:
            self._surface = self._surface[:0]
        # What comes straight on hides its own spot.
        return bool(through < STILL * uncovered and depth > z.mean() - self._radius / 2)
