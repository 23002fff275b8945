"""A method's run over the frames, with the camera's pose. Its targets explain each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.result import State
from ..core.settings import Settings
from ..tracking.odometry import Odometry
from ..tracking.protocol import Match, Outcome
from ..tracking.surface import surface_depth
from ..tracking.view import View
from .estimator import Estimator
from .hindsight import Hindsight
from .methods import follower, method_of
from .target import Target


class Run:
    def __init__(self, frame: DepthFrame, settings: Settings) -> None:
        self._follower, self._has_eta = follower(settings), method_of(settings).has_eta
        self.odometry = Odometry(frame)
        self.view = View(frame, self.odometry)  # the last in which anything could be followed
        self._since_view = 0.0  # s

    def take_on(self, target: Target, frame: DepthFrame, box: Box, settings: Settings) -> None:
        """On the frame last given. A `TargetError` changes nothing."""
        if fault := self.fault(frame):
            raise TargetError(fault)
        if frame is not self.view.frame:
            self.view = View(frame, self.odometry, 0.0, self.view)
        self._follower.settings = settings
        target.state, target.run = self._follower.add(self.view, box), self
        target.estimator, target.hindsight = Estimator(self.odometry), Hindsight()
        first = Match(box, surface_depth(frame, box), 1.0, 0.0 if self._has_eta else None)
        target.see(self.view, Outcome(State.TRACKING, first), 0.0, settings)

    def release(self, state: object) -> None:
        self._follower.remove(state)

    def step(
        self, frame: DepthFrame, elapsed: float, targets: Sequence[Target], settings: Settings
    ) -> None:
        self._follower.settings = settings
        if frame.lens != self.view.frame.lens and frame.bounds == self.view.frame.bounds:
            self._recalibrate(replace(self.view.frame, camera=frame.camera), targets)
        self.odometry.advance(frame, elapsed, [t.result.box for t in targets if t.result.box])
        for target in targets:
            target.estimator.predict(elapsed)

        self._since_view += elapsed
        if fault := self.fault(frame):
            for target in targets:
                target.miss(frame, fault, elapsed, settings)
            return
        self.view, self._since_view = View(frame, self.odometry, self._since_view, self.view), 0.0
        hints = {target.state: target.hindsight.hints(self.view.time) for target in targets}
        for target, outcome in zip(targets, self._follower.step(self.view, hints), strict=True):
            target.see(self.view, outcome, elapsed, settings)

    def fault(self, frame: DepthFrame) -> str:
        """Why nothing can be followed in this frame, if so."""
        if not frame.has_readings:
            return "the image has no readings"
        if frame.bounds != (first := self.view.frame.bounds):
            # Another mode may crop as well as scale, so the old pixels say nothing about the new.
            return (
                f"the image is now {frame.width}x{frame.height}, and was "
                f"{first.w:g}x{first.h:g} at the start; set the target again"
            )
        return ""

    def _recalibrate(self, frame: DepthFrame, targets: Sequence[Target]) -> None:
        """Sizes and places in metres came from another lens, so learn them again from the boxes."""
        self.view = View(frame, self.odometry, 0.0, self.view)
        for target in targets:
            if (box := target.result.box) and surface_depth(frame, box):
                self._follower.remove(target.state)
                target.state = self._follower.add(self.view, box)
