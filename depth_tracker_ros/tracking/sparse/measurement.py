"""Where to look in a frame: at each track that is due, and at proposed places for the rest."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ...core.settings import Settings
from ..protocol import Fix, Hint, Verdict
from ..view import View
from .association import LooksByDetection
from .detection import Detection, merged
from .emergence import reach_of
from .fitted import Fitted
from .gesture import Gesture
from .look import Look
from .memory import NOTHING, Memory
from .population import SUSPECT, Population
from .proposals import best_apart, standing_out, survey
from .target import Target
from .track import PEOPLE, Track
from .window import PERSON, Place, Window

# Seconds between looks at a bystander who is clear of every target, and at one who is `FAR` too.
RELAXED, REMOTE, FAR = 0.19, 0.36, 2.0  # the last in scales
# Seconds for which a place that held nothing is passed over; and while a thing or a person is lost.
SCENERY_MEMORY, RECHECK = 3.0, (0.25, 0.0)
PEOPLE_PERIOD, THINGS_PERIOD, URGENT_PERIOD = 0.19, 0.45, 0.09  # s between searches
CLEAR = 1.0  # scales in depth from a target, beyond which a bystander is clear of it
LEAST_LOG_ODDS = -3.0  # below which a look has found nothing
PLAINLY_A_PERSON, MEMORY_WORTH = 6.0, 2.5  # log odds, and the most that a memory adds to them
OFF_CENTRE = 0.5  # scales from where it was expected
LIKELY = 0.3  # score of a proposed person that is worth a look while nobody is missing
MOST_LOOKS = 3  # in one search
# Taken off a proposal's score for each factor of e in its distance from the last sighting.
NEARNESS = 0.15


class Measurement:
    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._searched: dict[object, float] = {}  # when, by family
        self._scenery: deque[tuple[float, list[float]]] = deque(maxlen=32)  # when and where

    def measure(
        self,
        view: View,
        population: Population,
        targets: Mapping[Target, Sequence[Hint | Fix]],
        held: Container[Track | None],
        settings: Settings,
    ) -> tuple[LooksByDetection, dict[object, float]]:
        """The detections, and of each family that was searched for, the time since it last was.

        The tracks that are `held` by their layers need no look.
        """
        owners = dict(self._look_for_tracks(view, population, held))
        detections = list(owners)
        found = {track: d.place for d, track in owners.items() if d.look.same > 0}
        families: dict[object, list[Target]] = defaultdict(list)
        for target in targets:
            families[target.identity.last_followed.family].append(target)

        wanted = (identity.last_followed.family for identity in population.identities)
        searched, self._searched = {}, {f: self._searched.get(f, -math.inf) for f in wanted}
        for family, members in families.items():
            missing = [target for target in members if target.belief.track not in found]
            period = PEOPLE_PERIOD if family is PEOPLE else THINGS_PERIOD
            if not all(target.belief.awaits_confirmation for target in missing):
                # At once in the frame in which one goes missing.
                period = 0 if any(target.belief.track for target in missing) else URGENT_PERIOD
            if (since := view.time - self._searched[family]) < period:
                continue
            searched[family], self._searched[family] = since, view.time
            resting = (t for t in population.tracks if not (t.is_missed or t.was_looked_for))
            taken = [found[t] for t in population.tracks if t in found and t.family is family]
            taken += [track.window().place for track in resting if track.family is family]
            recent = view.time - (RECHECK[family is PEOPLE] if missing else SCENERY_MEMORY)
            taken += [view.place(point) for time, point in self._scenery if time > recent]
            hinted = [
                view.place(hint.point)
                for target in missing
                for hint in targets[target]
                if isinstance(hint, Hint) and hint.verdict is not Verdict.OTHER
            ]
            sought = members[0].identity.likeliest or members[0].identity.last_followed
            reach = reach_of(sought, settings) if missing else math.inf
            most = MOST_LOOKS if missing or family is PEOPLE else 1
            detections += (fresh := list(self.search(view, sought, hinted, taken, reach, most)))
            if missing and any(each.log_odds > 0 for each in fresh):  # more of it may soon show
                self._searched[family] -= URGENT_PERIOD
        return {
            surest: {owners[d]: d.look for d in group if d in owners}
            for surest, group in merged(detections).items()
        }, searched

    def others(self, track: Track, population: Population, settings: Settings) -> list[Detection]:
        """What else in its view is like a new target, unless that view has been searched."""
        view, family = track.view, track.family
        if self._searched.get(family) == view.time or not settings.sparse.bystanders:
            return []
        self._searched[family] = view.time
        taken = [other.window().place for other in population.tracks if other.family is family]
        return list(merged(self.search(view, track, [], taken, math.inf, 2 * MOST_LOOKS)))

    def watch_hands(self, tracks: Sequence[Track], is_wanted: bool) -> None:
        for track in tracks:
            if not (is_wanted and track.is_person):
                track.gesture = Gesture()
            elif track.is_seen:
                found, network = track.found, self._fitted.sign
                track.gesture = track.gesture.after(
                    network, found.look, found.view.time, found.point
                )

    def _look_for_tracks(
        self, view: View, population: Population, held: Container[Track | None]
    ) -> Iterator[tuple[Detection, Track]]:
        """For those that may be a target or are beside one, and now and then for the others."""
        suspects = [track for track in population.tracks if population.suspicion(track) > SUSPECT]
        watched = [track.window() for track in suspects if track not in held]
        for track in (track for track in population.tracks if track not in held):
            window = track.window()
            is_far = suspects and all(
                math.dist(track.filter.position, other.filter.position) > FAR * other.scale
                for other in suspects
            )
            period = REMOTE if is_far and not track.is_missed else RELAXED
            is_due = track in suspects or view.time - track.looked >= period
            if is_due or any(_are_close(window, other) for other in watched):
                track.looked = view.time
                for found in self._follow(view, window, track):
                    if track in suspects and track.is_person and found.log_odds < PLAINLY_A_PERSON:
                        self._doubt_memory(found)
                    yield found, track

    def _follow(self, view: View, window: Window, track: Track) -> Iterator[Detection]:
        """What is found at the window's rim may be cut by it, and gets a second look."""
        for first in self._look(view, window, track.planes, track.memory):
            again: Iterable[Detection] = ()
            if math.dist(first.point, track.filter.position) > OFF_CENTRE * track.scale:
                centred = Window(view.frame, first.place, track.size)
                again = self._look(view, centred, track.planes, track.memory)
            yield next(iter(again), first)

    def _doubt_memory(self, found: Detection) -> None:
        """A memory can talk the network into seeing a person in a chair, so it is asked without."""
        look = found.look
        most = Look(self._fitted.look, look.window, NOTHING).person + MEMORY_WORTH
        look.same, look.person = min(look.same, most), min(look.person, most)

    def search(
        self,
        view: View,
        like: Track,
        hinted: list[Place],
        taken: list[Place],
        reach: float,
        most: int,
    ) -> Iterator[Detection]:
        """For people; or for what stands out at a thing's size and looks like it, nearest first."""
        frame = view.frame
        if like.is_person:
            places, scores = survey(self._fitted.survey, frame, "person")
            is_kept = scores > LIKELY * (reach == math.inf)
            places, scores = _with_first(hinted, places[is_kept], scores[is_kept])
            for place in islice(best_apart(frame, places, scores, PERSON, taken), most):
                yield from self._try(view, Window(frame, place, PERSON), NOTHING)
            return

        planes, size = like.memory.clear_view
        places, scores = standing_out(frame, size, frame.bounds)
        distances = np.linalg.norm(view.points(places) - like.found.point, axis=1)
        scores = scores - NEARNESS * np.log(distances / like.scale + 1 + like.unseen)
        home, is_kept = [view.place(like.found.point)] if like.is_lost else [], distances < reach
        places, scores = _with_first(hinted + home, places[is_kept], scores[is_kept])
        for place in islice(best_apart(frame, places, scores, size, taken), most):
            for first in self._try(view, Window(frame, place, size), planes, like.memory):
                if first.log_odds > 0:  # a second look, with the thing in the middle, is much surer
                    centred = Window(frame, first.place, size)
                    yield from self._look(view, centred, planes, like.memory)

    def _try(
        self, view: View, window: Window, planes: np.ndarray, memory: Memory | None = None
    ) -> list[Detection]:
        """A look at a proposal."""
        if not (found := list(self._look(view, window, planes, memory))):
            self._scenery.append((view.time, view.point(window.place)))
        return found

    def _look(
        self, view: View, window: Window, planes: np.ndarray, memory: Memory | None = None
    ) -> Iterator[Detection]:
        """One detection, or none."""
        if window.core.intersection(view.frame.bounds).area:
            look = Look(self._fitted.look, window, planes)
            if look.log_odds > LEAST_LOG_ODDS and look.has_found:
                yield Detection(view, look, memory)


def _are_close(window: Window, other: Window) -> bool:
    is_level = abs(window.place[2] - other.place[2]) < CLEAR * other.scale
    return is_level and window.core.intersection(other.core).area > 0


def _with_first(
    first: list[Place], places: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack([places, *first]), np.append(scores, np.ones(len(first)))
