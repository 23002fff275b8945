"""A target: someone's choice, and what is said of it in each frame."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.box import Box
from ...core.result import Occlusion, State
from ...core.settings import Settings
from ..protocol import Match, Outcome
from ..view import View
from .absence import UNSURE, SteadyReason, absence, how_to_confirm
from .belief import CERTAIN, Belief
from .layer import Layer
from .outline import Framing
from .rest import Rest
from .track import Track
from .upright import Upright

LOOK_PERIOD, DOUBTFUL_PERIOD = 0.21, 0.11  # s between looks at most: in no doubt, and otherwise
MENTIONED = 0.25  # confidence from which the reason mentions a track


class Target:
    def __init__(self, track: Track, box: Box, fitted: Mapping[str, Any]) -> None:
        self.belief = Belief(track, fitted)
        self.identity = self.belief.identity
        self._framing, self._rest = Framing(track.found.look, box), Rest(track.found)
        self._reason = SteadyReason()
        self._layer: Layer | None = None  # while it is followed
        self._last, self._due = Outcome(State.LOST, None), -math.inf  # and when to look again

    def between_looks(self, view: View) -> Outcome | None:
        """None if the network must look, as the next frame would be too late."""
        if view.time + view.elapsed >= self._due:
            return None
        if not self._layer:
            return self._last
        if not (match := self._layer.follow(view)):
            return None
        self.belief.boxed = view.time
        return Outcome(self._last.state, match)

    def report(self, upright: Upright, others: Sequence[Track], settings: Settings) -> Outcome:
        track = self.belief.track
        seen = self._seen(upright, track, settings) if track else None
        self._last = seen or self._unseen(upright.view, settings)
        if seen:
            self.belief.boxed = upright.view.time
        period = self._period(seen, others, settings)
        self._due, self._layer = upright.view.time + period, None
        if period and track and seen and seen.match:
            self._layer = Layer(upright.given_view, seen.match, track, self._rest)
        return self._last

    def _period(self, seen: Outcome | None, others: Sequence[Track], settings: Settings) -> float:
        """Seconds until the next look at most. A person in doubt is looked for in every frame."""
        belief, track = self.belief, self.identity.last_followed
        if seen and not track.is_apart(others):  # its layer may be a neighbour's too
            return 0.0
        if (
            seen
            and track.patch.eta < settings.occlusion.partial / 2
            and belief.confidence > CERTAIN
        ):
            return LOOK_PERIOD
        return 0.0 if track.is_person and not belief.awaits_confirmation else DOUBTFUL_PERIOD

    def _seen(self, upright: Upright, track: Track, settings: Settings) -> Outcome | None:
        """None if too little of it shows."""
        if not track.is_person:  # a look-alike must not teach the memory that they share
            track.learn(settings)
        box, eta = self._framing.box(track.found.look), track.patch.eta
        if eta > settings.occlusion.lost or not box.intersection(upright.view.frame.bounds).area:
            return None
        state = State.TRACKING if eta < settings.occlusion.partial else State.PARTLY_OCCLUDED
        return Outcome(state, self._match(upright, track, box), self._reason("", 0))

    def _unseen(self, view: View, settings: Settings) -> Outcome:
        belief = self.belief
        confidence = 0.0 if belief.track else belief.confidence
        reason, eta = absence(view, self.identity.last_followed)
        reason = belief.objection or (UNSURE if confidence > MENTIONED else reason)
        reason = self._reason(reason, view.time)
        if belief.awaits_confirmation:
            ways = how_to_confirm(settings, self.identity.last_followed.is_person)
            reason = f"{reason}; {ways}" if reason == belief.objection else ways
        unseen = Match(Box(0, 0, 0, 0), 0.0, confidence, eta)
        return Outcome(State.LOST, unseen, reason, belief.awaits_confirmation)

    def _match(self, upright: Upright, track: Track, box: Box) -> Match:
        view, found, patch = upright.view, track.found, track.patch
        shown = view.point(found.look.visible_extent[0])
        to_whole = np.subtract(found.point, shown) @ view.pose[:3, :3]
        return Match(
            upright.given_box(box),
            found.look.surface,
            self.belief.confidence,
            patch.eta,
            upright.given_occlusion(Occlusion(patch.box, patch.covered)),
            upright.given_vector(to_whole.tolist()),
            is_still=self._rest.holds(view, found.look.surface),
        )
