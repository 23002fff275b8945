"""A scene: a script that places solids at any time, filmed by a seeded depth camera."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from ...core.box import Box
from ...core.camera import Camera
from ...core.frame import DepthFrame
from .labels import Label, Truth, facing_centre, label
from .odometry import Odometer, Odometry
from .render import Renderer, Viewpoint
from .sensor import measure
from .solids import Solid

TARGET = "target"
STEP_TIME = 0.5  # s; a true velocity is the mean over one step, in which a walker bobs and sways


@dataclass(frozen=True)
class Shot:
    """Everything at one moment."""

    objects: Mapping[str, Sequence[Solid]]  # each can be labelled; one is named "target"
    scenery: tuple[Solid, ...] = ()  # rendered once while it and the viewpoint stay the same
    viewpoint: Viewpoint = Viewpoint()  # noqa: RUF009 (it is frozen)
    sunlight: Sequence[Solid] = ()  # what lies in or behind these gives few readings
    faces: Mapping[str, np.ndarray] = field(default_factory=dict)  # forward, left, up as columns


@dataclass(frozen=True)
class Scene:
    """Frames and their labels, in any order. Vary a scene with `dataclasses.replace`."""

    script: Callable[[float, int], Shot]  # from the time in seconds and the seed
    duration: float = 10.0  # s
    rate: float = 30.0  # Hz
    width: int = 640
    height: int = 480
    seed: int = 0
    noisy: bool = True
    field_of_view: float | None = None  # rad across the image; None is a Kinect's lens
    ripple: float = 0.0  # 1/m: a stereo camera's further noise, of this × z² metres
    odometry: Odometry | None = None  # with it, frames have a pose
    least_shown: float = 0.15  # share of an object that must show for it to have a box

    def __len__(self) -> int:
        return round(self.duration * self.rate)

    def __iter__(self) -> Iterator[DepthFrame]:
        return map(self.frame, range(len(self)))

    @property
    def camera(self) -> Camera:
        kinect = Camera.like_kinect(self.width, self.height)
        if self.field_of_view is None:
            return kinect
        focal = self.width / 2 / math.tan(self.field_of_view / 2)
        return replace(kinect, fx=focal, fy=focal)

    @property
    def first_box(self) -> Box | None:
        return self.label(0).box

    def shot(self, index: int) -> Shot:
        return self.script(index / self.rate, self.seed)

    def frame(self, index: int) -> DepthFrame:
        return self.take(index, ())[0]

    def label(self, index: int, name: str = TARGET) -> Label:
        return self._render(self.shot(index), [name])[1][name]

    def labelled(self) -> Iterator[tuple[DepthFrame, Label]]:
        """Each frame with the target's label, for the cost of rendering it once."""
        for index in range(len(self)):
            frame, labels = self.take(index, [TARGET])
            yield frame, labels[TARGET]

    def take(
        self, index: int, names: Sequence[str] | None = None
    ) -> tuple[DepthFrame, dict[str, Label]]:
        """A frame with the labels of the named objects, or of all."""
        shot = self.shot(index)
        image, labels = self._render(shot, list(shot.objects) if names is None else names)
        stamp = round(index / self.rate, 6)  # whole microseconds, which every format keeps
        depth = self._measure(index, shot, image)
        return DepthFrame(depth, stamp, self.camera, self.pose(index)), labels

    def pose(self, index: int) -> np.ndarray | None:
        """The camera's pose as the odometry reports it."""
        return self._poses[index] if self.odometry else None

    def truth(self, index: int, name: str = TARGET) -> Truth:
        """In the frame of the reported pose, drift and all, or with none in the optical frame."""
        time = index / self.rate
        shots = [self.script(time + side * STEP_TIME / 2, self.seed) for side in (-1, 0, 1)]
        before, now, after = (facing_centre(shot.objects[name], shot.viewpoint) for shot in shots)
        face = shots[1].faces.get(name)
        rotation = None if face is None else shots[1].viewpoint.axes.T @ face
        in_world = Truth(now, (after - before) / STEP_TIME, rotation)
        optical = in_world.transformed(np.linalg.inv(shots[1].viewpoint.pose))
        return optical if (pose := self.pose(index)) is None else optical.transformed(pose)

    @cached_property
    def _poses(self) -> list[np.ndarray]:
        faults = self.odometry or Odometry()
        times = np.arange(len(self)) / self.rate + faults.delay
        viewpoints = [self.script(time, self.seed).viewpoint for time in times.tolist()]
        return list(map(Odometer(faults, viewpoints[0], self.seed).advance, viewpoints))

    def _render(self, shot: Shot, names: Sequence[str]) -> tuple[np.ndarray, dict[str, Label]]:
        camera, objects = self.camera, shot.objects
        renderer = Renderer(camera, shot.viewpoint)
        image = _backdrop(shot.scenery, camera, shot.viewpoint).copy()
        renderer.render(chain(*(objects[name] for name in objects if name not in names)), image)
        layers = {name: renderer.render(objects.get(name, ())) for name in names}
        for layer in layers.values():
            np.maximum(image, layer, out=image)
        labels = {}
        for name, layer in layers.items():
            exact = label(objects.get(name, ()), layer, image, camera, shot.viewpoint)
            has_box = exact.shown >= self.least_shown
            labels[name] = exact if has_box else replace(exact, box=None, position=None)
        return image, labels

    def _measure(self, index: int, shot: Shot, image: np.ndarray) -> np.ndarray:
        if not self.noisy:
            in_range = image > 1000 / 2**16
            return np.where(in_range, np.rint(1000 / image.clip(1e-6)), 0).astype(np.uint16)
        renderer = Renderer(self.camera, shot.viewpoint)
        glare = renderer.render(shot.sunlight) > image if shot.sunlight else None
        random = np.random.default_rng([self.seed, index])
        return measure(image, glare, self.camera.fx, random, self.ripple)


@lru_cache(maxsize=2)
def _backdrop(scenery: tuple[Solid, ...], camera: Camera, viewpoint: Viewpoint) -> np.ndarray:
    return Renderer(camera, viewpoint).render(scenery)
