"""Triangle meshes, and their picture in inverse depth. Metres; z is up and the floor is at 0."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

NEAR = 0.08  # m; triangles are cut off here


class Mesh(NamedTuple):
    vertices: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3) int32
    parts: np.ndarray  # (m,) uint16: which part of its owner each face is

    def moved(self, shift: ArrayLike = 0.0, turn: np.ndarray | None = None) -> Mesh:
        turned = self.vertices if turn is None else self.vertices @ turn.T
        return self._replace(vertices=turned + shift)

    def scaled(self, factors: ArrayLike) -> Mesh:
        return self._replace(vertices=self.vertices * factors)

    def named(self, part: int) -> Mesh:
        return self._replace(parts=np.full_like(self.parts, part))

    def made_of(self, parts: np.ndarray) -> Mesh:
        """Each of the pieces that were joined is one of these parts, in turn."""
        is_first = self.faces[1:].min(axis=1) > np.maximum.accumulate(self.faces.max(axis=1))[:-1]
        return self._replace(parts=parts[np.append(0, is_first.cumsum()) % len(parts)])


def mesh_of(vertices: ArrayLike, faces: ArrayLike) -> Mesh:
    indices = np.asarray(faces, np.int32)
    return Mesh(np.asarray(vertices, float), indices, np.zeros(len(indices), np.uint16))


def joined(meshes: Iterable[Mesh]) -> Mesh:
    vertices, faces, parts = zip(*meshes, strict=True)
    starts = np.cumsum([0, *map(len, vertices)], dtype=np.int32)
    faces = tuple(own + start for own, start in zip(faces, starts, strict=False))
    return Mesh(np.concatenate(vertices), np.concatenate(faces), np.concatenate(parts))


_SIDES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
_CUBE = mesh_of(
    list(product((-0.5, 0.5), repeat=3)),
    [corners for a, b, c, d in _SIDES for corners in ((a, b, c), (a, c, d))],
)


def block(centre: ArrayLike, size: ArrayLike) -> Mesh:
    return Mesh(_CUBE.vertices * size + centre, _CUBE.faces, _CUBE.parts)


@cache
def _sphere(rings: int) -> Mesh:
    """Of diameter 1. No ring lies on the equator, so its halves can be pulled apart."""
    around = 2 * rings - 2
    tilt, pan = np.meshgrid(
        np.linspace(0, math.pi, rings), np.arange(around) * math.tau / around, indexing="ij"
    )
    vertices = np.stack([np.sin(tilt) * np.cos(pan), np.sin(tilt) * np.sin(pan), np.cos(tilt)], -1)
    a = np.arange(rings * around).reshape(rings, around)
    b = np.roll(a, 1, axis=1)
    faces = [np.stack([a[:-1], a[1:], b[1:]], -1), np.stack([a[:-1], b[1:], b[:-1]], -1)]
    return mesh_of(vertices.reshape(-1, 3) / 2, np.reshape(faces, (-1, 3)))


def lump(centre: ArrayLike, size: ArrayLike, squareness: ArrayLike = 0.0, rings: int = 8) -> Mesh:
    """An ellipsoid, which towards a `squareness` of 1 becomes a block along that axis."""
    sphere = _sphere(rings)
    unit = sphere.vertices
    if np.any(squareness):
        unit = np.sign(unit) * np.abs(2 * unit.round(9)) ** np.subtract(1, squareness) / 2
    return Mesh(unit * size + centre, sphere.faces, sphere.parts)


def drum(centre: ArrayLike, diameter: float, height: float) -> Mesh:
    sphere = _sphere(6)
    x, y, z = sphere.vertices.round(9).T
    radius = np.maximum(np.hypot(x, y), 1e-9)
    unit = np.column_stack([x / radius, y / radius, np.sign(z)]) / 2
    return Mesh(unit * (diameter, diameter, height) + centre, sphere.faces, sphere.parts)


def rod(start: ArrayLike, end: ArrayLike, radius: float, rings: int = 6) -> Mesh:
    """With round ends."""
    sphere, (x, y, z) = _sphere(rings), np.subtract(end, start).tolist()
    axes = turn(math.atan2(y, x), math.atan2(math.hypot(x, y), z))
    ends = np.where(sphere.vertices[:, 2:] > 0, end, start)
    return Mesh(ends + sphere.vertices @ (2 * radius * axes.T), sphere.faces, sphere.parts)


def turn(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> np.ndarray:
    """Radians about z, y and x: x is ahead, so a positive pitch looks down."""
    (a, b), (c, d), (e, f) = ((math.cos(angle), math.sin(angle)) for angle in (yaw, pitch, roll))
    return np.array(
        [
            [a * c, a * d * f - b * e, a * d * e + b * f],
            [b * c, b * d * f + a * e, b * d * e - a * f],
            [-d, c * f, c * e],
        ]
    )


def draw(
    mesh: Mesh, projection: np.ndarray, inverse: np.ndarray, tags: np.ndarray, first_tag: int = 0
) -> None:
    """Into a buffer of 1/z. `projection` (3, 4) gives (uz, vz, z), in pixel indices."""
    _draw(mesh.vertices, mesh.faces, mesh.parts, projection, inverse, tags, first_tag)


@njit(cache=True, fastmath=True, error_model="numpy")
def _draw(vertices, faces, parts, projection, inverse, tags, first_tag):  # type: ignore[no-untyped-def]
    points, flat = np.empty((len(vertices), 3)), np.empty((len(vertices) + 4, 3))
    for i in range(len(vertices)):
        for j in range(3):
            row = projection[j]
            points[i, j] = (
                row[0] * vertices[i, 0] + row[1] * vertices[i, 1] + row[2] * vertices[i, 2] + row[3]
            )
        w = 1 / max(points[i, 2], NEAR)
        flat[i, 0], flat[i, 1], flat[i, 2] = points[i, 0] * w, points[i, 1] * w, w
    spare = len(vertices)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        if min(points[a, 2], points[b, 2], points[c, 2]) >= NEAR:
            _fill(flat, a, b, c, inverse, tags, first_tag + parts[face])
            continue
        count = 0  # Sutherland and Hodgman's clipping leaves up to four corners
        for p, q in (a, b), (b, c), (c, a):
            if points[p, 2] >= NEAR:
                flat[spare + count] = flat[p]
                count += 1
            if (points[p, 2] >= NEAR) != (points[q, 2] >= NEAR):
                share = (NEAR - points[p, 2]) / (points[q, 2] - points[p, 2])
                for j in range(2):
                    cut = points[p, j] + share * (points[q, j] - points[p, j])
                    flat[spare + count, j] = cut / NEAR
                flat[spare + count, 2] = 1 / NEAR
                count += 1
        for k in range(2, count):
            _fill(flat, spare, spare + k - 1, spare + k, inverse, tags, first_tag + parts[face])


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _fill(flat, a, b, c, inverse, tags, tag):  # type: ignore[no-untyped-def]
    """Scan lines of one triangle, over which 1/z is linear."""
    if flat[a, 1] > flat[b, 1]:
        a, b = b, a
    if flat[b, 1] > flat[c, 1]:
        b, c = c, b
    if flat[a, 1] > flat[b, 1]:
        a, b = b, a
    x, y, w = flat[a, 0], flat[a, 1], flat[a, 2]
    first, last = max(math.ceil(y), 0), min(math.ceil(flat[c, 1]), inverse.shape[0])
    bx, by, cx, cy = flat[b, 0] - x, flat[b, 1] - y, flat[c, 0] - x, flat[c, 1] - y
    area = bx * cy - cx * by
    if first < last and abs(area) > 1e-12:
        bw, cw = flat[b, 2] - w, flat[c, 2] - w
        across, down = (bw * cy - cw * by) / area, (cw * bx - bw * cx) / area
        for row in range(first, last):
            t = row - y
            long = x + cx * t / cy
            short = x + (bx * t / by if t < by else bx + (cx - bx) * (t - by) / (cy - by))
            left = max(math.ceil(min(long, short)), 0)
            right = min(math.ceil(max(long, short)), inverse.shape[1])
            for column in range(left, right):
                value = w + down * t + across * (column - x)
                if value > inverse[row, column]:
                    inverse[row, column], tags[row, column] = value, tag
