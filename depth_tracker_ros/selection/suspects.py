"""Things that look right, followed from look to look until there is no doubt of them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from .movement import has_moved
from .portrait import level_distance
from .sighting import Sighting

LOOKS = 4  # that are remembered
BY_SHAPE, BY_MOVEMENT = 3, 2  # how many of those must agree
WOBBLE, SPEED = 0.2, 2.0  # m and m/s by which a sighting may lie from the last
FURTHEST = 1.0  # m, however long ago that was


class Suspect:
    def __init__(self, sighting: Sighting) -> None:
        self.last = sighting
        self._sightings: deque[Sighting | None] = deque([sighting], LOOKS)
        self._moves: deque[bool] = deque(maxlen=LOOKS)

    def add(self, sighting: Sighting | None) -> None:
        earliest = next(filter(None, self._sightings))
        self._moves.append(bool(sighting and sighting.must_move and has_moved(earliest, sighting)))
        self._sightings.append(sighting)
        self.last = sighting or self.last

    @property
    def is_seen(self) -> bool:
        return self._sightings[-1] is not None

    @property
    def is_gone(self) -> bool:
        return not any(list(self._sightings)[-2:])

    @property
    def is_certain(self) -> bool:
        by_shape = sum(not sighting.must_move for sighting in filter(None, self._sightings))
        moves = sum(self._moves)
        return self.is_seen and (by_shape + moves >= BY_SHAPE or moves >= BY_MOVEMENT)

    @property
    def is_promising(self) -> bool:
        """Whether another look, soon, could settle it."""
        return not self.is_certain and (not self.last.must_move or any(self._moves))

    def distance(self, sighting: Sighting) -> float:
        """On the ground, as a share of how far it can have gone."""
        gap = level_distance(sighting.view, sighting.centre - self.last.centre)
        reach = WOBBLE + SPEED * (sighting.view.frame.stamp - self.last.view.frame.stamp)
        return float(gap) / min(reach, FURTHEST)


def follow(suspects: list[Suspect], sightings: Iterable[Sighting]) -> list[Suspect]:
    """The suspects after one more look. The closest pairs are matched first."""
    new, unmatched = list(sightings), list(suspects)
    pairs = [(suspect, sighting) for suspect in suspects for sighting in new]
    for suspect, sighting in sorted(pairs, key=lambda pair: pair[0].distance(pair[1])):
        if suspect in unmatched and sighting in new and suspect.distance(sighting) < 1:
            suspect.add(sighting)
            unmatched.remove(suspect)
            new.remove(sighting)
    for suspect in unmatched:
        suspect.add(None)
    return [suspect for suspect in suspects if not suspect.is_gone] + list(map(Suspect, new))
