"""Random things, about the origin: small ones that are held or lie about, and furniture."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .meshes import Mesh, block, drum, joined, lump, rod, turn


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def small_thing(rng: Generator, side: float) -> Mesh:
    """About `side` metres across, around the origin, with its broad face towards x."""
    size = side * np.exp(rng.normal(0, 0.25, 3))
    match rng.integers(9):
        case 0:  # a ball
            return lump(0, side, rings=10)
        case 1 | 2:  # a book or a board
            return block(0, (rng.uniform(0.02, 0.25) * side, size[1], 1.2 * size[2]))
        case 3:
            return block(0, size)
        case 4:  # a cup or a bottle
            extra = lump((0, 0.4 * side, 0), (0.1 * side, 0.4 * side, 0.5 * side))
            if rng.random() < 0.5:
                extra = drum((0, 0, 0.7 * size[2]), 0.3 * side, 0.4 * side)
            return joined([drum(0, 0.75 * size[0], 1.2 * size[2]), extra][: rng.integers(1, 3)])
        case 5:  # a bag
            return lump(0, size * (0.6, 1, 1), rng.uniform(0, 0.7, 3))
        case 6 | 7:  # a soft toy
            limbs = [
                rod(
                    0, rng.normal(0, 1, 3) * size * (0.15, 0.3, 0.3), side * rng.uniform(0.07, 0.16)
                )
                for _ in range(rng.integers(2, 8))
            ]
            head = lump((0.1 * side, rng.normal(0, 0.1 * side), 0.35 * side), 0.55 * side)
            return joined([lump(0, 0.75 * size), head, *limbs])
    pieces = (
        lump(0, size * rng.uniform(0.25, 0.9, 3), rng.uniform(0, 0.9, 3), rings=6).moved(
            rng.normal(0, 0.17 * side, 3), turn(*rng.normal(0, 0.5, 3))
        )
        for _ in range(rng.integers(2, 6))
    )
    return joined(pieces)


def _legs(width: float, depth: float, height: float, thickness: float) -> list[Mesh]:
    corners = [(x * width / 2, y * depth / 2) for x in (-1, 1) for y in (-1, 1)]
    return [block((x, y, height / 2), (thickness, thickness, height)) for x, y in corners]


def _stand(rng: Generator, height: float) -> list[Mesh]:
    """A pole on a foot."""
    foot, thickness = rng.uniform(0.3, 0.6), rng.uniform(0.025, 0.07)
    spokes = (block((0, 0, 0.06), (foot, 0.04, 0.04)).moved(0, turn(a)) for a in (0, 1.05, 2.1))
    return [block((0, 0, height / 2), (thickness, thickness, height)), *spokes]


def chair(rng: Generator, seat: float = 0.0) -> Mesh:
    """It faces x. Some have a headrest, which is much like a head over shoulders."""
    seat, width = seat or rng.uniform(0.4, 0.55), rng.uniform(0.4, 0.56)
    back, square = rng.uniform(0.3, 0.7), rng.uniform(0, 0.9)
    pieces = _stand(rng, seat) if rng.random() < 0.6 else _legs(0.4, 0.4, seat, 0.03)
    pieces += [
        lump((0, 0, seat - 0.04), (width, width, 0.09), square, 6),
        lump((-0.24, 0, seat + 0.05 + back / 2), (rng.uniform(0.04, 0.14), width, back), square, 6),
    ]
    if rng.random() < 0.4:
        top = seat + back + rng.uniform(0.1, 0.2)
        pieces += [block((-0.26, 0, top - 0.2), (0.03, 0.08, 0.4))]
        pieces += [lump((-0.24, 0, top), rng.uniform((0.07, 0.18, 0.14), (0.14, 0.32, 0.22)))]
    if rng.random() < 0.4:
        for y in -0.55 * width, 0.55 * width:
            pieces += [block((0, y, seat + 0.2), (0.35, 0.05, 0.04))]
            pieces += [block((rng.choice([-0.15, 0]), y, seat + 0.08), (0.05, 0.03, 0.24))]
    if rng.random() < 0.15:  # a jacket hangs over it
        size = rng.uniform((0.1, width, 0.4), (0.25, width + 0.2, 0.8))
        pieces += [lump((-0.25, 0, seat + 0.1 + back - size[2] / 2), size, 0.5, 6)]
    return joined(pieces)


def table(rng: Generator, width: float, depth: float, height: float) -> Mesh:
    top = block((0, 0, height - 0.02), (width, depth, 0.04))
    if rng.random() < 0.25:
        return joined([top, block((0, 0, height / 2), (0.9 * width, 0.9 * depth, height - 0.02))])
    return joined([top, *_legs(0.9 * width, 0.9 * depth, height - 0.02, 0.05)])


def _stack(rng: Generator) -> Mesh:
    pieces, height, width = [], 0.0, rng.uniform(0.3, 1.0)
    for _ in range(rng.integers(1, 6)):
        tall = rng.uniform(0.2, 0.5)
        carton = block((0, 0, height + tall / 2), (width, width * rng.uniform(0.6, 1), tall))
        pieces.append(carton.moved((*rng.normal(0, 0.03, 2), 0), turn(rng.normal(0, 0.2))))
        height, width = height + tall, max(width * rng.uniform(0.5, 1.1), 0.16)
    return joined(pieces)


def _hung(rng: Generator) -> Mesh:
    """A stand with coats, a lamp, a sign or leaves on it."""
    top = rng.uniform(1.0, 2.0)
    pieces = _stand(rng, top) if rng.random() < 0.7 else [drum((0, 0, 0.17), 0.35, 0.34)]
    pieces.append(block((0, 0, top / 2), (0.04, 0.04, top)))
    if rng.random() < 0.35:
        for _ in range(rng.integers(4, 12)):
            at = rng.normal((0, 0, 0.75 * top), (0.12, 0.12, 0.22))
            pieces.append(lump(at, rng.uniform(0.1, 0.4, 3), rings=6))
        return joined(pieces)
    for _ in range(rng.integers(1, 4)):
        size = rng.uniform((0.1, 0.25, 0.4), (0.3, 0.5, 1.2))
        at = *rng.normal(0, 0.06, 2), top - size[2] / 2 - rng.uniform(0.05, 0.25)
        pieces.append(lump(at, size, rng.uniform(0, 0.5), 6))
    return joined([*pieces, lump((0, 0, top), rng.uniform(0.05, 0.28, 3), rings=6)])


def _upright(rng: Generator) -> Mesh:
    """A bin, a locker, a post or a pair of them; some with a sack on top."""
    height, width = rng.uniform(0.5, 2.1), rng.uniform(0.1, 0.7)
    middle = 0, 0, height / 2
    shapes = (
        drum(middle, width, height),
        block(middle, (width * rng.uniform(0.5, 1), width, height)),
        rod((0, 0, 0), (0, 0, height - width / 2), width / 2),
    )
    body = shapes[rng.integers(3)]
    if width < 0.2:
        return joined([body, body.moved((0, rng.uniform(0.2, 0.5), 0))])
    sack = lump((0, 0, height + 0.08), rng.uniform(0.15, 0.4, 3), rings=6)
    return joined([body, sack][: rng.integers(1, 3)])


def trolley(rng: Generator) -> Mesh:
    length, height = rng.uniform(0.5, 1.0), rng.uniform(0.8, 1.1)
    load = small_thing(rng, rng.uniform(0.3, 0.55)).moved((0, 0, rng.uniform(0.4, 0.9)))
    handle = block((-length / 2, 0, height), (0.03, 0.5, 0.03))
    bed = block((0, 0, 0.18), (length, 0.5, 0.06))
    return joined([bed, handle, load, *_legs(length, 0.5, height, 0.03)])


def _on_the_floor(rng: Generator) -> Mesh:
    thing = small_thing(rng, rng.uniform(0.2, 1.2))
    return thing.moved((0, 0, -thing.vertices[:, 2].min()))


_FURNITURE: tuple[Callable[[Generator], Mesh], ...] = (
    *(chair, chair, chair, _stack, _hung, _upright, _upright, trolley, _on_the_floor),
)


def furniture(rng: Generator) -> Mesh:
    """It stands on the floor, within about half a metre of the origin."""
    return _FURNITURE[rng.integers(len(_FURNITURE))](rng).moved(0, turn(rng.uniform(0, math.tau)))


def shelves(rng: Generator, length: float, depth: float) -> Mesh:
    """Along x, with goods."""
    height, gap = rng.uniform(1.2, 3.2), rng.uniform(0.4, 1.1)
    pieces = _legs(length, depth, height, 0.07)
    if rng.random() < 0.7:
        pieces.append(block((0, 0, height / 2), (length, max(depth - 1.2, 0.04), height)))
    for level in np.arange(0.1, height, gap):
        pieces.append(block((0, 0, level), (length, depth, 0.05)))
        for _ in range(round(length * rng.uniform(0.5, 1.8))):
            size = rng.uniform(0.2, (0.9, min(depth, 0.9), gap - 0.05))
            y = rng.choice((-1, 1)) * ((depth - size[1]) / 2 - rng.uniform(-0.03, 0.15))
            x = rng.uniform(-1, 1) * (length - size[0]) / 2
            pieces.append(block((x, y, level + size[2] / 2), size))
    return joined(pieces)
