"""The moments at which a run took someone: where a swap shows, even with no labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..core.events import EventKind, TrackEvent
from ..pipeline.events import Events
from .records import Track
from .stretches import Still

TAKING = EventKind.STARTED, EventKind.RETAKEN, EventKind.CONFIRMED
FOLLOW_UP = 0.7  # s after a retake, in which a walker clears a corner


class Take(NamedTuple):
    event: TrackEvent
    still: Still
    before: Still | None  # its last sighting, or for a start that of the track that it replaced
    after: Still | None = None  # since at first only a sliver may show

    @property
    def stills(self) -> list[Still]:
        return [still for still in (self.before, self.still, self.after) if still]


def find_takes(track: Track, elapsed: Mapping[int, float], timeout: float) -> list[Take]:
    """`elapsed` has the seconds into the recording of each frame that was usable."""
    record, previous = Events(), min(elapsed.values())
    takes: list[Take] = []
    sightings: dict[str, Still] = {}  # by track id
    latest: dict[str, int] = {}  # likewise, the index of its last take
    for frame, time in elapsed.items():
        results = track[frame].results
        events, previous = record.after(results, time - previous, timeout, ()), time
        ended = next((e.track_id for e in events if e.kind is EventKind.ENDED), "")
        for event in (event for event in events if event.kind in TAKING):
            before = sightings.get(ended if event.kind is EventKind.STARTED else event.track_id)
            latest[event.track_id] = len(takes)
            takes.append(Take(event, Still(frame, event.track_id, ""), before))
        for track_id in (result.track_id for result in results if result.box):
            sightings[track_id], take = Still(frame, track_id, ""), takes[latest[track_id]]
            if take.before and 0 < time - elapsed[take.still.frame] <= FOLLOW_UP:
                takes[latest[track_id]] = take._replace(after=sightings[track_id])
    return takes
