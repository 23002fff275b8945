"""Proposals: the places where the silhouette fits best."""

from __future__ import annotations

import math
from functools import reduce

import cv2
import numpy as np

from ...core.box import Box
from ..bodies import Place
from ..cells import NEIGHBOURS
from ..kalman import surprise
from ..view import View
from .appearance import Appearance
from .extent import Extent
from .grid import Window
from .layers import split
from .silhouette import NATS_PER_SCORE

SIGMAS = 3.5  # that are searched
MIN_REACH, MAX_REACH = 6, 36  # cells; the upper limit bounds the work in a frame
ONE_LAYER = 0.45  # radii of sigma in depth, beyond which a nearer and a further layer are tried
DEPTH_STEPS = 0.7, 1.5  # radii to those, at least and at most
SAME_DEPTH, ANYWHERE = 1e-3, 100.0  # m, as sigmas
ROUGH = 2.0  # cells, as a sigma
PEAKS, HOPELESS = 3, 0.9  # the most, and how far below the best score one is not worth a look

STRIP, STRIP_SAMPLES, ITSELF = (7.0, 0.5), (21, 4), slice(8, 13)  # in boxes, and in samples
LEVEL_WITH, APART = 0.2, 0.8  # heights as a sigma, and least widths, of a look-alike beside it
FRONT, FRONT_SAMPLES, LEAST_FRONT = (3.5, 0.7), 12, 1 / 16  # boxes, samples a side, their share
CLOSE_IN_FRONT = -5, -0.9  # radii; an occluder nearer to the camera than this cannot be confused


class Search:
    """For one target in one view."""

    def __init__(self, view: View, appearance: Appearance, extent: Extent) -> None:
        self._view, self._extent = view, extent
        self._grid, self._silhouette = appearance.grid, appearance.silhouette
        self._cell = [
            size / cells for size, cells in zip(extent.size, self._grid.cells, strict=True)
        ]  # m

    def around(self, place: Place, sigma: list[float], count: int = PEAKS) -> list[Place]:
        """Up to `count` places, best first, near one that is known to `sigma` (3,) metres."""
        (u, v, z), radius = place, self._extent.radius(place[2])
        spread = sigma[0] / self._cell[0], sigma[1] / self._cell[1]  # cells
        reach = [min(max(math.ceil(SIGMAS * cells), MIN_REACH), MAX_REACH) for cells in spread]
        depth = self._grid.surround(self._view, Window(place, self._extent.size), reach)
        step = min(max(sigma[2], DEPTH_STEPS[0] * radius), DEPTH_STEPS[1] * radius, z / 2)
        steps = [0, -step, step] if sigma[2] > ONE_LAYER * radius else [0]

        across, down = (
            np.square(np.arange(-cells, cells + 1, dtype=np.float32) / unit)
            for cells, unit in zip(reach, spread, strict=True)
        )
        scores = [
            self._silhouette.score_shifts(split(depth, z + dz, radius))
            - surprise(across + (down[:, None] + (dz / sigma[2]) ** 2)) / NATS_PER_SCORE
            for dz in steps
        ]
        pixels = [
            cell * focal / z for cell, focal in zip(self._cell, self._view.focal, strict=True)
        ]
        places = []
        for x, y in _peaks(reduce(np.maximum, scores), [n // 2 for n in self._grid.cells], count):
            score, dz = max(zip(scores, steps, strict=True), key=lambda pair: pair[0][y, x])
            right, lower = summit(score[y], x) - reach[0], summit(score[:, x], y) - reach[1]
            places.append((u + right * pixels[0], v + lower * pixels[1], z + dz))
        return places

    def at(self, place: Place) -> Place:
        """The best fit close to a rough place, at the same depth."""
        return self.around(place, [*(ROUGH * cell for cell in self._cell), SAME_DEPTH], count=1)[0]

    def beside(self, place: Place) -> list[Place]:
        """Look-alikes at the same depth, as far to each side as the search can reach."""
        box = Window(place, self._extent.size).box(self._view)
        region = Box.around(*box.centre, STRIP[0] * box.w, STRIP[1] * box.h)
        strip = self._view.frame.sample(region, *STRIP_SAMPLES)
        strip[:, ITSELF] = 0
        is_level = (strip > 0) & (np.abs(strip - place[2]) < self._extent.radius(place[2]))
        if np.count_nonzero(is_level) < len(strip):
            return []
        found = self.around(place, [ANYWHERE, LEVEL_WITH * self._extent.size[1], SAME_DEPTH])
        return [other for other in found if abs(other[0] - place[0]) > APART * box.w]

    def in_front(self, place: Place) -> list[Place]:
        """Whatever hides the target, or is about to, from close by."""
        box, side = Window(place, self._extent.size).box(self._view), FRONT_SAMPLES
        region = Box.around(*box.centre, FRONT[0] * box.w, FRONT[1] * box.h)  # clear of the floor
        depth = self._view.frame.sample(region, side, side)
        relief = (depth - place[2]) / self._extent.radius(place[2])
        close = (depth > 0) & (relief > CLOSE_IN_FRONT[0]) & (relief < CLOSE_IN_FRONT[1])
        if (count := np.count_nonzero(close)) < LEAST_FRONT * side**2:
            return []
        rear = np.sort(relief[close])[count * 2 // 3]
        rows, columns = np.nonzero(close & (np.abs(relief - rear) < 1))
        u = region.x + (float(columns.mean()) + 0.5) * region.w / side
        v = region.y + (float(rows.mean()) + 0.5) * region.h / side
        return [self.at((u, v, float(depth[rows, columns].mean())))]


def _peaks(score: np.ndarray, spacing: list[int], count: int) -> list[tuple[int, int]]:
    """The highest local maxima that are over `spacing` (x, y) cells apart."""
    _, highest, _, (x, y) = cv2.minMaxLoc(score)
    peaks, (wide, tall) = [(x, y)], spacing
    if count > 1:
        floor = np.float32(highest - HOPELESS)
        rest = np.where(score == cv2.dilate(score, NEIGHBOURS), score, floor)
        while len(peaks) < count:
            rest[max(y - tall, 0) : y + tall + 1, max(x - wide, 0) : x + wide + 1] = floor
            _, height, _, (x, y) = cv2.minMaxLoc(rest)
            if height <= floor:
                break
            peaks.append((x, y))
    return peaks


def summit(line: np.ndarray, index: int) -> float:
    """A peak's position between cells, from the parabola through it and its neighbours."""
    if not 0 < index < len(line) - 1:
        return index
    before, peak, after = line[index - 1 : index + 2].tolist()
    bend = before - 2 * peak + after
    return index + min(max((before - after) / (2 * bend), -1 / 2), 1 / 2) if bend < 0 else index
