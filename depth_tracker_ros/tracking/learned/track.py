"""A track: one person or thing from frame to frame. Targets and bystanders have the same kind."""

from __future__ import annotations

import copy
import math

import numpy as np

from ...core.settings import Settings
from ..kalman import FADING_TIME, KalmanFilter
from .detection import Detection
from .hiding import HidingPlaces
from .memory import Memory
from .signature import Signature
from .view import GroundedView
from .window import Window

FIRST_SPEED = 0.8  # m/s: the standard deviation of a velocity that has not been seen yet
RISE_AND_FALL = 0.2  # share of a person's process noise that is vertical
COASTING = 0.42  # s for which a track that is missed is still looked for where it should be
SIZE_MEMORY = 0.7  # s
SIGNATURE_MEMORY = 0.4, 1.6  # s, of a thing and of a person, who takes longer to know
CLEAR = 0.9  # share that shows in a view to know a thing by
LESSON_PERIOD = 0.19  # s between the views that the sparse model is given
PEOPLE = "people"  # a family


class Track:
    def __init__(self, found: Detection, settings: Settings, shared: Memory | None = None) -> None:
        """What looks like a target thing is explained by that one's model, which is `shared`."""
        self.view, self.is_person = found.view, found.is_person
        self.size = found.look.window.size if shared or self.is_person else found.size
        noise = settings.sparse.process_noise
        Q = self.view.by_axis(noise, noise * (RISE_AND_FALL if self.is_person else 1))
        self.filter = KalmanFilter(found.point, found.variance, Q, FIRST_SPEED)
        self.born = self.looked = self._learned = self.view.time
        self.hiding: HidingPlaces | None = None  # once it is lost
        self.memory = shared or Memory(*found.centred(self.size), settings.sparse)
        self._keep(found)
        self._last_view = self.patch.planes  # that was good enough to learn from
        self._is_learned = not shared
        self._speed = 0.0  # m/s, the most of late
        self.signature = Signature(self.traits, SIGNATURE_MEMORY[self.is_person])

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
    def traits(self) -> tuple[np.ndarray, np.ndarray]:
        """Of its last sighting, with their variances. A thing's say how like the memory it was."""
        if self.is_person:
            return self.found.traits
        look, (_, size) = self.found.look, self.memory.clear_view
        unlike = self.patch.misfit, *np.abs(np.log(np.divide(self.found.size, size)))
        values = np.array([math.asinh(look.same / 2), look.crispness, *np.sqrt(unlike)])
        return values, np.full(len(values), max(look.shown, 1 - CLEAR) ** -4)

    @property
    def planes(self) -> np.ndarray:
        """What the network is shown of it. A thing in doubt must look like the target, whole."""
        is_known = self.is_person or (self._is_learned and not self.is_missed)
        return self._last_view if is_known else self.memory.clear_view[0]

    def window(self) -> Window:
        """Where it is expected."""
        return Window(self.view.frame, self.view.place(self.filter.position), self.size)

    def is_near(self, found: Detection) -> bool:
        return math.dist(found.point, self.filter.position) < min(self.scale, found.scale) / 3

    def predict(self, view: GroundedView) -> None:
        if view.restarts != self.view.restarts:
            self.filter.forget_velocity()
        self.view = view
        if not self.hiding:
            self.filter.predict(view.elapsed)

    def update(self, found: Detection, settings: Settings, is_sure: bool) -> None:
        elapsed = self.unseen
        self.filter.update(found.point, found.variance)
        if not self.is_person:
            rate = -math.expm1(-self.view.elapsed / SIZE_MEMORY) * found.look.shown**4
            (w, h), (new_w, new_h) = self.size, found.size
            self.size = w + rate * (new_w - w), h + rate * (new_h - h)
        self._keep(found)
        self.signature.add(self.traits, elapsed)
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
        self._last_view, self._is_learned = self.patch.planes, True
        if self.view.time - self._learned >= LESSON_PERIOD:
            self.memory.learn(self.patch)
            self._learned = self.view.time
        if not self.is_person and self.found.look.shown > CLEAR and self.patch.eta < 1 - CLEAR:
            self.memory.know_by(self.patch.planes, self.size)

    def miss(self, rng: np.random.Generator, probability: float) -> None:
        """No detection was its own, with this probability. Otherwise it goes on as another."""
        self.existence *= probability
        self.is_missed = True
        if self.is_left_behind or self.unseen > COASTING:
            self.hiding = HidingPlaces(
                self.found.view, self._last_filter, self.scale, self.is_person, self._speed, rng
            )

    def rule_out(self, seconds: float) -> float:
        """A search has not found it. Returns the likelihood of that."""
        assert self.hiding
        likelihood = self.hiding.rule_out(self.view, seconds)
        self.existence *= likelihood / (1 - self.existence * (1 - likelihood))
        return likelihood

    def left_behind(self) -> Track:
        """The other possibility: its thing went unseen, and what it is about to take is another."""
        other = copy.copy(self)
        other.filter, other.signature = self.filter.copy(), copy.copy(self.signature)
        other.is_left_behind = True
        return other

    def _keep(self, found: Detection) -> None:
        self.found, self._last_filter = found, self.filter.copy()
        self.existence = 1.0  # the probability that no other track has taken its thing over
        self.is_missed = self.is_left_behind = False
        self.patch = self.memory.explain(*found.centred(self.size))
