"""The images that await the tracker."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from ..core.transforms import Placement

MAX_BYTES = 128 * 2**20  # seven seconds of VGA at 30 Hz
MAX_IMAGES = 3000


class Arrival(NamedTuple):
    image: Any  # an `Image` or a `CompressedImage`
    time: float  # s on the steady clock
    placement: Placement


class Backlog:
    """First in, first out. Beyond its limits the oldest image is dropped, and counted."""

    def __init__(self) -> None:
        self.overflow = 0
        self._arrivals: deque[Arrival] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._arrivals)

    def add(self, arrival: Arrival) -> None:
        self._arrivals.append(arrival)
        self._bytes += len(arrival.image.data)
        while len(self) > MAX_IMAGES or (self._bytes > MAX_BYTES and len(self) > 1):
            self.pop()
            self.overflow += 1

    def pop(self) -> Arrival:
        arrival = self._arrivals.popleft()
        self._bytes -= len(arrival.image.data)
        return arrival
