"""Between two looks, a target is followed by its layer of depth alone, with mean shift."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from ...core.box import Box
from ...core.result import Occlusion
from ..cells import FRAME_EDGE
from ..protocol import Match
from ..surface import layer_radius
from ..view import View
from .rest import Rest
from .track import Track

SURROUND, CELLS = 1.3, 24  # the region that is watched: its side in boxes, and in cells
MOST_CHANGE = 0.08  # of the layer's area and radius, and of the region's side
FULLEST = 0.75  # share of the region; a layer that fills more is not the target's alone
_COLUMN_AND_ROW = np.indices((CELLS, CELLS), np.float32).T.copy()  # of each cell


class _Moments(NamedTuple):
    """In cells: the layer's area and centroid, and the area of what is nearer."""

    area: float
    column: float
    row: float
    cover: float
    behind: float  # m from the depth that was expected to its mean

    def is_like(self, known: _Moments) -> bool:
        return (
            0 < known.area < FULLEST * CELLS**2
            and abs(self.area - known.area) <= MOST_CHANGE * known.area
            and self.cover - known.cover <= MOST_CHANGE / 2 * known.area
        )


class Layer:
    """What lay about a match's box at its depth, when the network last looked."""

    def __init__(self, view: View, match: Match, track: Track, rest: Rest) -> None:
        self._match, self._track, self._rest = match, track, rest
        self._radius = layer_radius(track.scale, match.depth)
        self._region = match.box.scaled(SURROUND)
        self._cell = self._region.w / CELLS, self._region.h / CELLS  # px
        self._known = self._moments(view, 0, 0, match.depth)
        self._place = view.place(track.filter.position)

    def follow(self, view: View) -> Match | None:
        """The match, moved as predicted and by a step of mean shift. None if more has changed."""
        match, known, (width, height) = self._match, self._known, self._cell
        (u0, v0, z0), (u, v, z) = self._place, view.place(self._track.position_at(view.time))
        # In whole cells, so that what is still is sampled as before.
        across, down, depth = (
            round((u - u0) / width),
            round((v - v0) / height),
            match.depth + z - z0,
        )
        now = self._moments(view, across, down, depth)
        right, lower, behind = (
            now.column - known.column,
            now.row - known.row,
            now.behind - known.behind,
        )
        moved = max(abs(right) / CELLS, abs(lower) / CELLS, abs(behind) / self._radius)
        if moved > MOST_CHANGE or not now.is_like(known):
            return None
        shift, depth = ((across + right) * width, (down + lower) * height), depth + behind
        self._track.held = view.time
        cover = match.occlusion and Occlusion(
            _moved(match.occlusion.box, *shift), match.occlusion.mask
        )
        box, is_still = _moved(match.box, *shift), self._rest.holds(view, depth)
        return Match(box, depth, match.confidence, match.eta, cover, match.to_whole, is_still)

    def _moments(self, view: View, across: int, down: int, z: float) -> _Moments:
        """Of the region, so many cells from where it was."""
        region = _moved(self._region, across * self._cell[0], down * self._cell[1])
        depth, near = view.frame.sample(region, CELLS, CELLS), z - self._radius
        is_on = cv2.inRange(depth, near, z + self._radius)
        area, (column, row, *_) = cv2.countNonZero(is_on), cv2.mean(_COLUMN_AND_ROW, is_on)
        cover = cv2.countNonZero(cv2.inRange(depth, FRAME_EDGE, near))
        return _Moments(area, column, row, cover, cv2.mean(depth, is_on)[0] - z if area else 0)


def _moved(box: Box, across: float, down: float) -> Box:
    return Box(box.x + across, box.y + down, box.w, box.h)
