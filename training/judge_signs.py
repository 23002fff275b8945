"""Pairing by a raised hand, on films that nothing was fitted on: python -m training.judge_signs"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.pipeline.session import Session

from .crowds import Crowd
from .figures import PARTS, People
from .film import Shot
from .signs import sign_of
from .truth import sampled, truth_of
from .walkers import Walker, random_aim

STREAM = 4  # keeps these films' seeds apart from those that are trained on
RATE, SECONDS = 15, 30  # Hz, and the length of a film with no sign
NEAREST, FURTHEST, PATIENCE, PLAIN = 1.5, 4.0, 2.0, 0.7  # m, m, s and the share that must show
RAISING = 0.5  # s that the hand takes to go up
OPERATOR = load_settings(PRESETS["operator"]).with_values({"target.region": (0, 0, 1, 1)})
_people = cache(partial(People, is_held_back=True))


def _crowd(rng: np.random.Generator, people: Path | None, suits: Callable[[Crowd], bool]) -> Crowd:
    cv2.setNumThreads(1)
    while not suits(film := Crowd(rng, _people(people), is_brief=True, has_signs=False)):
        pass
    return film


def _owner(shot: Shot, box: Box) -> int:
    return int(np.bincount(sampled(shot.tags, box.scaled(1 / 2), 16, 16).ravel() // PARTS).argmax())


def _is_signing(walker: Walker, shot: Shot) -> bool:
    return bool((label := sign_of(walker, shot)) and label[0])


def try_to_pair(seed: int, people: Path | None) -> bool | None:
    """Whether it pairs in time with the first person. None if they, or the hand, did not show."""

    def suits(film: Crowd) -> bool:
        lead, camera = film.walkers[0], film.advance(0.01).pose[:2, 3]
        is_free = film.mount == "fixed" and lead.waiting < math.inf and not lead.bearing.arms
        return is_free and NEAREST < math.dist(lead.at, camera) < FURTHEST

    film = _crowd(rng := np.random.default_rng((STREAM, 0, seed)), people, suits)
    lead, side, session = film.walkers[0], rng.integers(2), Session(OPERATOR)
    lead.face(film.advance(0.01).pose[:2, 3], rng.normal(0, 0.25))
    film.advance(1.0)
    lead.bearing.aims = tuple(random_aim(rng, s, True) if s == side else None for s in (0, 1))
    lead.bearing.hail = 2.0 * side - 1
    for shot in film.shots([1 / RATE] * round((RAISING + PATIENCE) * RATE)):
        truth, is_due = truth_of(film, shot, lead.subject), shot.frame.stamp > 1 + RAISING
        if not (truth and truth.shown > PLAIN) or (is_due and not _is_signing(lead, shot)):
            return None
        if box := session.process(shot.frame).box:
            return _owner(shot, box) == lead.subject.owner
    return False


def false_pairings(seed: int, people: Path | None) -> int:
    """How many people are taken. A hand that happens to be held up to the camera is a sign."""
    rng = np.random.default_rng((STREAM, 1, seed))
    film = _crowd(rng, people, lambda film: film.mount == "fixed" and len(film.walkers) > 1)
    session, mistaken = Session(OPERATOR), set()
    for shot in film.shots([1 / RATE] * (SECONDS * RATE)):
        if box := session.process(shot.frame).box:
            owner = _owner(shot, box)
            if not any(
                walker.subject.owner == owner
                and any(aim is not None for aim in walker.bearing.aims)
                and _is_signing(walker, shot)
                for walker in film.walkers
            ):
                mistaken.add(owner)
            session.clear_target()
    return len(mistaken)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.judge_signs", description=__doc__)
    parser.add_argument("--people", type=Path, required=True)
    parser.add_argument("--tries", type=int, default=400)
    parser.add_argument("--films", type=int, default=120, help=f"of {SECONDS} s with no sign")
    parser.add_argument("--first-seed", type=int, default=1000, help="lower ones were developed on")
    args = parser.parse_args()
    tries, films = (range(args.first_seed, args.first_seed + n) for n in (args.tries, args.films))
    with ProcessPoolExecutor() as pool:
        paired = [
            p for p in pool.map(partial(try_to_pair, people=args.people), tries) if p is not None
        ]
        print(f"paired within {PATIENCE:g} s in {sum(paired)} of {len(paired)} tries")
        false = sum(pool.map(partial(false_pairings, people=args.people), films))
        print(f"{false} false pairings in {args.films * SECONDS / 60:g} minutes")


if __name__ == "__main__":
    main()
