"""A frame for next to nothing: a rigid thing whose surroundings have only shifted is as it was."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from ...core.box import Box
from ...core.frame import MAX_RANGE
from ..bodies import Place
from ..cells import FRAME_EDGE
from ..protocol import Match
from ..view import View
from .grid import Grid, Window
from .search import summit
from .sighting import Sighting

MARGIN, REACH = 4, 5  # cells of context, and of shift from the prediction
DEEP = 1.5  # radii beyond which all that is nearer, or further, looks alike
COVERED = 0.04  # share of the target that may have gone: a creeping cover can pass for a shift
CHANGED = 0.2  # mean square change for each of the target's cells, over DEEP²


class Glance:
    """What the last full frame showed around a target, and what was reported of it."""

    def __init__(self, view: View, grid: Grid, sighting: Sighting, match: Match) -> None:
        self._grid, self._window, self._match = grid, sighting.window, match
        self._radius = sighting.track.extent.radius(sighting.window.place[2])
        self._before = self._relief(view, sighting.window.place, MARGIN)

    def follow(self, view: View, expected: Place) -> tuple[Place, Match] | None:
        """Where it is now, unless anything has changed that deserves a full frame."""
        relief, (across, down) = self._relief(view, expected, MARGIN + REACH), self._grid.cells
        change = cv2.matchTemplate(relief, self._before, cv2.TM_SQDIFF)
        least, _, (x, y), _ = cv2.minMaxLoc(change)
        if (
            least > CHANGED * DEEP**2 * across * down
            or max(abs(x - REACH), abs(y - REACH)) == REACH
        ):
            return None

        now = relief[y : y + down + 2 * MARGIN, x : x + across + 2 * MARGIN]
        was_on_layer, is_on_layer = np.abs(self._before) < DEEP, np.abs(now) < DEEP
        if np.count_nonzero(was_on_layer) - np.count_nonzero(is_on_layer) > COVERED * across * down:
            return None
        on_layer = was_on_layer & is_on_layer
        receded = cv2.mean(now - self._before, on_layer.view(np.uint8))[0] * self._radius
        box = Window(expected, self._window.size).box(view)
        place = (
            expected[0] + (summit(-change[y], x) - REACH) * box.w / across,
            expected[1] + (summit(-change[:, x], y) - REACH) * box.h / down,
            expected[2] + receded,
        )
        return place, self._moved_to(place)

    def _relief(self, view: View, place: Place, margin: int) -> np.ndarray:
        region = self._grid.widened(view, Window(place, self._window.size), [margin, margin])
        depth = view.frame.sample(*region, FRAME_EDGE)
        depth[depth == 0] = MAX_RANGE
        return ((depth - np.float32(place[2])) / np.float32(self._radius)).clip(-DEEP, DEEP)

    def _moved_to(self, place: Place) -> Match:
        (u, v, z), (u0, v0, z0), match = place, self._window.place, self._match

        def moved(box: Box) -> Box:
            scale = z0 / z
            return Box(
                u + (box.x - u0) * scale, v + (box.y - v0) * scale, box.w * scale, box.h * scale
            )

        occlusion = match.occlusion and replace(match.occlusion, box=moved(match.occlusion.box))
        return replace(match, box=moved(match.box), depth=z, occlusion=occlusion)
