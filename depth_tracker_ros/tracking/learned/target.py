"""A target: someone's choice, which track it is believed to be, and what is said of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.box import Box
from ...core.result import Occlusion, State
from ...core.settings import Settings
from ..protocol import Match, Outcome
from .absence import UNCONFIRMED, UNSURE, SteadyReason, absence
from .emergence import COURSE_TIME
from .identity import Identity
from .outline import Framing
from .rest import Rest
from .track import Track
from .upright import Upright

CANDIDATE, CERTAIN = 0.25, 0.98  # probabilities from which a track is mentioned, and learned from
TENTATIVE = COURSE_TIME / 2  # s


class Target:
    def __init__(self, track: Track, box: Box, fitted: Mapping[str, Any]) -> None:
        self.identity = Identity(track, fitted)
        self.track = track  # that it was last believed to be
        self.is_believed = True  # in the last frame
        self.awaits_confirmation = False
        self._framing, self._rest = Framing(track.found.look, box), Rest(track.found)
        self._reason = SteadyReason()

    def report(self, upright: Upright, tracks: Sequence[Track], settings: Settings) -> Outcome:
        view, identity, limits = upright.view, self.identity, settings.identity
        if self.track.is_person and 0 < limits.confirm_after < view.time - identity.followed:
            self.awaits_confirmation = True
        seen = {track: identity.probabilities.get(track, 0.0) for track in tracks if track.is_seen}
        probability = max(seen.values(), default=0.0)
        track = max(seen, key=seen.__getitem__, default=self.track)
        self.is_believed = probability >= limits.min_probability and not (
            self.awaits_confirmation or self._is_tentative(track)
        )

        if self.is_believed:
            self.track = track
            identity.persist(track, beside=seen)
            if probability > CERTAIN:
                identity.signature.add(track.traits, view.elapsed)
            if not track.is_person:
                track.learn(settings)
            box, eta = self._framing.box(track.found.look), track.patch.eta
            if eta <= settings.occlusion.lost and box.intersection(view.frame.bounds).area:
                state = (
                    State.TRACKING if eta < settings.occlusion.partial else State.PARTLY_OCCLUDED
                )
                return Outcome(state, self._match(upright, box, probability), self._reason("", 0))

        reason, eta = absence(view, self.track)
        if probability > CANDIDATE and not self.is_believed:
            reason = UNSURE
        reason = UNCONFIRMED if self.awaits_confirmation else self._reason(reason, view.time)
        unseen = Match(Box(0, 0, 0, 0), 0.0, probability * (not self.is_believed), eta)
        return Outcome(State.LOST, unseen, reason, self.awaits_confirmation)

    def _is_tentative(self, track: Track) -> bool:
        """A new person's stature and course take some looks to show, and may yet speak against."""
        age, gap = track.view.time - track.born, track.born - self.identity.followed
        return track.is_person and age < min(gap, TENTATIVE)

    def _match(self, upright: Upright, box: Box, probability: float) -> Match:
        view, found, patch = upright.view, self.track.found, self.track.patch
        shown = view.point(found.look.visible_extent[0])
        to_whole = np.subtract(found.point, shown) @ view.pose[:3, :3]
        return Match(
            upright.given_box(box),
            found.look.surface,
            probability,
            patch.eta,
            upright.given_occlusion(Occlusion(patch.box, patch.covered)),
            upright.given_vector(to_whole.tolist()),
            is_still=self._rest.holds(found),
        )
