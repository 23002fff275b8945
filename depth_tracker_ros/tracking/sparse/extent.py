"""A thing's physical size, and the whole of it from the part that shows."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..bodies import Body, Place
from ..spans import Pair
from ..surface import layer_radius
from ..view import View
from .grid import Window

LIMBS = 0.06  # share of a body's surface on each side that does not count towards its size
FILL = 0.75  # share of its window that a thing fills, until that is measured
SLIMMEST = 0.27  # of the longer side: the least room that a thing takes as it turns or strides
GIRTH = 1.5  # of the shorter side; a tall thing is no thicker than this

WIDTH_SIGMA, HEIGHT_SIGMA, AREA_SIGMA = 0.17, 0.08, 0.22  # of a log ratio
AREA_SLACK = 1.3  # times its area that shows, before any is taken to be hidden
POSTURE = 1.0  # misfit of any width that a thing takes with no change of area
STRIDE = 0.25  # of the height, added to both widths of that ratio, as limbs change a slim one most
UNMEASURED = 3.0  # times those sigmas, for growth along a side that was never seen whole
STILL_GROWING = 1.05  # times the size; such a side stays open while it measures more
MEMORY, AREA_MEMORY, USUAL_MEMORY = 0.25, 0.6, 3.0  # s

LIMB_AREA, LIMB_REACH = 0.3, 1.5  # of the body's area, and radii: a piece that its bounds enclose
PIECE_GAP = 0.2  # sides between a body and a piece beyond its bounds
PIECE_WIDTH = 0.17  # of the body's, below which such a piece is a string or a pole
PIECE_ROOM = 1.3  # times the thing's size, which the two together may span


class Fit(NamedTuple):
    """A body, taken for what shows of one thing."""

    body: Body
    window: Window
    shift: Pair  # m from the middle of what shows to that of the window
    showing: float  # share of the window that the body spans
    misfit: float  # squared Mahalanobis distance of the window's size from the thing's


class Extent:
    def __init__(self, size: Pair, is_open: tuple[bool, bool] = (False, False)) -> None:
        """`size` is in metres, across the image and down it. An open side may be longer."""
        self.size, self.is_open = size, is_open
        self.area = FILL * math.prod(size)  # m² of surface
        self._watched = 0.0  # s
        self._keep(size)

    def radius(self, depth: float) -> float:
        """How far from its mean depth the surface may lie."""
        return layer_radius(self._girth, depth)

    def centre(self, view: View, body: Body, expected: Place) -> Place:
        """Roughly, and cheaply: what is cut off may lie on whichever side suits the `expected`."""
        (u, v, z), (fx, fy) = body.place, view.focal
        across = abs(self.size[0] - body.size[0]) / 2 * fx / z
        down = abs(self.size[1] - body.size[1]) / 2 * fy / z
        return u + _within(expected[0] - u, across), v + _within(expected[1] - v, down), z

    def fit(self, view: View, body: Body, expected: Place) -> Fit:
        """True edges place the window. Between two cut ones it stays near the `expected` place."""
        body = self._with_pieces(view, body)
        cuts, z, level = body.cuts.edges, body.place[2], 1 - view.upright
        spans = [body.span(axis, LIMBS) for axis in (0, 1)]
        visible = [(high - low) * z / f for (low, high), f in zip(spans, view.focal, strict=True)]
        known = list(self.size)
        if any(cuts[level]):  # a stride does not go on behind the cover
            known[level] = min(known[level], self.room[level])
        shares = [min(visible[i] / known[i], 1) if any(cuts[i]) else 1 for i in (0, 1)]
        # A trailing leg spans the window of someone who is mostly behind the cover already.
        by_area = AREA_SLACK * body.area / shares[view.upright] / self.area
        if cuts[level][0] != cuts[level][1] and by_area < shares[level]:
            (low, high), seen = spans[level], by_area * known[level] * view.focal[level] / z
            spans[level] = (low, low + seen) if cuts[level][0] else (high - seen, high)
            visible[level], shares[level] = by_area * known[level], by_area

        size, shift, centre = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]
        for i, (is_first_cut, is_last_cut) in enumerate(cuts):
            # A head above a screen is narrow, but its owner is not.
            trust = 0 if is_first_cut or is_last_cut else shares[1 - i]
            size[i] = max(visible[i], known[i] + trust * (visible[i] - known[i]))
            middle, slack, pixels = sum(spans[i]) / 2, (size[i] - visible[i]) / 2, view.focal[i] / z
            if is_first_cut == is_last_cut:
                shift[i] = _within((expected[i] - middle) / pixels, slack)
            else:
                shift[i] = slack if is_last_cut else -slack
            centre[i] = middle + shift[i] * pixels
        showing = shares[0] * shares[1]
        area = math.log(body.area / showing / self.area) / AREA_SIGMA
        misfit = min(self._misfit(view, size, known, area**2) for known in (self.size, self.usual))
        window = Window((centre[0], centre[1], z), (size[0], size[1]))
        return Fit(body, window, (shift[0], shift[1]), showing, misfit)

    def learn(self, fit: Fit, elapsed: float) -> None:
        size, weight = fit.window.size, min(elapsed, MEMORY) * fit.showing**2
        self.size = _towards(self.size, size, weight / MEMORY)
        self.area += -math.expm1(-weight / AREA_MEMORY) * (fit.body.area / fit.showing - self.area)
        self._watched += weight
        memory = min(USUAL_MEMORY, AREA_MEMORY + self._watched)  # a first view may be mid-stride
        usual, is_open = list(_towards(self.usual, size, weight / memory)), [False, False]
        for i in (0, 1):
            if self.is_open[i]:
                usual[i] = max(self.size[i], usual[i])
                is_open[i] = any(fit.body.cuts.edges[i]) or size[i] > STILL_GROWING * self.size[i]
        self.is_open = is_open[0], is_open[1]
        self._keep((usual[0], usual[1]))

    def grow(self, size: Pair, elapsed: float) -> None:
        """Learn from a view that may be partial, without asking which edges are cut."""
        slowly = _towards(self.usual, size, elapsed / USUAL_MEMORY)
        quickly = _towards(self.usual, size, elapsed / AREA_MEMORY)
        self.size = max(slowly[0], quickly[0]), max(slowly[1], quickly[1])
        self._keep(self.size)

    def relax(self, elapsed: float) -> None:
        """A stride or a stoop does not last."""
        self.size = _towards(self.size, self.usual, elapsed / MEMORY)

    def _keep(self, usual: Pair) -> None:
        width, height = self.usual = usual
        self.room = max(width, SLIMMEST * height), max(height, SLIMMEST * width)
        self.side = math.sqrt(math.prod(self.room))
        self._girth = min(self.side, GIRTH * min(self.room))

    def _with_pieces(self, view: View, body: Body) -> Body:
        """An arm or a rail in front parts a body, and so does a thin neck."""
        z, radius = body.place[2], self.radius(body.place[2])
        for piece in [piece for piece in view.bodies if piece.area < body.area]:
            if (depth := abs(piece.place[2] - z)) < LIMB_REACH * radius:
                is_enclosed = all(
                    low < piece.place[i] < high for i, (low, high) in enumerate(body.bounds)
                )
                is_limb = is_enclosed and piece.area < LIMB_AREA * body.area
                if is_limb or (depth < radius and self._continues(view, body, piece)):
                    body = body.joined(piece)
        return body

    def _continues(self, view: View, body: Body, piece: Body) -> bool:
        metres = [body.place[2] / focal for focal in view.focal]  # in a pixel
        apart = [abs(piece.place[i] - body.place[i]) * metres[i] / body.size[i] for i in (0, 1)]
        along = int(apart[1] > apart[0])
        (low, high), (first, last) = body.bounds[along], piece.bounds[along]
        length = (max(high, last) - min(low, first)) * metres[along]
        return (
            apart[1 - along] < 1 / 2
            and max(first - high, low - last) * metres[along] < PIECE_GAP * self.side
            and length < PIECE_ROOM * max(self.size[along], self.usual[along])
            and piece.area / piece.size[along] > PIECE_WIDTH * body.size[1 - along]
            # What stands beside it with nothing between them is a neighbour.
            and (along == view.upright or body.cuts.edges[along][first > low])
        )

    def _misfit(self, view: View, size: list[float], known: Pair, of_area: float) -> float:
        level, upright = 1 - view.upright, view.upright
        give = STRIDE * known[upright]
        width = math.log((size[level] + give) / (known[level] + give)) / WIDTH_SIGMA
        height = math.log(size[upright] / known[upright]) / HEIGHT_SIGMA
        width /= UNMEASURED if self.is_open[level] and width > 0 else 1
        height /= UNMEASURED if self.is_open[upright] and height > 0 else 1
        return min(width**2, of_area + POSTURE) + height**2


def _within(value: float, limit: float) -> float:
    return -limit if value < -limit else limit if value > limit else value


def _towards(size: Pair, goal: Pair, time_constants: float) -> Pair:
    kept = math.exp(-time_constants)
    return goal[0] + kept * (size[0] - goal[0]), goal[1] + kept * (size[1] - goal[1])
