"""Where a target stood when it was chosen. When it leaves, the camera sees through that place.

This holds a chair at a desk, whose body and looks change as the two join and part.
"""

from __future__ import annotations

import math

import numpy as np

from ..bodies import Place
from ..cells import FRAME_EDGE
from ..view import View
from .appearance import Appearance
from .grid import Window
from .scenery import UNMOVED

SAMPLES = 100  # most points of its surface that are watched
TELLING = 0.1  # share of them that must be uncovered, for a view to tell anything
STILL, INTACT, VACATED = 0.1, 0.2, 0.5  # shares of those that the camera sees through
PAUSE = 0.2  # s on the spot that do not yet show it to be at rest
INERTIA = 10.0  # times as long as it has rested, for which a thing is expected to stay
REACTION = 0.03  # s in which it may have set off, even if it has just been seen
MOST_SURPRISE = 8.0  # nats
AWAY = 0.3, 0.5  # widths, heights or thicknesses, between which a place comes to be another
THICKNESS = 1.5  # radii


class Spot:
    def __init__(self, view: View, appearance: Appearance, radius: float) -> None:
        grid, window, layers = appearance.grid, appearance.window, appearance.first
        cells = np.flatnonzero(layers.surface * grid.inside > 1 / 2)
        cells = cells[:: len(cells) // SAMPLES + 1]
        self._surface = grid.points(view, window, window.place[2] + radius * layers.relief, cells)
        self._centre, self._size, self._radius = view.point(window.place), window.size, radius
        self._chosen = self._confirmed = view.time
        self.place = window.place  # of its centre, in the last view that was watched
        self._seen_through = math.nan  # in that view; NaN if it told nothing
        # Once vacated it tells nothing, and a wall on the target's own layer is never seen through.
        self._is_void = appearance.is_backed or not len(cells)

    @property
    def is_intact(self) -> bool:
        """Whether the surface shows where it was, but for a rim that the pose's error takes."""
        return not self._is_void and self._seen_through < INTACT

    def watch(self, view: View) -> None:
        if self._is_void:
            return
        u, v, z = view.places(self._surface).T[:, None].astype(np.float32)
        behind = (view.frame.sample_at(u, v, FRAME_EDGE) - z) / (UNMOVED * self._radius)
        uncovered, through = np.count_nonzero(behind > -1), np.count_nonzero(behind > 1)
        self._seen_through = (
            float(through / uncovered) if uncovered > TELLING * z.size else math.nan
        )
        self._is_void = self._seen_through > VACATED
        self.place = view.place(self._centre)
        if self.is_intact:
            self._confirmed = view.time

    def yield_to(self, view: View, place: Place) -> None:
        """The target was taken to be at this place. If that is beside or before it, it has left."""
        if not self._is_void:
            aside, behind = self._offset(view, place)
            self._is_void = max(aside, -behind) > 1

    def holds(self, view: View, place: Place) -> bool:
        """Whether a target that is seen at this place has not moved."""
        if not (self.is_intact and self._seen_through < STILL):
            return False
        aside, behind = self._offset(view, place)
        return max(aside, behind) < AWAY[1] and behind * THICKNESS > -UNMOVED

    def log_odds(self, view: View, place: Place) -> float:
        """0 or less: of its having left for a place. What comes straight on hides its own spot."""
        if self._is_void or (rested := self._confirmed - self._chosen - PAUSE) <= 0:
            return 0.0
        surprise = math.log1p(INERTIA * rested / (view.time - self._confirmed + REACTION))
        away = float(np.interp(max(self._offset(view, place)), AWAY, (0, 1)))
        return -min(surprise, MOST_SURPRISE) * away

    def _offset(self, view: View, place: Place) -> tuple[float, float]:
        """How far a place is to one side, in widths or heights, and behind, in thicknesses."""
        box = Window(self.place, self._size).box(view)
        across, down, deep = (a - b for a, b in zip(place, self.place, strict=True))
        return max(abs(across) / box.w, abs(down) / box.h), deep / (THICKNESS * self._radius)
