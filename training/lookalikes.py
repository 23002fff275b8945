"""What a search for a thing finds some seconds after it was chosen: itself, and look-alikes."""

from __future__ import annotations

import math

import numpy as np

from depth_tracker_ros import Settings
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.sparse.detection import Detection, merged
from depth_tracker_ros.tracking.sparse.fitted import Fitted
from depth_tracker_ros.tracking.sparse.measurement import Measurement
from depth_tracker_ros.tracking.sparse.start import first_look
from depth_tracker_ros.tracking.sparse.track import Track
from depth_tracker_ros.tracking.view import View

from .closeups import CloseUp
from .crowds import Crowd
from .figures import People
from .film import Film, Subject
from .labels import label_of
from .things import log_uniform
from .truth import truth_of

FRAMES, INTERVALS = 6, (0.1, 1.2)  # in a film, and the seconds between them
MOST_CHOSEN, MOST_LOOKS = 2, 6  # in a film, and in a search
FURNITURE = 0.1  # share of the films
LEAST_SHOWN = 0.3


def record_lookalikes(
    rng: np.random.Generator, frames: int, people: People, models: Fitted
) -> list[tuple]:
    """Each find's resemblance to the thing that was chosen, and whether it is that thing."""
    cases = []
    for _ in range(frames // FRAMES):
        if rng.random() < FURNITURE:
            film = Crowd(rng, people, is_brief=True)
            subjects = [film.subjects[i] for i in rng.permutation(len(film.subjects))[:MOST_LOOKS]]
        else:
            subjects = (film := CloseUp(rng, people)).subjects[:MOST_CHOSEN]
        cases += _search(film, [s for s in subjects if s.kind != "person"], models)
    return cases


def _search(film: Film, subjects: list[Subject], models: Fitted) -> list[tuple]:
    rng, settings, measurement = film.rng, Settings(), Measurement(models)
    chosen: dict[Subject, Track] = {}
    cases = []
    for shot in film.shots([log_uniform(rng, *INTERVALS) for _ in range(FRAMES)]):
        view = View(shot.frame, Odometry(shot.frame))
        for subject in subjects:
            truth = truth_of(film, shot, subject)
            if track := chosen.get(subject):
                hinted = [truth.place] if truth and truth.shown > LEAST_SHOWN else []
                cases += [
                    (
                        Track(found, settings, rng, track.memory).traits[0],
                        label_of(found, film, shot).seen == subject,
                    )
                    for found in merged(
                        measurement.search(view, track, hinted, [], math.inf, MOST_LOOKS)
                    )
                    if found.look.shown > LEAST_SHOWN
                ]
            elif len(chosen) < MOST_CHOSEN and truth and truth.is_plain:
                found = Detection(view, first_look(models.look, view.frame, truth.visible_box, ""))
                if not found.is_person and label_of(found, film, shot).seen == subject:
                    chosen[subject] = Track(found, settings, rng)
    return cases
