"""`window`: look in a wider region around the place where the target was last seen."""

from __future__ import annotations

import numpy as np

from ...core.box import Box
from ...core.frame import DepthFrame
from ...core.settings import Settings
from ...tracking.protocol import Match


class WiderWindow:
    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.settings = settings.window
        self.rng = rng
        self.last = box

    def propose(self, frame: DepthFrame) -> np.ndarray:
        count, reach = self.settings.candidates, self.settings.span / 2
        boxes = np.tile(np.array(list(self.last), float), (count, 1))
        boxes[:, :2] += self.rng.uniform(-reach, reach, (count, 2)) * boxes[:, 2:]
        return boxes

    def learn(self, frame: DepthFrame, match: Match, elapsed: float, occluded: bool) -> None:
        self.last = match.occlusion.box if match.occlusion else match.box
