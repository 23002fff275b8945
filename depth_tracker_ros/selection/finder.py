"""The search for targets that nobody pointed at."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.settings.target import TargetSettings
from .things import nearest_object

PERIOD = 0.5  # s between looks
TAKEN = 0.5  # share of the smaller box


class Finder:
    """Give it every frame while a start is wanted. `settings` may be replaced at any time."""

    def __init__(self, settings: TargetSettings) -> None:
        self.settings = settings
        self.waiting_for = "no object fits target.region, target.band and target.size"
        self.reset()

    def reset(self) -> None:
        """Forget the frames so far."""
        self._looked = -math.inf

    def look(self, frame: DepthFrame, taken: Sequence[Box] = ()) -> list[Box]:
        """Boxes to start on, nearest first, except what the `taken` boxes of tracks are on."""
        if 0 <= frame.stamp - self._looked < PERIOD or not frame.has_readings:
            return []
        self._looked = frame.stamp
        box = nearest_object(frame, self.settings)
        if not box or any(
            box.intersection(other).area > TAKEN * min(box.area, other.area) for other in taken
        ):
            return []
        return [box]
