"""One frame of `sparse`: predict, measure, assign, update."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import ClassVar

from ...core.box import Box
from ...core.result import State
from ...core.settings import Settings
from ..protocol import Hint, Outcome, Recovery
from ..view import View
from .assignment import Assignment
from .attention import attend
from .bystanders import Bystanders
from .hints import take_hints
from .measurement import measure
from .order import keep_order
from .target import Target

LOOK_AROUND, ALONE = 0.18, 0.45  # s between looks at the whole image: in a crowd, and in none


class SparseTracker:
    has_eta: ClassVar[bool] = True

    def __init__(self, recovery: type[Recovery] | None, settings: Settings) -> None:
        self._recovery, self.settings = recovery, settings
        self._targets: dict[str, Target] = {}
        self._bystanders = Bystanders(settings.sparse)
        self._looked_around = self._stepped = -math.inf  # times of the last such frames

    def add(self, view: View, box: Box, key: str) -> None:
        self._targets[key] = Target(view, box, self.settings, self._recovery)
        self._bystanders.give_way(view, self._targets[key].track)
        self._looked_around, self._stepped = -math.inf, view.time

    def remove(self, key: str) -> None:
        self._bystanders.forget(self._targets.pop(key))

    def step(self, view: View, hints: Mapping[str, Sequence[Hint]]) -> dict[str, Outcome]:
        targets = list(self._targets.values())
        company = max(target.track.company for target in targets)
        period = ALONE + company * (LOOK_AROUND - ALONE)
        if looks_around := view.time - self._looked_around >= period:
            self._looked_around = view.time

        # Predict where each track is, or can be hiding, and attend to that part of the image.
        for key, target in self._targets.items():
            target.track.predict(view)
            target.spot.watch(view)
            take_hints(view, target.track, hints[key], self._bystanders.known)
        if not looks_around and (glanced := self._glance(view)):
            return glanced
        view.elapsed, self._stepped = view.time - self._stepped, view.time
        present = attend(view, targets, self._bystanders.known, looks_around)
        self._bystanders.predict(view, present, targets)
        tracks = [target.track for target in targets] + [other.track for other in present]
        others = {target: [t for t in tracks if t is not target.track] for target in targets}
        for target in targets:
            keep_order(target.track, others[target])

        # Measure whole bodies where things stand free, and silhouettes where they do not.
        found = {target: measure(view, target, others[target], looks_around) for target in targets}
        rivals = self._bystanders.measure(view, present, found)

        # Assign each thing to at most one track.
        assignment = Assignment(view, [*chain(*found.values()), *rivals])

        # Update the tracks, and begin to follow newcomers.
        outcomes = {
            key: target.update(view, self.settings, found[target], *assignment.choice(target.track))
            for key, target in self._targets.items()
        }
        assignment.withdraw([target.track for target in targets if not target.seen])
        self._bystanders.update(view, present, found, assignment)
        return outcomes

    def _glance(self, view: View) -> dict[str, Outcome]:
        """Nothing, unless every target is calm and has only shifted."""
        glanced = {}
        for key, target in self._targets.items():
            if not (found := target.glance and target.glance.follow(view, target.track.place)):
                return {}
            place, match = found
            glanced[key] = place, replace(match, is_still=target.spot.holds(view, place))
        for key, (place, match) in glanced.items():
            self._targets[key].track.update(view.point(place), match.eta or 0)
        return {key: Outcome(State.TRACKING, match) for key, (_, match) in glanced.items()}
