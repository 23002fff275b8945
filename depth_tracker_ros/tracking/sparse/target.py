"""A target: someone's choice, and what is said of it in each frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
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

MENTIONED = 0.25  # confidence from which the reason mentions a track


class Target:
    def __init__(self, track: Track, box: Box, fitted: Mapping[str, Any]) -> None:
        self.belief = Belief(track, fitted)
        self.identity = self.belief.identity
        self._framing, self._rest = Framing(track.found.look, box), Rest(track.found)
        self._reason = SteadyReason()
        self._layer: Layer | None = None  # while it is in no doubt

    def follow_layer(self, view: View) -> Outcome | None:
        """None if the network must look."""
        if match := self._layer and self._layer.follow(view):
            is_still = self._rest.holds(view, match.depth)
            return Outcome(State.TRACKING, replace(match, is_still=is_still))
        return None

    def report(self, upright: Upright, others: Sequence[Track], settings: Settings) -> Outcome:
        view, belief, limits = upright.view, self.belief, settings.occlusion
        self._layer = None
        if track := belief.track:
            if not track.is_person:  # a look-alike must not teach the memory that they share
                track.learn(settings)
            box, eta = self._framing.box(track.found.look), track.patch.eta
            if eta <= limits.lost and box.intersection(view.frame.bounds).area:
                state = State.TRACKING if eta < limits.partial else State.PARTLY_OCCLUDED
                match = self._match(upright, track, box)
                if (
                    eta < limits.partial / 2
                    and belief.confidence > CERTAIN
                    and track.is_apart(others)
                ):
                    self._layer = Layer(upright.given_view, match, track)
                return Outcome(state, match, self._reason("", 0))

        confidence = 0.0 if track else belief.confidence
        reason, eta = absence(view, self.identity.last_followed)
        reason = belief.objection or (UNSURE if confidence > MENTIONED else reason)
        reason = self._reason(reason, view.time)
        if belief.awaits_confirmation:
            ways = how_to_confirm(settings)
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
