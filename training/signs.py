"""Labelled upper bodies, of people who hold a hand up to the camera or do anything else."""

from __future__ import annotations

import math

import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.tracking.sparse.gesture import upper_body
from depth_tracker_ros.tracking.sparse.look import Look
from depth_tracker_ros.tracking.sparse.memory import NOTHING
from depth_tracker_ros.tracking.sparse.network import Network
from depth_tracker_ros.tracking.sparse.window import PERSON, Window

from .crowds import Crowd
from .figures import People
from .film import Shot
from .meshes import turn
from .samples import LOOK
from .truth import sampled, truth_of
from .walkers import ARM_POSES, PASTIMES, Walker, random_aim

SIGN = np.dtype(
    [*((name, LOOK[name]) for name in ("codes", "memory", "setting")), ("labels", "f", 2)]
)
FRAMES, MOST_PEOPLE, FURTHEST = 12, 4, 5.5  # in a film; m
# Each pair is the limit of a sure sign, and of what is surely none. What lies between is left out.
FACING = math.radians(50), math.radians(85)  # from the camera
RAISED, AHEAD, FROM_HEAD = (0.0, -0.1), (0.33, 0.42), (0.2, 0.16)  # m from the head's middle


def draw_signs(seed: tuple[int, ...], count: int, people: People, look: Network) -> np.ndarray:
    rng, samples = np.random.default_rng(seed), []
    while len(samples) < count:
        (film := Crowd(rng, people, is_brief=True)).thin_to(MOST_PEOPLE)
        camera = film.advance(0.01).pose[:2, 3]
        standing = [
            w for w in film.walkers if w.waiting < math.inf and math.dist(w.at, camera) < FURTHEST
        ]
        shots = film.shots([0.01] * FRAMES)
        for _ in range(FRAMES * bool(standing)):
            for walker in standing:
                _strike_a_pose(rng, walker, camera)
            shot = next(shots)
            for walker in standing:
                truth, labels = truth_of(film, shot, walker.subject), sign_of(walker, shot)
                if labels and truth and truth.shown > 1 / 2:
                    seen = Look(look, Window(shot.frame, truth.place, PERSON), NOTHING)
                    if seen.has_found:
                        samples.append((*upper_body(seen), labels))
    return np.array(samples, SIGN)


def _strike_a_pose(rng: np.random.Generator, walker: Walker, camera: np.ndarray) -> None:
    walker.face(camera, rng.normal(0, 0.4) if rng.random() < 0.75 else rng.uniform(0, math.tau))
    bearing, side, luck = walker.bearing, rng.integers(2), rng.random()
    bearing.stoop, aims = rng.normal(0.02, 0.08), [None, None]
    if luck < 0.5:
        aims[side], bearing.hail = (
            random_aim(rng, side, True),
            (2 * side - 1) * rng.uniform(0.85, 1),
        )
    elif luck < 0.72:  # reaching anywhere, and often to a high shelf
        aims[side] = random_aim(rng, side) + (0, 0, rng.choice([0, 0.7]))
    elif luck < 0.85:
        bearing.arms = rng.choice([*ARM_POSES, "phone"])
    else:
        bearing.pastime = rng.choice(list(PASTIMES))
    if rng.random() < 0.15:
        aims[1 - side] = random_aim(rng, 1 - side)
    bearing.aims = tuple(aims)
    walker.move(np.zeros(2), 1.5)


def sign_of(walker: Walker, shot: Shot) -> tuple[float, float] | None:
    """1 and the metres aside of the hand for a sign, 0 and NaN for none, and None in between."""
    stance, camera = walker.figure.stance(), shot.moment.pose[:2, 3]
    turned = math.remainder(math.atan2(*(camera - walker.at)[::-1]) - walker.heading, math.tau)
    is_in_doubt = False
    for hand in stance.hands:
        ahead, aside, up = hand - stance.head
        is_sign, may_be = (
            abs(turned) < FACING[i]
            and up > RAISED[i]
            and abs(ahead) < AHEAD[i]
            and math.hypot(aside, up) > FROM_HEAD[i]
            for i in (0, 1)
        )
        if may_be and _shows(walker, shot, hand):
            if is_sign:
                return 1.0, abs(aside)
            is_in_doubt = True
    return None if is_in_doubt else (0.0, math.nan)


def _shows(walker: Walker, shot: Shot, hand: np.ndarray) -> bool:
    u, v, z = shot.projection @ (*(turn(walker.heading) @ hand + (*walker.at, 0)), 1)
    side = 0.12 * shot.frame.lens.fx / max(z, 0.1)
    around = Box.around(u / z, v / z, side, side)
    is_own = walker.subject.shown_in(sampled(shot.tags, around, 7, 7))
    return bool(z > 0 and (is_own & (sampled(shot.frame.depth, around, 7, 7) > 0)).sum() > 3)
