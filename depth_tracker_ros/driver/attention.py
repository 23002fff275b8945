"""From a head's angles over time to looks away, nods and slumps."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ..core.head import Alert, Attention, Head
from ..core.settings.head import HeadSettings

LONG_LOOK = 3.0  # s; this and the next two are Euro NCAP's
MOST_AWAY, AWAY_WINDOW = 10.0, 30.0  # s
MANY_NODS, NOD_WINDOW = 3, 60.0  # and s
SHORTEST_NOD = 0.15  # s down; no neck is quicker
SLUMP, SUNK = 5.0, 0.12  # s for which a head hangs, tilts, or is this many m lower than usual
HYSTERESIS = 0.9  # share of its angle at which a look ends, so that noise does not split it
OFF_ROAD = (Attention.AWAY, Attention.DOWN)

WORDS = {
    Alert.LONG_LOOK: f"one look away of {LONG_LOOK:g} s or more",
    Alert.MANY_LOOKS: f"over {MOST_AWAY:g} s of looking away within {AWAY_WINDOW:g} s",
    Alert.NODS: f"{MANY_NODS} or more nods within {NOD_WINDOW:g} s",
    Alert.SLUMP: f"slumped for {SLUMP:g} s or more",
}


class Posture(NamedTuple):
    """A head's pose from its usual one. Radians about its up, left and forward, in that order."""

    yaw: float
    pitch: float
    roll: float
    height: float  # m

    @classmethod
    def of(cls, pose: np.ndarray, usual: np.ndarray) -> Posture:
        (xx, *_), (yx, *_), (zx, zy, zz) = (usual[:3, :3].T @ pose[:3, :3]).tolist()
        pitch = math.atan2(-zx, math.hypot(xx, yx))
        height = float(usual[:3, 2] @ (pose[:3, 3] - usual[:3, 3]))
        return cls(math.atan2(yx, xx), pitch, math.atan2(zy, zz), height)


class _Window:
    """The sum of what was added in the last `span` seconds."""

    def __init__(self, span: float) -> None:
        self._span = span
        self._entries: deque[tuple[float, float]] = deque()

    def add(self, time: float, amount: float) -> None:
        self._entries.append((time, amount))

    def total(self, time: float) -> float:
        while self._entries and self._entries[0][0] <= time - self._span:
            self._entries.popleft()
        return sum(amount for _, amount in self._entries)


class Looks:
    """A look lasts until the head is ahead again. A brief cover counts if the look outlasts it."""

    def __init__(self) -> None:
        self.attention = Attention.AHEAD
        self._away, self._nods = _Window(AWAY_WINDOW), _Window(NOD_WINDOW)
        self._away_for = self._down_for = self._covered_for = self._slumped_for = 0.0
        self._is_nodding = self._is_slumped = False

    def see(self, posture: Posture, settings: HeadSettings) -> None:
        yaw, pitch, roll, height = posture
        share = HYSTERESIS if self.attention in OFF_ROAD else 1.0
        if pitch > share * settings.down_angle:
            self.attention = Attention.DOWN
        elif math.cos(yaw) * math.cos(pitch) < math.cos(share * settings.away_angle):
            self.attention = Attention.AWAY
        else:
            self.attention = Attention.AHEAD
        is_down = self.attention is Attention.DOWN
        self._is_nodding = is_down and abs(yaw) < settings.away_angle
        self._is_slumped = is_down or abs(roll) > settings.away_angle or height < -SUNK

    def advance(self, time: float, seconds: float) -> Head:
        """Count `seconds` more of the present attention. The result has no pose or angles."""
        is_off_road = self.attention in OFF_ROAD
        if self.attention is Attention.COVERED:
            self._covered_for += seconds * bool(self._away_for)
        elif is_off_road:
            self._away.add(time, seconds)
            self._away_for += seconds + self._covered_for * (self._covered_for < LONG_LOOK)
            self._covered_for = 0.0
            self._down_for += seconds * self._is_nodding
        else:
            is_brief = self._away_for + self._covered_for < LONG_LOOK
            if self.attention is Attention.AHEAD and is_brief and self._down_for >= SHORTEST_NOD:
                self._nods.add(time, 1)
            self._away_for = self._down_for = self._covered_for = 0.0
        self._is_slumped &= self.attention is not Attention.ABSENT
        self._slumped_for = (self._slumped_for + seconds) * self._is_slumped

        away, nods = self._away.total(time), round(self._nods.total(time))
        is_due = {
            Alert.LONG_LOOK: self._away_for >= LONG_LOOK,
            Alert.MANY_LOOKS: away > MOST_AWAY,
            Alert.NODS: nods >= MANY_NODS,
            Alert.SLUMP: self._slumped_for >= SLUMP,
        }
        return Head(
            attention=self.attention,
            away_for=self._away_for * is_off_road,
            away_in_30s=float(away),
            nods_in_60s=nods,
            warnings=tuple(alert for alert in Alert if is_due[alert]),
        )
