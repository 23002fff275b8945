"""A detection: one thing that a look has found in this frame."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..surface import layer_radius, noise_at
from ..view import View
from .look import Look, top_of
from .memory import Memory
from .network import TRAITS
from .window import PERSON, Size, Window

# Scales: of a whole thing, and more for one that is covered.
PLACING_ERROR, COVERED_ERROR = 0.05, 0.2
FLOOR_ERROR, FLOOR_MEMORY = 0.005, 2.0  # rad when just fitted, and s in which that doubles
SURELY_THERE = 4.0  # log odds of a look
SAME_THING = 0.5  # share of the smaller of two masks that lies in the other


class Detection:
    def __init__(self, view: View, look: Look, memory: Memory | None = None) -> None:
        """The look was shown `memory`."""
        self.view, self.look, self.memory = view, look, memory
        self.is_person = look.window.size == PERSON
        self.place, self.size = look.extent
        self.point = view.point(self.place)
        self.scale = look.window.scale

    @property
    def log_odds(self) -> float:
        return self.look.log_odds

    def centred(self, size: Size) -> tuple[Window, np.ndarray]:
        """A window that has it in the middle, and its mask there."""
        window = Window(self.view.frame, self.place, size)
        return window, window.redraw(self.look.mask, self.look.window.box)

    @cached_property
    def variance(self) -> list[float]:
        """R, along the world's axes."""
        error = self.scale * (PLACING_ERROR + COVERED_ERROR * (1 - self.look.shown))
        in_depth = math.hypot(error, noise_at(self.place[2]), self.view.rounding(self.place[2]))
        return self.view.world_variance([error**2, error**2, in_depth**2])

    @cached_property
    def top(self) -> float | None:
        """Metres over the floor, if that has been found."""
        look, view = self.look, self.view
        if view.ground is None:
            return None
        return top_of(look.window, look.depth, look.mask, look.surface, view.ground @ view.pose)

    @cached_property
    def traits(self) -> tuple[np.ndarray, np.ndarray]:
        """What stays the same about a person, and the variance of each."""
        look, view = self.look, self.view
        values, variances = look.traits.tolist(), [e * e for e in np.exp(look.log_errors).tolist()]
        # The network's stature is rough. The crown's height over the floor, with its stoop, is not.
        if (top := self.top) is None:
            variances[1] = math.inf
        else:
            tilt = FLOOR_ERROR * (1 + view.floor_age / FLOOR_MEMORY)
            usual, unit = TRAITS["stature"]
            values[1] += (top - usual) / unit
            variances[1] += (tilt * look.surface / unit) ** 2
        doubt = 1 + math.exp(SURELY_THERE - look.person)  # they assume that the mask is right
        variances = [doubt * variance for variance in variances]
        worn = [(1 + math.tanh(nats / 2)) / 2 for nats in look.worn]
        return np.array(values + worn), np.array(variances + variances[:1] * len(worn))

    def is_same_thing(self, other: Detection) -> bool:
        if self.is_person != other.is_person or math.dist(self.point, other.point) > self.scale:
            return False
        z = self.look.surface
        if abs(other.look.surface - z) > layer_radius(self.scale, z) + 4 * self.view.rounding(z):
            return False
        own, theirs = (
            self.look.mask,
            self.look.window.redraw(other.look.mask, other.look.window.box),
        )
        least = min(own.sum(), theirs.sum())
        is_alike = max(self.scale, other.scale) < 2 * min(self.scale, other.scale)
        return bool(is_alike and np.minimum(own, theirs).sum() > SAME_THING * least)


def merged(detections: Iterable[Detection]) -> dict[Detection, list[Detection]]:
    """The surest detection of each thing, which gives its place, with all that are of it."""
    groups: dict[Detection, list[Detection]] = {}
    for fresh in sorted(detections, key=lambda found: (found.memory is None, -found.look.same)):
        groups.setdefault(next(filter(fresh.is_same_thing, groups), fresh), []).append(fresh)
    return groups
