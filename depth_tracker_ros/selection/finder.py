"""The search for targets that nobody pointed at."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..tracking.odometry import Odometry
from ..tracking.sparse.gesture import TWO_SIGNS
from ..tracking.surface import surface_depth
from ..tracking.view import View
from .objects import find_objects
from .people import Sighting, find_people

ANY_OBJECT, BESIDE_TRACKS, USUAL, CONFIRMING = 0.5, 0.32, 0.19, 0.06  # s between looks
MEMORY = 1.5  # s without a look, after which the last says nothing of the next
SAME_DEPTH = 0.5  # m
SEAT = 0.3  # m from the middle of a seat to its side

WAITING_FOR = {
    "any": "no object fits target.region, target.band and target.size",
    "person": "waiting for a person to show in target.region and target.band",
    "head": "waiting for an uncovered head in target.region and target.band",
}
WAITING_FOR_SIGN = (
    "waiting for a person in target.region and target.band to face the camera, "
    "and hold a hand up for a second"
)

Held = tuple[Box, float]  # and its depth in metres


class Finder:
    """Give it every frame while a start is wanted. `settings` may be replaced at any time."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.reset()

    def reset(self) -> None:
        """Forget the frames so far."""
        self._looked, self._kind = -math.inf, self.settings.automatic.sought
        self._sightings: list[Sighting] = []
        self._hands_up = 0

    @property
    def waiting_for(self) -> str:
        if not self.settings.pairs_by_sign:
            return WAITING_FOR[self.settings.automatic.sought]
        return TWO_SIGNS if self._hands_up > 1 else WAITING_FOR_SIGN

    def look(self, frame: DepthFrame, taken: Sequence[Box] = ()) -> list[Box]:
        """Boxes to start on, nearest first, except what the `taken` boxes of tracks are on."""
        if (
            not 0 <= frame.stamp - self._looked <= MEMORY
            or self._kind != self.settings.automatic.sought
        ):
            self.reset()
        elapsed = frame.stamp - self._looked
        if elapsed < self._period(taken) or not frame.has_readings:
            return []
        view, self._looked = View(frame, Odometry(frame), min(elapsed, MEMORY)), frame.stamp
        held = [(box, surface_depth(frame, box)) for box in taken]
        if self._kind == "any":
            return _apart(find_objects(view, self.settings.automatic), held)

        wanted, needs_sign = self.settings.automatic, self.settings.pairs_by_sign
        self._sightings = list(find_people(view, wanted, held, self._sightings, needs_sign))
        found = [s for s in self._sightings if s.is_confirmed and self._is_wanted(frame, s)]
        if needs_sign:
            self._hands_up = sum(s.gesture.is_up for s in self._sightings)
            found = [s for s in found if s.gesture.is_held() and self._hands_up == 1]
        if self._kind == "head" and not taken:
            found = [head for head in found if not self._is_beside_the_seat(view, head)]
        return _apart([(s.box, s.depth) for s in sorted(found, key=lambda s: s.depth)], held)

    def _period(self, taken: Sequence[Box]) -> float:
        if self._kind == "any":
            return ANY_OBJECT
        is_urgent = self._hands_up or any(
            s.is_promising and not s.is_confirmed for s in self._sightings
        )
        return CONFIRMING if is_urgent else BESIDE_TRACKS if taken else USUAL

    def _is_wanted(self, frame: DepthFrame, sighting: Sighting) -> bool:
        (near, far), (x, y, w, h) = self.settings.automatic.band, self.settings.automatic.region
        across, down = np.divide(sighting.box.centre, (frame.width, frame.height))
        return near <= sighting.depth <= far and x <= across <= x + w and y <= down <= y + h

    def _is_beside_the_seat(self, view: View, head: Sighting) -> bool:
        """Whether it is a passenger's: someone or something else is in the middle of the region."""
        x, y, w, h = self.settings.automatic.region
        u, v = np.multiply((x + w / 2, y + h / 2), (view.frame.width, view.frame.height))
        offset = np.subtract(
            view.point((*head.box.centre, head.depth)), view.point((u, v, head.depth))
        )
        is_aside = np.linalg.norm(np.cross(offset, view.vertical)) > SEAT
        seat = surface_depth(view.frame, Box.around(u, v, head.box.w, head.box.h))
        return bool(is_aside and 0 < seat < head.depth + SAME_DEPTH)


def _apart(found: Iterable[Held], held: Sequence[Held]) -> list[Box]:
    """Of boxes with their depths, those that are on nothing held, nor on an earlier one."""
    kept = list(held)
    for box, depth in found:
        if not any(
            box.intersection(other).area > min(box.area, other.area) / 2
            and abs(depth - other_depth) < SAME_DEPTH
            for other, other_depth in kept
        ):
            kept.append((box, depth))
    return [box for box, _ in kept[len(held) :]]
