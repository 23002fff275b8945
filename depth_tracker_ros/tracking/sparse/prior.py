"""The odds from motion alone that a track, and not a look-alike, is at a point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..kalman import DEGREES_OF_FREEDOM, STEADY_TIME

if TYPE_CHECKING:
    from .track import Track

RARITY = 1.3  # nats: -log of the chance that a volume of its size holds a look-alike
ARRIVALS = 16.0  # look-alikes that come into a m³ for each second unseen, at the image's edge
SHELTERED = 0.1  # share of those that come anywhere else
LONE = 0.25  # share of both that is left where nothing like it has been seen to move
ARRIVAL_DELAY = 2.0  # s that they take to arrive
BEYOND = 0.15  # of the image; a place so far outside it was not at its edge

BRISK, STRUCK = 1.5, 6.0  # m/s that anything may go, and that an erratic thing may add
SPURT = 2.0  # times its top speed of late
HURRY, PLACING_ERROR = 0.25, 0.18  # m/s and sizes: sigmas by which it may seem to go further
STAMP_ERROR = 0.03  # s
OUT_OF_REACH = 60.0  # squared sigmas

STAYS_WITHIN = 0.3  # sizes, as a sigma
STAYED = 1.5  # times the chance that it stays, by which fewer come to take its place
RETURNS, RETURNS_WITHIN = 0.1, 0.7  # chance that a thing is back where it was, and within what
FLIGHT = 0.4  # m, standard deviation of where an erratic thing turns up


class MotionPrior:
    """A track's density over that of look-alikes, per m³ and up to a constant. For one view."""

    def __init__(self, track: Track) -> None:
        unseen, erratic, size = track.unseen, track.erratic, track.size
        self._home, self._home_view, self._hiding = track.home, track.home_view, track.hiding
        self._size, self._drift = size, track.drift_since(track.home_view)
        self._mean, self._S = track.filter.position, track.filter.innovation_variance(track.R)

        reach = max(BRISK + STRUCK * erratic, SPURT * track.top_speed) * (unseen + STAMP_ERROR)
        self._reach = [reach + drift for drift in self._drift]
        self._slack = [PLACING_ERROR * side + HURRY * unseen for side in size]
        self.company = LONE + (1 - LONE) * track.company
        self._residents = self.company * math.exp(-RARITY) / math.prod(size)
        # Nobody joins it unseen behind something that stands inside the image.
        self._outside = min(2 * track.hiding.outside, 1) if track.hiding else 0.0
        self._outside *= 1 - STAYED * track.stays  # if it was at rest, it was the camera that left
        exposed = unseen - (1 - self._outside) * max(unseen - ARRIVAL_DELAY, 0) * bool(track.hiding)
        self._arrivals = ARRIVALS * exposed**2 / (ARRIVAL_DELAY + exposed)

        self._at_home: list[tuple[float, list[float]]] = []  # weights and sigmas of Gaussians
        if self._hiding or unseen > STEADY_TIME:
            for weight, sizes, metres in (
                (RETURNS + erratic, RETURNS_WITHIN, FLIGHT * erratic),
                (track.stays, STAYS_WITHIN, 0.0),
            ):
                sigma = [sizes * size[i] + self._drift[i] + metres for i in range(3)]
                self._at_home.append((weight / math.prod(sigma), sigma))

    def log_odds(self, point: Sequence[float]) -> float:
        offsets, too_far = [abs(a - b) for a, b in zip(point, self._home, strict=True)], 0.0
        for offset, reach, slack in zip(offsets, self._reach, self._slack, strict=True):
            if offset > reach:
                too_far += ((offset - reach) / slack) ** 2
        if too_far > OUT_OF_REACH:
            return -too_far / 2

        density = self._on_course(point)
        for peak, sigma in self._at_home:
            density += peak * math.exp(-sum((offsets[i] / sigma[i]) ** 2 for i in range(3)) / 2)
        exposure = max(SHELTERED * self.company, self._exposure(point))
        clutter = self._residents + exposure * self._arrivals
        return math.log(max(density / clutter, math.exp(-OUT_OF_REACH))) - too_far / 2

    def _on_course(self, point: Sequence[float]) -> float:
        """Its hiding places, or else Student's t about the filter's prediction."""
        if self._hiding:
            return self._hiding.density(point, self._size, self._drift)
        (x, y, z), (a, b, c), (Sx, Sy, Sz) = point, self._mean, self._S
        distance = (x - a) ** 2 / Sx + (y - b) ** 2 / Sy + (z - c) ** 2 / Sz
        tail = (1 + distance / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + 3) / 2)
        return tail / math.sqrt(Sx * Sy * Sz)

    def _exposure(self, point: Sequence[float]) -> float:
        """1 where passers-by come in: the track left the image, and the point was in it then."""
        if not self._outside:
            return 0.0
        (u, v, _), (width, height) = self._home_view.place(point), self._home_view.pixels
        beyond = max(abs(u / width - 1 / 2), abs(v / height - 1 / 2)) - 1 / 2
        return self._outside * min(max(1 - beyond / BEYOND, 0), 1)
