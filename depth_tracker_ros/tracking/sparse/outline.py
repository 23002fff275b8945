"""The box of what shows of a thing, to the pixel."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ...core.box import OUTWARDS, Box
from ..surface import noise_at
from .look import Look
from .spans import Pair, profiles, trimmed_span
from .window import MASK_CELLS, PERSON

SAMPLES = 128  # along a box's longer side, at most
# What a reading adds to the mask: one at the thing's depth, and one at another.
ON_LAYER, OFF_LAYER = 0.45, -0.4
LAYER_MARGIN = 0.1, 0.4  # scales: of a thing, and of a person, whose limbs swing
CORE = 0.95  # of the mask, where a reading is surely on the thing
TAILS = 0.03, 0.01  # share that may lie beyond each edge: of a thing, such as a hand; of a person
BULK = 0.4  # share of a person's fullest column that one of their trunk has
# In heights: how far a person's box may reach beyond the trunk, and its least width.
ELBOWS, NARROWEST = 0.06, 0.25
# Share that is kept of a first box's margin, and its limits in sides: into a person, and outwards.
KEPT, MOST_INSET, MOST_MARGIN = 0.5, 0.1, 0.25


def visible_box(look: Look, within: Box | None = None) -> Box:
    """The mask is coarse, so along its rim the depth decides."""
    window, frame, z = look.window, look.window.frame, look.surface
    x, y, w, h = cv2.boundingRect((look.mask > 0).view(np.uint8))
    width, height = window.box.w / MASK_CELLS, window.box.h / MASK_CELLS
    left, top = window.box.x + (x - 1 / 4) * width, window.box.y + (y - 1 / 4) * height
    rough = Box(left, top, (w + 1 / 2) * width, (h + 1 / 2) * height).intersection(frame.bounds)
    rough = rough.intersection(within or rough)
    step = math.ceil(max(rough.w, rough.h, 1) / SAMPLES)  # px; whole ones, so a still box is still
    left, top = rough.x // step * step, rough.y // step * step
    columns, rows = math.ceil(rough.w / step) + 1, math.ceil(rough.h / step) + 1
    region = Box(left, top, columns * step, rows * step)

    depth, mask = (
        frame.sample(region, columns, rows),
        window.spread(look.mask, region, columns, rows),
    )
    inner = np.sort(depth[(mask > CORE) & (depth > 0)][::4])
    near, far = inner[[len(inner) // 32, -1 - len(inner) // 32]] if len(inner) else (z, z)
    is_person = window.size == PERSON
    margin = LAYER_MARGIN[is_person] * window.scale + noise_at(z)
    is_level = (depth > near - margin) & (depth < far + margin)
    is_own = mask + np.where(is_level, ON_LAYER, OFF_LAYER * (depth > 0)) > 1 / 2
    across, down = profiles(is_own.view(np.uint8))
    (first, last), (upper, lower) = (
        trimmed_span(part, TAILS[is_person]) for part in (across, down)
    )
    if is_person:
        first, last = _without_limbs(across, (first, last), lower - upper, look.shown)
    return Box(
        left + first * step, top + upper * step, (last - first) * step, (lower - upper) * step
    )


def _without_limbs(across: list[float], span: Pair, height: float, shown: float) -> Pair:
    """A person's sides. One who is seen edge-on still gets a box of a person's width."""
    columns = np.diff(across)
    bulk = np.flatnonzero(columns >= BULK * columns.max()).tolist()
    first = max(bulk[0] - ELBOWS * height, span[0])
    last = min(bulk[-1] + 1 + ELBOWS * height, span[1])
    wanting = max(NARROWEST * height * shown**2 - (last - first), 0)
    return first - wanting / 2, last + wanting / 2


def top_part(box: Box, look: Look, metres: float) -> Box:
    """The box of only so much of the top of what is in it; all of it for 0."""
    height = metres * look.window.frame.lens.fy / look.surface
    if not 0 < height < box.h:
        return box
    top = box.y - height / 2  # a whole body's box trims its crown, so that is found first
    top = visible_box(look, within=Box(box.x - box.w, top, 3 * box.w, 3 * height / 2)).y
    return visible_box(look, within=Box(box.x - box.w, top, 3 * box.w, height))


class Framing:
    """Later boxes are drawn much as the user drew the first: with its margins, or without legs."""

    def __init__(self, look: Look, given: Box) -> None:
        own, given = visible_box(look), given.intersection(look.window.frame.bounds)
        sides = np.maximum([own.w, own.h, own.w, own.h], 1)
        outwards = OUTWARDS * np.subtract(given.edges, own.edges) / sides
        is_person = look.window.size == PERSON
        self._margins = KEPT * outwards.clip(-MOST_INSET * is_person, MOST_MARGIN)  # in sides
        self._top = 0.0  # m
        if is_person and outwards[3] < -MOST_MARGIN / 2:
            self._margins[3] = 0
            self._top = (given.edges[3] - own.y) * look.surface / look.window.frame.lens.fy

    def box(self, look: Look) -> Box:
        box = top_part(visible_box(look), look, self._top)
        return Box.from_edges(*box.edges + OUTWARDS * self._margins * (box.w, box.h, box.w, box.h))
