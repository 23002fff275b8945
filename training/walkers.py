"""People who go about a site: they walk, run, pause, sit, carry, push and keep company."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from . import things
from .figures import THING, Bearing, Figure
from .film import Film, Subject
from .meshes import Mesh, turn

PASTIMES = {"idle": 9, "gesture": 3, "chore": 3, "bend": 2, "reach": 1, "wave": 1, "exercise": 1.5}
ARM_POSES = "carry", "carry", "push", "folded", "pockets", "phone", "texting", "behind"


def random_aim(rng: Generator, side: int, is_sign: bool = False) -> np.ndarray:
    """Directions of the upper arm and the forearm: a hand held up, or reaching anywhere."""
    outwards = np.array([1, 1 - 2 * side, 1])
    if is_sign:
        upper = np.array([rng.uniform(-0.1, 0.5), rng.uniform(0.1, 1), rng.uniform(0.1, 1.2)])
        return np.array([upper, rng.normal((0.1, 0.1, 1), 0.12)]) * outwards
    upper = rng.normal((0.6, 0.4, -0.2), (0.4, 0.4, 0.6))
    return (
        np.array([upper, upper / np.linalg.norm(upper) + rng.normal((0.3, -0.1, 0.2), 0.35)])
        * outwards
    )


class Walker:
    def __init__(self, film: Film, figure: Figure, at: np.ndarray, is_playing: bool) -> None:
        self.rng = rng = film.rng
        self.figure, self.at, self.velocity = figure, at.astype(float), np.zeros(2)
        self.subject = Subject(film.new_owner(), "person")
        film.traits[self.subject.owner] = figure.traits
        self.pace = rng.uniform(1.5, 3.5) if is_playing else rng.uniform(0.5, 1.6)  # m/s
        self.agility = rng.uniform(0.15, 0.5)  # s to reach the speed that it wants
        self.elbow_room = rng.uniform(0.25, 0.6)  # m
        self.restlessness = 0.5 if is_playing else rng.uniform(0, 0.06)  # changes of mind a second
        self.pauses = things.log_uniform(rng, 0.02, 0.2)  # a second
        self.heading = self._facing = rng.uniform(0, math.tau)
        self.route: list[np.ndarray] = []
        self.waiting = 0.0  # s
        self.companion: Walker | None = None
        self._beside = np.zeros(2)  # of its companion, in their frame
        self.bearing, self._is_signing = Bearing(stoop=max(rng.normal(0, 0.1), -0.1)), False
        self._load: tuple[int, Mesh] | None = None
        self._is_playing, self._sign_share = is_playing, film.sign_share
        if is_playing:
            self._play()
        elif rng.random() < 0.35:
            self.bearing.arms = ARM_POSES[rng.integers(len(ARM_POSES))]
        if self.bearing.arms == "push":
            self._load = film.new_owner(), things.trolley(rng).moved((0.85, 0, 0))
        elif self.bearing.arms == "carry" or rng.random() < 0.1:
            self._load = film.new_owner(), things.small_thing(rng, rng.uniform(0.15, 0.5))

    def _play(self) -> None:
        """Arms fly about, and the body leans."""
        rng = self.rng
        self.bearing.aims = tuple(
            random_aim(rng, s) if rng.random() < 0.6 else None for s in (0, 1)
        )
        self.bearing.stoop = rng.uniform(0, 0.9)

    def sit(self, film: Film) -> None:
        self.waiting, self.bearing.pastime, self.bearing.arms, self._load = (
            math.inf,
            "sit",
            "",
            None,
        )
        self.figure.advance(self.bearing, 0.1)
        seat = self.figure.stance().pelvis[2] - 0.12
        if seat < 0.65:
            film.fix(things.chair(self.rng, seat).moved((*self.at, 0), turn(self.heading)))

    def join(self, companion: Walker) -> None:
        """Keep to one side of them, or in file."""
        angle = self.rng.choice([-1.57, 1.57, self.rng.uniform(0, math.tau)])
        self.companion = companion
        self._beside = self.rng.uniform(0.4, 1.0) * turn(angle)[:2, 0]

    def face(self, point: np.ndarray, aside: float) -> None:
        """Stand for good, turned so many radians from a point."""
        self.bearing, self.waiting, self.companion = Bearing(), 1e9, None
        self._facing = math.atan2(*(point - self.at)[::-1]) + aside

    def pause(self, seconds: float, towards_camera: float) -> None:
        rng, bearing, weights = self.rng, self.bearing, np.array(list(PASTIMES.values()))
        self.waiting, self._facing = seconds, self.heading + rng.normal(0, 1.6)
        bearing.pastime = rng.choice(list(PASTIMES), p=weights / weights.sum())
        self._is_signing, aims = rng.random() < self._sign_share, [None, None]
        if self._is_signing or rng.random() < 0.25:
            side = rng.integers(2)
            aims[side], bearing.pastime = random_aim(rng, side, self._is_signing), "idle"
            if rng.random() < 0.7:
                self._facing = towards_camera + rng.normal(0, 0.5)
            if rng.random() < 0.2:
                aims[1 - side] = random_aim(rng, 1 - side)
        bearing.aims = tuple(aims)
        bearing.stoop = rng.uniform(0.3, 1.5) if rng.random() < 0.12 else rng.normal(0.03, 0.06)

    def wish(
        self, elapsed: float, plan: Callable[[Walker], None], camera: np.ndarray
    ) -> np.ndarray:
        """The velocity that it would have with nobody about."""
        rng = self.rng
        if self.waiting > 0:
            self.waiting -= elapsed
            if self.waiting <= 0:
                self.bearing.aims, self.bearing.stoop = (None, None), rng.normal(0.03, 0.06)
            return np.zeros(2)
        if self._is_playing and rng.random() < elapsed / 0.6:
            self._play()
        if lead := self.companion:
            if rng.random() < elapsed / 10:
                self.join(lead)
            wish = lead.velocity + 1.5 * (
                lead.at + turn(lead.heading)[:2, :2] @ self._beside - self.at
            )
            return wish * min(1, (lead.pace + 0.5) / (math.hypot(*wish) + 1e-6))
        if self.route and math.dist(self.route[0], self.at) < 0.45:
            self.route.pop(0)
        if rng.random() < self.pauses * elapsed or (not self.route and rng.random() < 0.4):
            self.pause(things.log_uniform(rng, 0.7, 7), math.atan2(*(camera - self.at)[::-1]))
        if not self.route or rng.random() < self.restlessness * elapsed:
            plan(self)
        way = self.route[0] - self.at if self.route else np.zeros(2)
        return self.pace * way / (math.hypot(*way) + 1e-6)

    def move(self, wish: np.ndarray, elapsed: float) -> None:
        if self.waiting < math.inf:
            self.velocity += -math.expm1(-elapsed / self.agility) * (wish - self.velocity)
            self.at += self.velocity * elapsed
        self.bearing.speed = math.hypot(*self.velocity)
        if self.bearing.speed > 0.3 and self.waiting <= 0:
            self._facing = math.atan2(*self.velocity[::-1])
        swerve = math.remainder(self._facing - self.heading, math.tau)
        self.heading += max(min(-math.expm1(-elapsed / 0.2) * swerve, 5 * elapsed), -5 * elapsed)
        self.figure.advance(self.bearing, elapsed)

    def meshes(self) -> dict[int, Mesh]:
        """Its own and its load's."""
        stance, place = self.figure.stance(), ((*self.at, 0), turn(self.heading))
        meshes = {self.subject.owner: stance.mesh.moved(*place)}
        if self._load:
            grips = {"push": np.zeros(3), "carry": stance.hands.mean(axis=0) + (0.08, 0, 0.05)}
            grip = grips.get(self.bearing.arms, stance.hands[0] - (0, 0, 0.12))
            meshes[self._load[0]] = self._load[1].moved(grip).moved(*place).named(THING)
        return meshes
