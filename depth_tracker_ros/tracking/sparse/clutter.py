"""Strangers, counted on the spot: a warehouse is not a busy room."""

from __future__ import annotations

import math
from dataclasses import dataclass

CLUTTER_MEMORY = 15.0  # s


@dataclass
class Clutter:
    """It starts from a guess."""

    seconds: float = 2.0  # that it has counted for, less what is forgotten
    arrivals: float = 0.5  # new tracks in that time
    presence: float = 2.0  # s that bystanders have been in view, all told

    def advance(self, elapsed: float, bystanders: int) -> None:
        kept = math.exp(-elapsed / CLUTTER_MEMORY)
        span = CLUTTER_MEMORY * (1 - kept)
        self.seconds, self.arrivals = kept * self.seconds + span, kept * self.arrivals
        self.presence = kept * self.presence + span * bystanders

    @property
    def log_rates(self) -> tuple[float, float]:
        """Of arrivals a second, and of bystanders in view. Nowhere is quite empty."""
        arrivals, presence = self.arrivals + 1 / 2, self.presence + 2
        return math.log(arrivals / self.seconds), math.log(presence / self.seconds)
