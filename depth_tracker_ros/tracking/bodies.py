"""Bodies: the connected surfaces that are left when the ground is taken away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.box import Box
from .cells import Cells
from .spans import Pair, profiles, trimmed_span
from .surface import Depth

GROUND = np.iinfo(np.uint16).max  # a label
# Neighbouring cells are one surface if their depths differ by less than this, in m, m/m and m/m².
GAP, SLOPE, NOISE = 0.03, 0.02, 0.005
MIN_CELLS = 12
SHADOW = 3  # cells that may lie blank between a body and what covers it
RIM = 2  # cells; an edge is cut if most of the body this close to it touches a cover
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_AROUND = np.ones((2 * SHADOW + 1, 2 * SHADOW + 1), np.uint8)

Place = tuple[float, float, float]  # u and v in pixels, and depth in metres


class _Images(NamedTuple):
    cells: Cells
    labels: np.ndarray
    solid_depth: np.ndarray  # infinite on the ground and in holes


class Bodies:
    def __init__(self, cells: Cells, ground: np.ndarray) -> None:
        depth = cells.depth
        self.solid_depth = solid_depth = np.where((depth > 0) & ~ground, depth, np.float32(np.inf))
        # A cell that lies a step behind a neighbour is left out, which parts the two surfaces.
        joined = solid_depth < cv2.erode(solid_depth, _CROSS) + step(depth)
        _, self.labels, stats, centroids = cv2.connectedComponentsWithStats(
            joined.view(np.uint8), connectivity=4, ltype=cv2.CV_16U
        )
        depth_sums = np.bincount(self.labels.ravel(), depth.ravel())
        self.labels[ground] = GROUND
        images = _Images(cells, self.labels, solid_depth)
        self.by_label: dict[int, Body] = {}
        for label in (np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= MIN_CELLS) + 1).tolist():
            *rect, count = stats[label].tolist()
            place = *cells.pixel(*centroids[label].tolist()), depth_sums.item(label) / count
            self.by_label[label] = Body(images, (label,), rect, count, place)

    def __iter__(self) -> Iterator[Body]:
        return iter(self.by_label.values())


def step(depth: Depth) -> Depth:
    return GAP + depth * (SLOPE + NOISE * depth)


class Cuts(NamedTuple):
    """Where a body may go on, behind something nearer or out of the image."""

    edges: tuple[tuple[bool, bool], tuple[bool, bool]]  # left and right; top and bottom
    is_covered: bool  # whether anything nearer touches it


class Body:
    is_rest = False  # whether it is only what another track leaves of a surface

    def __init__(
        self,
        images: _Images,
        labels: tuple[int, ...],
        rect: Sequence[int],
        count: int,
        place: Place,
    ) -> None:
        """`count` cells with these `labels` lie in `rect` (x, y, w, h), around a `place`."""
        self._images, self._cells, self._rect, self._count = images, images.cells, rect, count
        self.labels, self.label, self.place = labels, labels[0], place
        across, down = (place[2] * angle for angle in images.cells.angles)  # m in a cell
        self.size = rect[2] * across, rect[3] * down  # m
        self.area = count * across * down  # m²

    @cached_property
    def mask(self) -> np.ndarray:
        """Over its rectangle."""
        return self._crop(self._images.labels) == self.label

    @cached_property
    def bounds(self) -> tuple[Pair, Pair]:
        """Left and right, and top and bottom, in pixels."""
        x, y, w, h = self._rect
        left, top = self._cells.pixel(x - 1 / 2, y - 1 / 2)
        right, bottom = self._cells.pixel(x + w - 1 / 2, y + h - 1 / 2)
        return (left, right), (top, bottom)

    def span(self, axis: int, tail: float) -> Pair:
        """Its ends in pixels along an axis of the image, by `trimmed_span`."""
        low, high = trimmed_span(self._profiles[axis], tail)
        start, cell = self.bounds[axis][0], self._cells.size[axis]
        return start + low * cell, start + high * cell

    def share_inside(self, box: Box) -> float:
        return np.count_nonzero(self.mask[self._cells_in(box)]) / self._count

    def part_at(self, depth: float, sigma: float) -> Place:
        """The middle of what lies about this deep."""
        offsets = (self._crop(self._cells.depth) - depth) / sigma
        return self._middle(self.mask / (1 + np.square(offsets)) ** 2, self.place[2])

    def joined(self, other: Body) -> Body:
        """One body of two pieces."""
        corners = [(x, y, x + w, y + h) for x, y, w, h in (self._rect, other._rect)]
        (left, top, _, _), (_, _, right, bottom) = map(min, *corners), map(max, *corners)
        count = self._count + other._count
        share = other._count / count
        u, v, z = (a + share * (b - a) for a, b in zip(self.place, other.place, strict=True))
        rect = left, top, right - left, bottom - top
        whole = Body(self._images, self.labels + other.labels, rect, count, (u, v, z))
        whole.mask = np.zeros((bottom - top, right - left), bool)
        for piece, (x, y, x_end, y_end) in zip((self, other), corners, strict=True):
            whole.mask[y - top : y_end - top, x - left : x_end - left] |= piece.mask
        return whole

    def without(self, box: Box) -> Body | None:
        """What is left when something else takes a box of it."""
        mask = self.mask.copy()
        mask[self._cells_in(box)] = False
        if (count := np.count_nonzero(mask)) < MIN_CELLS:
            return None
        x, y, w, h = cv2.boundingRect(mask.view(np.uint8))
        place = self._middle(mask, float(self._crop(self._cells.depth)[mask].mean()))
        rect = self._rect[0] + x, self._rect[1] + y, w, h
        rest = Body(self._images, self.labels, rect, int(count), place)
        rest.mask, rest.is_rest = mask[y : y + h, x : x + w], True
        return rest

    @cached_property
    def cuts(self) -> Cuts:
        cells, (x, y, w, h), z = self._cells, self._rect, self.place[2]
        left, top = max(x - SHADOW, 0), max(y - SHADOW, 0)
        around = np.s_[top : y + h + SHADOW, left : x + w + SHADOW]
        covers = self._images.solid_depth[around] < z - step(z)
        covers &= self._images.labels[around] != self.label
        is_covered = bool(np.count_nonzero(covers))
        rows, columns = cells.depth.shape
        if cells.in_margin[around][0, 0] or cells.in_margin[around][-1, -1]:
            covers |= cells.blank[around]
        elif not is_covered and min(x, y, columns - x - w, rows - y - h) >= SHADOW:
            return Cuts(((False, False), (False, False)), False)

        # Beyond `around` there is either nothing within reach, or the image's edge.
        near_cover = cv2.dilate(covers.view(np.uint8), _AROUND, borderValue=(1,)).view(bool)
        touching = self.mask & near_cover[y - top : y - top + h, x - left : x - left + w]

        def is_cut(rim: slice | tuple[slice, slice]) -> bool:
            return bool(2 * np.count_nonzero(touching[rim]) > np.count_nonzero(self.mask[rim]))

        sides = is_cut(np.s_[:, :RIM]), is_cut(np.s_[:, -RIM:])
        return Cuts((sides, (is_cut(np.s_[:RIM]), is_cut(np.s_[-RIM:]))), is_covered)

    @cached_property
    def _profiles(self) -> list[list[float]]:
        return profiles(self.mask.view(np.uint8))

    def _crop(self, image: np.ndarray) -> np.ndarray:
        x, y, w, h = self._rect
        return image[y : y + h, x : x + w]

    def _middle(self, weights: np.ndarray, depth: float) -> Place:
        column, row = (
            float(sums @ np.arange(len(sums)) / sums.sum())
            for sums in (weights.sum(0), weights.sum(1))
        )
        return *self._cells.pixel(self._rect[0] + column, self._rect[1] + row), depth

    def _cells_in(self, box: Box) -> tuple[slice, slice]:
        origin, (across, down) = self._cells.box, self._cells.size
        left = (box.x - origin.x) / across - self._rect[0]
        top = (box.y - origin.y) / down - self._rect[1]
        rows = slice(max(round(top), 0), max(round(top + box.h / down), 0))
        return rows, slice(max(round(left), 0), max(round(left + box.w / across), 0))
