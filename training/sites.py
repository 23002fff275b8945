"""Floor plans: stores, offices, halls and corridors, and the ways through them."""

from __future__ import annotations

import math

import numpy as np
from scipy.sparse.csgraph import shortest_path

from . import things
from .figures import FLOOR, MATERIALS, THING
from .film import Film, Subject
from .meshes import Mesh, block, drum, joined, turn

CLEARANCE = 0.3  # m that a route keeps from everything
BEYOND = 30.0  # m to which the floor goes on where there are no walls


class Site:
    """Builds its scenery into a film, from 0 to `size` along x and y."""

    def __init__(self, film: Film, size: np.ndarray, keep_clear: np.ndarray | None = None) -> None:
        """Nothing is put on the points `keep_clear` (n, 2)."""
        self._film, self._rng, self.size = film, film.rng, size
        self._clear = np.empty((0, 2)) if keep_clear is None else keep_clear
        self._footprints = np.empty((0, 2, 2))  # lowest and highest corners
        self.fixtures: list[Subject] = []
        rng, first = self._rng, len(film.scenery)
        self._enclose()
        style, area = rng.choice(["aisles", "office", "hall"], p=[0.4, 0.3, 0.3]), size.prod()
        if style == "aisles":
            self._lay_aisles()
        else:
            for _ in range(rng.poisson(area / rng.uniform(15, 60))):
                self._put(self._divider())
        for _ in range(rng.poisson(area / (rng.uniform(4, 12) if style == "office" else 40))):
            self._furnish_desk()
        for _ in range(rng.poisson(area / things.log_uniform(rng, 4, 40))):
            self._put(things.furniture(rng), is_subject=True)
        for at in self._clear[:1].repeat(rng.integers(4), axis=0):  # in view, beside the subject
            self._put(things.furniture(rng), at + rng.normal(0, 1.0, 2), is_subject=True)
        film.scenery[first:] = [joined(film.scenery[first:])]

    def _enclose(self) -> None:
        rng, (x, y), height = self._rng, self.size, things.log_uniform(self._rng, 2.4, 6)
        self.ceiling = height
        floor = block((x / 2, y / 2, -0.05), (x + BEYOND, y + BEYOND, 0.1)).named(FLOOR)
        walls = [block((side, y / 2, height / 2), (0.1, y, height)) for side in (-0.05, x + 0.05)]
        walls += [block((x / 2, side, height / 2), (x, 0.1, height)) for side in (-0.05, y + 0.05)]
        walls += [block((x / 2, y / 2, height + 0.05), (x, y, 0.1))]
        walls += [block((at, y / 2, height), (0.3, y, 0.6)) for at in rng.uniform(0, x, 2)]
        share = rng.choice([0.95, 0.3], p=[0.8, 0.2])  # the rest is glass, or out of range
        self._film.scenery += [wall.named(THING) for wall in walls if rng.random() < share]
        self._film.scenery.append(floor.moved((0, 0, -3.0 * self._film.has_mirror)))

    def _lay_aisles(self) -> None:
        rng = self._rng
        aisle, extent = rng.uniform(1.4, 3.6, 2), rng.uniform((2, 0.6), (7, 4.5))
        starts = [
            np.arange(-rng.uniform(0, e), s, e + a)
            for s, e, a in zip(self.size, extent, aisle, strict=True)
        ]
        for x in starts[0]:
            for y in starts[1]:
                solid = block((0, 0, self.ceiling / 2), (*extent, self.ceiling))
                mesh = solid if rng.random() < 0.35 else things.shelves(rng, *extent)
                if rng.random() < 0.85:
                    self._put(mesh, np.add((x, y), extent / 2))

    def _divider(self) -> Mesh:
        """A pillar, a screen, a wall or a shelf."""
        rng, width, length = self._rng, self._rng.uniform(0.2, 0.8), self._rng.uniform(0.8, 4)
        height = rng.choice([rng.uniform(1.0, 2.2), self.ceiling])
        match rng.integers(4):
            case 0:
                return drum((0, 0, self.ceiling / 2), width, self.ceiling)
            case 1:
                return block((0, 0, self.ceiling / 2), (width, width, self.ceiling))
            case 2:
                mesh = block((0, 0, height / 2), (length, 0.08, height))
            case _:
                mesh = things.shelves(rng, length, 0.5)
        return mesh.moved(0, turn(rng.integers(2) * math.pi / 2))

    def _furnish_desk(self) -> None:
        """With things on it, and a chair that touches it."""
        rng = self._rng
        size, at = rng.uniform((0.6, 0.6, 0.65), (1.8, 1.4, 1.0)), rng.uniform(0, self.size)
        if not self._put(things.table(rng, *size), at):
            return
        for _ in range(rng.integers(5)):
            thing = things.small_thing(rng, rng.uniform(0.12, 0.5)).moved(
                0, turn(rng.uniform(0, 7))
            )
            on_top = (
                *(at + rng.uniform(-0.4, 0.4, 2) * size[:2]),
                size[2] - thing.vertices[:, 2].min(),
            )
            self.fixtures.append(self._film.fix(thing.moved(on_top)))
        way = rng.integers(4) * math.pi / 2
        beside = at - turn(way)[:2, 0] * (size[:2] / 2 + rng.uniform(-0.1, 0.35))
        chair = things.chair(rng).moved(0, turn(way + rng.normal(0, 0.6)))
        self._put(chair, beside, is_subject=True, may_touch=True)

    def _put(
        self,
        mesh: Mesh,
        at: np.ndarray | None = None,
        is_subject: bool = False,
        may_touch: bool = False,
    ) -> bool:
        mesh = mesh.moved((*(self._rng.uniform(0, self.size) if at is None else at), 0))
        low, high = mesh.vertices[:, :2].min(axis=0), mesh.vertices[:, :2].max(axis=0)
        is_taken = ((self._footprints[:, 0] < high) & (self._footprints[:, 1] > low)).all(axis=1)
        blocks = ((self._clear > low - CLEARANCE) & (self._clear < high + CLEARANCE)).all(axis=1)
        if blocks.any() or (is_taken.any() and not may_touch):
            return False
        self._footprints = np.concatenate([self._footprints, [(low, high)]])
        if is_subject:
            self.fixtures.append(self._film.fix(mesh))
        else:
            self._film.scenery.append(mesh.made_of(MATERIALS))
        return True

    def offsets(self, points: np.ndarray) -> np.ndarray:
        """(n, obstacles + 2, 2): from the nearest point of each obstacle and outer wall."""
        low, high = self._footprints.swapaxes(0, 1)
        inside = np.where(points < self.size / 2, points, points - self.size)
        walls = inside[:, None] * np.eye(2)
        return np.concatenate([points[:, None] - points[:, None].clip(low, high), walls], axis=1)

    def is_free(self, points: np.ndarray) -> np.ndarray:
        is_inside = ((points > 0) & (points < self.size)).all(axis=1)
        return is_inside & (np.linalg.norm(self.offsets(points), axis=2).min(axis=1) > CLEARANCE)

    def can_walk(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Whether each straight way is clear, by the slab test. The shapes (…, 2) broadcast."""
        low, high = self._footprints.swapaxes(0, 1) + np.reshape([-0.2, 0.2], (2, 1, 1))
        starts, way = starts[..., None, :], (ends - starts)[..., None, :] + 1e-9
        first, second = (low - starts) / way, (high - starts) / way
        enter, leave = (
            np.minimum(first, second).max(axis=-1),
            np.maximum(first, second).min(axis=-1),
        )
        return ~(np.maximum(enter, 0) < np.minimum(leave, 1)).any(axis=-1)


class Routes:
    """Shortest ways between random waypoints of a site."""

    def __init__(self, site: Site, points: np.ndarray) -> None:
        self._site, self.points = site, points
        lengths = np.linalg.norm(points[:, None] - points, axis=2)
        links = lengths * site.can_walk(points[:, None], points[None])
        self._lengths, self._before = shortest_path(links, return_predecessors=True)

    def between(self, start: np.ndarray, goal: int) -> list[np.ndarray]:
        """The waypoints to pass; none if there is no way."""
        lengths = np.linalg.norm(self.points - start, axis=1) + self._lengths[goal]
        lengths[~self._site.can_walk(start, self.points)] = np.inf
        route = [lengths.argmin()] if np.isfinite(lengths.min()) else []
        while route and route[-1] != goal:
            route.append(self._before[goal, route[-1]])
        return list(self.points[route])
