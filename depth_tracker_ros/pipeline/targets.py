"""The one table of targets, under their ids."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import pairwise

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.result import State
from ..core.settings import Settings
from .first_box import checked
from .overlap import are_same
from .run import Run
from .target import Target
from .timeline import seconds_between


class Targets(dict[str, Target]):
    """The oldest first. All share its run, so that they explain each other's occlusions.

    A run cannot go back to the frame of a late box. So such a target catches up in a run of its
    own, and moves over as soon as it is in the clear.
    """

    @property
    def run(self) -> Run:
        return next(iter(self.values())).run

    @property
    def boxes(self) -> dict[str, Box]:
        return {key: target.result.box for key, target in self.items() if target.result.box}

    @property
    def pose_jumps(self) -> int:
        return self.run.odometry.jumps if self else 0

    def named(self, track_id: str) -> Target:
        if track_id not in self:
            known = ", ".join(self) or "none"
            raise TargetError(f"there is no track {track_id!r}; the tracks are: {known}")
        return self[track_id]

    def enter(self, target: Target, track_id: str) -> None:
        target.name(track_id)
        self[track_id] = target

    def end(self, target: Target) -> None:
        target.run.release(target.state)
        del self[target.id]

    def step(self, frame: DepthFrame, elapsed: float, settings: Settings) -> None:
        for run in dict.fromkeys(target.run for target in self.values()):
            run.step(frame, elapsed, [t for t in self.values() if t.run is run], settings)

    def gather(self, frame: DepthFrame, settings: Settings) -> None:
        for target in self.values():
            own, state, box = target.run, target.state, target.result.box
            if own is self.run or not box or target.result.state is not State.TRACKING:
                continue
            taken = [t.result.box for t in self.values() if t.run is self.run and t.result.box]
            if not any(are_same(frame, box, other) for other in taken):
                with contextlib.suppress(TargetError):  # it may be easier on a later frame
                    self.run.take_on(target, frame, checked(frame, box), settings)
                    own.release(state)


def catch_up(
    target: Target, frames: Sequence[DepthFrame], box: Box, settings: Settings
) -> list[Box | None]:
    """Start on the first frame, in a run of its own. Returns the target's box on each."""
    box = checked(frames[0], box)
    Run(frames[0], settings).take_on(target, frames[0], box, settings)
    trail = [target.result.box]
    for before, frame in pairwise(frames):
        target.run.step(frame, seconds_between(before.stamp, frame.stamp), [target], settings)
        trail.append(target.result.box)
    return trail
