"""The one rule for time and source: what is this frame to the one before?

Stamps alone cannot say, since a clock that is set and a bag that is sought both step back. The
images can: a clock leaves them unbroken.
"""

from __future__ import annotations

import statistics
import zlib
from collections import deque
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import DepthFrame

USUAL_PERIOD = 1 / 30  # s, until the stamps show the camera's own
STEPS = 9  # between the last stamps, whose median is the camera's period
MAX_REORDER = 0.5  # s; a frame that is later than this is not merely out of order
MIN_LAP = 0.15  # s; a return by less is a frame that was sent twice
MAX_DROP_OUT = 5.0  # s; a gap up to this is always believed, since a replay may hurry through it
OPENING, RECENT = 32, 1024  # frames that are remembered from the start, and from before now
MIN_RUN = 3  # frames in a row from another camera, which a stall of our own does not give

CHANGE_GRID = 160, 120
MIN_DEPTH_CHANGE = 0.08  # of the depth; less is noise, or a surface that slid a little
# An image continues the last if the share that changed is within this of what changed lately.
CHANGE_FACTOR, CHANGE_FLOOR = 2.0, 0.005
LATELY = 5  # frames


class Event(Enum):
    NEXT = auto()  # time passed as stamped
    STRAY = auto()  # the stamp is unfilled, stuck or out of order, or a wrong one has just ended
    CLOCK_SET = auto()  # the stamps leapt, and the images did not
    REPEAT = auto()  # an image that was seen already, under the same stamp
    SEEK = auto()  # a recording looped or was sought
    OTHER_CAMERA = auto()  # while ours is live
    NEW_CAMERA = auto()  # after ours fell silent


class Tick(NamedTuple):
    event: Event
    elapsed: float  # s since the last frame, above 0; the usual period if the stamps do not tell


class Timeline:
    def __init__(self) -> None:
        self.frame_id = ""  # of the camera that is followed
        self.time = 0.0  # s; the stamp if all is tidy, and in any case always rising
        self.silence = 0.0  # s from the last new frame to the last of any kind
        self._steps = deque([USUAL_PERIOD], maxlen=STEPS)
        self._waits: deque[float] = deque(maxlen=STEPS)  # s between frames with no usable stamp
        self._arrival: float | None = None  # of the last new frame
        self.is_guessing = False  # neither stamps nor arrivals have told any time yet
        self._has_timed = False
        self._strangers = 0  # frames from another camera since then
        self._forget()

    def advance(
        self,
        frame: DepthFrame,
        frame_id: str = "",
        arrival: float | None = None,
        patience: float = 0.0,
    ) -> Tick:
        """`arrival` is when the frame came, on any clock that runs while no frames do.

        Another camera takes over once ours has been silent for `patience` seconds.
        """
        frame_id, fingerprint = frame_id.lstrip("/"), _fingerprint(frame)
        if arrival is None or self._arrival is None:
            self.silence += self._period
        else:
            self.silence = abs(arrival - self._arrival)

        if not self._frames:
            tick = Tick(Event.NEXT, self._period)
        elif frame_id != self.frame_id:
            self._strangers += 1
            takes_over = self.silence > patience and self._strangers >= MIN_RUN
            tick = Tick(Event.NEW_CAMERA if takes_over else Event.OTHER_CAMERA, self._period)
        else:
            tick = self._judge(frame, fingerprint)
            if tick.event is Event.CLOCK_SET and self._has_waited(arrival):
                tick = Tick(tick.event, self.silence)
            if is_unstamped := tick.event is Event.STRAY and frame.stamp in (0, self._newest):
                tick = self._by_arrival(tick, arrival not in (None, frame.stamp))
            self._has_timed |= tick.event is Event.NEXT or bool(self._waits)
            self.is_guessing = (is_unstamped or self.is_guessing) and not self._has_timed

        if tick.event not in (Event.REPEAT, Event.OTHER_CAMERA):
            self._move_on(frame, fingerprint, tick)
            self.frame_id, self._arrival = frame_id, arrival
            self.silence, self._strangers = 0.0, 0
        return tick

    def _forget(self) -> None:
        self._frames: deque[DepthFrame] = deque(maxlen=LATELY)
        self._opening: dict[float, int] = {}  # fingerprints by stamp
        self._recent: dict[float, int] = {}
        self._newest = 0.0  # stamp
        self._before_leap: float | None = None  # the newest stamp, if the last one leapt from it
        self._guessed = 0.0  # s that were counted since the newest stamp, for want of a better

    @property
    def _period(self) -> float:
        return statistics.median(self._steps)

    def _has_waited(self, arrival: float | None) -> bool:
        """Whether the camera was silent. Arrivals that step back are on the clock that was set."""
        if arrival is None or self._arrival is None:
            return False
        return arrival - self._arrival > MAX_REORDER + 2 * self._period

    def _judge(self, frame: DepthFrame, fingerprint: int) -> Tick:
        stamp, period = frame.stamp, self._period
        step = seconds_between(self._newest, stamp)
        was_seen = fingerprint in (self._opening.get(stamp), self._recent.get(stamp))
        is_first = stamp == next(iter(self._opening), None) and (stamp or was_seen)
        has_leapt = step < -MIN_LAP or step > MAX_REORDER
        on_old_course = min(MAX_REORDER + 2 * period, abs(step))

        if has_leapt and self._before_leap and 0 < stamp - self._before_leap < on_old_course:
            return Tick(Event.STRAY, period)  # the last stamp alone was wrong
        if (has_leapt and was_seen) or (is_first and step < 0):
            return Tick(Event.SEEK, abs(step))
        if stamp and was_seen and step <= 0 and not self._differs_from_last(frame):
            return Tick(Event.REPEAT, period)
        if not stamp or -MAX_REORDER <= step <= 0 or (not self._newest and step > 1):
            return Tick(Event.STRAY, period)
        if step < 0:
            is_unbroken = self._continues(frame)
            return Tick(Event.CLOCK_SET, period) if is_unbroken else Tick(Event.SEEK, -step)
        if step > MAX_DROP_OUT and self.silence < step / 2 and self._continues(frame):
            return Tick(Event.CLOCK_SET, period)
        return Tick(Event.NEXT, max(step - self._guessed, period) if self._guessed else step)

    def _by_arrival(self, tick: Tick, has_arrival: bool) -> Tick:
        """Frames arrive unevenly, so each takes the mean of the last waits, but for a gap."""
        waits = self._waits
        if not (has_arrival and (self.silence or waits)):
            return tick
        if waits and self.silence > MAX_REORDER + 2 * max(waits):
            return Tick(tick.event, self.silence)
        waits.append(self.silence)
        return Tick(tick.event, statistics.fmean(waits) or tick.elapsed)

    def _move_on(self, frame: DepthFrame, fingerprint: int, tick: Tick) -> None:
        if tick.event in (Event.SEEK, Event.NEW_CAMERA):
            self._forget()
        stamp, step = frame.stamp, seconds_between(self._newest, frame.stamp)
        is_tidy = tick.event is Event.NEXT and self.time == self._newest and not self._guessed
        self.time = stamp if is_tidy or not self._frames else self.time + tick.elapsed

        if not self._frames:
            self._newest = stamp
        elif stamp and not -MAX_REORDER <= step <= 0:
            has_leapt = abs(step) > MAX_REORDER and tick.event is not Event.STRAY
            self._before_leap = self._newest if has_leapt else None
            self._newest, self._guessed = stamp, 0.0
            if tick.event is Event.NEXT:
                self._steps.append(tick.elapsed)
        else:
            self._guessed += tick.elapsed
        self._remember(frame, fingerprint)

    def _remember(self, frame: DepthFrame, fingerprint: int) -> None:
        # Zero is a moment only at the start of a recording. Later it is an unfilled stamp.
        if frame.stamp or (not self._frames and frame.has_readings):
            is_opening = len(self._opening) < OPENING or frame.stamp in self._opening
            (self._opening if is_opening else self._recent)[frame.stamp] = fingerprint
            if len(self._recent) > RECENT:
                del self._recent[next(iter(self._recent))]
        self._frames.append(frame)

    def _differs_from_last(self, frame: DepthFrame) -> bool:
        """Under a stamp that is stuck, the fingerprint may miss a small move."""
        last = self._frames[-1]
        return last.stamp == frame.stamp and not (
            last.camera == frame.camera
            and (last.depth.shape, last.depth.dtype) == (frame.depth.shape, frame.depth.dtype)
            and not cv2.norm(last.depth, frame.depth, cv2.NORM_INF) > 0
        )

    def _continues(self, frame: DepthFrame) -> bool:
        grids = [each.sample(each.bounds, *CHANGE_GRID) for each in (*self._frames, frame)]
        *lately, now = (_changed_share(*pair) for pair in pairwise(grids))
        usual = max((share for share in lately if share is not None), default=0.0)
        return now is not None and now <= CHANGE_FLOOR + CHANGE_FACTOR * usual


def seconds_between(earlier: float, later: float) -> float:
    """Whole microseconds, so that the result does not depend on when the clock started."""
    return round(later - earlier, 6)


def _fingerprint(frame: DepthFrame) -> int:
    return zlib.crc32(frame.depth[::8, ::8].tobytes())


def _changed_share(before: np.ndarray, after: np.ndarray) -> float | None:
    """Of the samples that have a reading in both; None if most of the readings came or went."""
    nearer, further = np.minimum(before, after), np.maximum(before, after)
    shared = np.count_nonzero(nearer)
    if shared <= np.count_nonzero(further) / 2:
        return None
    return np.count_nonzero((nearer > 0) & (further > nearer * (1 + MIN_DEPTH_CHANGE))) / shared
