"""The pose that a driver's head keeps coming back to."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

LEARNING = 4.0  # s in one direction, which must also be most of the time so far
CONE = math.cos(math.radians(12))  # directions within it are one
NEW_LOOK = math.cos(math.radians(20))
LONGEST_LOOK = 2.0  # s for which one look counts against the usual direction, however long it is
MAJORITY = 2.0  # times the usual direction's seconds, with which another takes its place
MEMORY, FORGOTTEN = 120.0, 1e-6  # counted seconds


@dataclass(eq=False)
class _Direction:
    total: np.ndarray = field(default_factory=lambda: np.zeros((4, 4)))  # Σ pose × seconds

    @property
    def seconds(self) -> float:
        return self.total[3, 3]

    def cosine(self, forward: np.ndarray) -> float:
        return self.total[:3, 0] @ forward / math.hypot(*self.total[:3, 0])


class UsualPose:
    """Time is tallied by direction. Staring wins no votes, so only many looks undo a bad start."""

    def __init__(self) -> None:
        self._directions: list[_Direction] = []
        self._usual: _Direction | None = None
        self._look, self._look_for = np.zeros(3), 0.0  # where it began, and s

    @property
    def pose(self) -> np.ndarray | None:
        """(4, 4) in the optical frame, or None until it is learned."""
        if not self._usual:
            return None
        pose = self._usual.total / self._usual.seconds
        left, _, right = np.linalg.svd(pose[:3, :3])
        pose[:3, :3] = left @ right
        return pose

    def add(self, pose: np.ndarray, seconds: float) -> None:
        forward, usual = pose[:3, 0], self._usual
        if forward @ self._look < NEW_LOOK:
            self._look, self._look_for = forward, 0.0
        self._look_for += seconds
        is_usual = usual and usual.cosine(forward) > CONE
        if not seconds or (usual and not is_usual and self._look_for > LONGEST_LOOK):
            return

        direction = usual if usual and is_usual else self._direction_of(forward)
        for each in self._directions:
            each.total *= math.exp(-seconds / MEMORY)
        direction.total += seconds * pose
        if usual:
            needed = MAJORITY * usual.seconds
        else:
            needed = max(LEARNING, sum(each.seconds for each in self._directions) / 2)
        if direction.seconds > needed:
            self._usual = direction

    def _direction_of(self, forward: np.ndarray) -> _Direction:
        self._directions = [each for each in self._directions if each.seconds > FORGOTTEN]
        near = [each for each in self._directions if each.cosine(forward) > CONE]
        if not near:
            self._directions.append(_Direction())
        return max(near or self._directions[-1:], key=lambda each: each.seconds)
