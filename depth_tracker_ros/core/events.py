"""A change in whom the tracker follows."""

from enum import Enum
from typing import NamedTuple


class EventKind(str, Enum):
    STARTED = "started"
    LOST = "lost"
    RETAKEN = "retaken"
    UNCONFIRMED = "unconfirmed"
    CONFIRMED = "confirmed"
    ENDED = "ended"


class TrackEvent(NamedTuple):
    """msg/TrackEvent.msg explains the fields."""

    track_id: str
    kind: EventKind
    reason: str
    unseen: float  # s
    distance: float  # m
    probability: float

    def __str__(self) -> str:
        return f"Track {self.track_id} {self.kind.value}: {self.details}"

    @property
    def details(self) -> str:
        facts = (
            f"unseen for {self.unseen:.2f} s" * bool(self.unseen),
            f"{self.distance:.2f} m from its last sighting" * (self.distance > 0),
            f"probability {self.probability:.3f}",
            self.reason,
        )
        return ", ".join(filter(None, facts))
