"""What one look makes of one thing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.box import Box
from ..tracking.view import View
from .portrait import Portrait, median

POINTS = 200  # about this many are kept


@dataclass(frozen=True, eq=False)
class Sighting:
    view: View
    box: Box
    depth: float  # m
    points: np.ndarray  # (n, 3) in the world
    centre: np.ndarray
    must_move: bool  # whether its shape alone leaves a doubt
    is_legs: bool  # and nothing more

    @classmethod
    def of(
        cls, portrait: Portrait, mask: np.ndarray, *, must_move: bool = False, is_legs: bool = False
    ) -> Sighting:
        places, view = portrait.places(mask), portrait.view
        points = view.points(places[:: len(places) // POINTS + 1])
        depth = median(places[:, 2])
        return cls(view, portrait.box(mask), depth, points, points.mean(axis=0), must_move, is_legs)
