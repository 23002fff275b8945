"""Which track is in front of which. Solid things cannot change that order while they overlap.

Two people who walk close together melt into one body, and their measured depths draw together.
What then shows is the one who was in front.
"""

from __future__ import annotations

from ..bodies import Place
from .track import Track

COMPARABLE = 0.6  # least side of a thing that can hide a target, in the target's
BULKY = 0.4  # m; smaller things, such as two books, can lie level and face to face
NEARER = 0.7  # radii by which it must have been seen in front
PROVEN = 0.2  # s for which it must have been followed, and within which both must have shown
MEMORY = 2.5  # s unseen, after which either may be anywhere
OUT_OF_ORDER = 5.0  # nats against a target that is level with what was in front of it


def keep_order(track: Track, others: list[Track]) -> None:
    """Note who is in front of it, from where all are predicted to be."""
    track.behind = [
        other
        for other in others
        if max(other.unseen, track.unseen) < MEMORY
        and _overlaps(track, track.place, other)
        and (other in track.behind or _is_seen_in_front(track, other))
    ]


def log_odds_of_order(track: Track, place: Place) -> float:
    """0 for a place that is behind all who were in front of the track, and else less."""
    leads = [_lead(track, place, other) for other in track.behind if _overlaps(track, place, other)]
    return -OUT_OF_ORDER * min(max(1 - min(leads, default=1), 0), 1)


def _is_seen_in_front(track: Track, other: Track) -> bool:
    return (
        max(other.unseen, track.unseen) < PROVEN < track.view.time - other.born
        and _lead(track, track.place, other) > 1
        and other.extent.side > COMPARABLE * track.extent.side
        and track.extent.side > BULKY
    )


def _lead(track: Track, place: Place, other: Track) -> float:
    """1 where the other is just clear in front of the track at that place, and 0 where level."""
    return (place[2] - other.place[2]) / (NEARER * track.extent.radius(place[2]))


def _overlaps(track: Track, place: Place, other: Track) -> bool:
    focal, z, enlargement = track.view.focal, place[2], place[2] / other.place[2]
    return all(
        abs(place[i] - other.place[i]) * z / focal[i]
        < (track.extent.room[i] + other.extent.room[i] * enlargement) / 2
        for i in (0, 1)
    )
