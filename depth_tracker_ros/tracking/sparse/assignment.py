"""Which track is which thing, when each may take at most one and none may be taken twice."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

from ..view import View
from .evidence import BODY, IMPOSSIBLE
from .sighting import Sighting
from .track import Track

ROUNDS = 5  # of belief propagation
SCENERY = -4.0  # nats for not having moved, from which a thing is scenery
PLAUSIBLE = 0.02  # least probability of a pairing that is made
CLAIMED = 0.6  # probability that a thing is one of the tracks, from which it is no newcomer

Pairing = tuple[Track, int]  # with a thing's number
P = TypeVar("P", bound=tuple[Hashable, Hashable])


class Assignment:
    def __init__(self, view: View, sightings: list[Sighting]) -> None:
        self._view = view
        self.things: dict[Sighting, int] = {}  # sightings of one thing share a number
        self._count = 0  # of things
        self._leaders: list[Sighting] = []  # each thing's likeliest, and any that joins its pieces
        self._best: dict[Pairing, Sighting] = {}
        self._odds: dict[Pairing, float] = defaultdict(float)
        self._evidence: dict[Pairing, float] = defaultdict(lambda: IMPOSSIBLE)
        for sighting in sorted(sightings, key=lambda sighting: -sighting.rank):
            self._enter(sighting)
        self._inherit_suspicion()
        self.chances = marginals(self._odds)
        self._choices = self._choose(without=())

    def choice(self, track: Track) -> tuple[Sighting | None, float]:
        """The track's sighting, if it has one, and the probability that it is right."""
        return self._choices.get(track, (None, 0.0))

    def withdraw(self, tracks: Collection[Track]) -> None:
        """What these were given and did not take goes to the next in line."""
        if any(track in self._choices for track in tracks):
            self._choices = self._choose(without=tracks)

    def odds(self, track: Track, sighting: Sighting) -> float:
        """Of the track's own claim to what is sighted."""
        return self._odds.get((track, self._thing(sighting)), 0.0)

    def is_scenery(self, track: Track, sighting: Sighting) -> bool | None:
        """Whether it stood there already when the track was last seen. None if unknown."""
        thing = self._thing(sighting)
        own = (s for s, other in self.things.items() if s.track is track and other == thing)
        told = [s.unmoved for s in own if s.unmoved is not None]
        if not told or SCENERY <= max(told) < 0:
            return None
        return max(told) < SCENERY

    def is_claimed(self, sighting: Sighting) -> bool:
        thing = self._thing(sighting)
        return sum(p for (_, other), p in self.chances.items() if other == thing) > CLAIMED

    def prior_odds(self, track: Track, sighting: Sighting, ignored: Track | None = None) -> float:
        """That the track is what is sighted, from its motion and its rivals but not its looks."""
        thing = self._thing(sighting)
        own = self._best.get((track, thing))
        log_prior = own.log_prior if own else track.prior.log_odds(sighting.point)
        rivals = elsewhere = 0.0
        for (other, taken), chance in self.chances.items():
            if other is track and taken != thing:
                elsewhere += chance
            elif other not in (track, ignored) and taken == thing:
                rivals += chance * math.exp(self._best[other, taken].log_prior + BODY)
        return math.exp(log_prior) * (1 - elsewhere) / (1 + rivals)

    def _thing(self, sighting: Sighting) -> int:
        """The number of what is sighted; a new one if no track was offered it."""
        if sighting in self.things:
            return self.things[sighting]
        for leader in self._leaders:
            if leader.is_same_thing(self._view, sighting):
                return self.things[leader]
        return self._count

    def _enter(self, sighting: Sighting) -> None:
        self.things[sighting] = thing = self._thing(sighting)
        if thing == self._count or (sighting.whole and len(sighting.whole.labels) > 1):
            self._leaders.append(sighting)
            self._count = max(self._count, thing + 1)
        pairing = sighting.track, thing
        self._best.setdefault(pairing, sighting)
        self._odds[pairing] = max(self._odds[pairing], math.exp(sighting.log_odds))
        self._evidence[pairing] = max(self._evidence[pairing], sighting.evidence)

    def _inherit_suspicion(self) -> None:
        """A bystander that may be a lost target passes its claims on to it."""
        totals = _totals(self._odds, 0)
        for (track, thing), odds in list(self._odds.items()):
            for suspect, suspicion in track.suspicion.items():
                if (suspect, thing) in self._odds and not track.is_scenery:
                    claim = suspicion * odds / (1 + totals[track] - odds)
                    self._odds[suspect, thing] += claim * math.exp(self._evidence[suspect, thing])

    def _choose(self, without: Collection[Track]) -> dict[Track, tuple[Sighting, float]]:
        choices: dict[Track, tuple[Sighting, float]] = {}
        taken = set()
        for (track, thing), chance in sorted(self.chances.items(), key=lambda item: -item[1]):
            is_likely = self._odds[track, thing] > 1 and chance > PLAUSIBLE
            if is_likely and track not in (*choices, *without) and thing not in taken:
                choices[track] = self._best[track, thing], chance + self._on_same_body(track, thing)
                taken.add(thing)
        return choices

    def _on_same_body(self, track: Track, thing: int) -> float:
        """The chance that it is all of the body of which the thing is a part, or the reverse."""
        own = self._best[track, thing]
        return sum(
            self.chances[pairing]
            for pairing, other in self._best.items()
            if pairing[0] is track and other.is_whole != own.is_whole and own.shares_a_body(other)
        )


def marginals(odds: Mapping[P, float]) -> dict[P, float]:
    """The probability of each (track, thing), by belief propagation (Williams and Lau, 2014).

    `odds` are those of a pairing, against the track being unseen and the thing being new.
    """
    wanted = odds  # the odds, less what the other tracks claim of each thing
    is_contested = len({pairing[1] for pairing in odds}) < len(odds)
    for _ in range(ROUNDS if is_contested else 0):
        by_track = _totals(wanted, 0)
        claims = {p: odds[p] / (1 + by_track[p[0]] - wanted[p]) for p in odds}
        by_thing = _totals(claims, 1)
        wanted = {p: odds[p] / (1 + by_thing[p[1]] - claims[p]) for p in odds}
    by_track = _totals(wanted, 0)
    return {p: wanted[p] / (1 + by_track[p[0]]) for p in odds}


def _totals(values: Mapping[P, float], side: int) -> dict[Hashable, float]:
    totals: dict[Hashable, float] = defaultdict(float)
    for pairing, value in values.items():
        totals[pairing[side]] += value
    return totals
