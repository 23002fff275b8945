"""Between two looks, a target that is in no doubt is followed by its layer of depth alone."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from ...core.box import Box
from ...core.result import Occlusion
from ..protocol import Match
from ..surface import layer_radius
from ..view import View
from .track import Track

LOOK_PERIOD = float(__import__("os").environ.get("LP", 0.21))  # s that may pass between looks
SURROUND, CELLS = 1.3, 24  # the region that is watched: its side in boxes, and in cells
MOST_CHANGE = 0.08  # of the layer's area, and of the region's side, that needs no new look
FULLEST = 0.75  # share of the region; a layer that fills more is not the target's alone


class Layer:
    """What lay about a match's box at its depth, when the network last looked."""

    def __init__(self, view: View, match: Match, track: Track) -> None:
        self._view, self._match, self._track = view, match, track
        self._radius = layer_radius(track.scale, match.depth)

    def follow(self, view: View) -> Match | None:
        """The match, moved as predicted and by one step of mean shift; None if a look is due."""
        if view.time + view.elapsed - self._view.time >= LOOK_PERIOD:
            return None
        match, track = self._match, self._track
        (u0, v0, z0), (u, v, z) = (
            at.place(track.position_at(at.time).tolist()) for at in (self._view, view)
        )
        box, depth = _moved(match.box, u - u0, v - v0), match.depth + z - z0
        (area, *middle), (known_area, *known_middle) = self._moments(view, box, depth), self._known
        if not 0 < known_area < FULLEST * CELLS**2 or abs(area / known_area - 1) > MOST_CHANGE:
            return None
        across, down = np.subtract(middle, known_middle).tolist()
        if math.hypot(across, down) > MOST_CHANGE:
            return None
        shift = u - u0 + across * SURROUND * box.w, v - v0 + down * SURROUND * box.h
        cover = match.occlusion and Occlusion(
            _moved(match.occlusion.box, *shift), match.occlusion.mask
        )
        return replace(match, box=_moved(match.box, *shift), depth=depth, occlusion=cover)

    @cached_property
    def _known(self) -> tuple[float, float, float]:
        return self._moments(self._view, self._match.box, self._match.depth)

    def _moments(self, view: View, box: Box, z: float) -> tuple[float, float, float]:
        """The layer's area in cells, and its centroid in sides of the region."""
        depth = view.frame.sample(box.scaled(SURROUND), CELLS, CELLS)
        moments = cv2.moments(cv2.inRange(depth, z - self._radius, z + self._radius), True)
        area = moments["m00"]
        return area, moments["m10"] / CELLS / (area or 1), moments["m01"] / CELLS / (area or 1)


def _moved(box: Box, across: float, down: float) -> Box:
    return Box(box.x + across, box.y + down, box.w, box.h)
