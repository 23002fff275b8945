"""The search for targets that nobody pointed at."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.settings.target import TargetSettings
from ..tracking.odometry import Odometry
from ..tracking.view import View
from .crowns import find_crowns
from .heads import find_heads
from .objects import find_objects
from .people import find_people
from .portrait import level_distance, median
from .sighting import Sighting
from .suspects import Suspect, follow

# Seconds between looks.
ANY_OBJECT, BESIDE_TRACKS, USUAL, CONFIRMING = 0.5, 0.32, 0.19, 0.06
MEMORY = 1.5  # s without a look, after which the last says nothing of the next
BAND_MARGIN = 0.25  # m by which a crown may be outside the band that its body is in
APPROACH = 0.5  # m to the side of the region, from which someone who walks in is watched
SAME_THING = 0.5  # share of the smaller box
SAME_DEPTH = 0.5  # m
OVERHANG = 0.1  # share of a track's box by which its crown may be outside
SEAT = 0.3  # m from the middle of a seat to its side

NO_OBJECT = "no object fits target.region, target.band and target.size"
NO_PERSON = "waiting for a person to stand or walk in target.region and target.band"
NO_MOVEMENT = "waiting for what may be a person to move, or to show a head and shoulders"
NO_HEAD = "waiting for an uncovered head, over shoulders, in target.region and target.band"

Held = tuple[Box, float]  # and its depth in metres


class Finder:
    """Give it every frame while a start is wanted. `settings` may be replaced at any time."""

    def __init__(self, settings: TargetSettings) -> None:
        self.settings = settings
        self._odometry: Odometry
        self.reset()

    def reset(self) -> None:
        """Forget the frames so far."""
        self._looked = -math.inf
        self._kind = self.settings.sought
        self._view: View | None = None
        self._suspects: list[Suspect] = []

    @property
    def waiting_for(self) -> str:
        if any(s.last.must_move and self._is_wanted(s.last) for s in self._suspects):
            return NO_MOVEMENT
        return {"any": NO_OBJECT, "person": NO_PERSON, "head": NO_HEAD}[self.settings.sought]

    def look(self, frame: DepthFrame, taken: Sequence[Box] = ()) -> list[Box]:
        """Boxes to start on, nearest first, except what the `taken` boxes of tracks are on."""
        if not 0 <= frame.stamp - self._looked <= MEMORY or self._kind != self.settings.sought:
            self.reset()
        if frame.stamp - self._looked < self._period(taken) or not frame.has_readings:
            return []
        view = self._advance(frame)
        held = [(box, _depth_in(frame, box)) for box in taken]
        if self._kind == "any":
            return _apart(find_objects(view, self.settings), held)

        self._suspects = follow(self._suspects, self._sightings(view, held))
        found = [s.last for s in self._suspects if s.is_certain and self._is_wanted(s.last)]
        if self._kind == "head" and not taken:
            found = [head for head in found if not self._is_beside_the_seat(head)]
        found.sort(key=lambda sighting: sighting.depth)
        return _apart([(s.box, s.depth) for s in found], held)

    def _period(self, taken: Sequence[Box]) -> float:
        if self._kind == "any":
            return ANY_OBJECT
        is_urgent = any(s.is_promising and self._is_wanted(s.last) for s in self._suspects)
        return CONFIRMING if is_urgent else BESIDE_TRACKS if taken else USUAL

    def _advance(self, frame: DepthFrame) -> View:
        before, elapsed = self._view, frame.stamp - self._looked
        if before and before.frame.lens == frame.lens and self._kind == "person":
            self._odometry.advance(frame, elapsed, [s.last.box for s in self._suspects])
            view = View(frame, self._odometry, elapsed, before)
        else:  # only a person is known by movement, so nothing else needs the camera's
            self._odometry = Odometry(frame)
            view = View(frame, self._odometry)
        if before and view.restarts != before.restarts:
            self._suspects = []
        self._view, self._looked = view, frame.stamp
        return view

    def _sightings(self, view: View, held: Sequence[Held]) -> Iterable[Sighting]:
        near, far = self.settings.band
        crowns = find_crowns(view, near - BAND_MARGIN, far + BAND_MARGIN)
        places, (x, y, w, h) = view.places(crowns), self.settings.region
        side = 1 - view.upright  # the image's axis that is level
        middle, half = np.multiply([(x + w / 2, y + h / 2), (w / 2, h / 2)], view.pixels)[:, side]
        outside = (np.abs(places[:, side] - middle) - half) * places[:, 2] / view.focal[side]
        crowns = crowns[(outside < APPROACH) & ~_are_held(places, held)]
        if self._kind == "head":
            return find_heads(view, crowns)
        return find_people(view, crowns, self.settings.top)

    def _is_wanted(self, sighting: Sighting) -> bool:
        near, far = self.settings.band
        x, y, w, h = self.settings.region
        across, down = np.divide(sighting.box.centre, sighting.view.pixels)
        return near <= sighting.depth <= far and x <= across <= x + w and y <= down <= y + h

    def _is_beside_the_seat(self, head: Sighting) -> bool:
        """Whether it is a passenger's: someone or something else is in the middle of the region."""
        view, (x, y, w, h) = head.view, self.settings.region
        u, v = np.multiply((x + w / 2, y + h / 2), view.pixels)
        middle = view.point((u, v, head.depth))
        is_aside = level_distance(view, head.centre - middle) > SEAT
        seat = Box.around(u, v, head.box.w, head.box.h)
        return bool(is_aside and 0 < _depth_in(view.frame, seat) < head.depth + SAME_DEPTH)


def _depth_in(frame: DepthFrame, box: Box) -> float:
    depth = frame.sample(box.scaled(1 / 2), 8, 8)
    return median(depth[depth > 0])


def _are_held(places: np.ndarray, held: Sequence[Held]) -> np.ndarray:
    """Which crowns are a track's, so that no work is spent on them."""
    is_held = np.zeros(len(places), bool)
    for box, depth in held:
        reach = box.w / 2, box.h * (1 / 2 + OVERHANG), SAME_DEPTH / 2
        is_held |= (np.abs(places - (*box.centre, depth)) < reach).all(axis=1)
    return is_held


def _apart(found: Iterable[Held], held: Sequence[Held]) -> list[Box]:
    """Of boxes with their depths, those that are on nothing held, nor on an earlier one."""
    kept = list(held)
    for box, depth in found:
        if not any(
            box.intersection(other).area > SAME_THING * min(box.area, other.area)
            and abs(depth - other_depth) < SAME_DEPTH
            for other, other_depth in kept
        ):
            kept.append((box, depth))
    return [box for box, _ in kept[len(held) :]]
