"""A camera on its side or upside down is turned upright, as the networks were trained."""

from __future__ import annotations

import math

import numpy as np

from ...core.box import Box
from ...core.camera import Camera
from ...core.frame import DepthFrame
from ...core.result import Occlusion, Vector
from ..odometry import PLUMB
from ..view import View

QUARTER = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])  # new axes to old


class Upright:
    """`view` is the given one, turned anticlockwise by so many `turns`."""

    def __init__(self, given: View) -> None:
        x, y, z = given.up.tolist()
        self.turns = round(math.atan2(x, -y) / (math.pi / 2)) % 4 if abs(z) < PLUMB else 0
        self.given_view = self.view = given
        if self.turns:
            lens, depth = given.frame.lens, np.rot90(given.frame.depth, self.turns)
            for _ in range(self.turns):
                centre = lens.cy, lens.width - 1 - lens.cx
                lens = Camera(lens.height, lens.width, lens.fy, lens.fx, *centre)
            frame = DepthFrame(np.ascontiguousarray(depth), given.frame.stamp)
            vars(frame)["lens"] = lens  # it was checked as the camera gave it
            self.view = given.through(frame, np.linalg.matrix_power(QUARTER, self.turns))

    def box(self, given: Box) -> Box:
        return _turned(given, self.given_view.frame, self.turns)

    def given_box(self, box: Box) -> Box:
        return _turned(box, self.view.frame, -self.turns % 4)

    def given_vector(self, vector: Vector) -> Vector:
        x, y, z = vector
        for _ in range(self.turns):
            x, y = -y, x
        return x, y, z

    def given_occlusion(self, occlusion: Occlusion) -> Occlusion:
        return Occlusion(self.given_box(occlusion.box), np.rot90(occlusion.mask, -self.turns))


def _turned(box: Box, frame: DepthFrame, turns: int) -> Box:
    width, height = frame.width, frame.height
    for _ in range(turns):
        box, width, height = Box(box.y, width - box.x - box.w, box.h, box.w), height, width
    return box
