"""Where to look in a frame: at each track that is due, and at proposed places for the rest."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ...core.settings import Settings
from ..protocol import Hint
from .detection import Detection, merged
from .emergence import reach_of
from .fitted import Fitted
from .look import Look
from .memory import NOTHING, Memory
from .population import SUSPECT, Population
from .proposals import best_apart, standing_out, survey
from .target import Target
from .track import PEOPLE, Track
from .view import GroundedView
from .window import PERSON, Place, Window

RELAXED = 0.19  # s between looks at a bystander who is clear of every target
PEOPLE_PERIOD, THINGS_PERIOD, URGENT_PERIOD = 0.19, 0.45, 0.09  # s between searches
CLEAR = 1.0  # scales in depth from a target, beyond which a bystander is clear of it
LEAST_LOG_ODDS = -3.0  # below which a look has found nothing
MOST_LOOKS = 3  # in one search
# Taken off a proposal's score for each factor of e in its distance from the last sighting.
NEARNESS = 0.15


class Measurement:
    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._searched: dict[object, float] = {}  # when, by family

    def measure(
        self,
        view: GroundedView,
        population: Population,
        targets: Mapping[Target, Sequence[Hint]],
        settings: Settings,
    ) -> tuple[list[Detection], dict[object, float]]:
        """The detections, and of each family that was searched for, the time since it last was."""
        detections = list(self._look_for_tracks(view, population))
        found = {d.source: d.place for d in detections if d.look.same > 0}
        families: dict[object, list[Target]] = defaultdict(list)
        for target in targets:
            families[target.track.family].append(target)

        searched, self._searched = {}, {f: self._searched.get(f, -math.inf) for f in families}
        for family, members in families.items():
            followed = [t for t in members if t.is_believed and t.track in found]
            missing = [t for t in members if t not in followed and not t.awaits_confirmation]
            period = PEOPLE_PERIOD if family is PEOPLE else THINGS_PERIOD
            if missing:  # at once in the frame in which one goes missing
                period = URGENT_PERIOD * (not any(t.is_believed for t in missing))
            if (since := view.time - self._searched[family]) < period:
                continue
            searched[family], self._searched[family] = since, view.time
            resting = (t for t in population.tracks if not (t.is_missed or t.was_looked_for))
            taken = [place for track, place in found.items() if track and track.family is family]
            taken += [track.window().place for track in resting if track.family is family]
            hinted = [view.place(hint.point) for target in missing for hint in targets[target]]
            if family is PEOPLE:
                detections += self._find_people(view, hinted, taken)
            else:
                detections += self._find_things(
                    view, members[0], hinted, taken, bool(missing), settings
                )
        return merged(detections), searched

    def _look_for_tracks(self, view: GroundedView, population: Population) -> Iterator[Detection]:
        windows = {track: track.window() for track in population.tracks}
        watched = [w for track, w in windows.items() if population.suspicion(track) > SUSPECT]
        for track, window in windows.items():
            is_near = any(
                abs(window.place[2] - other.place[2]) < CLEAR * other.scale
                and window.core.intersection(other.core).area
                for other in watched
            )
            if is_near or view.time - track.looked >= RELAXED:
                track.looked = view.time
                yield from self._look(view, window, track.planes, track.memory, track)

    def _find_people(
        self, view: GroundedView, hinted: list[Place], taken: list[Place]
    ) -> Iterator[Detection]:
        places, scores = _with_first(hinted, *survey(self._fitted.survey, view.frame, "person"))
        for place in islice(best_apart(view.frame, places, scores, PERSON, taken), MOST_LOOKS):
            yield from self._look(view, Window(view.frame, place, PERSON), NOTHING)

    def _find_things(
        self,
        view: GroundedView,
        target: Target,
        hinted: list[Place],
        taken: list[Place],
        is_missing: bool,
        settings: Settings,
    ) -> Iterator[Detection]:
        """Those that stand out at the target's size, and look like it. The nearer come first."""
        track, frame = target.identity.likeliest or target.track, view.frame
        planes, size = track.memory.clear_view
        places, scores = standing_out(frame, size, frame.bounds)
        distances = np.linalg.norm(view.points(places) - track.found.point, axis=1)
        scores = scores - NEARNESS * np.log(distances / track.scale + 1 + track.unseen)
        is_kept = distances < (reach_of(track, settings) if is_missing else math.inf)
        home = [view.place(track.found.point)] if track.hiding else []
        places, scores = _with_first(hinted + home, places[is_kept], scores[is_kept])
        proposals = best_apart(frame, places, scores, size, taken)
        for place in islice(proposals, MOST_LOOKS if is_missing else 1):
            for first in self._look(view, Window(frame, place, size), planes, track.memory):
                if first.log_odds > 0:  # a second look, with the thing in the middle, is much surer
                    centred = Window(frame, first.place, size)
                    yield from self._look(view, centred, planes, track.memory)

    def _look(
        self,
        view: GroundedView,
        window: Window,
        planes: np.ndarray,
        memory: Memory | None = None,
        track: Track | None = None,
    ) -> Iterator[Detection]:
        """One detection, or none."""
        is_in_view = window.core.intersection(view.frame.bounds).area
        if is_in_view and (look := Look(self._fitted.look, window, planes)).has_found:
            found = Detection(view, look, track, memory)
            if found.log_odds > LEAST_LOG_ODDS:
                yield found


def _with_first(
    first: list[Place], places: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack([places, *first]), np.append(scores, np.ones(len(first)))
