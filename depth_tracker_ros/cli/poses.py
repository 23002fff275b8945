"""What the commands say about the camera's poses."""

from __future__ import annotations

import math

from ..core.transforms import Placement
from ..sources import Source


class PoseCount:
    def __init__(self, source: Source, world_frame: str) -> None:
        self.world_frame = world_frame
        self._has_tf = source.has_tf
        self._frames = self._placed = self._upright = 0
        self._position: list[float] = []
        self._travel = 0.0  # m

    def add(self, placement: Placement, is_trusted: bool = True) -> None:
        self._frames += 1
        if placement.pose is not None and not is_trusted:
            return
        self._upright += placement.up is not None
        if placement.pose is not None:
            position = placement.pose[:3, 3].tolist()
            self._travel += math.dist(position, self._position or position)
            self._position = position
            self._placed += 1

    def facts(self) -> dict[str, str]:
        """Nothing for a source that has no transforms."""
        return {"poses": self._in_words()} if self._has_tf else {}

    def _in_words(self) -> str:
        if not self.world_frame:
            return "ignored, since world_frame is empty"
        if self._placed:
            return (
                f"in {self.world_frame} for {self._placed} of {self._frames} frames; "
                f"the camera travels {self._travel:.1f} m"
            )
        known = "only which way is up" if self._upright else "nothing of the camera"
        return f"none in {self.world_frame}, the world_frame; TF tells {known}"
