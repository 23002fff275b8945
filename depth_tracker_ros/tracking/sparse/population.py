"""All the tracks: how they begin, go on, are lost and end, and how belief moves between them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.settings import Settings
from ..solver import assignment
from ..view import View
from .clutter import Clutter
from .detection import Detection
from .emergence import COURSE_TIME, Emergence
from .identity import Identity
from .track import Track

SUSPECT = 0.01  # probability of being a target, from which a track matters
SURE = 0.9  # probability of an association, from which a person's memory learns
NEWCOMER_SHOWS = 0.55, 0.35  # share of a thing, and of a person, that must show to get a track
LONGEST_GAP = 2.5  # s between frames for which the odds of pairs are fitted; after it all are lost
FORGET_AFTER, MOST_LOST = 8.0, 8  # s after which a lost bystander is forgotten; how many are kept


class Population:
    def __init__(self, fitted: Mapping[str, Any], rng: np.random.Generator) -> None:
        self.tracks: list[Track] = []  # seen of late
        self.lost: list[Track] = []
        self.identities: list[Identity] = []  # one for each target
        self.emergences: list[Emergence] = []  # of the tracks that have just begun
        self._fitted, self._rng, self.clutter = fitted, rng, Clutter()

    def suspicion(self, track: Track) -> float:
        """The probability that it is a target."""
        return sum(identity.probabilities.get(track, 0.0) for identity in self.identities)

    def adopt(self, found: Detection, settings: Settings) -> Track:
        """A track for a new target, in place of the one that it had while nobody followed it."""
        followed = [
            i.last_followed
            for i in self.identities
            if i.followed == i.last_followed.found.view.time
        ]
        for track in [track for track in self.tracks if track not in followed]:
            if track.is_person == found.is_person and track.is_near(found):
                self._drop(track, self.tracks)
        self.tracks.append(Track(found, settings, self._rng))
        return self.tracks[-1]

    def admit(self, detections: Sequence[Detection], settings: Settings) -> None:
        """Tracks for those who are there from the start."""
        for found in detections:
            is_known = any(t.is_seen and found.is_same_thing(t.found) for t in self.tracks)
            if _shows(found) and found.log_odds > 0 and not is_known:
                self.tracks.append(self._newcomer(found, settings))

    def predict(self, view: View) -> None:
        self.clutter.advance(view.elapsed, max(len(self.tracks) - len(self.identities), 0))
        for track in self.tracks + self.lost:
            track.predict(view)
        if view.elapsed > LONGEST_GAP:
            for track in self.tracks:
                track.miss(1.0)
            self.tracks, self.lost = [], self.lost + self.tracks

    def update(
        self,
        detections: Sequence[Detection],
        shares: np.ndarray,
        missed: np.ndarray,
        settings: Settings,
    ) -> list[Track]:
        """By the marginals `shares` (tracks, detections) and `missed`. Returns the new tracks."""
        tracks, rows, born = self.tracks, assignment(shares, missed), []
        # What each track goes on as: if a detection is its own, and if none is.
        heirs: list[Track | None] = [None] * len(detections)
        unseen: list[Track | None] = list(tracks)
        for j, found in enumerate(detections):
            i, shows = rows.get(j), _shows(found)
            is_in_doubt = i is not None and missed[i] * self.suspicion(tracks[i]) > SUSPECT
            if i is not None and (shows or missed[i] < 1 - SURE):
                heirs[j], unseen[i] = tracks[i], tracks[i].left_behind() if is_in_doubt else None
                tracks[i].update(found, settings, is_sure=shares[i, j] > SURE)
            elif shows and found.log_odds > 0:
                born.append(self._newcomer(found, settings))
                heirs[j] = born[-1]
            else:  # too little to go by, so every track keeps what it had staked on it
                missed, shares[:, j] = missed + shares[:, j], 0
        for track, probability in zip(unseen, missed.tolist(), strict=True):
            if track and (track.was_looked_for or track.is_left_behind):
                track.miss(probability)
        for identity in self.identities:
            identity.flow(tracks, heirs + unseen, np.hstack([shares, np.diag(missed)]))
        everyone = [track for track in heirs + unseen if track]
        self.tracks = [track for track in everyone if not track.is_lost]
        self.lost += [track for track in everyone if track.is_lost]
        return born

    def explain(self, born: Sequence[Track], now: float, settings: Settings) -> None:
        """A new track may be one that was lost. Then the belief in that one counts for it too."""
        self.emergences = [e for e in self.emergences if now - e.track.born < COURSE_TIME]
        for track in born:
            fitted = self._fitted["person_emergence" if track.is_person else "thing_emergence"]
            lost = {source: min(self.suspicion(source), 1) for source in self.lost}
            emergence = Emergence(track, lost, self.clutter, fitted, settings)
            claims = emergence.ratios * emergence.existence
            for identity in self.identities:
                identity.emerge(emergence)
            for source, claim in zip(emergence.sources, claims.tolist(), strict=True):
                source.existence *= 1 - claim / (1 + claims.sum())
            self.clutter.arrivals += 1 / (1 + claims.sum())
            self.emergences.append(emergence)
        for identity in self.identities:
            identity.revise(self.emergences)

    def rule_out_hiding_places(self, searched: Mapping[object, float]) -> None:
        """By family, the seconds that this frame's search stands for."""
        missed = [t for t in self.tracks if t.is_missed and self.suspicion(t) > SUSPECT]
        for track in missed + self.lost:
            if seconds := searched.get(track.family):
                likelihood = track.hiding.rule_out(track.view, seconds)
                for identity in self.identities:
                    identity.rule_out(track, likelihood)
                track.existence *= likelihood / (1 - track.existence * (1 - likelihood))

    def prune(self, settings: Settings) -> None:
        """Keep the tracks that may be a target, and the nearest that could be taken for one."""
        belief = {
            t: max((i.share(t) for i in self.identities if t in i.weights), default=0.0)
            for t in self.tracks + self.lost
        }
        self.lost.sort(key=lambda t: -belief[t] - SUSPECT * t.existence * (t.unseen < FORGET_AFTER))
        for rank, track in enumerate(list(self.lost)):
            is_stale = track.unseen > FORGET_AFTER or track.existence < 5 * SUSPECT
            if rank >= MOST_LOST + len(self.identities) or (
                is_stale and belief[track] < SUSPECT / 10
            ):
                self._drop(track, self.lost)

        others = [track for track in self.tracks if belief[track] < SUSPECT]
        if len(others) > settings.sparse.bystanders:
            points = [track.filter.position for track in belief if belief[track] >= SUSPECT]
            others.sort(
                key=lambda t: min((math.dist(t.filter.position, p) for p in points), default=0)
            )
            for track in others[settings.sparse.bystanders :]:
                self._drop(track, self.tracks)

    def _newcomer(self, found: Detection, settings: Settings) -> Track:
        return Track(found, settings, self._rng, None if found.is_person else found.memory)

    def _drop(self, track: Track, group: list[Track]) -> None:
        group.remove(track)
        for identity in self.identities:
            identity.drop(track)


def _shows(found: Detection) -> bool:
    return found.look.shown > NEWCOMER_SHOWS[found.is_person]
