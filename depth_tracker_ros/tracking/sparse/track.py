"""A track: one person or thing from frame to frame. Targets and bystanders have the same kind."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...core.box import Box
from ...core.settings import Settings
from ..cells import FRAME_EDGE
from ..kalman import FADING_TIME, KalmanFilter
from ..view import View
from .detection import SURELY_THERE, Detection
from .gesture import Gesture
from .hiding import HidingPlaces
from .memory import Memory, Patch
from .perceptron import squashed
from .resemblance import resemblance
from .signature import LONGEST_LOOK, Signature
from .window import Window

FIRST_SPEED = 0.8  # m/s: the standard deviation of a velocity that has not been seen yet
RISE_AND_FALL = 0.2  # share of a person's process noise that is vertical
COASTING = 0.42  # s for which a track that is missed is still looked for where it should be
FALSE_ALARM_LIFE = 0.1  # s
SIZE_MEMORY = 0.7, 5.0  # s: of a new track, and of an old one
SWOLLEN = 1.2  # times its usual width or height, from which a thing may be joined to another
SIGNATURE_MEMORY = 0.4, 1.6  # s, of a thing and of a person, who takes longer to know
ELBOW_ROOM = 0.9  # scales
CLEAR = 0.9  # share that shows in a view to know a thing by
LESSON_PERIOD = 0.19  # s between the views that the sparse model is given
PEOPLE = "people"  # a family


class Track:
    existence: float
    held: float  # when it, or its layer, last showed
    patch: Patch
    traits: tuple[np.ndarray, np.ndarray]  # of its last sighting, with their variances

    def __init__(
        self,
        found: Detection,
        settings: Settings,
        rng: np.random.Generator,
        shared: Memory | None = None,
    ) -> None:
        """What looks like a target thing is explained by that one's model, which is `shared`."""
        self.view, self.is_person = found.view, found.is_person
        self.size = found.look.window.size if shared or self.is_person else found.size
        noise = settings.sparse.process_noise
        Q = self.view.by_axis(noise, noise * (RISE_AND_FALL if self.is_person else 1))
        self.filter = KalmanFilter(found.point, found.variance, Q, FIRST_SPEED)
        self.born = self.looked = self._learned = self.view.time
        self.missed = -math.inf  # when it last was
        self.since = self.born  # when it came into view, after any gap in the frames
        self.is_lost, self._rng = False, rng
        self.memory = shared or Memory(*found.centred(self.size), settings.sparse)
        if not shared:
            self.memory.head = found.look.head
        self.gesture = Gesture()
        self._speed = 0.0  # m/s, the most of late
        self._keep(found)
        self._last_view = self.patch.planes  # that was good enough to learn from
        self._is_learned = not shared
        self.signature = Signature(self.traits, SIGNATURE_MEMORY[self.is_person])
        self.quality = squashed(found.log_odds)  # in the mean of the signature's looks
        self._trust()

    @property
    def family(self) -> object:
        """Those that could be taken for each other: all people, or all that look like one thing."""
        return PEOPLE if self.is_person else self.memory

    @property
    def scale(self) -> float:
        return math.sqrt(self.size[0] * self.size[1])

    @property
    def unseen(self) -> float:
        """Seconds since it was last found."""
        return self.view.time - self.found.view.time

    @property
    def is_seen(self) -> bool:
        return self.found.view is self.view

    @property
    def was_looked_for(self) -> bool:
        return self.looked == self.view.time

    @property
    def planes(self) -> np.ndarray:
        """What the network is shown of it. A thing in doubt must look like the target, whole."""
        is_known = self.is_person or (self._is_learned and not self.is_missed)
        return self._last_view if is_known else self.memory.clear_view[0]

    def window(self) -> Window:
        """Where it is expected."""
        return Window(self.view.frame, self.view.place(self.filter.position), self.size)

    def sight(self) -> tuple[float, float]:
        """Shares of that place's middle that the camera sees through, and that are covered."""
        window = self.window()
        depth = self.view.frame.sample(window.core.scaled(1 / 2), 5, 5, FRAME_EDGE)
        behind = (depth[depth > 0] - window.place[2]) / self.scale
        return np.count_nonzero(behind > 1 / 2) / 25, np.count_nonzero(behind < -1 / 3) / 25

    def position_at(self, time: float) -> list[float]:
        """A moment ago, or hence."""
        return [axis.x + axis.v * (time - self.view.time) for axis in self.filter.axes]

    def box_in(self, view: View) -> Box:
        """Of its whole, in the image of a moment ago."""
        (u, v, z), (w, h) = view.place(self.position_at(view.time)), self.found.size
        box = Box.around(u, v, w * view.focal[0] / z, h * view.focal[1] / z)
        return box.intersection(view.frame.bounds)

    def is_near(self, found: Detection) -> bool:
        return math.dist(found.point, self.filter.position) < min(self.scale, found.scale) / 3

    def is_apart(self, tracks: Iterable[Track]) -> bool:
        own, reach = self.filter.position, ELBOW_ROOM * self.scale
        return all(math.dist(own, t.filter.position) > reach for t in tracks if t is not self)

    def predict(self, view: View) -> None:
        if view.restarts != self.view.restarts:
            self.filter.forget_velocity()
        if not self.is_lost:
            self.filter.predict(view.time - self.view.time)
        self.view = view

    def update(self, found: Detection, settings: Settings, is_sure: bool) -> None:
        elapsed = self.unseen
        self.filter.update(found.point, found.variance)
        if not self.is_person:
            memory = min(max(self.view.time - self.born, SIZE_MEMORY[0]), SIZE_MEMORY[1])
            rate = -math.expm1(-self.view.elapsed / memory) * found.look.shown**4
            (w, h), (new_w, new_h) = self.size, found.size
            self.size = w + rate * (new_w - w), h + rate * (new_h - h)
        self._keep(found)
        if self.view.elapsed > COASTING:  # it may be another, who has not earned that likeness
            self.since, self.signature = (
                self.view.time,
                Signature(self.traits, self.signature.memory),
            )
        self.signature.add(self.traits, elapsed)
        weight = min(elapsed, LONGEST_LOOK) / self.signature.seconds
        self.quality += weight * (squashed(found.log_odds) - self.quality)
        self._trust()
        self._speed = max(
            math.hypot(*self.filter.velocity), self._speed * math.exp(-elapsed / FADING_TIME)
        )
        self._is_learned = False
        if is_sure and self.is_person:  # a thing learns only if it is believed to be the target
            self.learn(settings)

    def learn(self, settings: Settings) -> None:
        """Equation 4: all of a clear view, the uncovered part of a partial one, or nothing."""
        if self.patch.eta > settings.occlusion.lost:
            return
        self._is_learned = True
        if not self.is_person and np.divide(self.found.size, self.size).max() > SWOLLEN:
            return
        self._last_view = self.patch.planes
        if self.view.time - self._learned >= LESSON_PERIOD:
            self.memory.learn(self.patch)
            self._learned = self.view.time
        is_clear = self.found.look.shown > CLEAR and self.patch.eta < 1 - CLEAR
        if not self.is_person and is_clear and self.found.log_odds > SURELY_THERE:
            self.memory.know_by(self.patch.planes, self.size)

    def miss(self, probability: float) -> None:
        """No detection was its own, with this probability. Otherwise it goes on as another."""
        self.existence *= probability
        self.is_missed, self.missed = True, self.view.time
        self.is_lost = self.is_left_behind or self.unseen > COASTING

    @cached_property
    def hiding(self) -> HidingPlaces:
        """Where it may have gone since it was last found."""
        view, motion = self.found.view, self._last_filter
        return HidingPlaces(view, motion, self.scale, self.is_person, self._speed, self._rng)

    def left_behind(self) -> Track:
        """The other possibility: its thing went unseen, and what it is about to take is another."""
        other = copy.copy(self)
        other.filter, other.signature = self.filter.copy(), copy.copy(self.signature)
        other.is_left_behind = True
        vars(other).pop("hiding", None)
        return other

    def _trust(self) -> None:
        """Its existence: the probability that it is no false alarm, and no other track has it."""
        self.existence = -math.expm1(-self.signature.seconds / FALSE_ALARM_LIFE)

    def _keep(self, found: Detection) -> None:
        self.found, self._last_filter = found, self.filter.copy()
        vars(self).pop("hiding", None)
        self.is_missed = self.is_left_behind = False
        self.held = self.view.time
        self.patch = self.memory.explain(*found.centred(self.size))
        if self.is_person:
            self.traits = found.traits
        else:  # they say how like the memory it is
            values = resemblance(found, self.patch, self.memory)
            self.traits = values, np.full(len(values), max(found.look.shown, 1 - CLEAR) ** -4)
