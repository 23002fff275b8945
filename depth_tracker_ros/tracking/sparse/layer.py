"""Between two looks, a target that is in no doubt is followed by its layer of depth alone."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import cv2

from ...core.box import Box
from ...core.result import Occlusion
from ..cells import FRAME_EDGE
from ..protocol import Match
from ..surface import layer_radius
from ..view import View
from .track import Track

LOOK_PERIOD = 0.21  # s that may pass between looks
SURROUND, CELLS = 1.3, 24  # the region that is watched: its side in boxes, and in cells
MOST_CHANGE = (
    0.08  # of the layer's area and radius, and of the region's side, that needs no new look
)
FULLEST = 0.75  # share of the region; a layer that fills more is not the target's alone


class _Moments(NamedTuple):
    """In cells: the layer's area and centroid, and the area of what is nearer."""

    area: float
    column: float
    row: float
    cover: float
    depth: float  # its mean, in radii of the layer behind its front

    def is_like(self, known: _Moments) -> bool:
        moved = math.hypot(self.column - known.column, self.row - known.row) / CELLS
        return (
            0 < known.area < FULLEST * CELLS**2
            and max(abs(self.area / known.area - 1), moved, abs(self.depth - known.depth))
            <= MOST_CHANGE
            and self.cover - known.cover <= MOST_CHANGE / 2 * known.area
        )


class Layer:
    """What lay about a match's box at its depth, when the network last looked."""

    def __init__(self, view: View, match: Match, track: Track) -> None:
        self._view, self._match, self._track = view, match, track
        self._radius = layer_radius(track.scale, match.depth)
        self._known = self._moments(view, match.box, match.depth)

    def follow(self, view: View) -> Match | None:
        """The match, moved as predicted and by one step of mean shift; None if a look is due."""
        if view.time + view.elapsed - self._view.time >= LOOK_PERIOD:
            return None
        match, track = self._match, self._track
        (u0, v0, z0), (u, v, z) = (
            at.place(track.position_at(at.time).tolist()) for at in (self._view, view)
        )
        # In whole cells, so that what is still is sampled as before.
        width, height = (SURROUND * side / CELLS for side in (match.box.w, match.box.h))
        across, down = round((u - u0) / width), round((v - v0) / height)
        box, depth = _moved(match.box, across * width, down * height), match.depth + z - z0
        now, known = self._moments(view, box, depth), self._known
        if not now.is_like(known):
            return None
        track.held = view.time
        shift = (across + now.column - known.column) * width, (down + now.row - known.row) * height
        cover = match.occlusion and Occlusion(
            _moved(match.occlusion.box, *shift), match.occlusion.mask
        )
        return replace(match, box=_moved(match.box, *shift), depth=depth, occlusion=cover)

    def _moments(self, view: View, box: Box, z: float) -> _Moments:
        depth, near = view.frame.sample(box.scaled(SURROUND), CELLS, CELLS), z - self._radius
        moments = cv2.moments(is_on := cv2.inRange(depth, near, z + self._radius), True)
        area, cover = moments["m00"], cv2.countNonZero(cv2.inRange(depth, FRAME_EDGE, near))
        column, row = (moments[name] / (area or 1) for name in ("m10", "m01"))
        return _Moments(area, column, row, cover, (cv2.mean(depth, is_on)[0] - near) / self._radius)


def _moved(box: Box, across: float, down: float) -> Box:
    return Box(box.x + across, box.y + down, box.w, box.h)
