"""How the frames flow: their rate, their cost, and how many seem to be missing."""

from __future__ import annotations

import math
import statistics
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

from ..pipeline.timeline import MAX_DROP_OUT, Event, Tick

WINDOW = 90  # frames
MIN_PERIOD = 0.002  # s; stamps that are closer were given on delivery, in a burst


class Flow:
    """Counts since activation, and averages over the last frames."""

    def __init__(self) -> None:
        self.received = 0
        self.unusable = 0
        self.dropped = 0
        self._unusable_since = 0  # the last frame that was tracked
        self._steps: deque[float] = deque(maxlen=WINDOW)
        self._info_stamps: deque[float] = deque(maxlen=WINDOW // 3)
        self._missing: deque[int] = deque(maxlen=WINDOW)
        self._arrivals: deque[float] = deque(maxlen=WINDOW)
        self._costs: deque[float] = deque(maxlen=WINDOW)

    def note_info(self, stamp: float) -> None:
        """`camera_info` is small and gets through, so it shows the rate that images should have."""
        self._info_stamps.append(stamp)

    def note_unusable(self) -> None:
        self.received += 1
        self.unusable += 1
        self._unusable_since += 1

    def note_frame(self, tick: Tick, start: float, cost: float) -> None:
        """`start` is on the steady clock; `cost` is the seconds that the frame took."""
        missing = 0
        if tick.event is Event.NEXT and self._costs and tick.elapsed < MAX_DROP_OUT:
            info_steps = (later - earlier for earlier, later in pairwise(sorted(self._info_stamps)))
            period = min(_period(self._steps), _period(info_steps))
            missing = max(round(tick.elapsed / period) - 1 - self._unusable_since, 0)
            self._steps.append(tick.elapsed)
        self.received += 1
        self.dropped += missing
        self._unusable_since = 0
        self._missing.append(missing)
        self._arrivals.append(start)
        self._costs.append(cost)

    @property
    def rate(self) -> float:
        """Frames a second."""
        span = self._arrivals[-1] - self._arrivals[0] if self._arrivals else 0.0
        return (len(self._arrivals) - 1) / span if span else 0.0

    @property
    def cost(self) -> float:
        """Seconds a frame."""
        return statistics.fmean(self._costs) if self._costs else 0.0

    @property
    def dropped_share(self) -> float:
        missing = sum(self._missing)
        return missing / (missing + len(self._missing)) if missing else 0.0


class Throttle:
    """Picks frames at no more than a rate. It goes by their stamps, so a replay picks the same."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._previous = self._due = -math.inf

    def admits(self, stamp: float) -> bool:
        step, self._previous = stamp - self._previous, stamp
        if step == 0 or step < -self._period:  # a clock that stands, or a loop
            self._due = -math.inf
        if stamp < self._due:
            return False
        # Kept to a beat, or jitter would often let the frame that is due pass by.
        self._due = max(self._due + self._period, stamp + self._period / 2)
        return True


def _period(steps: Iterable[float]) -> float:
    """The lower quartile, since losses only ever lengthen a step."""
    ordered = sorted(step for step in steps if step > MIN_PERIOD)
    return ordered[len(ordered) // 4] if len(ordered) >= 3 else math.inf
