"""What the presets' search finds in single images, beside the truth."""

from __future__ import annotations

import numpy as np

from depth_tracker_ros.selection.people import candidates
from depth_tracker_ros.tracking.odometry import Odometry
from depth_tracker_ros.tracking.sparse.fitted import Fitted
from depth_tracker_ros.tracking.view import View

from .closeups import CloseUp
from .crowds import Crowd
from .figures import People
from .labels import label_of

BANDS = {"person": (0.5, 6.0), "head": (0.3, 2.0)}  # m
MOST_PEOPLE = 2  # in a film, so that there is furniture enough to mistake


def record_starts(
    rng: np.random.Generator, frames: int, people: People, models: Fitted
) -> dict[str, list[tuple]]:
    """By kind: each candidate's features, and whether it is one."""
    cases: dict[str, list[tuple]] = {kind: [] for kind in BANDS}
    for _ in range(frames // 2):
        if (kind := rng.choice(list(BANDS), p=[0.6, 0.4])) == "head":
            film = CloseUp(rng, people, rng.choice(["cab", ""]))
        else:
            (film := Crowd(rng, people, is_brief=True)).thin_to(rng.integers(MOST_PEOPLE) + 1)
        seated = [w.subject for w in getattr(film, "walkers", ()) if w.bearing.pastime == "sit"]
        for shot in film.shots([0.3, 1.0]):
            view = View(shot.frame, Odometry(shot.frame))
            for found, features in candidates(models, view, kind, BANDS[kind], []):
                seen = label_of(found, film, shot).seen
                if seen not in seated:  # who are neither sought nor a mistake
                    cases[kind].append((features, bool(seen and seen.kind == kind)))
    return cases
