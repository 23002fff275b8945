"""Whether a crown is that of an uncovered head. The measures are in metres, and allow for hair."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from ..tracking.view import View
from .crowns import distinct
from .portrait import Canvas, Portrait, ends, level_distance, median
from .sighting import Sighting

CANVAS = Canvas(half_width=0.3, above=0.06, below=0.48, cell=0.01)
# Below the crown.
SKULL_ROWS, FACE_ROWS, CHEEK_ROWS = (0.0, 0.16), (0.05, 0.18), (0.13, 0.16)
NECK_ROWS, CHEST_ROWS = (0.18, 0.3), (0.3, 0.48)
CHIN = 0.23
# Behind the crown.
NOSE, NAPE = -0.2, 0.07
# Behind the face.
CHEST = -0.2, 0.18
THROAT = 0.03, 0.13

WIDTH = 0.125, 0.25
FRONTAL = 0.18  # most width of a bare head from in front
NECK = 0.06  # least width
SHOULDERS = 0.27  # likewise
LEANS = 0.0, -0.08, 0.08  # of the chest's middle from the head's
NARROWER = 0.8  # share of the head's width, at its top and at the neck
CHEEKS = 0.65  # least share of it
RIM = 0.02  # within which it touches the image's edge
RADIUS = 0.15, 0.62  # of the face's curve from side to side, for each m of its width
UPRIGHT_RADIUS = 0.5  # most, from brow to chin
OVAL = 1.2  # least ratio of the two radii, in what is as wide as a headrest
INSIDE = 0.42  # of the head's width and height, the half-axes of the face
ROUGHNESS, NOISE = 0.009, 0.003  # most by which a face departs from those curves; more for each m²
# Shares.
FREE = 0.75  # of each side
SEEN = 0.7  # of the face
GLIMPSE, SOLID = 0.25, 0.8  # of the chest that must show, and of that, be where a chest is


def find_heads(view: View, crowns: np.ndarray) -> Iterator[Sighting]:
    above: list[np.ndarray] = []  # crowns that are like a head's; what is under one is a shoulder
    for crown in distinct(view, crowns, deep=NAPE):
        if any(_is_under(view, crown, other) for other in above):
            continue
        head = Head(Portrait(view, crown, CANVAS))
        if WIDTH[0] < head.width < WIDTH[1] and head.stands_free:
            above.append(crown)
            if head.is_whole and head.is_a_dome and head.has_a_neck and head.is_on_shoulders:
                yield head.sighting()


def _is_under(view: View, crown: np.ndarray, other: np.ndarray) -> bool:
    offset = other - crown
    return bool(offset @ view.vertical > SKULL_ROWS[1] and level_distance(view, offset) < SHOULDERS)


class Head:
    def __init__(self, portrait: Portrait) -> None:
        self.portrait = portrait
        self.near = (portrait.behind > NOSE) & (portrait.behind < NAPE)
        self.skull = portrait.attached(portrait.between(self.near, -CANVAS.above, SKULL_ROWS[1]))
        face = portrait.between(self.skull, *FACE_ROWS)
        _, left, right = ends(face)
        self.width = median(right + 1 - left) * CANVAS.cell
        self.across = portrait.across - median(portrait.across[left] + portrait.across[right]) / 2
        self.columns = np.abs(self.across) < self.width / 2
        self.behind = portrait.behind - median(portrait.behind[face])

    @property
    def stands_free(self) -> bool:
        """Its sides show against something further off, if only a headrest."""
        return min(self.portrait.freedom(self.skull, steps=1 / 2)) > FREE

    @property
    def is_whole(self) -> bool:
        """In the image from top to cheeks, where a small ball would have ended."""
        portrait, widths = self.portrait, self.skull.sum(axis=1) * CANVAS.cell
        at_edge = self.skull & portrait.widened(portrait.outside, RIM, RIM)
        # One that the image's edge cuts is wide there, unlike one that just reaches it.
        is_flat = widths[widths > 0][:2].max() > NARROWER * widths.max()
        is_cut = at_edge[portrait.rows(*FACE_ROWS)].any() or (at_edge.any() and is_flat)
        has_cheeks = median(widths[portrait.rows(*CHEEK_ROWS)]) > CHEEKS * self.width
        return has_cheeks and not (is_cut or widths[0])

    @property
    def is_a_dome(self) -> bool:
        """A book is flat, a bottle curves one way, and a hand before the face is a lump on it."""
        portrait = self.portrait
        x, y = np.meshgrid(self.across, portrait.down - CHIN / 2)
        oval = np.hypot(x / self.width, y / CHIN) < INSIDE
        face = oval & self.near
        if face.sum() < SEEN * oval.sum():
            return False
        x, y, z = x[face], y[face], portrait.behind[face]
        terms = np.column_stack([x * x / 2, y * y / 2, x * y, x, y, np.ones_like(x)])
        fit = np.linalg.lstsq(terms, z, rcond=None)[0]
        across, down = fit[:2]  # curvatures, 1/m
        return bool(
            1 / RADIUS[1] < across * self.width < 1 / RADIUS[0]
            and 1 / UPRIGHT_RADIUS < down < across / (1 if self.width < FRONTAL else OVAL)
            and np.std(z - terms @ fit) < ROUGHNESS + NOISE * median(portrait.depth[face]) ** 2
        )

    @property
    def has_a_neck(self) -> bool:
        """Thicker than a headrest's posts; and narrower or set back, unlike a shoulder's arm."""
        rows = self.portrait.rows(*NECK_ROWS)
        thinnest = np.sort((self.is_body | self.is_hidden)[rows, self.columns].sum(axis=1))[1]
        level = (np.abs(self.behind) < THROAT[1])[rows, self.columns]
        middle = self.behind[rows, np.abs(self.across) < NECK / 2]
        return bool(
            thinnest * CANVAS.cell >= NECK
            and (level.mean(axis=1).min() < NARROWER or middle.min(axis=1).max() > THROAT[0])
        )

    @property
    def is_on_shoulders(self) -> bool:
        """A thing that is held up is well in front of them, or on an arm alone."""
        square = np.ones((round(NECK / CANVAS.cell),) * 2, np.uint8)  # too large for a wheel's rim
        is_broad = cv2.morphologyEx(self.is_body.view(np.uint8), cv2.MORPH_OPEN, square)
        for lean in LEANS:
            chest = self.portrait.rows(*CHEST_ROWS), np.abs(self.across - lean) < SHOULDERS / 2
            there = is_broad[chest].mean()
            if there > max(GLIMPSE, SOLID * (1 - self.is_hidden[chest].mean())):
                return True
        return False

    @cached_property
    def is_body(self) -> np.ndarray:
        return (self.behind > CHEST[0]) & (self.behind < CHEST[1])

    @cached_property
    def is_hidden(self) -> np.ndarray:
        """By a steering wheel, say, which may be too near to give readings."""
        return (self.behind <= CHEST[0]) | (self.portrait.depth == 0) | self.portrait.outside

    def sighting(self) -> Sighting:
        jaw = self.portrait.between(self.near, SKULL_ROWS[1], CHIN) & self.columns
        return Sighting.of(self.portrait, self.skull | jaw)
