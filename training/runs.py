"""The real tracker, run on films beside the truth. What it weighs is kept, to fit the odds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from depth_tracker_ros import Settings, State
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.protocol import Outcome
from depth_tracker_ros.tracking.sparse.association import (
    LooksByDetection,
    Pairs,
    pair_odds,
    pairs_in_gate,
)
from depth_tracker_ros.tracking.sparse.detection import Detection
from depth_tracker_ros.tracking.sparse.fitted import Fitted
from depth_tracker_ros.tracking.sparse.identity import LIFELONG, settle
from depth_tracker_ros.tracking.sparse.signature import Signature
from depth_tracker_ros.tracking.sparse.target import Target
from depth_tracker_ros.tracking.sparse.tracker import SparseTracker
from depth_tracker_ros.tracking.view import View

from .closeups import CloseUp
from .crowds import Crowd
from .figures import People
from .film import Film, Shot, Subject, random_intervals
from .labels import Label, forgive_lapses, label_of
from .lookalikes import record_lookalikes
from .starts import record_starts
from .things import log_uniform
from .truth import Truth, truth_of

# Of each kind of film: its share, and its length in seconds and at most in frames.
FILMS = {
    "close": (0.38, 6, 80),
    "parade": (0.1, 12, 130),
    "fixture": (0.08, 7, 80),
    "brief": (0.18, 6, 80),
    "busy": (0.11, 30, 300),
    "quiet": (0.15, 30, 300),
}
STARTS, LOOKALIKES = 0.03, 0.1  # images of those kinds, for each frame
GAPS = 0.06  # in the frames, each second
ORACLE_ODDS = 1e3
PATIENCE = 2.5  # s in plain view with no box, after which the target is chosen again
FIRST_FRAMES = 6  # within which a target must be in plain view
SIGNATURE_PERIOD, SIGNATURES_APART = 0.7, 3.0  # s
YOUNG = 2.0  # s
MOST_TARGETS = 4  # of a camera that follows nobody


class Weighing(NamedTuple):
    """One frame's association."""

    pairs: Pairs
    is_true: np.ndarray  # for each pair
    is_judged: np.ndarray  # (tracks,): it is the newest track of some subject


@dataclass
class Record:
    weighings: list[Weighing] = field(default_factory=list)
    people: list[tuple] = field(default_factory=list)  # pairs of signatures
    things: list[tuple] = field(default_factory=list)
    # Of each new track: is it a person, and its sources' features and truth.
    emergences: list[tuple] = field(default_factory=list)
    starts: dict[str, list[tuple]] = field(default_factory=dict)
    qualities: list[tuple] = field(default_factory=list)  # of a young track, and if it is a person


class Supervised(SparseTracker):
    """Until there are odds for pairs, it is told the truth."""

    shot: Shot

    def __init__(self, film: Film, models: Fitted, record: Record) -> None:
        super().__init__(Settings().with_values({"identity.confirm_after": 0}), models)
        self._film, self._record, self._signatures = film, record, Signatures(film)
        self.chosen: dict[Target, Subject] = {}
        self._chains: dict[object, list[Label]] = {}  # by the filter, since tracks hold images
        self._frames: list[tuple] = []
        self._qualities: list[tuple] = []
        self._births: list[tuple] = []

    def choose(self, view: View, truth: Truth) -> Target:
        target = self.add(view, truth.visible_box)
        self.chosen[target] = truth.subject
        for track in (track for track in self.population.tracks if track.born == view.time):
            self._chains.setdefault(track.filter, [self.label(track.found)])
        return target

    def remove(self, target: Target) -> None:
        super().remove(target)
        del self.chosen[target]

    def label(self, found: Detection) -> Label:
        if not hasattr(found, "label"):
            found.label = label_of(found, self._film, self.shot)
        return found.label

    def subject_of(self, found: Detection) -> Subject | None:
        return self.label(found).seen

    def _look(self, view: View, targets: Mapping, held: Iterable) -> dict[Target, Outcome]:
        outcomes = super()._look(view, targets, held)
        self._note_tracks(view)
        self._signatures.note(self)
        return outcomes

    def _note_tracks(self, view: View) -> None:
        for track in (track for track in self.population.tracks if track.is_seen):
            self._chains.setdefault(track.filter, []).append(label := self.label(track.found))
            if track.is_person and view.time - track.born < YOUNG:
                self._qualities.append((track.quality, label))
        for emergence in self.population.emergences:
            if emergence.track.born == view.time and not self._film.has_vanishing:
                sources = [self.label(source.found) for source in emergence.sources]
                own, track = self.label(emergence.track.found), emergence.track
                self._births.append((track.is_person, emergence.features, own, sources, self._held))

    def finish(self) -> None:
        """Label what it weighed, with hindsight."""
        for chain in self._chains.values():
            forgive_lapses(chain)
        self._record.people += self._signatures.pairs_of_people()
        self._record.qualities += [(value, bool(of.subject)) for value, of in self._qualities]
        for pairs, tracks, detections in self._frames:
            newest = _newest(tracks)
            is_judged = np.isin(np.arange(len(tracks)), list(newest.values()))
            is_true = np.array([newest.get(detections[j].subject) == i for i, j in pairs.indices])
            if len(is_true) and newest:
                self._record.weighings.append(Weighing(pairs, is_true, is_judged))
        for is_person, rows, own, sources, tracks in self._births:
            held = _newest(tracks)  # one that a track has just handed over is for association
            lost = {subject: k for subject, k in _newest(sources).items() if subject not in held}
            if lost and own.subject not in held and (own.subject or not is_person):
                is_true = [subject == own.subject for subject in lost]
                self._record.emergences.append((is_person, rows[list(lost.values())], is_true))

    def _odds(self, detections: LooksByDetection) -> np.ndarray:
        tracks = self.population.tracks
        pairs = pairs_in_gate(tracks, detections, self.population.clutter)
        self._held = [self.label(track.found) for track in tracks]
        labels = [self.label(found) for found in detections]
        self._frames.append((pairs, self._held, labels))
        if "pair" in self._fitted.odds:
            return pair_odds(pairs, self._fitted.odds["pair"])
        odds, newest = np.zeros((len(tracks), len(detections))), _newest(self._held)
        for i, j in pairs.indices:
            odds[i, j] = ORACLE_ODDS * (newest.get(labels[j].subject) == i)
        return odds

    def _settle(self, view: View) -> None:
        """Each target as if it were the only one, so that one film teaches about several."""
        for target in self.chosen:
            settle([target.identity], view.elapsed)


def _newest(labels: Sequence[Label]) -> dict[Subject, int]:
    """For each subject, the index of its latest label."""
    order = sorted(range(len(labels)), key=lambda index: labels[index].time)
    return {labels[index].subject: index for index in order if labels[index].subject}


def record_runs(seed: tuple[int, ...], frames: int, people: People, models: Fitted) -> Record:
    cv2.setNumThreads(1)
    rng, record = np.random.default_rng(seed), Record()
    record.starts = record_starts(rng, round(STARTS * frames), people, models)
    record.things = record_lookalikes(rng, round(LOOKALIKES * frames), people, models)
    while frames > 0:
        kind = rng.choice(list(FILMS), p=[share for share, *_ in FILMS.values()])
        rate = log_uniform(rng, 6, 22) if rng.random() < 0.9 else rng.choice([4, 30, 60])
        film = _film(kind, rng, people)
        subjects = [rng.choice(len(film.subjects))] if kind == "fixture" else [0]
        if isinstance(film, Crowd) and kind != "fixture" and film.mount != "cart":
            subjects = range(min(len(film.walkers), MOST_TARGETS))
        _, seconds, most = FILMS[kind]
        intervals = random_intervals(rng, min(round(rate * seconds), most), rate, GAPS / rate)
        frames -= _run(film, [film.subjects[i] for i in subjects], intervals, models, record)
    return record


def _film(kind: str, rng: np.random.Generator, people: People) -> Film:
    if kind in ("close", "parade"):
        return CloseUp(rng, people, "parade" * (kind == "parade"))
    crowd = Crowd(rng, people, is_brief=kind in ("brief", "fixture"))
    if kind == "quiet":
        crowd.thin_to(rng.integers(1, 5))
    return crowd


def _run(
    film: Film, subjects: list[Subject], intervals: list[float], models: Fitted, record: Record
) -> int:
    """Each subject is chosen once it is plain, and again after a loss. Returns the frames."""
    tracker = Supervised(film, models, record)
    missed, boxes, view = dict.fromkeys(subjects, PATIENCE), [], None
    for count, (shot, elapsed) in enumerate(zip(film.shots(intervals), intervals, strict=True), 1):
        if not view:
            odometry = Odometry(shot.frame)
        else:
            odometry.advance(shot.frame, elapsed, boxes)
        tracker.shot, view = shot, View(shot.frame, odometry, elapsed, view)
        if tracker.chosen:
            outcomes = tracker.step(view, dict.fromkeys(tracker.chosen, ()))
            boxes = [outcome.match.box for outcome in outcomes if outcome.state is not State.LOST]
        elif count > FIRST_FRAMES:
            break
        targets = {subject: target for target, subject in tracker.chosen.items()}
        for subject in subjects:
            track = subject in targets and targets[subject].belief.track
            if track and tracker.subject_of(track.found) == subject:
                missed[subject] = 0
            elif (truth := truth_of(film, shot, subject)) and truth.is_plain:
                missed[subject] += elapsed
                if missed[subject] >= PATIENCE:
                    if subject in targets:
                        tracker.remove(targets[subject])
                    target = tracker.choose(view, truth)
                    if tracker.subject_of(target.belief.track.found) == subject:
                        missed[subject] = 0
                    else:  # the box was taken to mean something else, which teaches nothing here
                        tracker.remove(target)
    tracker.finish()
    return count


class Signatures:
    """Pairs of a lifelong signature and a recent one, and whether they are of one subject."""

    def __init__(self, film: Film) -> None:
        self._rng = film.rng
        self._lifelong: dict[Subject, Signature] = {}
        self._moments: list[tuple[float, Subject, tuple, tuple]] = []
        self._first_subjects: dict[object, Subject] = {}  # by each track's filter

    def note(self, tracker: Supervised) -> None:
        for track in (track for track in tracker.population.tracks if track.is_seen):
            subject, view = tracker.subject_of(track.found), track.view
            is_due = self._rng.random() < view.elapsed / SIGNATURE_PERIOD * (
                3 if view.time - track.born < 1 else 1
            )
            if track.is_person and subject:
                lifelong = self._lifelong.setdefault(subject, Signature(track.traits, LIFELONG))
                lifelong.add(track.traits, view.elapsed)
                # One that has changed hands is a blend, and that doubt is for association.
                if self._first_subjects.setdefault(track.filter, subject) == subject and is_due:
                    self._moments.append(
                        (view.time, subject, lifelong.summary, track.signature.summary)
                    )

    def pairs_of_people(self) -> list[tuple]:
        """No look is in both of a pair, and no film outweighs the others."""
        pairs = [
            (lifelong, recent, a == b)
            for (then, a, lifelong, _), (now, b, _, recent) in combinations(self._moments, 2)
            if now - then > SIGNATURES_APART
        ]
        return [pairs[i] for i in self._rng.permutation(len(pairs))[: 4 * len(self._moments)]]
