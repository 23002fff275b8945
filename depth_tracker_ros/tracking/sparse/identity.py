"""Which track is a target: a probability over the tracks and the unseen.

Each target has a prior weight on each track, which flows along the associations of every frame.
Times the likelihood of the track's signature, and normalised, that is the probability. So
evidence adds up, and a track that was believed can lose to another.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..solver import marginals
from .detection import Detection
from .emergence import Emergence
from .perceptron import NEGLIGIBLE
from .signature import Signature, likeness, log_likelihood_ratio, personhood
from .track import Track

LIFELONG = 60.0  # s over which a target's own signature forgets
HOPELESS = 1e-7  # a share that is worth no weight
MISTAKEN = 0.05  # probability that someone who is known to be another is not
GLIMPSE = 0.3  # s
SLIP_MEMORY = 0.3  # s in which a doubt fades that was too slight for a track of its own
RIVAL_MEMORY = 1.0, 6.0  # s in which the others fade while a thing, or a person, is followed


@dataclass
class _Course:
    """What a new track's way out of hiding has counted for."""

    sources: np.ndarray  # the probability of each, if it is the target
    share: float  # of its weight that came from them
    ratio: float  # the likelihood ratio of its velocity so far


class Identity:
    def __init__(self, track: Track, fitted: Mapping[str, Any]) -> None:
        self.signature = Signature(track.traits, LIFELONG)
        self._fitted = fitted
        self.weights = {track: 1.0}
        self.nowhere = NEGLIGIBLE  # the weight of its having slipped off every track
        self._vetoed = 0.0  # and the weight that an aid has taken off them
        self.probabilities = {track: 1.0}
        self._courses: dict[Emergence, _Course] = {}
        self._heeded: dict[Track, float] = {}  # the ratio that a detector has given it
        self._evidence: dict[Track, tuple[Detection, float]] = {}  # of its last sighting
        self._inherited: dict[Track, float] = {}  # nats of its sources' looks, when it began
        self._others: set[Track] = set()  # that were in view while it was followed
        self.last_followed, self.followed = track, track.view.time  # which track, and when

    @property
    def likeliest(self) -> Track | None:
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    def flow(
        self, tracks: Sequence[Track], heirs: Sequence[Track | None], shares: np.ndarray
    ) -> None:
        """`shares` (tracks, heirs) are the probabilities that one goes on as the other."""
        weights = np.array([self.weights.pop(track, 0.0) for track in tracks]) @ shares
        for j in weights.nonzero()[0].tolist():
            if (heir := heirs[j]) is None:
                self.nowhere += weights.item(j)
            else:
                self.weights[heir] = self.weights.get(heir, 0.0) + weights.item(j)

    def emerge(self, emergence: Emergence) -> None:
        """w = Σ wᵢrᵢ / (1 + Σ oᵢrᵢ), where oᵢ weighs source i's being another who is like it."""
        if not any(source in self.weights for source in emergence.sources):
            return
        claims, rivals, past = np.zeros((3, len(emergence.sources)))
        for i, source in enumerate(emergence.sources):
            nats, own = self.likeness(source), self.share(source)
            claims[i] = self.weights.get(source, 0.0) * math.exp(min(nats, 0))
            past[i] = max(self._log_ratio(source), 0)
            is_alike = math.exp(nats if source in self._others else min(nats, 0))
            rivals[i] = max(source.existence - own, 0) * is_alike
        if total := claims @ emergence.ratios:
            weight, track = total / (1 + rivals @ emergence.ratios), emergence.track
            self.weights[track] = self.weights.get(track, 0.0) + weight
            sources = claims * emergence.ratios / total
            self._courses[emergence] = _Course(sources, weight / self.weights[track], 1.0)
            self._inherited[track] = float(sources @ past) * weight / self.weights[track]

    def revise(self, emergences: Sequence[Emergence]) -> None:
        """Weigh the course of each new person, in place of what was known of it a frame ago."""
        self._courses = {e: course for e, course in self._courses.items() if e in emergences}
        for emergence, course in self._courses.items():
            if emergence.track.is_person and emergence.track.is_seen:
                ratio = 1 + course.share * (emergence.course_ratio(course.sources) - 1)
                self.scale(emergence.track, ratio / course.ratio)
                course.ratio = ratio

    def heed(self, track: Track, ratio: float) -> None:
        """A detector's box on a track counts for it, once. Its ids often pass to a neighbour."""
        if ratio > (before := self._heeded.get(track, 1.0)) and not self.is_another(track):
            self.scale(track, ratio / before)
            self._heeded[track] = ratio

    def rule_out(self, track: Track, likelihood: float) -> None:
        """It has stayed unseen. That counts against it only where it need not exist as another."""
        own = self.share(track)
        as_another = max(track.existence - own, 0) / max(1 - own, NEGLIGIBLE)
        self.scale(track, likelihood / (1 - min(as_another, 1) * (1 - likelihood)))

    def confirm(self, track: Track) -> None:
        """It is the target, whatever was believed."""
        self.weights, self.nowhere, self._vetoed = {track: 1.0}, NEGLIGIBLE, 0.0

    def place(self, track: Track, ratio: float) -> None:
        """The target is so many times likelier to be this track than to be unseen."""
        unseen = self._vetoed + sum(w for other, w in self.weights.items() if other.is_missed)
        weight = ratio * (self.nowhere + unseen) * (MISTAKEN if self.is_another(track) else 1)
        self.weights[track] = max(self.weights.get(track, 0.0), weight)

    def reject(self, track: Track) -> None:
        """It is not the target. If it was followed, those beside it may be after all."""
        self._vetoed += self.weights.pop(track, 0.0)
        if track is self.last_followed:
            self._others.clear()

    def is_another(self, track: Track) -> bool:
        """Whether it was in view while the target was followed."""
        return track in self._others

    def share(self, track: Track) -> float:
        """Of the prior weight."""
        return self.weights.get(track, 0.0) / self._total

    def scale(self, track: Track, factor: float) -> None:
        if track in self.weights:
            self.weights[track] *= factor

    def drop(self, track: Track) -> None:
        """Its weight joins the likeliest of those that are lost."""
        if track in self.weights:
            weight = self.weights.pop(track) * math.exp(min(self.likeness(track), 0))
            lost = [other for other in self.weights if other.is_lost]
            if heir := max(lost, key=self.weights.__getitem__, default=None):
                self.weights[heir] += weight
            else:
                self.nowhere += weight
        self._others.discard(track)
        self._evidence.pop(track, None)
        self._heeded.pop(track, None)
        self._inherited.pop(track, None)

    def odds(self, elapsed: float) -> dict[Track, float]:
        """Of each track, against its being on none."""
        self.nowhere *= max(math.exp(-elapsed / SLIP_MEMORY), NEGLIGIBLE)
        total = self._total
        self.nowhere, self._vetoed = max(self.nowhere / total, NEGLIGIBLE), self._vetoed / total
        self.weights = {t: w / total for t, w in self.weights.items() if w > total * HOPELESS}
        on_none = self.nowhere + self._vetoed
        return {t: w * math.exp(self._log_ratio(t)) / on_none for t, w in self.weights.items()}

    def persist(self, track: Track, beside: Iterable[Track]) -> None:
        """The track is being followed. Had it been a stranger, the target would have turned up."""
        kept = math.exp(-track.view.elapsed / RIVAL_MEMORY[track.is_person])
        for other in self.weights.keys() - {track}:
            self.weights[other] *= kept
        self._vetoed *= kept
        self._others.update(beside)
        self._others.discard(track)
        self.last_followed, self.followed = track, track.view.time

    @property
    def _total(self) -> float:
        return self.nowhere + self._vetoed + sum(self.weights.values())

    def _log_ratio(self, track: Track) -> float:
        """A likeness fades once a track is unseen, so that it counts once if it is seen again.

        What a new track has inherited fades alike. So does the likeness of someone who was known
        to be another, or they would win by waiting.
        """
        nats, now, memory = self.likeness(track), track.view.time, track.signature.memory
        if nats > 0 and track.is_missed and not track.is_person:  # it was only like itself
            nats = 0.0
        if track.is_missed:  # one that was only glimpsed was likely a false alarm
            nats += math.log(-math.expm1(-track.signature.seconds / GLIMPSE))
        faded = max(track.unseen, now - self.followed if track in self._others else 0)
        inherited = self._inherited.get(track, 0.0) * math.exp((track.born - now) / memory)
        return inherited + (nats if nats < 0 else nats * math.exp(-faded / memory))

    def likeness(self, track: Track) -> float:
        """Of its signature to the target's, in nats."""
        if self._evidence.get(track, (None,))[0] is not track.found:
            if track.is_person:
                own, recent = self.signature.summary, track.signature.summary
                nats = log_likelihood_ratio(own, recent, self._fitted["person"])
                nats += personhood(track.quality, self._fitted["personhood"])
            else:
                nats = likeness(track.signature.mean, self._fitted["thing"])
            self._evidence[track] = track.found, float(nats)
        return self._evidence[track][1]


def settle(identities: Sequence[Identity], elapsed: float) -> None:
    """Give each its probabilities. No track is two targets."""
    odds = [identity.odds(elapsed) for identity in identities]
    tracks = list(dict.fromkeys(track for row in odds for track in row))
    matrix = np.array([[row.get(track, 0.0) for track in tracks] for row in odds])
    for identity, row in zip(identities, marginals(matrix)[0].tolist(), strict=True):
        identity.probabilities = {track: p for track, p in zip(tracks, row, strict=True) if p}
