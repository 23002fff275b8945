"""The `driver` scene: a head seen from the dashboard. It never repeats, however long it runs."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from .render import Viewpoint
from .scene import TARGET, Shot
from .solids import Block, Capsule, Ellipsoid, Plane, Solid, rotation

NECK = np.array([0.0, 0.07, 0.80])  # about which the head turns; the face is then at 0.7 m
HUB, WHEEL_RADIUS, WHEEL_AXES = np.array([0.0, 0.265, 0.52]), 0.185, rotation(pitch=0.3)
HEADREST = (
    Ellipsoid((0, -0.02, 0.99), (0.27, 0.23, 0.13)),
    Capsule((-0.07, -0.06, 0.99), (0.07, -0.06, 0.99), 0.055),
    Capsule((-0.075, 0.03, 0.985), (0.075, 0.03, 0.985), 0.06),
)
FACE = (  # centre from the neck, and size; the driver looks along -z
    ((0, -0.105, 0.0), (0.155, 0.185, 0.195)),  # skull
    ((0, -0.055, -0.025), (0.13, 0.175, 0.145)),  # cheeks and jaw
    ((0, -0.065, -0.095), (0.032, 0.06, 0.05)),  # nose
    ((0, 0.008, -0.065), (0.055, 0.045, 0.05)),  # chin
    ((-0.077, -0.08, 0.01), (0.02, 0.06, 0.035)),  # ears
    ((0.077, -0.08, 0.01), (0.02, 0.06, 0.035)),
)
FACE_AXES = np.array([[0.0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # forward, left and up, as columns


def _on_wheel(angle: float) -> np.ndarray:
    """A point on the rim, clockwise from the top as the camera sees it."""
    return HUB + WHEEL_RADIUS * (WHEEL_AXES @ (math.sin(angle), -math.cos(angle), 0))


CABIN: tuple[Solid, ...] = (
    Plane((0, -0.42, 0), (0, 1, 0)),  # roof
    Plane((0, 0, 2.0), (0, 0.3, 1)),  # rear seats
    Plane((0.45, 0, 0), (1, -0.15, 0)),  # door
    Ellipsoid((0, 0.45, 1.0), (0.6, 0.72, 0.2)),  # seat
    Ellipsoid((-0.68, 0.45, 1.0), (0.6, 0.72, 0.2)),  # the passenger's seat and headrest
    Ellipsoid((-0.68, -0.02, 0.99), (0.28, 0.23, 0.13)),
    Block((0.43, 0.0, 1.1), (0.1, 1.2, 0.14)),  # pillar
    *(Capsule(a, b, 0.017) for a, b in pairwise(map(_on_wheel, np.linspace(-1.6, 1.6, 13)))),
)
WINDOWS = (
    Block((0.43, -0.08, 0.72), (0.06, 0.42, 0.58)),
    Block((-0.1, -0.17, 1.9), (0.95, 0.3, 0.05)),
)


@lru_cache(maxsize=256)
def _draws(seed: int, kind: str, slot: int) -> tuple[float, ...]:
    slot %= 2**32  # a velocity at the start asks for a time before it
    return tuple(np.random.default_rng([seed, slot, *kind.encode()]).random(5).tolist())


def _ease(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _drift(time: float, seed: int, kind: str, pace: float) -> float:
    """A smooth value in -1 to 1 that reaches a new random level every `pace` seconds."""
    slot, share = divmod(time / pace, 1)
    old, new = (2 * _draws(seed, kind, int(slot) + step)[0] - 1 for step in (0, 1))
    return old + (new - old) * _ease(share)


def _episode(time: float, seed: int, kind: str, every: float, ramp: float) -> tuple[float, float]:
    """Something that happens once in `every` seconds: how far it is on, and its size in -1 to 1.

    It comes on over `ramp` seconds, is held for up to an eighth of `every`, and goes off again.
    """
    slot, elapsed = divmod(time, every)
    start, hold, size = _draws(seed, kind, int(slot))[:3]
    length = 2 * ramp + hold * every / 8
    elapsed -= 1 + start * (every - length - 1)
    return _ease(min(elapsed, length - elapsed) / ramp), 2 * size - 1


def driver(time: float, seed: int) -> Shot:
    """The driver glances about, leans, steers and touches their face, in passing sunlight."""
    glance, glance_size = _episode(time, seed, "glance", 5.0, 0.4)
    lean, lean_size = _episode(time, seed, "lean", 11.0, 1.0)
    nod, nod_size = _episode(time, seed, "nod", 13.0, 0.6)
    shift = np.array(
        [
            0.025 * _drift(time, seed, "sway", 1.7) + 0.17 * lean * lean_size,
            0.004 * _drift(time, seed, "bumps", 0.15) + 0.035 * lean,
            0.02 * _drift(time, seed, "slouch", 4.0) - 0.13 * lean * (1 - abs(lean_size)),
        ]
    )
    axes = rotation(
        yaw=0.12 * _drift(time, seed, "gaze", 1.1) + 1.25 * glance * glance_size,
        pitch=0.06 * _drift(time, seed, "chin", 1.9) + nod * (0.2 + 0.3 * nod_size),
        roll=1.6 * shift[0],
    )
    return seated(time, seed, axes, shift)


def seated(
    time: float, seed: int, axes: np.ndarray, shift: np.ndarray, reaches: bool = True
) -> Shot:
    """The driver with their head turned by `axes`, and their neck moved by `shift` metres."""
    neck = NECK + shift
    objects: dict[str, list[Solid]] = {
        TARGET: [Ellipsoid(neck + axes @ centre, size, axes) for centre, size in FACE],
        "headrest": list(HEADREST),
        "body": _body(neck, shift),
        "arms": [*_arm(time, seed, -1, neck, reaches), *_arm(time, seed, 1, neck, reaches)],
    }
    sunlight = [*WINDOWS, *_sunbeam(time, seed)]
    return Shot(objects, CABIN, Viewpoint(), sunlight, {TARGET: axes @ FACE_AXES})


def _body(neck: np.ndarray, shift: np.ndarray) -> list[Solid]:
    tilt = rotation(roll=1.3 * shift[0])
    return [
        Ellipsoid(neck + tilt @ (0, 0.03, 0.025), (0.11, 0.22, 0.11), tilt),
        Ellipsoid(neck + tilt @ (0, 0.15, 0.04), (0.45, 0.17, 0.18), tilt),
        Ellipsoid(neck + tilt @ (0, 0.33, 0.02), (0.39, 0.54, 0.25), tilt),
    ]


def _arm(time: float, seed: int, side: int, neck: np.ndarray, reaches: bool) -> list[Solid]:
    """On the wheel, or raised: to the face, or past it to the mirror or the sun visor."""
    turn, turn_size = _episode(time, seed, "turn", 9.0, 1.2)
    steering = 0.1 * _drift(time, seed, "steer", 1.3) + 1.5 * turn * turn_size
    raised, reach = _episode(time, seed, f"reach {side}", 19.0 + 2 * side, 0.7)
    raised *= reaches
    if reach < 0:
        goal = neck + np.array([side * 0.06 * (1 + reach), -0.04, -0.16])
    else:
        goal = np.array([side * (0.08 - 0.2 * reach), -0.14, 0.5])
    hand = (1 - raised) * _on_wheel(side * 0.8 + steering) + raised * goal
    shoulder = neck + np.array([side * 0.19, 0.16, 0.03])
    slack = math.sqrt(max(0.32**2 - math.dist(shoulder, hand) ** 2 / 4, 0))
    elbow = (shoulder + hand) / 2 + slack * np.array([side * 0.35, 0.9, -0.25 * raised])
    wrist = hand + 0.2 * (elbow - hand)
    return [
        Capsule(shoulder, elbow, 0.047),
        Capsule(elbow, wrist, 0.032),
        Ellipsoid(hand, (0.09, 0.07 + 0.08 * raised, 0.09 - 0.04 * raised)),
    ]


def _sunbeam(time: float, seed: int) -> list[Solid]:
    """A slanted patch of sunlight that wanders over the driver."""
    strength, slant = _episode(time, seed, "sun", 8.0, 0.8)
    centre = (0.12 * _drift(time, seed, "sun x", 2.5), 0.1 * _drift(time, seed, "sun y", 3.1), 0.6)
    size = (0.22 * strength, 0.065 * strength, 0.02)
    return [Ellipsoid(centre, size, rotation(roll=slant))] if strength > 0.05 else []
