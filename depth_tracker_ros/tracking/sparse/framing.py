"""The reported box of a target that is a whole body."""

from __future__ import annotations

import math

from ...core.box import Box
from ..bodies import Body
from ..cells import BLANK_MARGIN
from ..spans import Pair
from ..view import View
from .extent import Fit
from .first_box import open_sides
from .grid import Window

TAILS = 0.21, 0.18  # quantiles that bound a body's bulk: level, where arms stick out, and upright
MORE = 0.1  # share of that bulk which its box adds on each side
RIM = 0.5  # cells that a sensor loses along an outline
TIGHT = 0.08  # log ratio by which a first box may be smaller and still mean the whole body
MOST_SLIMMING = 0.18  # log ratio; beyond it a body is wider than its first box because it turned
FEET = 0.1  # log ratio by which it may be taller, for what was taken away with the floor
ARMS = 0.35  # of the first box's height: the width up to which it is taken to allow for limbs
WIDENING = 0.85  # share of that allowance that is granted
SIDEWAYS, HAIR = 0.4, 0.8  # shares of the first box's overhang that are kept: level, and on top
MEMORY = 10.0  # s in which the first box gives way to the body


class Framing:
    """The box of a body: its bulk, less outstretched limbs, framed as the user framed it."""

    def __init__(self, view: View, box: Box, window: Window, body: Body | None) -> None:
        metres = [window.place[2] / focal for focal in view.focal]  # in a pixel
        self._size = box.w * metres[0], box.h * metres[1]
        self._is_open, self._time = open_sides(view, window.box(view)), view.time
        self._offset, self._rounding = [0.0, 0.0], [(0.0, 0.0), (0.0, 0.0)]  # m, and pixels
        if not body:
            return
        for axis, (start, end) in enumerate([(box.x, box.x + box.w), (box.y, box.y + box.h)]):
            (low, high), cuts = _bulk(view, body, axis), body.cuts.edges[axis]
            overhang = min(start - low, 0), max(end - high, 0)
            if axis == view.upright and not cuts[view.top_end]:  # dark hair returns no reading
                self._offset[axis] = HAIR * overhang[view.top_end] * metres[axis]
            elif axis != view.upright and not any(cuts):
                self._offset[axis] = SIDEWAYS * sum(overhang) * metres[axis]
            # The first box knows better than the cells where within one of them an edge lies.
            low, high = self._framed(view, body, axis)
            if max(abs(start - low), abs(end - high)) <= view.cells.size[axis]:
                self._rounding[axis] = start - low, end - high

    def box(self, view: View, fit: Fit) -> Box:
        spans = [self._framed(view, fit.body, axis) for axis in (0, 1)]
        level = 1 - view.upright
        spans[level] = _into_the_margin(view, fit, level, spans[level])
        (left, right), (top, bottom) = spans
        return Box(left, top, right - left, bottom - top)

    def _framed(self, view: View, body: Body, axis: int) -> Pair:
        kept, pixels = math.exp((self._time - view.time) / MEMORY), view.focal[axis] / body.place[2]
        (low, high), (before, after) = _bulk(view, body, axis), self._rounding[axis]
        scale = math.exp(kept * self._pull(view, body, axis, (high - low) / pixels))
        # Feet are often left out of a box, so its height changes below.
        anchor = (low, high)[view.top_end] if axis == view.upright else (low + high) / 2
        moved = anchor + kept * self._offset[axis] * pixels
        return moved + scale * (low - anchor) + before, moved + scale * (high - anchor) + after

    def _pull(self, view: View, body: Body, axis: int, bulk: float) -> float:
        """The log ratio by which the first box changes a `bulk` of so many metres."""
        is_upright, given = axis == view.upright, self._size[axis]
        if given > bulk:
            if any(body.cuts.edges[axis]):
                return 0.0
            if is_upright:
                return min(math.log(given / bulk), FEET)
            return WIDENING * max(math.log(min(given, ARMS * self._size[view.upright]) / bulk), 0)
        if self._is_open[axis]:  # the first box could hold only a part
            return 0.0
        shortfall = min(math.log(given / bulk) + TIGHT, 0)
        return shortfall if is_upright else max(shortfall, -MOST_SLIMMING)


def _bulk(view: View, body: Body, axis: int) -> Pair:
    (low, high), (first, last) = body.span(axis, TAILS[axis == view.upright]), body.bounds[axis]
    more, rim = MORE * (high - low), RIM * view.cells.size[axis]
    return max(low - more, first - rim), min(high + more, last + rim)


def _into_the_margin(view: View, fit: Fit, axis: int, span: Pair) -> Pair:
    """A body that the image's blank margin cuts goes on in it."""
    (low, high), (is_first_cut, is_last_cut) = span, fit.body.cuts.edges[axis]
    whole = fit.window.size[axis] * view.focal[axis] / fit.body.place[2]
    if is_first_cut and low < BLANK_MARGIN * view.pixels[axis]:
        return min(low, high - whole), high
    if is_last_cut and high > (1 - BLANK_MARGIN) * view.pixels[axis]:
        return low, max(high, low + whole)
    return span
