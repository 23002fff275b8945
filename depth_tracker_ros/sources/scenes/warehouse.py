"""Halls and racks. The floor is at y = 0."""

from __future__ import annotations

import math

import numpy as np

from .solids import Block, Plane, Solid

FLOOR = Plane((0, 0, 0), (0, 1, 0))
BOARDS = (0.12, 1.0, 1.85)  # m above the floor
RACK_HEIGHT = 2.5  # m
BAY = 2.2  # m between posts, at most
POST = 0.07  # m, the thickness of posts, boards and the back

Span = tuple[float, float]


def block(x: Span, z: Span, height: Span) -> Solid:
    """Between these bounds, each in either order."""
    bounds = np.array([x, np.negative(height), z])
    return Block(bounds.mean(axis=1), np.ptp(bounds, axis=1))


def hall(x: Span, z: Span) -> tuple[Solid, ...]:
    """A floor and four walls."""
    return (
        FLOOR,
        *(Plane((side, 0, 0), (1, 0, 0)) for side in x),
        *(Plane((0, 0, end), (0, 0, 1)) for end in z),
    )


def rack(x: Span, z: Span, random: np.random.Generator) -> tuple[Solid, ...]:
    """Shelves along the longer side, with cartons. Across it, the span runs from front to back."""
    runs_along_z = abs(z[1] - z[0]) > abs(x[1] - x[0])
    (start, stop), (front, back) = (sorted(z), x) if runs_along_z else (sorted(x), z)
    inwards = math.copysign(1, back - front)

    def part(along: Span, across: Span, height: Span) -> Solid:
        return block(across, along, height) if runs_along_z else block(along, across, height)

    posts = np.linspace(start, stop - POST, math.ceil((stop - start) / BAY) + 1).tolist()
    solids = [part((start, stop), (back - inwards * POST, back), (0, RACK_HEIGHT))]
    solids += [
        part((p, p + POST), (front, front + inwards * POST), (0, RACK_HEIGHT)) for p in posts
    ]
    for board in BOARDS:
        solids.append(part((start, stop), (front, back), (board - POST, board)))
        left = start + random.uniform(0.1, 0.5)
        while (right := left + random.uniform(0.4, 1.1)) < stop:
            face = front + inwards * random.uniform(0.0, 0.2)
            top = board + random.uniform(0.3, 0.7)
            solids.append(part((left, right), (face, back), (board, top)))
            left = right + random.uniform(0.1, 1.0)
    return tuple(solids)
