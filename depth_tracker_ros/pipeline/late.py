"""Messages from beside the camera wait for the frame of their stamp."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ..core.beacon import Beacon
from ..core.detections import Detections
from ..core.transforms import TransformTree
from .history import MAX_LEAD, History

MOST_WAITING = 1024  # messages, which wait as long as a backlog of images does


class Waiting(NamedTuple):
    message: Detections | Beacon
    tf: TransformTree
    arrival: float | None


class LateMessages:
    def __init__(self, history: History) -> None:
        self.waiting: deque[Waiting] = deque(maxlen=MOST_WAITING)
        self._history = history

    def due(self, now: float | None, kept: float) -> Iterator[Waiting]:
        """Those that had come by `now` and have their frame. Frames are `kept` so many seconds."""
        history = self._history
        if not (self.waiting and history.has_reached(0) and history.since(0)[0].has_readings):
            return
        for _ in range(len(self.waiting)):
            message, _, arrival = waiting = self.waiting.popleft()
            age = 0.0 if now is None or arrival is None else now - arrival
            if age < 0 or not history.has_reached(message.stamp):
                self.waiting.append(waiting)
            elif not self._has_missed(message.stamp, age > MAX_LEAD, kept):
                yield waiting

    def _has_missed(self, stamp: float, is_old: bool, kept: float) -> bool:
        """Whether its frame never came, which is no fault of the sender's."""
        if not stamp:
            return is_old and bool(self.waiting)
        is_recent = 0 <= self._history.newest_stamp - stamp <= kept
        return (is_old or is_recent) and not self._history.holds(stamp)
