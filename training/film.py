"""A film: depth frames with the truth about everything in them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from depth_tracker_ros import Camera, DepthFrame
from depth_tracker_ros.tracking.sparse.population import LONGEST_GAP

from .figures import HAIR, HEAD, MATERIALS, PARTS
from .meshes import Mesh, draw, turn
from .sensors import Sensor
from .things import log_uniform

OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # its axes, for a camera that faces x
SIZES = (
    (320, 240),
    (320, 240),
    (424, 240),
    (320, 288),
    (400, 300),
    (240, 320),
    (240, 424),
    (256, 212),
)
SIZE_SHARES = 0.2, 0.2, 0.2, 0.12, 0.1, 0.04, 0.04, 0.1


class Subject(NamedTuple):
    """Something that could be followed."""

    owner: int
    kind: str  # person, head or thing

    def shown_in(self, tags: np.ndarray) -> np.ndarray:
        if self.kind == "head":
            return (tags == self.owner * PARTS + HEAD) | (tags == self.owner * PARTS + HAIR)
        return tags // PARTS == self.owner

    def part_of(self, mesh: Mesh) -> Mesh:
        if self.kind != "head":
            return mesh
        is_head = (mesh.parts == HEAD) | (mesh.parts == HAIR)
        return Mesh(mesh.vertices, mesh.faces[is_head], mesh.parts[is_head])


class Moment(NamedTuple):
    """The world at one time."""

    pose: np.ndarray  # (4, 4): the optical frame to the world
    told: np.ndarray | None  # that pose as the odometry has it
    movers: dict[int, Mesh]  # by owner


class Shot(NamedTuple):
    frame: DepthFrame
    tags: np.ndarray  # of each pixel
    inverse: np.ndarray  # the exact 1/z
    projection: np.ndarray  # (3, 4)
    moment: Moment


@dataclass
class Film:
    """A scene fills in these, and says how its world goes on."""

    rng: Generator
    camera: Camera
    is_close: bool = False
    scenery: list[Mesh] = field(default_factory=list)  # whose parts are whole tags
    fixtures: dict[int, Mesh] = field(default_factory=dict)  # the same for those with an owner
    subjects: list[Subject] = field(default_factory=list)  # the likeliest target first
    traits: dict[int, dict[str, float]] = field(default_factory=dict)  # of each person
    has_mirror: bool = False  # a floor that shows the people in it, upside down
    has_vanishing: bool = False  # a thing that is taken away, and comes back somewhere else
    sign_share: float = 0.2  # of the pauses in which someone holds a hand up
    _owners: int = 0

    def new_owner(self) -> int:
        self._owners += 1
        return self._owners

    def fix(self, mesh: Mesh) -> Subject:
        """Add a thing that stays where it is."""
        owner = self.new_owner()
        self.fixtures[owner] = mesh
        self.scenery.append(mesh.made_of(MATERIALS + np.uint16(owner * PARTS)))
        return Subject(owner, "thing")

    def advance(self, elapsed: float) -> Moment:
        raise NotImplementedError

    def shots(self, intervals: list[float]) -> Iterator[Shot]:
        sensor, stamp = Sensor(self.rng, self.camera, self.is_close), 1.0
        shape = self.camera.height, self.camera.width
        for elapsed in intervals:
            moment, stamp = self.advance(elapsed), stamp + elapsed
            projection = self.camera.matrix @ np.linalg.inv(moment.pose)[:3]
            inverse, tags = np.zeros(shape, np.float32), np.zeros(shape, np.uint16)
            for owner, mesh in moment.movers.items():
                draw(mesh, projection, inverse, tags, owner * PARTS)
                if self.has_mirror:
                    draw(mesh.scaled((1, 1, -1)).named(PARTS - 1), projection, inverse, tags)
            for mesh in self.scenery:
                draw(mesh, projection, inverse, tags)
            heights = np.append(
                moment.pose[2, :3] @ np.linalg.inv(self.camera.matrix), moment.pose[2, 3]
            )
            frame = DepthFrame(sensor(inverse, tags, heights), stamp, self.camera, moment.told)
            yield Shot(frame, tags, inverse, projection, moment)


def random_camera(rng: Generator, narrowest: float = 52, widest: float = 100) -> Camera:
    """The field of view, in degrees, is that of the longer side."""
    width, height = SIZES[rng.choice(len(SIZES), p=SIZE_SHARES)]
    view = math.radians(narrowest + (widest - narrowest) * rng.random() ** 1.5)
    focal = max(width, height) / 2 / math.tan(view / 2)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def random_intervals(rng: Generator, count: int, rate: float, gaps: float) -> list[float]:
    """Seconds between frames at about `rate`, with `gaps` longer ones for each frame."""
    usual = (1 + (rng.random(count) < 0.05)) / rate
    return [
        log_uniform(rng, 0.3, LONGEST_GAP) if rng.random() < gaps else interval
        for interval in usual
    ]


def camera_pose(eye: np.ndarray, yaw: float, pitch: float, roll: float) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn(yaw, pitch, roll) @ OPTICAL, eye
    return pose


def bearing_of(offset: np.ndarray) -> tuple[float, float]:
    """The yaw and pitch that look along it."""
    x, y, z = offset
    return math.atan2(y, x), math.atan2(-z, math.hypot(x, y))


class Wander:
    """A smooth random function of time, with this standard deviation and about this period."""

    def __init__(self, rng: Generator, sigma: np.ndarray | float, period: float) -> None:
        shape = (3, *np.shape(sigma))
        self._amplitude = np.multiply(sigma, math.sqrt(2 / 3))
        self._rates = math.tau / period * np.exp(rng.normal(0, 0.5, shape))
        self._phases = rng.uniform(0, math.tau, shape)

    def __call__(self, time: float) -> np.ndarray:
        return self._amplitude * np.sin(self._rates * time + self._phases).sum(axis=0)
