"""The Python interface: give it a box, then frames."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..core.box import Box
from ..core.camera import Camera
from ..core.errors import SettingError, TargetError
from ..core.frame import DepthFrame
from ..core.head import Head
from ..core.result import Result, State
from ..core.settings import Settings
from ..driver.monitor import Monitor
from ..tracking.odometry import Odometry
from ..tracking.protocol import Match, Outcome
from ..tracking.surface import is_featureless, surface_depth
from ..tracking.view import View
from .estimator import Estimator
from .hindsight import Hindsight
from .measurement import measure
from .methods import METHODS, follower
from .overlap import are_same
from .timeline import Event, Timeline

NO_TARGET = "no target has been chosen"
MIN_SIDE = 6  # px; fewer show no shape
MAX_ASPECT = 12


@dataclass
class _Followed:
    """What is kept of a target beside the method's own state."""

    id: str
    estimator: Estimator
    hindsight: Hindsight = field(default_factory=Hindsight)
    awaits_confirmation: bool = False
    result: Result = field(init=False)  # on the last frame
    monitor: Monitor | None = None  # of a head


class MultiTracker:
    """Follows any number of objects. The same frames, boxes and seed give the same results."""

    _view: View  # the last in which anything could be followed
    _since_view: float  # s

    def __init__(self, settings: Settings | None = None, ids: Iterator[str] | None = None) -> None:
        """`ids` name the targets in turn; by default they count from 1."""
        self._targets: dict[str, _Followed] = {}
        self._ids = ids or map(str, itertools.count(1))
        self.apply(settings or Settings())

    def apply(self, settings: Settings) -> None:
        """Live settings take effect at once, and the others when there is no target."""
        if settings.method.lower() not in METHODS:
            raise SettingError(
                f"method cannot be {settings.method!r}; give one of {', '.join(METHODS)}"
            )
        self.settings = settings
        if self._targets:
            self._follower.settings = settings

    @property
    def pose_jumps(self) -> int:
        """How often the camera's pose has jumped since the start, as when odometry is reset."""
        return self._odometry.jumps if self._targets else 0

    def add(self, frame: DepthFrame, box: Box, monitor: Monitor | None = None) -> Result:
        """Follow the object in `box` too, on the frame last given or on a first frame.

        The box may reach outside the image. An object that has a track keeps it.
        A head goes on with the `monitor` of an earlier track. A `TargetError` changes nothing.
        """
        box = _checked(frame, Box(*map(float, box)))
        if not self._targets:
            self._begin(frame)
        elif fault := self._fault(frame):
            raise TargetError(fault)
        elif frame.stamp != self._view.frame.stamp:
            self.update(frame)
        for known in self._results:
            if known.box and are_same(frame, box, known.box):
                return known

        target = _Followed(next(self._ids), Estimator(self._odometry), monitor=monitor)
        self._view = View(frame, self._odometry, 0.0, self._view)
        self._follower.add(self._view, box, target.id)
        self._targets[target.id] = target
        eta = 0.0 if METHODS[self.settings.method.lower()].has_eta else None
        first = Match(box, surface_depth(frame, box), 1.0, eta)
        self._keep(frame, self._result(frame, target, Outcome(State.TRACKING, first)), 0.0)
        return target.result

    def monitor_of(self, track_id: str) -> Monitor | None:
        return self._targets[track_id].monitor

    def remove(self, track_id: str) -> None:
        if track_id not in self._targets:
            known = ", ".join(self._targets) or "none"
            raise TargetError(f"there is no track {track_id!r}; the tracks are {known}")
        del self._targets[track_id]
        self._follower.remove(track_id)

    def correct(self, track_id: str, frame: DepthFrame, box: Box) -> None:
        """A detector saw this target in `box` on a recent frame. Its boxes draw nearer to that."""
        self._targets[track_id].hindsight.correct(frame, box)

    def hint(self, track_id: str, frame: DepthFrame, box: Box, is_vouched: bool = False) -> None:
        """What is in `box` on a recent frame may be this lost target, or is said to be."""
        self._targets[track_id].hindsight.hint(frame, box, is_vouched)

    def update(self, frame: DepthFrame) -> list[Result]:
        """One result for each target, in the order in which they were added."""
        if not self._targets:
            return []
        event, elapsed = self._timeline.advance(frame, arrival=frame.stamp)
        if event is not Event.REPEAT:
            for result in self._step(frame, elapsed):
                self._keep(frame, result, elapsed)
        return self._results

    @property
    def _results(self) -> list[Result]:
        results = [target.result for target in self._targets.values()]
        return (
            [replace(r, estimate=None) for r in results]
            if results and self._timeline.is_guessing
            else results
        )

    def _keep(self, frame: DepthFrame, result: Result, elapsed: float) -> None:
        target = self._targets[result.track_id]
        if self.settings.target.sought == "head":
            target.monitor = target.monitor or Monitor()
            head = target.monitor.update(frame, result.position, elapsed, self.settings.head)
            result = replace(result, head=head)
        target.result = result

    def _step(self, frame: DepthFrame, elapsed: float) -> list[Result]:
        targets = self._targets.values()
        if frame.lens != self._view.frame.lens and frame.bounds == self._view.frame.bounds:
            self._recalibrate(frame.camera)
        self._odometry.advance(frame, elapsed, [r.box for r in self._results if r.box])
        for target in targets:
            target.estimator.predict(elapsed)

        self._since_view += elapsed
        if fault := self._fault(frame):
            return [self._lost(frame, target, fault) for target in targets]
        self._view = View(frame, self._odometry, self._since_view, self._view)
        self._since_view = 0.0
        hints = {target.id: target.hindsight.hints(self._view.time) for target in targets}
        outcomes = self._follower.step(self._view, hints)
        return [self._result(frame, target, outcomes[target.id]) for target in targets]

    def _begin(self, frame: DepthFrame) -> None:
        self._follower = follower(self.settings)
        self._timeline, self._odometry = Timeline(), Odometry(frame)
        self._timeline.advance(frame, arrival=frame.stamp)
        self._view, self._since_view = View(frame, self._odometry), 0.0

    def _recalibrate(self, camera: Camera | None) -> None:
        """Sizes and places in metres came from another lens, so learn them again from the boxes."""
        self._view = View(replace(self._view.frame, camera=camera), self._odometry, 0.0, self._view)
        for result in self._results:
            if result.box and surface_depth(self._view.frame, result.box):
                self._follower.remove(result.track_id)
                self._follower.add(self._view, result.box, result.track_id)

    def _fault(self, frame: DepthFrame) -> str:
        """Why nothing can be followed in this frame, if so."""
        if not frame.has_readings:
            return "the image has no readings"
        if frame.bounds != (first := self._view.frame.bounds):
            # Another mode may crop as well as scale, so the old pixels say nothing about the new.
            return (
                f"the image is now {frame.width}x{frame.height}, and was "
                f"{first.w:g}x{first.h:g} at the start; set the target again"
            )
        return ""

    def _result(self, frame: DepthFrame, target: _Followed, outcome: Outcome) -> Result:
        state, match, *_ = target.hindsight.note(self._view, outcome)
        if not match or state is State.LOST:
            eta = match.eta if match else None
            hidden = eta is not None and eta > self.settings.occlusion.lost
            reason = "the target is hidden" if hidden else "nothing in view is surely the target"
            target.awaits_confirmation = outcome.awaits_confirmation
            lost = self._lost(frame, target, outcome.reason or reason, eta)
            return replace(lost, confidence=match.confidence) if match and outcome.reason else lost
        position = size = sigma = None
        if measured := frame.calibration and measure(frame, frame.calibration, match):
            position, size, sigma = measured
            x, y, z = map(operator.add, position, match.to_whole)
            covered = (match.eta or 0) * math.sqrt(match.box.area) * z / frame.focal_length
            # A thing's own relief evens out steps of depth that are smaller than it.
            rounding = max(self._view.rounding(z) - size[2] / 12, 0)
            target.estimator.update((x, y, z), sigma, covered, rounding, match.is_still)
        return Result(
            state,
            box=match.box.intersection(frame.bounds),
            eta=match.eta,
            confidence=match.confidence,
            position=position,
            size=size,
            position_sigma=sigma,
            track_id=target.id,
            reason="" if measured else f"no position: {_why_unmeasured(frame)}",
            occlusion=match.occlusion,
            estimate=target.estimator.estimate(frame, self.settings.target.max_speed),
        )

    def _lost(
        self, frame: DepthFrame, target: _Followed, reason: str, eta: float | None = None
    ) -> Result:
        estimate = target.estimator.estimate(frame, self.settings.target.max_speed)
        lost = Result(State.LOST, eta=eta, track_id=target.id, reason=reason, estimate=estimate)
        return replace(lost, awaits_confirmation=target.awaits_confirmation)


class Tracker:
    """Follows one object."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._tracker = MultiTracker(settings)

    @property
    def settings(self) -> Settings:
        return self._tracker.settings

    @property
    def pose_jumps(self) -> int:
        return self._tracker.pose_jumps

    def apply(self, settings: Settings) -> None:
        """Live settings take effect at once, and the others at the next `start`."""
        self._tracker.apply(settings)

    def start(self, frame: DepthFrame, box: Box) -> Result:
        """Follow the object in `box`, which may reach outside. A `TargetError` changes nothing."""
        tracker = MultiTracker(self.settings, ids=iter([""]))
        result = tracker.add(frame, box)
        self._tracker = tracker
        return result

    def update(self, frame: DepthFrame) -> Result:
        results = self._tracker.update(frame)
        return results[0] if results else idle(self.settings, NO_TARGET)

    def reset(self) -> None:
        self._tracker = MultiTracker(self.settings)


def idle(settings: Settings, reason: str) -> Result:
    head = Head() if settings.target.sought == "head" else None
    return Result(State.IDLE, reason=reason, head=head)


def check_area(box: Box) -> None:
    """The one check on a box that needs no frame."""
    if not all(map(math.isfinite, box)) or min(box.w, box.h) <= 0:
        raise TargetError(f"the box {box} has no area; give x,y,w,h with w and h above 0")


def _checked(frame: DepthFrame, box: Box) -> Box:
    """The box, less whatever reaches further outside the image than its visible part is large."""
    check_area(box)
    inside = box.intersection(frame.bounds)
    short, long = sorted((inside.w, inside.h))
    if short < MIN_SIDE:
        raise TargetError(
            f"the box {box} covers {inside.w:g}x{inside.h:g} pixels of the "
            f"{frame.width}x{frame.height} image; it must cover {MIN_SIDE}x{MIN_SIDE} or more"
        )
    if long > MAX_ASPECT * short:
        raise TargetError(
            f"the box {box} is a strip over {MAX_ASPECT} times as long as it is wide; "
            "give x,y,w,h around the whole object"
        )
    if not surface_depth(frame, inside):
        raise TargetError(
            f"the box {box} holds no depth reading; put it on an object within the camera's "
            "range, and check that the depth is uint16 millimetres or float metres"
        )
    if is_featureless(frame, inside):
        raise TargetError(
            f"the box {box} is on a bare wall, floor or other flat surface; "
            "give x,y,w,h around the whole of an object that stands out in depth"
        )
    return box.intersection(inside.scaled(3))


def _why_unmeasured(frame: DepthFrame) -> str:
    if not frame.camera:
        return "there is no camera_info"
    return frame.camera.fault(frame.width, frame.height) or "the box holds no reading of the target"
