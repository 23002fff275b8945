"""How high a thing reaches in the world. It tells people apart when their feet do not show."""

from __future__ import annotations

import math

from ..bodies import Body
from ..cells import BLANK_MARGIN
from ..view import View

HAIR = 0.01  # share of the surface that may lie above the top
MEMORY, FIRST_MEMORY = 2.0, 0.1  # s; it grows from the second by a third of the time watched
POSTURE = 0.05  # m, standard deviation of a walker's top
ANGLE_ERROR = 0.012  # rad, of the line of sight to it
TILT_ERROR = 0.05  # rad, of the mount, which counts as the range changes
PORTABLE, LIFT = 1.0, 0.3  # m: a thing under this height may be lifted by about so much
RESTLESSNESS = 3.0  # times the variance seen so far
STOOP = 0.3  # m by which a top that is cut may fall, and still be taken for the least height
MAX_MISFIT = 9.0  # people do stoop and sit down
UNVERIFIED = 5.0  # the most misfit of a top that is too low, but cut by something in front


class Stature:
    def __init__(self, height: float) -> None:
        """`height` is the thing's own, in metres."""
        self._top = self._range = math.nan  # m
        self._is_least = True  # while the top has never shown, and is known only to be no lower
        self._variance = LIFT**2 if height < PORTABLE else 0.0  # m²
        self._watched = 0.0  # s

    def misfit(self, view: View, body: Body) -> float:
        """Squared Mahalanobis distance of a body's top."""
        (top, is_cut), z = _top(view, body), body.place[2]
        is_lower = top < self._top
        if math.isnan(self._top) or (_leaves_image(view, body) if is_lower else self._is_least):
            return 0.0
        sigma = math.hypot(POSTURE, ANGLE_ERROR * z, TILT_ERROR * (z - self._range))
        misfit = (top - self._top) ** 2 / (sigma**2 + RESTLESSNESS * self._variance)
        return min(misfit, UNVERIFIED if is_cut and is_lower else MAX_MISFIT)

    def shortfall(self, view: View, body: Body) -> float:
        """The same, of a body that may hold something taller as well."""
        return self.misfit(view, body) if _top(view, body)[0] < self._top else 0.0

    def learn(self, view: View, body: Body, elapsed: float) -> None:
        top, is_cut = _top(view, body)
        if is_cut and (not self._is_least or top < self._top - STOOP):
            return
        if self._is_least:
            self._top, self._range, self._is_least = top, body.place[2], is_cut
        self._watched += elapsed
        rate = -math.expm1(-elapsed / min(MEMORY, FIRST_MEMORY + self._watched / 3))
        self._variance += rate * ((top - self._top) ** 2 - self._variance)
        self._top += rate * (top - self._top)
        self._range += rate * (body.place[2] - self._range)


def _top(view: View, body: Body) -> tuple[float, bool]:
    """Its height in the world, and whether it is cut."""
    axis, end = view.upright, view.top_end
    place = list(body.place)
    place[axis] = body.span(axis, HAIR)[end]
    height = sum(a * b for a, b in zip(view.point(place), view.vertical, strict=True))
    return height, body.cuts.edges[axis][end]


def _leaves_image(view: View, body: Body) -> bool:
    axis, end = view.upright, view.top_end
    return abs(body.bounds[axis][end] / view.pixels[axis] - end) < BLANK_MARGIN
