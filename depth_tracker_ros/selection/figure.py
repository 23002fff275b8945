"""A figure: what hangs together under a crown, within a body's reach. Lengths are in metres."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from ..tracking.bodies import step
from .portrait import Canvas, Portrait, ends, median

CANVAS = Canvas(half_width=0.7, above=0.14, below=2.1, cell=0.02)
REACH = 0.5  # of a body and its stride, from the line under its crown
ASIDE = 0.33  # from that line, beyond which a trunk is someone else's
HIPS = 0.8  # above the floor
STOOP = 0.25, 0.8  # from the crown to the trunk
WALL_GAP = 0.08  # least between a body's outline and a wall behind it
SHADOW = 0.12  # that may lie blank beside something nearer
RIM = 0.06  # within which an end touches what hides the rest
STRAIGHT = 0.016  # within which an edge that was built keeps to a line
LEG_WIDTH = 0.07, 0.26
BOTH_LEGS = 0.42  # most width
BULGE = 0.012  # least by which the middle of something round is nearer than its sides
LEG_LENGTH = 0.25  # least that is seen of one


class Figure:
    def __init__(self, portrait: Portrait) -> None:
        self.portrait = portrait
        column = portrait.origin[1]
        self.is_cut = bool(portrait.outside[portrait.rows(-RIM, 0), column].any())  # at the top
        near = self._within_reach()
        self.mask = portrait.attached(near & ~self._neighbours(near))
        if self.is_cut:
            self.mask |= self._other_leg(near & ~self.mask)
        self.runs = portrait.runs(self.mask)
        self.length = float(portrait.down[self.runs.filled > 0].max(initial=0))

    @cached_property
    def covers(self) -> np.ndarray:
        """What is in front of it, with the shadows, and the cells that touch those."""
        portrait = self.portrait
        front = min(median(portrait.behind[self.mask]), 0) - 2 * WALL_GAP
        nearer = (portrait.behind < front) & ~self.mask
        shadows = portrait.widened(nearer, SHADOW) & (portrait.depth == 0)
        return portrait.widened(nearer | shadows, 2 * portrait.cell, portrait.cell)

    @cached_property
    def goes_on(self) -> bool:
        """Whether its lower end is out of the image, or behind something."""
        portrait = self.portrait
        lowest = self.mask[portrait.rows(self.length - RIM, self.length)].any(axis=0)
        hidden = (portrait.outside | self.covers)[portrait.rows(self.length, self.length + RIM)]
        return bool(hidden[:, lowest].any(axis=0).mean() > 1 / 2)

    def is_straight(self, start: float) -> bool:
        """On both sides, from this far below the crown: a pillar, a bin or a cabinet."""
        rows, *sides = ends(self.portrait.between(self.mask, start, self.length))
        return len(rows) * CANVAS.cell > LEG_LENGTH and all(
            _waviness(rows, side) * CANVAS.cell < STRAIGHT for side in sides
        )

    def bulge(self, stretch: slice, share: float) -> float:
        """By which the middle of a usual row is nearer than the ends of this share of it."""
        rows = np.arange(len(self.mask))[stretch]
        rows = rows[self.runs.longest[rows] > 0]
        left, middle, right = self.portrait.profiles(self.runs, rows, (-share, 0, share))
        return median((left + right) / 2 - middle)

    def has_a_groove(self, stretch: slice) -> bool:
        """Down its middle, as between legs that touch. Neither a box nor a barrel has one."""
        portrait, runs = self.portrait, self.runs
        rows = np.arange(len(runs.longest))[stretch]
        rows = rows[(runs.longest[rows] > LEG_WIDTH[1] - RIM) & (runs.longest[rows] < BOTH_LEGS)]
        columns = np.rint(runs.middle[rows] / CANVAS.cell).astype(int) + portrait.origin[1]
        centre = rows[:, None], columns[:, None] + np.arange(-2, 3)
        left, middle, right = portrait.profiles(runs, rows, (-1 / 2, 0, 1 / 2))
        ledge = np.abs(np.diff(portrait.behind[centre])).max(axis=1)  # one leg before the other
        is_groove = (
            portrait.holes[centre][:, 1:-1].any(axis=1)
            | (middle - np.maximum(left, right) > BULGE)
            | (ledge > step(portrait.depth[rows, columns]) * 2 / 3)
        )
        return bool(len(rows) * CANVAS.cell > 2 * RIM and is_groove.mean() > 1 / 2)

    def freedom(self, part: np.ndarray) -> list[float]:
        """For its left and right side, the share that shows against something further off."""
        portrait = self.portrait
        # A shadow that reaches the image's top is too narrow to be the margin at its side.
        margin = portrait.widened(~portrait.widened(~portrait.outside, SHADOW), SHADOW + RIM / 2)
        return portrait.freedom(part, self.covers | margin)

    def _within_reach(self) -> np.ndarray:
        """Near enough in depth to the body's line, and clear of a wall behind."""
        portrait, behind = self.portrait, self.portrait.behind
        line = self._stoop() * (portrait.down / ASIDE).clip(0, 1)
        is_trunk = portrait.down < (portrait.height or 0) - HIPS
        wall = np.mean([median(behind[portrait.rows(0, REACH), side]) for side in (0, -1)])
        rear = np.minimum(line + np.where(is_trunk, ASIDE, REACH), max(wall - WALL_GAP, WALL_GAP))
        return (behind > line[:, None] - REACH) & (behind < rear[:, None])

    def _stoop(self) -> float:
        """How far the trunk is behind the crown, if that is more than in anyone upright."""
        portrait, (row, column) = self.portrait, self.portrait.origin
        trunk = portrait.rows(ASIDE, HIPS), np.abs(portrait.across) < ASIDE
        own = portrait.labels[row : row + 4, column].max()
        offset = median(portrait.behind[trunk][portrait.labels[trunk] == own])
        return offset if STOOP[0] < abs(offset) < STOOP[1] else 0.0

    def _neighbours(self, near: np.ndarray) -> np.ndarray:
        """Other bodies at about the same depth."""
        portrait = self.portrait
        labels, across = portrait.labels[near], portrait.across[np.nonzero(near)[1]]
        counts = np.bincount(labels, minlength=1)
        is_aside = np.abs(np.bincount(labels, across, minlength=1)) > ASIDE * counts
        is_aside[0] = False
        row, column = portrait.origin
        own = portrait.labels[row : row + 4, column]
        is_aside[own[own < len(counts)]] = False
        aside = np.zeros_like(near)
        aside[near] = is_aside[labels]
        return aside | portrait.widened(aside, RIM, RIM) & (portrait.labels == 0)

    def _other_leg(self, rest: np.ndarray) -> np.ndarray:
        """Legs that meet above the image are two pieces."""
        portrait, cell = self.portrait, CANVAS.cell
        if median(self.mask[portrait.rows(0, LEG_LENGTH)].sum(axis=1)) * cell < LEG_WIDTH[1]:
            _, labels, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
            at_edge = rest & portrait.widened(portrait.outside, 0, RIM)
            for label in np.unique(labels[portrait.between(at_edge, -CANVAS.above, LEG_LENGTH)]):
                *_, rows, area = stats[label]
                if rows * cell > LEG_LENGTH and LEG_WIDTH[0] < area / rows * cell < LEG_WIDTH[1]:
                    return labels == label
        return np.zeros_like(rest)


def _waviness(rows: np.ndarray, columns: np.ndarray) -> float:
    """Cells within which four fifths of an edge keep to a line."""
    y, x = rows - rows.mean(), columns - columns.mean()
    return float(np.sort(np.abs(x - y * (x @ y) / (y @ y)))[len(rows) * 4 // 5])
