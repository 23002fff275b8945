"""Films of people in a site, from a cart, a wall, a ceiling or a hand."""

from __future__ import annotations

import math
from collections import deque

import numpy as np
from numpy.random import Generator

from .figures import People
from .film import Film, Moment, Subject, Wander, bearing_of, camera_pose, random_camera
from .meshes import turn
from .sites import Routes, Site
from .things import log_uniform
from .walkers import Walker

STEP = 0.1  # s, at most, by which the crowd moves at once
MOUNTS = {"cart": 0.45, "fixed": 0.33, "hand": 0.12, "high": 0.1}


class Crowd(Film):
    def __init__(
        self, rng: Generator, people: People, is_brief: bool, has_signs: bool = True
    ) -> None:
        """A brief film starts with everyone close together and under way."""
        super().__init__(rng, random_camera(rng), has_mirror=rng.random() < 0.03)
        self.sign_share *= has_signs
        self.mount = rng.choice(list(MOUNTS), p=list(MOUNTS.values()))
        is_small = is_brief or (self.mount != "cart" and rng.random() < 0.5)
        size = rng.uniform(4.5, 12, 2) if is_small else rng.uniform(9, 24, 2)
        lead, self._at = self._draw_sight_line(size, is_brief)
        self.site = Site(self, size, np.linspace(lead, self._at, 2 if is_brief else 12))
        spread = rng.uniform(0, size, (int(20 + size.prod() / 2), 2))
        self._routes = Routes(self.site, np.r_[[lead], spread[self.site.is_free(spread)][:90]])
        self._mount_camera(lead)

        count = rng.integers(1, 8) if is_brief else min(rng.integers(2, 14), int(size.prod() / 5))
        self._is_playing = rng.random() < 0.1
        self._lingering = rng.uniform(0.3, 0.8) * (self.mount != "cart" or is_brief)
        self.walkers: list[Walker] = []
        for figure in people.cast(rng, count):
            at = self._draw_place(lead, is_brief) if self.walkers else lead
            self.walkers.append(Walker(self, figure, at, self._is_playing))
            self._give_business(self.walkers[-1], is_brief)
        self.subjects = [walker.subject for walker in self.walkers]
        self.subjects += [Subject(self.subjects[0].owner, "head"), *self.site.fixtures[::-1]]
        self._trail, self._time = deque([lead]), 0.0
        for _ in range(3):
            self._move_walkers(STEP)

    def thin_to(self, count: int) -> None:
        """Leave only the first so many people."""
        gone, self.walkers = self.walkers[count:], self.walkers[:count]
        self.subjects = [s for s in self.subjects if s not in {walker.subject for walker in gone}]
        for walker in self.walkers:
            walker.companion = None if walker.companion in gone else walker.companion

    def _draw_sight_line(self, size: np.ndarray, is_brief: bool) -> tuple[np.ndarray, np.ndarray]:
        """Where the first person and the camera are."""
        rng = self.rng
        while True:
            distance = rng.uniform(0.85, 3) ** 2 if is_brief else rng.uniform(1.5, 3.5)
            lead = rng.uniform(0.3, size - 0.3)
            camera = lead + distance * turn(rng.uniform(0, math.tau))[:2, 0]
            if (camera > 0.2).all() and (camera < size - 0.2).all():
                return lead, camera

    def _mount_camera(self, lead: np.ndarray) -> None:
        rng, is_high = self.rng, self.mount == "high"
        self._height = rng.uniform(0.15, 0.6) if rng.random() < 0.2 else rng.uniform(0.6, 1.7)
        if is_high:
            self._height = rng.uniform(1.9, min(self.site.ceiling - 0.35, 4))
        self._yaw, pitch = bearing_of(np.append(lead - self._at, 0.95 - self._height))
        self._yaw += rng.uniform(-0.3, 0.3) * self.camera.width / self.camera.fx
        self._pitch = pitch * (1 if is_high else rng.uniform(0, 0.9)) + rng.normal(0, 0.07)
        self._roll = rng.normal(0, rng.choice([0.02, 0.15], p=[0.85, 0.15]))
        shake = {"cart": rng.uniform(0, 0.01), "hand": rng.uniform(0.01, 0.08)}.get(self.mount, 0)
        self._shake = Wander(rng, np.full(3, shake), 4 if self.mount == "hand" else 0.7)
        self._speed, self._gap = 0.0, rng.uniform(1.2, 3.2)
        # The odometry slips, and the mount in TF is a little off. Some cameras have neither.
        self._has_odometry = rng.random() < (0.85 if self.mount == "cart" else 0.5)
        self._slip, self._tilt = rng.normal(1, 0.02, 2), rng.normal(0, 0.015, 2)
        self._told_at, self._told_yaw = self._at.copy(), self._yaw

    def _draw_place(self, lead: np.ndarray, is_brief: bool) -> np.ndarray:
        rng, taken = self.rng, np.array([self._at, *(walker.at for walker in self.walkers)])
        places = rng.uniform(0, self.site.size, (30, 2))
        if is_brief and rng.random() < 0.8:  # beside the first, or on the line of sight
            along = rng.choice([0, rng.uniform(-0.4, 0.75)])
            places = (
                lead + along * (self._at - lead) + rng.normal(0, rng.uniform(0.35, 1.2), (30, 2))
            )
        has_room = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1) > 0.38
        free = places[has_room & self.site.is_free(places)]
        return free[0] if len(free) else rng.choice(self._routes.points)

    def _give_business(self, walker: Walker, is_brief: bool) -> None:
        rng, others = self.rng, self.walkers[:-1]
        if rng.random() < 0.09 and (is_brief or others):
            walker.sit(self)
        elif others and rng.random() < 0.3:
            walker.join(others[rng.integers(len(others)) * (rng.random() < 0.5)])
            if not is_brief and walker.companion:
                walker.at = self._draw_place(walker.companion.at, is_brief=True).copy()
        elif rng.random() < 0.5 or not (is_brief or others):
            walker.pause(log_uniform(rng, 0.5, 6), math.atan2(*(self._at - walker.at)[::-1]))
            walker.move(np.zeros(2), 1.0)
        else:
            walker.velocity = walker.wish(0, self._plan, self._at)
            walker.move(walker.velocity.copy(), 0.0)
            walker.heading = math.atan2(*walker.velocity[::-1])

    def _plan(self, walker: Walker) -> None:
        """To anywhere, or to somewhere in view."""
        points = self._routes.points
        ahead, aside = ((points - self._at) @ turn(self._yaw)[:2, :2]).T
        in_view = (np.abs(aside) < ahead * self.camera.width / self.camera.fx / 2) & (ahead < 6)
        wanted = (
            in_view if self.rng.random() < self._lingering and in_view.any() else ahead < np.inf
        )
        walker.route = self._routes.between(walker.at, self.rng.choice(np.flatnonzero(wanted)))

    def _move_walkers(self, elapsed: float) -> None:
        """Social forces: everyone is pushed off the others, the camera and the furniture."""
        places = np.array([walker.at for walker in self.walkers])
        wishes = np.array([w.wish(elapsed, self._plan, self._at) for w in self.walkers])
        room = np.array([[walker.elbow_room] for walker in self.walkers])
        gaps = places[:, None] - np.r_[places, [self._at]]
        distances = np.linalg.norm(gaps, axis=2) + 1e-6
        is_ahead = np.einsum("ijk,ik->ij", gaps, wishes) < 0
        away = (gaps + 0.7 * is_ahead[..., None] * gaps[..., ::-1] * (-1, 1)) / distances[..., None]
        push = (away * np.minimum(np.exp((room - distances) / 0.12), 3)[..., None]).sum(axis=1)
        for walker, wish in zip(self.walkers, wishes + push + self._repulsion(places), strict=True):
            walker.move(wish * min(1, (walker.pace + 0.6) / (math.hypot(*wish) + 1e-6)), elapsed)

    def _repulsion(self, places: np.ndarray) -> np.ndarray:
        offsets = self.site.offsets(places)
        distances = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-6
        return (offsets / distances * np.minimum(np.exp((0.3 - distances) / 0.06), 4)).sum(axis=1)

    def _move_camera(self, elapsed: float) -> None:
        """A cart keeps to the first person's trail. A hand turns lazily after them."""
        lead, trail = self.walkers[0].at.copy(), self._trail
        trail.append(lead)
        while len(trail) > 1 and self.site.can_walk(self._at, trail[min(4, len(trail) - 1)]):
            trail.popleft()
        error = math.remainder(math.atan2(*(trail[0] - self._at)[::-1]) - self._yaw, math.tau)
        gain = {"cart": 2.0, "hand": 0.4}.get(self.mount, 0)
        turned = max(min(gain * error, 1.5), -1.5) * elapsed
        if self.mount == "cart":
            ahead = self._at + 0.5 * turn(self._yaw)[:2, 0]
            is_clear = abs(error) < 1 and all(math.dist(w.at, ahead) > 0.5 for w in self.walkers)
            behind = math.dist(lead, self._at) - self._gap + (len(trail) > 5) * self._gap / 2
            self._speed += elapsed / 0.5 * (is_clear * min(max(1.5 * behind, 0), 1.7) - self._speed)
        self._yaw, self._told_yaw = self._yaw + turned, self._told_yaw + turned * self._slip[0]
        self._at = self._at + self._speed * elapsed * turn(self._yaw)[:2, 0]
        self._told_at += self._speed * elapsed * self._slip[1] * turn(self._told_yaw)[:2, 0]

    def advance(self, elapsed: float) -> Moment:
        steps = math.ceil(elapsed / STEP)
        for _ in range(steps):
            self._move_walkers(elapsed / steps)
            self._move_camera(elapsed / steps)
        self._time += elapsed
        shake = self._shake(self._time)
        angles = self._yaw, self._pitch, self._roll
        pose = camera_pose(np.append(self._at, self._height), *(angles + shake))
        told = np.add((self._told_yaw, *(angles[1:] + self._tilt)), shake * (self.mount == "hand"))
        movers, half_view = {}, self.camera.width / self.camera.fx / 2
        for walker in self.walkers:
            ahead, aside = (walker.at - self._at) @ turn(angles[0] + shake[0])[:2, :2]
            if self.mount == "high" or (-1 < ahead < 12 and abs(aside) < ahead * half_view + 1.6):
                movers |= walker.meshes()
        odometry = camera_pose(np.append(self._told_at, self._height), *told)
        return Moment(pose, odometry if self._has_odometry else None, movers)
