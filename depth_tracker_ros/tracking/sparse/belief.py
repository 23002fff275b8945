"""Whom to follow: the likeliest track in view, if it is likely enough."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.settings import Settings
from ...core.settings.tracking import IdentitySettings
from ..protocol import Fix, Hint
from ..view import View
from .aids import Aids
from .gesture import TWO_SIGNS
from .identity import Identity
from .perceptron import log_odds
from .track import Track

CERTAIN = 0.98  # probability from which a track is learned from, and waits for no aid
TENTATIVE = 0.25  # s that a person must be in view for their stature to show
# After an absence of so many seconds, the odds must make up for a likeness of under so many nats.
LONG_ABSENCE, FAMILIAR = 2.5, 3.4
PLAINLY_ANOTHER, DOUBTED = -2.0, -2.0  # nats of a signature, and of a look that gives no box
UNLIKE = "the one who holds a hand up is of another stature or build"
VETOED = "the one who was followed is another, by the detector's id or the tag"


class Belief:
    def __init__(self, track: Track, fitted: Mapping[str, Any]) -> None:
        self.identity = Identity(track, fitted)
        self.track: Track | None = track  # that was followed at the last look
        self.confidence = 1.0  # in the likeliest track in view
        self.boxed = track.view.time  # when the target last had a box
        self.awaits_confirmation = False
        self.objection = ""  # why nobody is followed, where an aid is the cause
        self._aids = Aids(self.identity)
        self._signer: Track | None = None  # whose raised hand confirms them at this look

    def hear(self, hints: Sequence[Hint | Fix], tracks: Sequence[Track]) -> None:
        """Weigh the tracks by a detector's boxes, a radio tag and raised hands."""
        identity, last = self.identity, self.identity.last_followed
        tracks = [track for track in tracks if track.family is last.family]
        self._aids.hear(hints, tracks)
        self.objection, self._signer = VETOED * self._aids.veto(last), None
        signing = [track for track in tracks if track.gesture.is_up]
        if len(signing) > 1:
            self.objection = TWO_SIGNS
        elif signing and (track := signing[0]).gesture.is_held(since=identity.followed):
            if identity.likeness(track) < PLAINLY_ANOTHER:
                self.objection = UNLIKE
            elif not self._aids.veto(track):
                identity.confirm(track)
                self._signer = track

    def decide(self, view: View, tracks: Sequence[Track], settings: Settings) -> None:
        identity, last = self.identity, self.identity.last_followed
        is_person = last.is_person or settings.target.sought == "person"
        if is_person and 0 < settings.identity.confirm_after < view.time - self.boxed:
            self.awaits_confirmation = True
        in_view = {
            track: identity.probabilities.get(track, 0.0)
            for track in tracks
            if track.is_seen and track.family is last.family and track.found.log_odds > DOUBTED
        }
        best = max(in_view, key=in_view.__getitem__, default=None)
        self.confidence = in_view[best] if best else 0.0
        is_enough = best and log_odds(self.confidence) >= self._threshold(best, settings.identity)
        self.track = best if is_enough else None
        if self.track:
            self.awaits_confirmation = False
            identity.persist(self.track, beside=in_view)
            if self.confidence > CERTAIN:
                identity.signature.add(self.track.traits, view.elapsed)

    def _threshold(self, track: Track, settings: IdentitySettings) -> float:
        """In nats. One that came into view during a loss must be surer, and at first more so."""
        now, followed = track.view.time, self.identity.followed
        # While an aid speaks, a doubt will soon be settled, so no risk is worth taking.
        nats = log_odds(max(settings.min_probability, CERTAIN * self._aids.are_live(now)))
        if track is self._signer or self._aids.vouch_for(track):
            return nats
        if self.awaits_confirmation or self._aids.are_due(track):
            return math.inf
        absence, age = track.since - followed, now - track.since
        if absence > 0:  # its age counts too, or a stranger would win by waiting
            wanting = max(FAMILIAR - self.identity.likeness(track), 0)
            nats += wanting * min(max(absence, age) / LONG_ABSENCE, 1) ** 2
        if age < (wait := min(TENTATIVE * track.is_person, absence)):
            nats += max(log_odds(CERTAIN) - nats, 0) * (1 - (age / wait) ** 2)
        return nats
