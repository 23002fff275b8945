"""A raised hand: the sign by which somebody asks to be followed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

import numpy as np

from .look import Look
from .network import Network, look_input, setting_of
from .window import MASK_CELLS, Window

UPPER_BODY, RISE = (0.62, 0.62), 0.7  # m: a window's size, and its centre over a person's
HOLD, LONGEST_PAUSE = 0.98, 0.45  # s for which a hand must stay up, and between two looks at it
SURE = 1.0  # log odds, in the mean of those looks
WAVE = 0.05  # m: the standard deviation from which a hand is being waved
STEP = 0.35  # m that someone may move meanwhile, and not be passing by
TWO_SIGNS = "two people hold a hand up; only one may"


def upper_body(look: Look) -> tuple[np.ndarray, np.ndarray, tuple]:
    """What the sign network is shown: the depth around a person's head, and which of it is them."""
    frame, (u, v, z) = look.window.frame, look.extent[0]
    window = Window(frame, (u, v - RISE * frame.lens.fy / z, z), UPPER_BODY)
    codes = window.encode(window.depth())
    masks = (255 * window.redraw(mask, look.window.box) for mask in (look.mask, look.whole))
    step = len(codes) // MASK_CELLS
    return codes, np.array([codes[::step, ::step], *masks]).astype(np.uint8), setting_of(window)


class _Moment(NamedTuple):
    time: float
    log_odds: float
    aside: float  # m from the head to the hand
    point: Sequence[float]


class Gesture(NamedTuple):
    """The looks at one person since a hand went up, as far back as `HOLD`."""

    moments: tuple[_Moment, ...] = ()

    def after(self, network: Network, look: Look, time: float, point: Sequence[float]) -> Gesture:
        (scalars,) = network(look_input(*(np.array([part]) for part in upper_body(look))))
        log_odds, aside = scalars.ravel().tolist()
        moments = self.moments
        if moments and time - moments[-1].time > LONGEST_PAUSE:
            moments = ()
        moments += (_Moment(time, log_odds, aside, point),)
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
