"""Where the camera and the targets went, seen from above."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable

import numpy as np

from ..core.frame import DepthFrame
from ..core.result import Result
from ..drawing.plan import levelled


class Paths:
    """In the world if any frame has a pose, and otherwise to the right of and before the camera."""

    def __init__(self) -> None:
        self._camera = array("d")
        self._targets: dict[bool, dict[str, array]] = {True: {}, False: {}}  # by `in_world`

    def add(self, number: int, frame: DepthFrame, results: Iterable[Result]) -> None:
        if (pose := frame.pose) is not None:
            self._camera.extend((number, *pose[:2, 3], *pose[:2, 2]))
        for result in results:
            if estimate := result.estimate:
                x, y, _ = estimate.position
                if not estimate.in_world:
                    x, y, _ = levelled(frame.up)[:3, :3] @ estimate.position * (1, -1, 1)
                path = self._targets[estimate.in_world].setdefault(result.track_id, array("d"))
                path.extend((number, x, y, result.box is not None))

    @property
    def in_world(self) -> bool:
        return bool(self._targets[True] or (self._camera and not self._targets[False]))

    def camera(self) -> np.ndarray:
        """Rows of the frame, x and y in metres, and x and y of the way in which it looks."""
        return _with_gaps(self._camera, 5) if self.in_world else np.array([[0.0, 0, 0, 0, 1]])

    def targets(self) -> dict[str, np.ndarray]:
        """By track id, rows of the frame, x and y in metres, and whether it was measured."""
        return {name: _with_gaps(path, 4) for name, path in self._targets[self.in_world].items()}


def _with_gaps(values: array, width: int) -> np.ndarray:
    """A row of NaN stands where frames are missing, so that no line is drawn across."""
    rows = np.array(values).reshape(-1, width)
    return np.insert(rows, np.flatnonzero(np.diff(rows[:, 0]) > 1) + 1, math.nan, axis=0)
