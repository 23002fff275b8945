"""Whom to follow: the odds of each track in view, with what the aids say of it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.settings.tracking import IdentitySettings
from ..protocol import Fix, Hint
from ..view import View
from .aids import Aids
from .gesture import TWO_SIGNS
from .identity import NEGLIGIBLE, Identity
from .track import Track

CERTAIN = 0.98  # probability from which a track is learned from, and waits for nothing
# In nats: that a track which an aid points to is the target, whatever the depth made of its path;
# a raised hand; and how much an aid must say to confirm, and to veto.
UNEXPECTED, SIGNED, CONFIRMING, VETOING = -1.0, 8.0, 3.3, -4.0
# Seconds that a track waits in view: for a person's stature to show, and for an aid to speak.
TENTATIVE, VERDICT_WAIT = 0.25, 1.0
# After an absence of so many seconds, the odds must make up for a likeness of under so many nats.
LONG_ABSENCE, FAMILIAR = 2.5, 3.4
PLAINLY_ANOTHER, DOUBTED = -2.0, -2.0  # nats of a signature, and of a look that gives no box
UNLIKE = "the one who holds a hand up is of another stature or build"
VETOED = "the one who was followed is another, by the detector's id or the tag"


class Belief:
    def __init__(self, track: Track, fitted: Mapping[str, Any]) -> None:
        self.identity = Identity(track, fitted)
        self.track: Track | None = track  # that is followed in this frame
        self.confidence = 1.0  # in the likeliest track in view
        self.awaits_confirmation = False
        self.objection = ""  # why nobody is followed, where an aid is the cause
        self._aids = Aids(self.identity)

    def decide(
        self,
        view: View,
        tracks: Sequence[Track],
        hints: Sequence[Hint | Fix],
        settings: IdentitySettings,
    ) -> None:
        identity, last = self.identity, self.identity.last_followed
        if last.is_person and 0 < settings.confirm_after < view.time - identity.followed:
            self.awaits_confirmation = True
        tracks = [track for track in tracks if track.family is last.family]
        aided = self._aided(tracks, hints)
        by_depth = {
            t: log_odds(identity.probabilities.get(t, 0.0))
            for t in tracks
            if t.is_seen and t.found.log_odds > DOUBTED
        }
        nats = by_depth | {
            track: max(by_depth[track], UNEXPECTED + identity.likeness(track)) + aid
            for track, aid in aided.items()
            if aid > 0 and track in by_depth
        }
        self.track, self.confidence = None, 0.0
        if not nats:
            return

        best = max(nats, key=nats.__getitem__)
        aid = aided.get(best, 0.0)
        if 0 < aid < CONFIRMING:  # a companion of the wearer's would have as much
            nats[best] = by_depth[best]
        rivals = sum(math.exp(nats[t]) for t in nats if t is not best and aided.get(t, 0) > 0)
        self.confidence = probability_of(nats[best] + min(aid, 0) - math.log1p(rivals))
        if self.confidence < self._needed(best, aid, settings) or (
            self.awaits_confirmation and aid < CONFIRMING
        ):
            return
        if self.awaits_confirmation or by_depth[best] < log_odds(settings.min_probability):
            identity.confirm(best)
        self.track, self.awaits_confirmation = best, False
        identity.persist(best, beside=by_depth)
        if self.confidence > CERTAIN:
            identity.signature.add(best.traits, view.elapsed)

    def _needed(self, track: Track, aid: float, settings: IdentitySettings) -> float:
        """A track that came into view during a loss must be surer, and at first surer still."""
        now, followed = track.view.time, self.identity.followed
        back = max(track.since, track.missed)
        if aid > CONFIRMING or back <= followed:
            return settings.min_probability
        if self._aids.are_expected(now) and now - back < min(VERDICT_WAIT, 3 * (back - followed)):
            return math.inf
        absence, age, nats = (
            track.since - followed,
            now - track.since,
            log_odds(settings.min_probability),
        )
        if absence > 0:  # its age counts too, or a stranger would win by waiting
            wanting = max(FAMILIAR - self.identity.likeness(track), 0)
            nats += wanting * min(max(absence, age) / LONG_ABSENCE, 1) ** 2
        if age < (wait := min(TENTATIVE * track.is_person, absence)):
            nats += max(log_odds(CERTAIN) - nats, 0) * (1 - (age / wait) ** 2)
        return probability_of(nats)

    def _aided(self, tracks: Sequence[Track], hints: Sequence[Hint | Fix]) -> dict[Track, float]:
        """Nats of the tracks of which anything is known. One that is vetoed loses its weight."""
        identity, self.objection = self.identity, ""
        self._aids.hear(hints, tracks)
        aided = {track: self._aids.nats(track) for track in tracks}
        for track in (track for track, nats in aided.items() if nats < VETOING):
            identity.reject(track)
            if track is identity.last_followed:
                self.objection = VETOED
        signing = [track for track in tracks if track.gesture.is_up]
        if len(signing) > 1:
            self.objection = TWO_SIGNS
        elif signing and (track := signing[0]).gesture.is_held(since=identity.followed):
            if identity.likeness(track) < PLAINLY_ANOTHER:
                self.objection = UNLIKE
            else:
                aided[track] = aided.get(track, 0.0) + SIGNED
        return aided


def log_odds(probability: float) -> float:
    return math.log((probability + NEGLIGIBLE) / (1 - min(probability, 1) + NEGLIGIBLE))


def probability_of(nats: float) -> float:
    return (1 + math.tanh(nats / 2)) / 2
