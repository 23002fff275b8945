"""The Python interface: give it a box, then frames."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..core.box import Box
from ..core.errors import SettingError, TargetError
from ..core.frame import DepthFrame
from ..core.result import Result, State
from ..core.settings import Settings
from ..tracking.machine import StateMachine
from ..tracking.odometry import Odometry
from ..tracking.protocol import Match
from ..tracking.surface import is_featureless, surface_depth
from .estimator import Estimator
from .measurement import measure
from .methods import METHODS, RECOVERIES
from .timeline import Timeline

NO_TARGET = "no target has been chosen"
MIN_SIDE = 6  # px; fewer show no shape
MAX_ASPECT = 12


class Tracker:
    """Follows one object. The same frames, box and seed give the same results."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._machine: StateMachine | None = None
        self.apply(settings or Settings())

    def apply(self, settings: Settings) -> None:
        """Live settings take effect at once, and the others at the next `start`."""
        if settings.method.lower() not in METHODS:
            raise SettingError(
                f"method cannot be {settings.method!r}; give one of {', '.join(METHODS)}"
            )
        self.settings = settings
        if self._machine:
            self._machine.settings = settings

    def start(self, frame: DepthFrame, box: Box) -> Result:
        """Follow the object in `box`, which may reach outside. A `TargetError` changes nothing."""
        box = _checked(frame, Box(*map(float, box)))
        settings, rng = self.settings, np.random.default_rng(self.settings.seed)
        method = METHODS[settings.method.lower()](frame, box, settings, rng)
        strategy = RECOVERIES[settings.recovery]
        recovery = strategy(frame, box, settings, rng) if strategy else None
        self._machine = StateMachine(method, recovery, settings)
        self._timeline = Timeline()
        self._timeline.advance(frame, arrival=frame.stamp)
        self._elapsed = 0.0  # since the last frame that was tracked
        self._shape = frame.depth.shape
        self._odometry = Odometry(frame)
        self._estimator = Estimator(self._odometry)
        eta = 0.0 if method.has_eta else None
        first = Match(box, surface_depth(frame, box), 1.0, eta)
        return self._estimated(frame, _measured(frame, State.TRACKING, first))

    @property
    def pose_jumps(self) -> int:
        """How often the camera's pose has jumped since the start, as when odometry is reset."""
        return self._odometry.jumps if self._machine else 0

    def update(self, frame: DepthFrame) -> Result:
        if not self._machine:
            return Result(State.IDLE, reason=NO_TARGET)
        elapsed = self._timeline.advance(frame, arrival=frame.stamp).elapsed
        self._elapsed += elapsed
        self._odometry.advance(frame, elapsed, self._boxes)
        self._estimator.predict(elapsed)
        return self._estimated(frame, self._follow(frame, self._machine))

    def _estimated(self, frame: DepthFrame, result: Result) -> Result:
        self._boxes = [result.box] if result.box else []
        if result.position:
            self._estimator.update(np.array(result.position), np.array(result.position_sigma))
        estimate = self._estimator.estimate(frame, self.settings.target.max_speed)
        return replace(result, estimate=estimate)

    def _follow(self, frame: DepthFrame, machine: StateMachine) -> Result:
        if not frame.has_readings:
            return Result(State.LOST, reason="the image has no readings")
        if frame.depth.shape != self._shape:
            # Another mode may crop as well as scale, so the old pixels say nothing about the new.
            return Result(
                State.LOST,
                reason=f"the image is now {frame.width}x{frame.height}, and was "
                f"{self._shape[1]}x{self._shape[0]} at the start; set the target again",
            )
        match = machine.step(frame, self._elapsed)
        self._elapsed = 0.0
        if match and machine.state is not State.LOST:
            return _measured(frame, machine.state, match)
        eta = match.eta if match else None
        hidden = eta is not None and eta > self.settings.occlusion.lost
        reason = "the target is hidden" if hidden else "nothing in view is surely the target"
        return Result(State.LOST, eta=eta, reason=reason)

    def reset(self) -> None:
        self._machine = None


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


def _measured(frame: DepthFrame, state: State, match: Match) -> Result:
    box = match.box.intersection(frame.bounds)
    result = Result(state, box, match.eta, match.confidence, occlusion=match.occlusion)
    if not (camera := frame.calibration):
        fault = frame.camera and frame.camera.fault(frame.width, frame.height)
        return replace(result, reason=f"no position: {fault or 'there is no camera_info'}")
    if not (measured := measure(frame, camera, match)):
        return replace(result, reason="no position: the box holds no reading of the target")
    position, size, sigma = measured
    return replace(result, position=position, size=size, position_sigma=sigma)
