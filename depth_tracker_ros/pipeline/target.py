"""One target: all that is kept of it, and its result in each frame."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..core.detections import Candidate
from ..core.frame import DepthFrame
from ..core.result import Result, State
from ..core.settings import Settings
from ..driver.monitor import Monitor
from ..tracking.protocol import Outcome
from ..tracking.view import View
from .acquaintance import Acquaintance
from .estimator import Estimator
from .hindsight import Hindsight
from .measurement import measure

if TYPE_CHECKING:
    from .run import Run


@dataclass(eq=False)
class Target:
    id: str = ""
    monitor: Monitor | None = None  # of a head
    is_automatic: bool = False  # it started by itself
    is_chosen: bool = False  # by a user, so that it never expires
    lost_for: float = 0.0  # s
    acquaintance: Acquaintance = field(default_factory=Acquaintance)
    result: Result = field(default=Result(State.IDLE))  # on the last frame
    # These are made anew by each run that takes it on.
    run: Run = field(init=False)
    state: Any = field(init=False)  # the method's own
    estimator: Estimator = field(init=False)
    hindsight: Hindsight = field(init=False)

    def name(self, track_id: str) -> None:
        self.id, self.result = track_id, replace(self.result, track_id=track_id)

    def meet(self, candidate: Candidate, stamp: float) -> None:
        """This box of a detector's is on it."""
        self.acquaintance.meet(candidate, stamp)
        self.result = replace(self.result, class_id=self.acquaintance.class_id)

    def see(self, view: View, outcome: Outcome, elapsed: float, settings: Settings) -> None:
        """Take the method's outcome, `elapsed` seconds after the last frame."""
        frame, (state, match, *_) = view.frame, self.hindsight.note(view, outcome)
        if not match or state is State.LOST:
            eta = match.eta if match else None
            hidden = eta is not None and eta > settings.occlusion.lost
            reason = "the target is hidden" if hidden else "nothing in view is surely the target"
            lost = Result(
                State.LOST,
                eta=eta,
                confidence=match.confidence if match and outcome.reason else 0.0,
                reason=outcome.reason or reason,
                awaits_confirmation=outcome.awaits_confirmation,
            )
            return self._keep(frame, lost, elapsed, settings)

        position = size = sigma = None
        if measured := frame.calibration and measure(frame, frame.calibration, match):
            position, size, sigma = measured
            x, y, z = map(operator.add, position, match.to_whole)
            covered = (match.eta or 0) * math.sqrt(match.box.area) * z / frame.focal_length
            # A thing's own relief evens out steps of depth that are smaller than it.
            rounding = max(view.rounding(z) - size[2] / 12, 0)
            self.estimator.update((x, y, z), sigma, covered, rounding, match.is_still)
        seen = Result(
            state,
            box=match.box.intersection(frame.bounds),
            eta=match.eta,
            confidence=match.confidence,
            position=position,
            size=size,
            position_sigma=sigma,
            reason="" if measured else f"no position: {_why_unmeasured(frame)}",
            occlusion=match.occlusion,
        )
        return self._keep(frame, seen, elapsed, settings)

    def miss(self, frame: DepthFrame, reason: str, elapsed: float, settings: Settings) -> None:
        """The method could not be given this frame."""
        awaits = self.result.awaits_confirmation
        lost = Result(State.LOST, reason=reason, awaits_confirmation=awaits)
        self._keep(frame, lost, elapsed, settings)

    def _keep(self, frame: DepthFrame, result: Result, elapsed: float, settings: Settings) -> None:
        head = None
        self.monitor = (self.monitor or Monitor()) if settings.target.sought == "head" else None
        if self.monitor:
            head = self.monitor.update(frame, result.position, elapsed, settings.head)
        self.lost_for = self.lost_for + elapsed if result.state is State.LOST else 0.0
        self.result = replace(
            result,
            track_id=self.id,
            class_id=self.acquaintance.class_id,
            estimate=self.estimator.estimate(frame, settings.target.max_speed),
            head=head,
        )


def _why_unmeasured(frame: DepthFrame) -> str:
    if not frame.camera:
        return "there is no camera_info"
    return frame.camera.fault(frame.width, frame.height) or "the box holds no reading of the target"
