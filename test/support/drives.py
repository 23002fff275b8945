"""Drivers in the built-in cabin who follow a plan, so that what they do is known to the frame."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from depth_tracker_ros.sources.scenes import Ellipsoid, Scene, Viewpoint, cabin, rotation

RAMP = 0.35  # s in which the head turns, and turns back
SETTLING = 10.0  # s before a random driver does anything


class Act(NamedTuple):
    kind: str  # look, nod, hide or leave
    start: float  # s
    end: float
    yaw: float = 0.0  # degrees to the left
    pitch: float = 0.0  # down
    roll: float = 0.0  # towards the right shoulder

    def share(self, time):
        share = min(max(min(time - self.start, self.end - time) / RAMP, 0), 1)
        return share * share * (3 - 2 * share)


@dataclass(frozen=True)
class Drive:
    acts: tuple[Act, ...] = ()
    viewpoint: Viewpoint = Viewpoint()  # noqa: RUF009 (it is frozen)
    size: tuple[float, float, float] = (1.0, 1.0, 1.0)  # of the head, against the built-in one
    reaches: bool = False  # now and then, to the face or across it

    def angles(self, time):
        """Yaw, pitch and roll in radians. The head is never quite still."""
        turned = np.sin(np.array([0.9, 0.6, 0.4]) * time) * (3.0, 2.0, 2.0)
        for act in self.acts:
            if act.start < time < act.end:
                turned += np.multiply(act[3:], act.share(time))
        return np.radians(turned)

    def __call__(self, time, seed):
        yaw, pitch, roll = self.angles(time)
        sway = np.sin(np.array([0.7, 9.0, 0.3]) * time) * (0.02, 0.003, 0.02)
        axes, neck = rotation(-yaw, pitch, -roll), cabin.NECK + sway
        shot = cabin.seated(time, seed, axes, sway, self.reaches)
        head = [
            Ellipsoid(
                neck + axes @ (self.size * np.array(centre)), self.size * np.array(size), axes
            )
            for centre, size in cabin.FACE
        ]
        objects = {**shot.objects, "target": head}
        for act in self.acts:
            if act.kind == "leave" and act.start <= time < act.end:
                objects = {"headrest": cabin.HEADREST}
            elif act.kind == "hide" and act.start <= time < act.end:
                objects["map"] = [Ellipsoid(neck - (0, 0.07, 0.25), (0.4, 0.36, 0.02))]
        return replace(shot, objects=objects, viewpoint=self.viewpoint)

    def scene(self, duration, seed=0, rate=10):
        return Scene(self, duration, rate, width=240, height=180, seed=seed)


def mounted(right, down):
    """A camera that is this many metres off the middle of the dashboard, and aimed at the head."""
    x, y, z = cabin.NECK - (right, down + 0.05, 0)
    return Viewpoint((right, down, 0.0), math.atan2(x, z), math.atan2(-y, math.hypot(x, z)))


def random_drive(seed, duration):
    """Glances at the mirrors, long looks to the side and down, and nods, seen from anywhere."""
    rng, acts, time = np.random.default_rng([seed, 7]), [], SETTLING
    while time < duration - 8:
        side, draw = rng.choice([-1, 1]), rng.uniform
        kind, seconds, *angles = [
            ("look", draw(1, 2.2), side * draw(32, 55), draw(-10, 5)),
            ("look", draw(4, 7), side * draw(35, 75), draw(-5, 8)),
            ("look", draw(4, 7), draw(-30, 30), draw(22, 35)),
            ("nod", draw(0.9, 2), draw(-5, 5), draw(22, 40), draw(-12, 12)),
        ][rng.choice(4, p=[0.4, 0.2, 0.1, 0.3])]
        acts.append(Act(kind, time, time + seconds, *angles))
        time += seconds + draw(2, 12)
    viewpoint = mounted(rng.uniform(-0.35, 0.3), rng.uniform(-0.2, 0.1))
    return Drive(tuple(acts), viewpoint, tuple(rng.normal(0.98, 0.03, 3)), reaches=True)


def true_rotation(scene, index):
    """As `scene.truth` has it, without the cost of its position."""
    shot = scene.shot(index)
    return shot.viewpoint.axes.T @ shot.faces["target"]


def degrees_between(found, true):
    """NaN if none was found."""
    if found is None:
        return math.nan
    return math.degrees(math.acos(min((np.trace(true.T @ found) - 1) / 2, 1)))
