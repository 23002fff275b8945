"""The record of whom the tracker followed, derived from each frame's results and the last's."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..core.events import EventKind, TrackEvent
from ..core.result import Result, State


@dataclass
class _Memory:
    sighting: Result  # the last with a box, or else the first
    unseen: float = 0.0  # s since then
    is_lost: bool = False
    is_unconfirmed: bool = False

    def event(self, kind: EventKind, result: Result) -> TrackEvent:
        then, now = self.sighting.estimate, result.estimate
        distance = math.nan
        if then and now and then.in_world == now.in_world:
            distance = math.dist(then.position, now.position)
        figures = self.unseen, distance, float(result.confidence)
        return TrackEvent(self.sighting.track_id, kind, result.reason, *figures)

    def follow(self, result: Result) -> Iterator[TrackEvent]:
        if result.box:
            if self.is_lost:
                kind = EventKind.CONFIRMED if self.is_unconfirmed else EventKind.RETAKEN
                yield self.event(kind, result)
            self.sighting, self.unseen = result, 0.0
            self.is_lost = self.is_unconfirmed = False
            return
        if not self.is_lost:
            self.is_lost = True
            yield self.event(EventKind.LOST, result)
        if result.awaits_confirmation and not self.is_unconfirmed:
            self.is_unconfirmed = True
            yield self.event(EventKind.UNCONFIRMED, result)


class Events:
    """It sees only the frames that were tracked, so a recording gives what the node gave."""

    def __init__(self) -> None:
        self._tracks: dict[str, _Memory] = {}

    def after(
        self,
        results: Sequence[Result],
        elapsed: float,
        timeout: float,
        endings: Iterable[tuple[str, str]],
    ) -> list[TrackEvent]:
        """Those of a frame that came `elapsed` seconds after the last.

        A gap of over `timeout` seconds loses every track, as the node's status has said meanwhile.
        `endings` are the ids of tracks that have ended, each with the reason.
        """
        current = {result.track_id: result for result in results if result.state is not State.IDLE}
        events: list[TrackEvent] = []
        for track_id, memory in list(self._tracks.items()):
            memory.unseen += elapsed
            if track_id not in current:
                gone = Result(State.IDLE, reason=dict(endings).get(track_id, ""))
                events.append(memory.event(EventKind.ENDED, gone))
                del self._tracks[track_id]
            elif elapsed > timeout:
                events += memory.follow(Result(State.LOST, reason="no usable image came"))
        for track_id, result in current.items():
            if track_id not in self._tracks:
                self._tracks[track_id] = _Memory(result)
                events.append(self._tracks[track_id].event(EventKind.STARTED, result))
            events += self._tracks[track_id].follow(result)
        return events
