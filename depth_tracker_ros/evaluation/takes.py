"""The moments at which a run took someone: where a swap shows, even with no labels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..core.events import EventKind, TrackEvent
from ..pipeline.events import Events
from .records import Track
from .stretches import Still

TAKING = EventKind.STARTED, EventKind.RETAKEN, EventKind.CONFIRMED


class Take(NamedTuple):
    event: TrackEvent
    still: Still
    before: Still | None  # its last sighting, or for a start that of the track that it replaced


def find_takes(track: Track, elapsed: Mapping[int, float], timeout: float) -> Iterator[Take]:
    """`elapsed` has the seconds into the recording of each frame that was usable."""
    record, previous = Events(), min(elapsed.values())
    sightings: dict[str, Still] = {}  # by track id
    for frame, time in elapsed.items():
        results = track[frame].results
        events, previous = record.after(results, time - previous, timeout), time
        ended = next((e.track_id for e in events if e.kind is EventKind.ENDED), "")
        for event in (event for event in events if event.kind in TAKING):
            before = sightings.get(ended if event.kind is EventKind.STARTED else event.track_id)
            yield Take(event, Still(frame, event.track_id, event.kind.value), before)
        sightings.update((r.track_id, Still(frame, r.track_id, "seen")) for r in results if r.box)
