"""A raised hand: the sign by which somebody asks to be followed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

from .look import Look

HOLD, LONGEST_GAP = 0.98, 0.45  # s for which a hand must stay up, and between two looks at it
SURE = 1.0  # log odds, in the mean of those looks
WAVE = 0.04  # m: the standard deviation from which a hand is being waved
STEP = 0.35  # m that someone may move meanwhile, and not be passing by
TWO_SIGNS = "two people hold a hand up; only one may"


class _Moment(NamedTuple):
    time: float
    log_odds: float
    aside: float  # m from the head to the hand
    point: Sequence[float]


class Gesture(NamedTuple):
    """The looks at one person since a hand went up, as far back as `HOLD`."""

    moments: tuple[_Moment, ...] = ()

    def after(self, look: Look, time: float, point: Sequence[float]) -> Gesture:
        moments = self.moments
        if moments and time - moments[-1].time > LONGEST_GAP:
            moments = ()
        moments += (_Moment(time, look.sign, look.hand, point),)
        while moments and (
            moments[0].log_odds < 0 or (len(moments) > 1 and time - moments[1].time >= HOLD)
        ):
            moments = moments[1:]
        return Gesture(moments)

    @property
    def is_up(self) -> bool:
        return bool(self.moments) and fmean(moment.log_odds for moment in self.moments) > 0

    def is_held(self, since: float = -math.inf) -> bool:
        """By somebody who stands, and all after that time."""
        if not self.moments:
            return False
        times, log_odds, asides, points = zip(*self.moments, strict=True)
        return (
            since < times[0] <= times[-1] - HOLD
            and fmean(log_odds) > SURE
            and pstdev(asides) < WAVE
            and math.dist(points[0], points[-1]) < STEP
        )
