"""Which way TF says is up, checked against the floor that the depth shows."""

from __future__ import annotations

import math

import numpy as np

from ..core.frame import DepthFrame
from ..tracking.cells import Cells
from ..tracking.planes import find_floor

PERIOD = 0.5  # s between looks, until a floor has shown
SLOPE = math.radians(20)  # steeper than any ramp
UPRIGHT = math.radians(60)  # a plane that is steeper may be a wall


class MountCheck:
    """A mount does not change, so a floor's verdict stands until TF says something else."""

    def __init__(self) -> None:
        self.fault = ""
        self.has_wrong_axes = False  # then no position in the image's frame is right either
        self._up: np.ndarray | None = None  # that the verdict is on
        self._wait = 0.0  # s until the next look

    def check(self, frame: DepthFrame, frame_id: str, elapsed: float) -> None:
        if (up := frame.up) is None or not (frame.calibration and frame.has_readings):
            return
        if self._up is None or up @ self._up < math.cos(SLOPE):
            self.fault, self.has_wrong_axes, self._up, self._wait = "", False, up, 0.0
        self._wait -= elapsed
        if self._wait > 0:
            return
        self._wait = PERIOD
        cells = Cells(frame)

        def floor(up: np.ndarray, tolerance: float) -> np.ndarray | None:
            return find_floor(cells.depth, cells.rays, up, tolerance)

        # Where up would be if the frame had x forward and z up, and TF were right.
        meant = np.array([-up[1], -up[2], up[0]])
        is_unnamed = frame_id and "optical" not in frame_id.lower()
        if floor(up, SLOPE) is not None:
            self.fault, self.has_wrong_axes, self._wait = "", False, math.inf
        elif floor(meant, SLOPE) is not None or (is_unnamed and up[2] > math.cos(UPRIGHT / 2)):
            self.has_wrong_axes = True
            self.fault = (
                f"TF has the image's frame {frame_id!r} with x forward, and the depth has z "
                "forward; give the image an optical frame, with x right and y down, whose name "
                "says optical"
            )
        elif not self.fault and (plane := floor(up, UPRIGHT)) is not None:
            tilt = math.acos(plane @ -up / np.linalg.norm(plane))
            if tilt > SLOPE:
                self.fault = (
                    f"the floor in the depth is {math.degrees(tilt):.0f}° off TF's level; "
                    "correct the roll and pitch of the camera's mounting pose"
                )
