"""What the detector has said of one track: its class, and the detector's own id for it."""

from __future__ import annotations

import math
from collections import defaultdict

from ..core.detections import Candidate
from ..core.settings import DECLARATIONS, Settings
from ..core.settings.kinds import are_related, kind_of_class

UNNAMED = DECLARATIONS["target.class_id"].default
CLASS_MEMORY = 0.9  # share of the votes that outlasts each box
MOST_CLASSES = 8
NAME_LIFE = 3.0  # s without a box, after which an id may have gone to another thing


class Acquaintance:
    def __init__(self) -> None:
        self.name = ""  # the id of the first box that was on it
        self._votes: dict[str, float] = {}
        self._last: Candidate | None = None
        self._seen = -math.inf

    @property
    def class_id(self) -> str:
        return max(self._votes, key=self._votes.__getitem__, default="")

    def meet(self, candidate: Candidate, time: float) -> None:
        """This box is on the track."""
        self._last, self._seen = candidate, time
        self.name = self.name or candidate.detection.name
        if class_id := candidate.detection.class_id:
            strongest = sorted(self._votes.items(), key=lambda item: -item[1])[:MOST_CLASSES]
            self._votes = defaultdict(float, {name: CLASS_MEMORY * n for name, n in strongest})
            self._votes[class_id] += candidate.detection.score

    def is_like(self, candidate: Candidate, settings: Settings) -> bool:
        """Until a detector has named the track, its class is `target.class_id`."""
        if settings.detector.trust_ids and self.name and (name := candidate.detection.name):
            return name == self.name
        own, offered = self.class_id or settings.target.class_id, candidate.detection.class_id
        # The one class that is listed is the detector's name for the target, if it can be.
        is_sole = not self.class_id and len(settings.detector.classes) == 1
        is_sole &= offered.isdigit() or kind_of_class(own) == "any"
        return not offered or own == UNNAMED or is_sole or are_related(own, offered)

    def recognises(self, candidate: Candidate, time: float, max_speed: float) -> bool:
        """Whether it has the id of the track's last box, and could have got there from it."""
        last, name, elapsed = self._last, candidate.detection.name, abs(time - self._seen)
        name *= not candidate.detection.is_doubtful
        if not (last and name and name == last.detection.name and elapsed <= NAME_LIFE):
            return False
        return math.dist(candidate.position, last.position) < last.size + max_speed * elapsed
