"""Solids that a ray can be cast at. Metres; x is right, y down and z forward.

Each gives inverse depth w = 1/z along the rays (u, v, 1). In w a plane is linear, a quadric needs
one square root, the nearer of two surfaces is a maximum, and a Kinect's steps are even.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Protocol

import numpy as np

Point = np.ndarray | tuple[float, float, float]
CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> np.ndarray:
    """Radians. Yaw turns forward to the right, pitch raises it, and roll turns right to down."""
    (cy, sy), (cp, sp), (cr, sr) = ((math.cos(a), math.sin(a)) for a in (yaw, pitch, roll))
    return (
        np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
        @ np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
        @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    )


@dataclass(frozen=True, eq=False)
class Rays:
    """A grid of rays from `origin`, whose directions are `axes` @ (u, v, 1)."""

    origin: np.ndarray
    axes: np.ndarray
    u: np.ndarray  # (columns,) float32
    v: np.ndarray  # (rows,) float32

    def dot(self, vector: np.ndarray) -> np.ndarray:
        """d·vector for each direction d: (rows, columns)."""
        x, y, z = (vector @ self.axes).tolist()
        return (x * self.u + z) + (y * self.v)[:, None]

    def form(self, matrix: np.ndarray) -> np.ndarray:
        """dᵀ·matrix·d for each direction d: (rows, columns)."""
        (uu, uv, u1), (_, vv, v1), (_, _, one) = (self.axes.T @ matrix @ self.axes).tolist()
        u, v = self.u, self.v[:, None]
        return (uu * u + (2 * uv * v + 2 * u1)) * u + ((vv * v + 2 * v1) * v + one)

    def quadric(self, centre: Point, shape: np.ndarray) -> np.ndarray:
        """The near side of (x - centre)ᵀ·shape·(x - centre) = 1."""
        offset = centre - self.origin
        pull = shape @ offset
        outside = offset @ pull - 1
        pull /= outside
        return self.dot(pull) + np.sqrt(self.form(pull[:, None] * pull - shape / outside))


class Solid(Hashable, Protocol):
    @property
    def hull(self) -> np.ndarray:
        """Points (n, 3) whose convex hull holds the solid; none if it has no bounds."""

    def inverse_depth(self, rays: Rays) -> np.ndarray:
        """(rows, columns); NaN or not positive where a ray misses."""


@dataclass(frozen=True, eq=False)
class Plane:
    """A wall or floor through `point`."""

    point: Point
    normal: Point

    @property
    def hull(self) -> np.ndarray:
        return np.empty((0, 3))

    def inverse_depth(self, rays: Rays) -> np.ndarray:
        return rays.dot(self.normal / np.dot(self.point - rays.origin, self.normal))


@dataclass(frozen=True, eq=False)
class _Sized:
    centre: Point
    size: Point  # full extents along its own axes
    axes: np.ndarray = field(default_factory=lambda: np.eye(3))

    @cached_property
    def hull(self) -> np.ndarray:
        return self.centre + (CUBE * self.size / 2) @ self.axes.T


class Ellipsoid(_Sized):
    def inverse_depth(self, rays: Rays) -> np.ndarray:
        to_unit_sphere = 2 * self.axes / self.size
        return rays.quadric(self.centre, to_unit_sphere @ to_unit_sphere.T)


class Block(_Sized):
    def inverse_depth(self, rays: Rays) -> np.ndarray:
        """A ray hits if it enters the last face turned to it before it leaves by any other."""
        entering, leaving = np.float32(np.inf), np.float32(0)
        middles = ((self.centre - rays.origin) @ self.axes).tolist()
        for axis, middle, side in zip(self.axes.T, middles, self.size, strict=True):
            along = rays.dot(axis)
            for sign in (1, -1):
                distance = sign * middle + float(side) / 2
                face = along * (sign / (distance or 1e-9))
                if distance < 0:
                    entering = np.minimum(entering, face)
                else:
                    leaving = np.maximum(leaving, face)
        return np.where(entering >= leaving, entering, np.float32(0))


@dataclass(frozen=True, eq=False)
class Capsule:
    """A rod with round ends: every point within `radius` of a segment."""

    start: Point
    end: Point
    radius: float

    @cached_property
    def hull(self) -> np.ndarray:
        corners = CUBE * self.radius
        return np.concatenate([self.start + corners, self.end + corners])

    def inverse_depth(self, rays: Rays) -> np.ndarray:
        """A ray meets it on the ball that is nearest to where it meets the endless cylinder."""
        length = math.dist(self.start, self.end)
        axis = np.subtract(self.end, self.start) / length
        start = self.start - rays.origin
        along, start_along = rays.dot(axis), float(start @ axis)
        cylinder = rays.quadric(self.start, (np.eye(3) - axis[:, None] * axis) / self.radius**2)
        slide = (along / cylinder - start_along).clip(0, length)
        pull = rays.dot(start) + slide * along
        outside = float(start @ start - self.radius**2) + slide * (2 * start_along + slide)
        lengths = rays.u**2 + (rays.v**2 + 1)[:, None]
        return (pull + np.sqrt(pull**2 - lengths * outside)) / outside
