"""A view that remembers the floor while it does not show, and that can be turned upright."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.frame import DepthFrame
from ..bodies import Place
from ..view import FLOOR_PERIOD, NEAREST, View


class GroundedView(View):
    def __init__(self, view: View, before: GroundedView | None = None) -> None:
        vars(self).update(vars(view))
        self._ground: np.ndarray | None = before._ground if before else None
        # When the floor was last sought, and last found.
        self._sought: float = before._sought if before else -math.inf
        self._found: float = before._found if before else -math.inf

    def through(self, frame: DepthFrame, axes: np.ndarray) -> GroundedView:
        """The same moment in another image; `axes` (4, 4) takes its optical frame to ours."""
        settled = {"_ground": self.ground, "vertical": self.vertical}
        other = copy.copy(self)
        vars(other).update(settled)
        other._look_through(frame, self.pose @ axes)
        for of_the_image in "whole", "cells", "up":
            vars(other).pop(of_the_image, None)
        return other

    def place(self, point: Sequence[float]) -> Place:
        """What is right behind the camera is put to its side too, so it is never in the image."""
        x, y, z = self._optical(point)
        (cx, cy), (fx, fy) = self._centre, self.focal
        if z < NEAREST:
            x, z = math.copysign(abs(x) + NEAREST - z, x), NEAREST
        return x / z * fx + cx, y / z * fy + cy, z

    def places(self, points: np.ndarray) -> np.ndarray:
        places = (points - self.pose[:3, 3]) @ self.pose[:3, :3]
        behind = np.maximum(NEAREST - places[..., 2], 0)
        places[..., 0] += np.copysign(behind, places[..., 0])
        places[..., 2] += behind
        places[..., :2] = places[..., :2] / places[..., 2:] * self.focal + self._centre
        return places

    @property
    def ground(self) -> np.ndarray | None:
        """The floor as last seen: the plane (4,) that gives a point's height over it."""
        if self.time - self._sought >= FLOOR_PERIOD:
            self._sought = self.time
            if (found := self._fit_floor()) is not None:
                plane = np.array([*-found, 1], float) / np.linalg.norm(found)
                self._ground, self._found = plane @ np.linalg.inv(self.pose), self.time
        return self._ground

    @property
    def floor_age(self) -> float:
        """Seconds since it was seen."""
        return self.time - self._found

    @cached_property
    def vertical(self) -> list[float]:
        """Up, in the world: from the pose, else from the floor, else as at the start."""
        if self.frame.up is not None:
            return (self.pose[:3, :3] @ self.frame.up).tolist()
        return [0.0, 0.0, 1.0] if self.ground is None else self.ground[:3].tolist()

    @cached_property
    def up(self) -> np.ndarray:
        return self.vertical @ self.pose[:3, :3]
