"""What a person or a cart does, written as a list of moves. The floor is at y = 0."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from .people import STATURE, Posture, person
from .render import Viewpoint
from .solids import Solid

TICK = 0.01  # s between the samples of a course
INERTIA = 0.3  # s over which a change of velocity is spread, one standard deviation
SUPPLENESS = 0.08  # s, the same for turning and for posture
MARGIN = 4 * INERTIA  # s after the last move, by when all is still
PIVOT_RATE = 4.0  # rad/s at which a walker turns to face a new way
FULL_STRIDE = 0.8  # m/s, below which steps get shorter


class Moment(NamedTuple):
    time: float = 0.0
    x: float = 0.0
    z: float = 0.0
    heading: float = 0.0  # rad, from z towards x
    stoop: float = 0.0  # these four as in `Posture`
    carry: float = 0.0
    reach: float = 0.0
    hail: float = 0.0


@dataclass(frozen=True, eq=False)
class Course:
    """Key moments, joined smoothly. Each move returns a longer course:

    Course.at(0, 2).wait(1).turn(math.pi / 2, 0.7).go(3, 2, speed=1.2).change(0.8, stoop=1)
    """

    keys: tuple[Moment, ...]

    @classmethod
    def at(cls, x: float, z: float, heading: float = 0.0) -> Course:
        return cls((Moment(0.0, x, z, heading),))

    @property
    def end(self) -> Moment:
        return self.keys[-1]

    def change(self, seconds: float, **values: float) -> Course:
        """Reach these values of `Moment` at a steady rate."""
        return Course((*self.keys, self.end._replace(time=self.end.time + seconds, **values)))

    def wait(self, seconds: float) -> Course:
        return self.change(seconds)

    def until(self, time: float) -> Course:
        return self.wait(max(time - self.end.time, 0))

    def turn(self, angle: float, seconds: float) -> Course:
        """On the spot, to the right."""
        return self.change(seconds, heading=self.end.heading + angle)

    def go(self, x: float, z: float, speed: float) -> Course:
        """In a straight line, turning to face that way during the first steps."""
        start = self.end
        dx, dz = x - start.x, z - start.z
        seconds = math.hypot(dx, dz) / speed
        angle = math.remainder(math.atan2(dx, dz) - start.heading, math.tau)
        share = min(abs(angle) / PIVOT_RATE / seconds, 1)
        turned = self.change(
            share * seconds,
            x=start.x + share * dx,
            z=start.z + share * dz,
            heading=start.heading + angle,
        )
        return turned.change((1 - share) * seconds, x=x, z=z)

    def curve(self, angle: float, radius: float, speed: float) -> Course:
        """Along an arc, to the right."""
        course, chords = self, 12
        length = abs(angle) * radius / chords
        for _ in range(chords):
            _, x, z, heading, *_ = course.end
            midway = heading + angle / chords / 2
            course = course.change(
                length / speed,
                x=x + length * math.sin(midway),
                z=z + length * math.cos(midway),
                heading=heading + angle / chords,
            )
        return course

    def __call__(self, time: float) -> Moment:
        return Moment(time, *self._sample(time)[:-2])

    def gait(self, time: float) -> tuple[float, float]:
        """The distance covered, and the speed."""
        distance, speed = self._sample(time)[-2:]
        return distance, speed

    def _sample(self, time: float) -> list[float]:
        samples = self._samples
        index, share = divmod(min(max((time + MARGIN) / TICK, 0), len(samples) - 2), 1)
        before, after = samples[int(index) : int(index) + 2]
        return (before + share * (after - before)).tolist()

    @cached_property
    def _samples(self) -> np.ndarray:
        """A row each tick: a `Moment` less its time, and then the gait."""
        key_times, *channels = np.transpose(self.keys)
        times = np.arange(-MARGIN, self.end.time + MARGIN, TICK)
        x, z, *rest = (np.interp(times, key_times, channel) for channel in channels)
        x, z = _smoothed(x, INERTIA), _smoothed(z, INERTIA)
        speed = np.hypot(np.gradient(x, TICK), np.gradient(z, TICK))
        rest = [_smoothed(channel, SUPPLENESS) for channel in rest]
        return np.column_stack([x, z, *rest, speed.cumsum() * TICK, speed])


def _smoothed(values: np.ndarray, seconds: float) -> np.ndarray:
    return cv2.GaussianBlur(values[None], (0, 1), seconds / TICK)[0]


@dataclass(frozen=True)
class Actor:
    """A person on a course."""

    course: Course
    stature: float = STATURE
    girth: float = 1.0

    def __call__(self, time: float) -> list[Solid]:
        now, (walked, speed) = self.course(time), self.course.gait(time)
        posture = Posture(min(speed / FULL_STRIDE, 1), now.stoop, now.carry, now.reach, now.hail)
        return person((now.x, 0, now.z), now.heading, walked, self.stature, posture, self.girth)


@dataclass(frozen=True)
class Mount:
    """How a camera sits on a cart."""

    height: float = 1.0  # m
    pitch: float = 0.0  # these two as in `Viewpoint`
    roll: float = 0.0

    def viewpoint(self, cart: Moment) -> Viewpoint:
        return Viewpoint((cart.x, -self.height, cart.z), cart.heading, self.pitch, self.roll)
