"""What near a target could be taken for it, and so deserves a track of its own."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..bodies import Body
from ..view import View
from . import evidence
from .bystander import WELL_SEEN
from .grid import Window
from .sighting import Sighting
from .target import Target

SMALLEST, LARGEST, LONGEST = 0.25, 2.0, 3.0  # times the target's side squared, squared, and itself
REACH = 3.0  # sides of a target; twice that if it is unseen
LADEN = 1.6  # times its area: a target with what it may carry

UNLIKE, HOPELESS = 0.55, -8.0  # likeness below the target's usual, and nats, that are no threat
DOUBTFUL = 0.25  # likeness below the usual at which a sighting may not be the target
CLEAR_OF, PASSING = 1.3, 0.8  # least separation from a target in the clear, and from a covered one


def bodies_near(view: View, target: Target, bodies: list[Body]) -> Iterator[Sighting]:
    track, side = target.track, target.track.extent.side
    for body in bodies:
        if body.area > LARGEST * side**2 or max(body.size) > LONGEST * side:
            continue
        fitting = Window(body.place, track.extent.usual).fitting_share(view)
        if body.area < SMALLEST * side**2 * fitting:
            continue
        point = view.point(body.place)
        is_near = math.dist(point, track.filter.position) < REACH * side * (1 if target.seen else 2)
        # What is cut on both sides is background, seen through a gap.
        if is_near and not (
            all(body.cuts.edges[1 - view.upright]) or _is_piece(target, body, point)
        ):
            yield Sighting(track, Window(body.place, body.size), point, 0, 0, body, True)


def lookalikes(view: View, target: Target, found: list[Sighting]) -> Iterator[Sighting]:
    """The other places where the target's silhouette fits."""
    appearance, seen = target.appearance, target.seen
    for sighting in sorted(found, key=lambda sighting: -sighting.log_odds):
        if sighting is seen or sighting.is_whole or not (look := sighting.look):
            continue
        if look.present < WELL_SEEN or look.likeness < appearance.usual - UNLIKE:
            continue
        if sighting.evidence < HOPELESS or evidence.flatness(appearance, look, lost=True) > 1 / 2:
            continue
        if not (seen and _may_be_the_target(view, seen, sighting, appearance.usual - DOUBTFUL)):
            yield sighting


def _is_piece(target: Target, body: Body, point: list[float]) -> bool:
    """Someone who stoops parts into legs and trunk, which together are no larger than usual."""
    if not ((seen := target.seen) and seen.body):
        return False
    extent, distance = target.track.extent, math.dist(point, seen.point)
    return distance < extent.side and body.area + seen.body.area < LADEN * extent.area


def _may_be_the_target(view: View, seen: Sighting, other: Sighting, doubtful: float) -> bool:
    """Its own leg, or a good likeness behind a doubtful one."""
    least = CLEAR_OF if seen.eta < evidence.CLEAR else PASSING
    if seen.separation(view, other.window.place) < least:
        return True
    if seen.is_whole or not (seen.look and other.look):
        return False
    is_behind = other.window.place[2] > seen.window.place[2]
    return is_behind and seen.look.likeness < doubtful < other.look.likeness
