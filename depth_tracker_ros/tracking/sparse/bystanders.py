"""The tracks that nobody asked for, so that what is known to be another cannot become a target.

One that may be a lost target carries a *suspicion*: the odds of that, from motion alone.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import chain

from ...core.settings.tracking import SparseSettings
from ..bodies import Body
from ..view import View
from . import evidence, newcomers
from .assignment import Assignment
from .bystander import GAP, Bystander
from .extent import FILL
from .grid import Window
from .sighting import SLACK, Sighting
from .target import Target
from .track import Track

HELD, OWN_SIZE = 4.0, 1.0  # least log prior of a target on a body, and most misfit if it is alone
SOME_SURFACE = 0.1  # share of a silhouette that must hold a surface, for it to be anybody

LIKELIER = 2.0  # nats from motion, by which a lost target outbids an unseen bystander
SURE = 8.0  # log odds of a sighting that cannot be of something else
YOUNG, FIRST_IMPRESSION = 0.4, 0.15  # s in which a newcomer's suspicion is weighed, and fades
LEAST_SUSPICION, MOST_SUSPICION = 1e-3, 20.0  # odds
SUSPECT, COMPANY_MEMORY = 0.02, 3.0  # odds, and s
WALKING, ALIKE = 0.4, 2.0  # m/s and ratio of areas, of someone who counts as a crowd

APART = 0.7  # least separation of a newcomer from every track
PATIENCE, RESTING_PATIENCE, RESTING = 2.0, 30.0, 0.1  # s to wait, and more from this chance of rest
SAME_CLAIM = 4.0  # log odds of a claim to the target, from which it was the target all along
SAME_SPOT, ROOM = 0.45, 1.3  # sides and areas, within which two tracks are of one thing
KEPT_WITHIN = 4.5  # sides of a target
SMALLNESS = 2.0  # sides of distance that count as much as a nat of log area too little


class Bystanders:
    def __init__(self, settings: SparseSettings) -> None:
        self._settings = settings
        self.known: list[Bystander] = []

    def forget(self, target: Target) -> None:
        """Nobody is suspected of being it."""
        for bystander in self.known:
            bystander.track.suspicion.pop(target.track, None)
            bystander.track.is_scenery = False

    def give_way(self, view: View, new: Track) -> None:
        """Whoever was followed on a new target's spot is that target, and no rival to it."""

        def is_on_its_spot(track: Track) -> bool:
            age, motion = min(view.time - track.view.time, GAP), track.filter
            now = [x + v * age for x, v in zip(motion.position, motion.velocity, strict=True)]
            return _is_same_spot(math.dist(now, new.home), track, new)

        self.known = [other for other in self.known if not is_on_its_spot(other.track)]

    def predict(self, view: View, present: list[Bystander], targets: list[Target]) -> None:
        for bystander in present:
            bystander.track.predict(view)
        for track in (target.track for target in targets):
            crowd = sum(_is_company(bystander, track) for bystander in self.known)
            track.company = (
                1.0 if crowd else track.company * math.exp(-min(view.elapsed, GAP) / COMPANY_MEMORY)
            )
            if track.hiding:
                # In a crowd it may be walking in view under another's track.
                self._raise_suspicion(track, track.hiding.ruled_out ** (1 / max(crowd, 1)))

    def measure(
        self, view: View, present: list[Bystander], found: dict[Target, list[Sighting]]
    ) -> list[Sighting]:
        """Each may be a body, or one of the silhouettes that were `found` for a target."""
        if not present:
            return []
        bodies = _left_over(view, found) if self._settings.bodies else []
        sightings = [s for bystander in present for s in bystander.among_bodies(view, bodies)]
        for target, own in found.items():
            parts = [s for s in own if s.look and not s.is_whole and s.look.present > SOME_SURFACE]
            for bystander in present:
                sightings += bystander.among_silhouettes(parts, target.appearance.spread)
            if target.is_lost(view):
                sightings = [s for s in sightings if not _is_long_shot(view, s, own)]
        return sightings

    def update(
        self,
        view: View,
        present: list[Bystander],
        found: dict[Target, list[Sighting]],
        assignment: Assignment,
    ) -> None:
        targets, missed = list(found), []
        taken = [target.seen for target in targets if target.seen]
        for target in targets:
            if target.seen:
                self.forget(target)
        for bystander in present:
            if sighting := assignment.choice(bystander.track)[0]:
                _follow(view, bystander, sighting, targets, assignment)
                taken.append(sighting)
            else:
                missed.append(bystander)
        for bystander in missed:
            if _is_gone(view, bystander, targets, assignment, taken):
                self.known.remove(bystander)
            bystander.is_missing = True
        spare = _spare(view, taken) if self._settings.bodies and view.is_whole else []
        for target, own in found.items():
            bodies = newcomers.bodies_near(view, target, spare)
            new = chain(bodies, newcomers.lookalikes(view, target, own))
            self._welcome(view, new, targets, assignment, taken)
        if view.is_whole:
            self._keep_threats(targets)

    def _raise_suspicion(self, lost: Track, factor: float) -> None:
        """The fewer hiding places are left, the likelier it is one of those who came since."""
        for track in (bystander.track for bystander in self.known):
            if lost in track.suspicion and track.born > lost.home_view.time:
                track.suspicion[lost] = min(track.suspicion[lost] * factor, MOST_SUSPICION)

    def _welcome(
        self,
        view: View,
        new: Iterable[Sighting],
        targets: list[Target],
        assignment: Assignment,
        taken: list[Sighting],
    ) -> None:
        for sighting in new:
            is_taken = any(
                (other.shares_a_body(sighting) and (other.is_whole or sighting.is_whole))
                or other.separation(view, sighting.window.place) < APART
                for other in taken
            )
            if not (is_taken or assignment.is_claimed(sighting)):
                self.known.append(born := Bystander(view, sighting, self._settings.process_noise))
                for unseen in (other.track for other in targets if not other.seen):
                    _suspect(born.track, unseen, assignment.prior_odds(unseen, sighting))
                taken.append(sighting)

    def _keep_threats(self, targets: list[Target]) -> None:
        distances = {b: min(_remoteness(b, t.track) for t in targets) for b in self.known}
        near = sorted(
            (b for b in self.known if distances[b] < KEPT_WITHIN), key=distances.__getitem__
        )
        self.known = near[: self._settings.bystanders]


def _is_company(bystander: Bystander, target: Track) -> bool:
    """Whether it is of the target's size and moves, and is not itself suspected of being it."""
    track, ratio = bystander.track, bystander.whole_area / target.extent.area
    is_suspect = track.suspicion.get(target, 0) > SUSPECT
    return track.top_speed > WALKING and 1 / ALIKE < ratio < ALIKE and not is_suspect


def _left_over(view: View, found: dict[Target, list[Sighting]]) -> list[Body]:
    """The bodies. Where a target has merged with something, that is the rest of its body."""
    bodies = dict(view.bodies.by_label)
    for target, own in found.items():
        best = max(own, key=lambda sighting: sighting.log_odds, default=None)
        if not (best and best.body and best.log_prior > HELD) or target.is_lost(view):
            continue
        body = bodies.pop(best.body.label, None)
        if body and not (best.fit and best.fit.misfit < OWN_SIZE):
            place = target.track.place if best.is_whole else best.window.place
            box = Window(place, target.track.extent.usual).box(view).scaled(SLACK)
            if rest := body.without(box):
                bodies[body.label] = rest
    return list(bodies.values())


def _spare(view: View, taken: list[Sighting]) -> list[Body]:
    """The bodies that no track is on."""
    held = {label for sighting in taken if sighting.body for label in sighting.body.labels}
    return [body for body in view.bodies if body.label not in held]


def _is_long_shot(view: View, claim: Sighting, of_lost_target: list[Sighting]) -> bool:
    """A sliver says nothing of who it is, so one who was unseen too must not get in first."""
    is_unsure = claim.track.unseen > GAP and claim.eta > 1 / 2
    return is_unsure and any(
        own.log_prior > claim.log_prior + LIKELIER and own.is_same_thing(view, claim)
        for own in of_lost_target
    )


def _follow(
    view: View,
    bystander: Bystander,
    sighting: Sighting,
    targets: list[Target],
    assignment: Assignment,
) -> None:
    """Where it may have changed places with an unseen target, it comes under suspicion."""
    track, age = bystander.track, view.time - bystander.track.born
    is_unsure = bystander.is_missing or view.elapsed > GAP or sighting.log_odds < SURE
    for unseen in (t.track for t in targets if not t.seen and track not in t.track.behind):
        if (is_scenery := assignment.is_scenery(unseen, sighting)) is not None:
            track.is_scenery = is_scenery
        if age < YOUNG and track.born > unseen.home_view.time and unseen in track.suspicion:
            # Its first sliver may have misplaced it. But waiting must not improve its odds.
            odds = assignment.prior_odds(unseen, sighting, ignored=track)
            _suspect(track, unseen, odds * math.exp(-age / FIRST_IMPRESSION))
        elif is_unsure or age < YOUNG or unseen.unseen <= view.elapsed:
            _suspect(track, unseen, assignment.prior_odds(unseen, sighting))
    bystander.update(sighting)


def _suspect(track: Track, of_being: Track, odds: float) -> None:
    if odds > max(track.suspicion.get(of_being, 0), LEAST_SUSPICION):
        track.suspicion[of_being] = min(odds, MOST_SUSPICION)


def _is_gone(
    view: View,
    bystander: Bystander,
    targets: list[Target],
    assignment: Assignment,
    taken: list[Sighting],
) -> bool:
    """Note a miss, and say whether it has left or was never a thing of its own."""
    track = bystander.track
    track.miss()
    for target in targets:
        if target.seen and (claim := assignment.odds(track, target.seen)) > 1:
            was_followed = not bystander.is_missing and view.elapsed < GAP
            if target.was_lost and was_followed and claim > math.exp(SAME_CLAIM):
                return True
            # One that is overdue where the target plainly stands must not go on claiming it.
            if target.seen.eta < evidence.CLEAR and track.unseen > 2 * GAP:
                return True
    if track.unseen > GAP and (
        double := next((s for s in taken if _is_double(bystander, s)), None)
    ):
        if all(double.track is not target.track for target in targets):
            for suspect, odds in track.suspicion.items():
                _suspect(double.track, suspect, odds / 2)
        return True
    return track.unseen - view.elapsed > (RESTING_PATIENCE if track.stays > RESTING else PATIENCE)


def _is_double(bystander: Bystander, sighting: Sighting) -> bool:
    """Whether another track is in clear view on its spot, with no room for both."""
    distance = math.dist(sighting.point, bystander.track.filter.position)
    has_room = sighting.whole and sighting.whole.area > ROOM * max(
        bystander.whole_area, sighting.track.extent.area
    )
    is_on_its_spot = _is_same_spot(distance, bystander.track, sighting.track)
    return is_on_its_spot and sighting.eta < evidence.CLEAR and not has_room


def _is_same_spot(distance: float, one: Track, other: Track) -> bool:
    return distance < SAME_SPOT * max(one.extent.side, other.extent.side)


def _remoteness(bystander: Bystander, target: Track) -> float:
    """How little of a threat it is, in sides of the target."""
    side = target.extent.side
    if bystander.area > ROOM * newcomers.LARGEST * side**2:
        return math.inf
    distance = math.dist(bystander.track.filter.position, target.filter.position) / side
    smallness = max(math.log(FILL * side**2 / bystander.whole_area), 0)
    return distance - newcomers.REACH * bool(target.hiding) + SMALLNESS * smallness
