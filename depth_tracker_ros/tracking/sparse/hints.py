"""What a detector's boxes add to the search for a lost target: a place to look, and better odds.

Size and looks are judged as ever, and whoever was seen beside the target keeps their own claim.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..protocol import Hint
from ..view import View
from .bystander import Bystander
from .bystanders import MOST_SUSPICION
from .prior import MotionPrior
from .track import Track

DETECTED = 1.5  # nats for a box of its class, which a look-alike would get too
VOUCHED = 4.0  # least log prior where the detector says that it is the same thing
WITHIN = 0.5  # sides of the target between it and the middle of its box
SPEED = 1.0  # m/s by which that grows with the box's age


def take_hints(view: View, track: Track, hints: Sequence[Hint], known: list[Bystander]) -> None:
    """Call it after the prediction. All but the suspicions last for this view only."""
    if not (hints and track.hiding):
        return
    track.prior = prior = _HintedPrior(track, hints)
    likeliest = max(hints, key=lambda hint: prior.log_odds(hint.point))
    track.hiding.surfacing = view.place(likeliest.point)
    for other in (bystander.track for bystander in known):
        is_new = other.born > track.home_view.time
        if is_new and any(hint.is_vouched for hint in prior.near(other.filter.position)):
            other.suspicion[track] = MOST_SUSPICION


class _HintedPrior(MotionPrior):
    def __init__(self, track: Track, hints: Sequence[Hint]) -> None:
        super().__init__(track)
        self._radii = [
            (hint, WITHIN * track.extent.side + SPEED * (track.view.time - hint.time))
            for hint in hints
        ]

    def near(self, point: Sequence[float]) -> list[Hint]:
        return [hint for hint, radius in self._radii if math.dist(point, hint.point) < radius]

    def log_odds(self, point: Sequence[float]) -> float:
        odds, near = super().log_odds(point), self.near(point)
        if any(hint.is_vouched for hint in near):
            return max(odds + DETECTED, VOUCHED)
        return odds + DETECTED * bool(near)
