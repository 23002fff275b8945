"""Films from close by: heads, and things that are held, thrown, hanging, lying or on a wall."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from . import things
from .figures import THING, Bearing, People
from .film import Film, Moment, Subject, Wander, bearing_of, camera_pose, random_camera
from .meshes import Mesh, block, joined, lump, rod, turn
from .sites import Site
from .things import log_uniform
from .walkers import random_aim

SETTINGS = {"held": 0.27, "head": 0.11, "cab": 0.15, "free": 0.06, "thrown": 0.1, "hanging": 0.04}
SETTINGS |= {"lying": 0.07, "wall": 0.04, "animal": 0.08, "pair": 0.08}
GRAVITY = 9.81  # m/s²

Script = Callable[[float, float], dict[int, Mesh]]  # from the time, and that since the last frame


class CloseUp(Film):
    """The subject is about `focus`, and faces x. The camera looks back at it from there."""

    def __init__(self, rng: Generator, people: People, setting: str = "") -> None:
        super().__init__(rng, random_camera(rng, 35, 80), is_close=True)
        self._people, self._time = people, 0.0
        self._scripts: list[Script] = []
        self.setting = setting or rng.choice(list(SETTINGS), p=list(SETTINGS.values()))
        self._side = log_uniform(rng, 0.08, 0.4)  # m, of the subject
        self._tempo = log_uniform(rng, 1.2, 8)  # s in which things move to and fro
        size = rng.uniform(4.5, 8, 2)
        self._spot = np.array([log_uniform(rng, 0.35, 2.5), size[1] / 2, 0])  # on the floor
        self.focus = self._spot + (0, 0, rng.uniform(0.5, 1.6))
        getattr(self, f"_stage_{self.setting}")()

        distance = np.clip(self._side * self.camera.fx / log_uniform(rng, 18, 95), 0.5, 3.5)
        yaw = rng.normal(0, 0.3 if self.setting in ("cab", "wall") else 0.5)
        pitch = -rng.uniform(0, 1.1) if self.setting in ("lying", "animal") else rng.normal(0, 0.2)
        self._eye = self.focus + distance * turn(np.clip(yaw, -1.2, 1.2), pitch)[:, 0]
        self._eye[2] = max(self._eye[2], 0.15)
        off_centre = rng.uniform(-0.33, 0.33, 2) * (self.camera.width, self.camera.height)
        self._angles = np.append(
            bearing_of(self.focus - self._eye) + off_centre / self.camera.fx, 0
        )
        shake = rng.choice([0, log_uniform(rng, 0.01, 0.15)])
        self._shake = Wander(rng, np.multiply((1, 0.4, 0.4), shake), 4)
        self._has_pose = rng.random() < 0.5
        if self.setting == "free" and rng.random() < 0.5:  # nothing but a wall behind
            self.scenery.append(block(self.focus - (rng.uniform(0.4, 2.5), 0, 0), (0.1, 30, 30)))
        else:
            self.subjects += Site(self, size, np.linspace(self._spot, self._eye, 8)[:, :2]).fixtures
        for _ in range(rng.choice(3, p=[0.35, 0.5, 0.15])):
            self._wave_something(distance)

    def advance(self, elapsed: float) -> Moment:
        self._time += elapsed
        pose = camera_pose(self._eye, *(self._angles + self._shake(self._time)))
        movers = {k: v for script in self._scripts for k, v in script(self._time, elapsed).items()}
        return Moment(pose, pose if self._has_pose else None, movers)

    def _new_thing(self, shape: Mesh, most: float = 1) -> tuple[int, Callable[[float], Mesh]]:
        """Its owner, and its mesh as it tumbles about the origin by about `most` rad at most."""
        rng, owner = self.rng, self.new_owner()
        self.subjects.append(Subject(owner, "thing"))
        tilt = rng.normal(0, min(rng.choice([0, 0.2, 0.7], p=[0.15, 0.55, 0.3]), most), 3)
        tumble = Wander(rng, np.abs(tilt) * rng.uniform(0, 1.3), self._tempo)
        bend = Wander(rng, np.full(3, rng.choice([0, 0.1], p=[0.75, 0.25])), self._tempo)
        waves = np.sin(shape.vertices @ rng.normal(0, 2.5 / self._side, (3, 3))) * self._side

        def mesh(time: float) -> Mesh:
            return (
                shape.moved(bend(time) * waves).moved(0, turn(*(tilt + tumble(time)))).named(THING)
            )

        return owner, mesh

    def _add_person(self, at: np.ndarray, held: list[Mesh], is_seated: bool = False) -> np.ndarray:
        """Someone who looks about and moves their arms. Returns their hands and head (3, 3)."""
        rng, owner = self.rng, self.new_owner()
        figure = self._people.cast(rng, 1, is_close=True)[0]
        self.traits[owner] = figure.traits
        loads = {
            side: self._new_thing(shape)
            for side, shape in zip(rng.permutation(2), held, strict=False)
        }
        self.subjects += [Subject(owner, "head"), Subject(owner, "person")]
        grip = rng.normal((0.2, 0, 0.3), (0.15, 0.25, 0.2), (2, 3)) * self._side
        aims = [
            random_aim(rng, side) if side in loads or rng.random() < 0.5 else None
            for side in (0, 1)
        ]
        for side, aim in enumerate(aims):
            if aim is not None and rng.random() < 0.6:  # the hand is before the chest or the face
                aim[:] = rng.normal([(0.6, 0.2, -0.5), (0.5, -0.35, 0.9)], 0.25) * (
                    1,
                    1 - 2 * side,
                    1,
                )
        sway = Wander(rng, np.full((2, 2, 3), rng.uniform(0.05, 0.35)), self._tempo)
        gaze = Wander(rng, np.array([0.7, 0.3, 0.15]) * rng.uniform(0.2, 1.2), self._tempo)
        lean = Wander(rng, np.array([0.04, 0.06, 0.005, 0.15]) * rng.uniform(0.1, 1.3), 5)
        heading = 0.0 if is_seated else rng.normal(0, rng.choice([0.4, 2], p=[0.8, 0.2]))
        bearing = Bearing(arms="push" if is_seated else "")

        def pose(time: float, elapsed: float) -> tuple[Mesh, np.ndarray]:
            bearing.aims = tuple(
                a if a is None else a + s for a, s in zip(aims, sway(time), strict=True)
            )
            *shift, bearing.stoop = lean(time)
            bearing.gaze = tuple(gaze(time))
            figure.advance(bearing, elapsed)
            mesh, hands, head, _ = figure.stance()
            points = np.r_[hands + grip, [head]] @ turn(heading).T + at + shift
            return mesh.moved(at + shift, turn(heading)), points

        def script(time: float, elapsed: float) -> dict[int, Mesh]:
            mesh, points = pose(time, elapsed)
            movers = {key: shape(time).moved(points[side]) for side, (key, shape) in loads.items()}
            return movers | {owner: mesh}

        self._scripts.append(script)
        points = pose(0.0, 2.0)[1]
        return points[[*loads, 2]]

    def _stage_held(self) -> None:
        rng, shape = self.rng, things.small_thing(self.rng, self._side)
        second = shape if rng.random() < 0.4 else things.small_thing(rng, rng.uniform(0.12, 0.35))
        self.focus = self._add_person(self._spot, [shape, second][: rng.integers(1, 3)])[0]
        self._take_away_at_times(self.subjects[0])

    def _stage_head(self) -> None:
        held = [things.small_thing(self.rng, self.rng.uniform(0.1, 0.3)) for _ in range(2)]
        self.focus, self._side = self._add_person(self._spot, held[: self.rng.integers(3)])[-1], 0.2
        self.subjects.insert(0, self.subjects.pop(-2))

    def _stage_cab(self) -> None:
        """A driver, and maybe a passenger, before headrests and under a roof."""
        rng, self._side = self.rng, 0.2
        for seat in range(rng.integers(1, 3)):
            at = self._spot + (0, seat * rng.choice([-1, 1]) * rng.uniform(0.45, 0.75), 0)
            head = at + (0, 0, 1.6)
            if rng.random() < (0.5 if seat else 0.7):
                head = self._add_person(at, [], is_seated=True)[-1]
            self.focus = self.focus if seat else head
            behind = np.array(
                [head[0] - rng.uniform(0.15, 0.3), at[1], head[2] + rng.normal(-0.02, 0.04)]
            )
            rest = lump(
                behind,
                rng.uniform((0.08, 0.19, 0.16), (0.14, 0.32, 0.26)),
                rng.uniform(0, 0.9) ** 4,
            )
            back = lump(
                behind - (0, 0, rng.uniform(0.45, 0.62)),
                rng.uniform((0.15, 0.5, 0.7), 0.8) * (0.5, 0.85, 1),
                rng.random(),
            )
            self.subjects.append(self.fix(rest))
            posts = [
                rod(behind + (0, y, 0), behind + (0, y, -0.3), 0.007, 4) for y in (-0.06, 0.06)
            ]
            self.scenery.append(joined([back, *posts][: rng.choice([1, 3])]).named(THING))
        if self._scripts:
            self._take_away_at_times(self.subjects[0])
        reach = rng.uniform((1.2, 0.4, 0.18), (2.5, 0.9, 0.6))
        hub = self.focus + rng.uniform((0.3, -0.05, -0.45), (0.45, 0.05, -0.3))
        rim = hub + 0.18 * np.array([(0, math.sin(a), math.cos(a)) for a in np.linspace(-2, 2, 9)])
        cab = [
            block(self.focus + (0, 0, reach[2]), (4, 3, 0.02)),
            block(self.focus - (reach[0], 0, 0), (0.02, 4, 4)),
        ]
        cab += [
            block(
                self.focus + (0, rng.choice([-1, 1]) * reach[1], 0),
                (rng.uniform(0.1, 1.5), 0.05, 2),
            )
        ]
        cab += [joined(rod(a, b, 0.017, 4) for a, b in pairwise(rim))]
        self.scenery += [piece.named(THING) for piece in cab if rng.random() < 0.75]

    def _stage_free(self) -> None:
        """Things that move by themselves, as in a simulator."""
        rng = self.rng
        self._side *= rng.uniform(1, 2)
        for index in range(rng.integers(1, 4)):
            plate = block(0, self._side * np.exp(rng.normal((-3, 0, 0), 0.3)))
            shape = plate if rng.random() < 0.4 else things.small_thing(rng, self._side)
            home = self.focus + bool(index) * rng.normal(0, 1.3 * self._side, 3)
            self._move(
                shape, home, Wander(rng, np.full(3, self._side * rng.uniform(0, 1)), self._tempo)
            )
        self._take_away_at_times(self.subjects[0])

    def _stage_pair(self) -> None:
        """Two of a kind that meet, slide over each other and part, nearly in one plane."""
        rng, side = self.rng, self._side
        board = block(0, side * np.exp(rng.normal((-2.3, 0, 0.2), (0.4, 0.15, 0.15))))
        shape = board if rng.random() < 0.6 else things.small_thing(rng, side)
        gap = np.ptp(shape.vertices[:, 0]) + side * log_uniform(rng, 0.02, 0.5)
        for behind in rng.permutation([0, gap]):
            path = Wander(rng, side * np.array([0.03, 0.6, 0.15]), self._tempo + 1)
            self._move(shape, self.focus - (behind, 0, 0), path, tilt=0.1)
        self._add_person(self._spot - (gap + rng.uniform(0.2, 0.45), 0, 0), [])

    def _stage_parade(self) -> None:
        """Up to four of a kind that come and go: out of the view, and behind a screen."""
        rng, side = self.rng, self._side
        shape, tilt = things.small_thing(rng, side), rng.choice([0, 0.2])
        for index in range(rng.integers(1, 5)):
            reach = side * np.array([0.4, rng.uniform(0.5, 4), 0.3])
            path = Wander(rng, reach, reach[1] / log_uniform(rng, 0.02, 0.15))
            home = self.focus + rng.normal(0, (1, 4, 0.5)) * side if index else self.focus - path(0)
            self._move(shape, home, path, tilt)
        if rng.random() < 0.6:
            aside = rng.choice([-1, 1]) * rng.uniform(1.2, 2.5)
            screen = block(
                self.focus + side * np.array([1.5, aside, 0]), (0.02, 2 * side, 6 * side)
            )
            self.scenery.append(screen.named(THING))

    def _stage_thrown(self) -> None:
        rng = self.rng
        rise, drift = rng.uniform(0.1, 1.1), Wander(rng, np.array([0.15, 0.2, 0]), 3)
        # A ball that is patted comes down faster than it would fall.
        period, phase = math.sqrt(8 * rise / GRAVITY) * rng.uniform(0.6, 1), rng.random()
        if rng.random() < 0.5:  # it bounces on the floor
            self.focus[2] = (rise + self._side) / 2

        def path(time: float) -> np.ndarray:
            share = (time / period + phase) % 1
            return drift(time) + (0, 0, rise * (4 * share * (1 - share) - 1 / 2))

        ball = lump(0, self._side * np.exp(rng.normal(0, 0.08, 3)), rings=10)
        self._move(
            ball if rng.random() < 0.6 else things.small_thing(rng, self._side), self.focus, path
        )
        self._add_person(self._spot + rng.normal((-0.35, 0, 0), (0.08, 0.4, 0)), [])

    def _stage_hanging(self) -> None:
        rng = self.rng
        owner, shape = self._new_thing(things.small_thing(rng, self._side))
        swing, hook = Wander(rng, np.array([0.05, 0.12, 0.03]), 2), self.focus + (0, 0, 0.8)
        strap, thickness = self.new_owner(), rng.uniform(0.002, 0.015)

        def script(time: float, _: float) -> dict[int, Mesh]:
            at = self.focus + swing(time)
            return {owner: shape(time).moved(at), strap: rod(at, hook, thickness).named(THING)}

        self._scripts.append(script)
        self._add_person(self._spot + rng.normal((-0.3, 0, 0), (0.1, 0.4, 0)), [])

    def _stage_lying(self) -> None:
        """Among others, on a table or the floor."""
        rng, top = self.rng, self.rng.choice([0, self.rng.uniform(0.4, 1)], p=[0.3, 0.7])
        self.focus[2] = top + self._side / 2
        if top:
            self.scenery.append(
                things.table(rng, *rng.uniform(0.6, 1.5, 2), top).moved(self._spot).named(THING)
            )
        for index in range(rng.integers(1, 6)):
            shape = things.small_thing(rng, self._side).moved(0, turn(rng.uniform(0, math.tau)))
            aside = (
                bool(index)
                * self._side
                * rng.uniform(1, 2.5)
                * turn(rng.uniform(0, math.tau))[:, 0]
            )
            home = self._spot + aside + (0, 0, top - shape.vertices[:, 2].min())
            slide = Wander(rng, np.array([1, 1, 0]) * rng.choice([0, self._side]), self._tempo)
            self._move(shape, home, slide, tilt=0)
        self._take_away_at_times(self.subjects[0])

    def _stage_animal(self) -> None:
        """On four legs, turning as it goes."""
        rng, owner, side = self.rng, self.new_owner(), 1.5 * self._side
        self.subjects.append(Subject(owner, "thing"))
        body, leg = side * rng.uniform((1, 0.4, 0.3), (1.6, 0.7, 0.7)), side * rng.uniform(0.1, 0.6)
        path = Wander(rng, np.array([0.3, 1, 0]) * side, self._tempo + 2)
        heading, limbs = (
            Wander(rng, 2.0, 3 * self._tempo),
            Wander(rng, np.full((6, 3), 0.1 * side), 1),
        )
        self.focus[2], self._side = leg + body[2] / 2, side
        roots = body * [
            (0.4, 0, 0.2),
            (-0.45, 0, 0.2),
            *((x, y, -0.2) for x in (-0.3, 0.3) for y in (-0.25, 0.25)),
        ]
        tips = roots + side * np.array(
            [(0.3, 0, 0.2), (-0.3, 0, 0.1), *[(0, 0, -leg / side - 0.1)] * 4]
        )

        def script(time: float, _: float) -> dict[int, Mesh]:
            ends = tips + limbs(time)
            pieces = [rod(a, b, 0.07 * side) for a, b in zip(roots, ends, strict=True)]
            mesh = joined([lump(0, body), lump(ends[0], 0.4 * side), *pieces])
            return {owner: mesh.moved(self.focus + path(time), turn(heading(time))).named(THING)}

        self._scripts.append(script)
        if rng.random() < 0.5:
            self._add_person(self._spot + rng.normal((-0.3, 0, 0), (0.2, 0.6, 0)), [])

    def _stage_wall(self) -> None:
        rng, self._side = self.rng, self._side * 1.5
        size = np.array([rng.uniform(0.04, 0.2), *self._side * np.exp(rng.normal(0, 0.25, 2))])
        shape = block(0, size) if rng.random() < 0.6 else lump(0, size * (2, 1, 1), rng.random())
        slide = Wander(rng, np.array([0, 1, 0.3]) * rng.choice([0, self._side]), self._tempo)
        self._move(shape, self.focus, slide, tilt=0)
        self.scenery.append(
            block(self.focus - (size[0] / 2 + 0.05, 0, 0), (0.1, 9, 9)).named(THING)
        )
        self._take_away_at_times(self.subjects[0])

    def _move(
        self,
        shape: Mesh,
        home: np.ndarray,
        path: Callable[[float], np.ndarray],
        tilt: float = 1,
    ) -> None:
        owner, tumbling = self._new_thing(shape, tilt)
        mesh = tumbling if tilt else lambda _: shape.named(THING)
        self._scripts.append(lambda time, _: {owner: mesh(time).moved(home + path(time))})

    def _take_away_at_times(self, subject: Subject) -> None:
        """So that an empty hand, seat or wall is seen where the thing was."""
        if self.rng.random() < 0.35:
            self.has_vanishing = True
            script, is_away = self._scripts[0], Wander(self.rng, 1.0, self._tempo)
            self._scripts[0] = lambda time, elapsed: {
                owner: mesh
                for owner, mesh in script(time, elapsed).items()
                if owner != subject.owner or time < 0.3 or is_away(time) < 0.3
            }

    def _wave_something(self, distance: float) -> None:
        """An arm passes a book, a hand or anything else before the subject."""
        rng, arm = self.rng, self.new_owner()
        gap = min(log_uniform(rng, 0.6 * self._side, 0.7), distance - 0.35)
        towards = (self._eye - self.focus) / distance
        size = self._side * log_uniform(rng, 0.7, 2.2) * (1 - gap / distance / 2)
        shape = (
            things.small_thing(rng, size)
            if rng.random() < 0.5
            else block(0, (0.02, size, 0.8 * size))
        )
        if rng.random() < 0.25:
            tips = [
                (0, 0.13 * math.sin(a), 0.13 * math.cos(a))
                for a in np.linspace(-1, 0.6, 5) * rng.uniform(0.3, 1)
            ]
            shape = joined([lump(0, (0.035, 0.09, 0.11)), *(rod(0, tip, 0.01, 4) for tip in tips)])
        owner, tumbling = self._new_thing(shape)
        sweep = Wander(
            rng, np.array([0.1 * gap, size, 0.5 * size]) * rng.uniform(0.5, 1.5), self._tempo
        )
        axes, has_arm = turn(bearing_of(towards)[0]), rng.random() < 0.8
        elbow = axes @ rng.normal((-0.1, 0, -0.3), (0.1, 0.4, 0.15))

        def script(time: float, _: float) -> dict[int, Mesh]:
            at = self.focus + gap * towards + axes @ sweep(time)
            limb = (
                {arm: rod(at + 0.2 * elbow, at + 2 * elbow, 0.036).named(THING)} if has_arm else {}
            )
            return {owner: tumbling(time).moved(at, axes), **limb}

        self._scripts.append(script)
