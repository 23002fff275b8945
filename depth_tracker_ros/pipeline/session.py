"""The pipeline of both the node and the offline command: a tracker, and how it gets a target."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.box import Box
from ..core.errors import FrameError, TargetError
from ..core.frame import DepthFrame
from ..core.result import Estimate, Result, State
from ..core.settings import Settings
from ..selection import Finder, object_at
from .history import History
from .readings import refuse_raw_disparity, unit_fault
from .timeline import USUAL_PERIOD, Event, Tick, Timeline
from .tracker import NO_TARGET, Tracker, check_area

PENDING = "the target is pending: it starts when its frame arrives"
REPEATED = "the camera repeats one image under one stamp; restart its driver"
SAME_MOMENT = 0.01  # s
MAX_LEAD = 2.0  # s by which a box may come before its frame
SAME_OBJECT = 0.6  # IoU


class OtherCameraError(FrameError):
    """The frame is from a second camera, and says nothing of the track."""


@dataclass(frozen=True)
class _Request:
    """A chosen target: how to find its box, and on which frame."""

    locate: Callable[[DepthFrame], Box]
    stamp: float | None = None
    may_keep_id: bool = False


class Session:
    """Chooses targets, gives each an id, and goes idle when the images are no longer the same film.

    The `set_` methods return the result on the newest frame, or None if the target waits for its
    frame. They raise `TargetError` for a target that cannot be followed, and the track goes on.
    """

    def __init__(self, settings: Settings, ids: Iterator[int] | None = None) -> None:
        self.settings = settings
        self._tracker = Tracker(settings)
        self._ids = ids or itertools.count(1)
        self._history = History()
        self._timeline = Timeline()
        self.tick = Tick(Event.NEXT, USUAL_PERIOD)  # of the newest frame
        self.unit_fault = ""  # likewise
        self.camera_pose: np.ndarray | None = None  # likewise, if the estimate is in the world
        self._origin: DepthFrame | None = None  # where the configured target started
        self._pending: _Request | None = None
        self._configured_is_due = bool(settings.target.box or settings.target.point)
        reason = PENDING if self._configured_is_due else NO_TARGET
        self.result = Result(State.IDLE, reason=reason)  # the newest
        self._lost_for = 0.0
        self._finder = Finder(settings.target)

    @property
    def pose_jumps(self) -> int:
        """Since the track started."""
        return self._tracker.pose_jumps

    def process(
        self, frame: DepthFrame, frame_id: str = "", arrival: float | None = None
    ) -> Result:
        """Track one frame, which came or was recorded at `arrival` seconds.

        A repeated frame changes nothing, and is skipped once that has lasted `input.timeout`.
        `FrameError`: the frame was skipped. `TargetError`: a target that waited for this frame was
        refused and is dropped; the frame was still tracked, and `result` holds the outcome.
        """
        if self.settings.input.check_disparity:
            refuse_raw_disparity(frame)
        if not self._is_new(frame, frame_id, arrival):
            return self.result
        self.unit_fault = unit_fault(frame, is_stated=bool(self.settings.input.depth_scale))
        tidy = self._tidied(frame)
        self.camera_pose = tidy.pose
        self._history.add(tidy, frame.stamp, self.settings.input.history)
        if self.result.state is not State.IDLE:
            self._record(tidy, self._tracker.update(tidy), self.result.track_id)

        elapsed = self.tick.elapsed
        self._lost_for = self._lost_for + elapsed if self.result.state is State.LOST else 0.0
        try:
            self._choose_target(frame, tidy)
        except TargetError as error:
            if self.result.state is State.IDLE:
                self.result = Result(State.IDLE, reason=self.unit_fault or str(error))
            raise
        return replace(self.result, reason=self.unit_fault) if self.unit_fault else self.result

    def result_after(self, silence: float, reason: str) -> Result:
        """What can be said after `silence` seconds with no frame. It changes nothing."""
        last = self.result
        if last.state is State.IDLE:
            return last
        estimate = last.estimate and _aged(last.estimate, silence, self.settings.target.max_speed)
        return Result(State.LOST, track_id=last.track_id, reason=reason, estimate=estimate)

    def set_target(
        self, box: Box, stamp: float | None = None, *, may_keep_id: bool = False
    ) -> Result | None:
        """Follow `box`, drawn on the frame with this stamp or else on the newest one.

        With `may_keep_id`, a box that agrees with the current track renews it under the same id.
        """
        check_area(box)
        return self._request(_Request(lambda _: box, stamp or None, may_keep_id))

    def set_point(self, x: float, y: float) -> Result | None:
        """Follow the object under a pixel of the newest frame."""
        top = self.settings.target.top
        return self._request(_Request(lambda frame: object_at(frame, x, y, top)))

    def clear_target(self) -> None:
        self._pending = None
        self._configured_is_due = False
        self._go_idle(NO_TARGET)

    def pause(self) -> None:
        """Frames stop for a while, so a box that comes now must wait for a fresh one."""
        self._history.clear()

    def apply(self, settings: Settings) -> None:
        """Take over the settings that may change while a track runs."""
        self._tracker.apply(settings)
        self._finder.settings = settings.target
        self.settings = settings

    def _is_new(self, frame: DepthFrame, frame_id: str, arrival: float | None) -> bool:
        """Act on what the frame is to the one before."""
        timeline, timeout = self._timeline, self.settings.input.timeout
        followed = timeline.frame_id
        self.tick = timeline.advance(frame, frame_id, arrival, patience=timeout)
        match self.tick.event:
            case Event.REPEAT if timeline.silence > timeout:
                raise FrameError(REPEATED)
            case Event.REPEAT:
                return False
            case Event.OTHER_CAMERA:
                raise OtherCameraError(
                    f"a second camera, {frame_id!r}, shares the topic with {followed!r}, which is "
                    "followed; give each camera a topic of its own"
                )
            case Event.NEW_CAMERA:
                self._origin = None
                self._start_over(
                    f"the camera {followed!r} fell silent, and {frame_id!r} took over; "
                    "set the target again"
                )
            case Event.CLOCK_SET:
                self._history.clear()  # a stamp would now name two frames
            case Event.SEEK:
                reason = "time jumped backwards; set the target again"
                if self._origin:
                    self._configured_is_due = True
                    reason += (
                        f", or wait for the stamp {self._origin.stamp:.3f}, where it first started"
                    )
                self._start_over(reason)
        return True

    def _tidied(self, frame: DepthFrame) -> DepthFrame:
        """The frame on a clock that only rises, and without what cannot be trusted."""
        if self.unit_fault:
            frame = replace(frame, camera=None)
        if self.tick.event is Event.CLOCK_SET and frame.pose is not None:
            frame = replace(frame, pose=None)  # it was looked up under a stamp that may be wrong
        time = self._timeline.time
        return frame if time == frame.stamp else replace(frame, stamp=time)

    def _choose_target(self, frame: DepthFrame, tidy: DepthFrame) -> None:
        target = self.settings.target
        if self._pending:
            if self._can_serve(self._pending) and frame.has_readings:
                request, self._pending = self._pending, None
                self._start(request)
        elif self._configured_is_due and not self._origin:
            if frame.has_readings:
                self._origin = frame
                self._start_configured()
        elif self._configured_is_due and self._is_origin(frame):
            self._start_configured()
        elif target.nearest and self._wants_a_target():
            self._start_nearest(tidy)

    def _is_origin(self, frame: DepthFrame) -> bool:
        if not self._origin or frame.stamp != self._origin.stamp:
            return False
        # Zero may be an unfilled stamp, so only the pixels can say that it is the same moment.
        return bool(frame.stamp) or np.array_equal(frame.depth, self._origin.depth, equal_nan=True)

    def _wants_a_target(self) -> bool:
        patience = self.settings.target.restart_after or math.inf
        return self.result.state is State.IDLE or self._lost_for >= patience

    def _start_configured(self) -> None:
        self._configured_is_due = False
        target = self.settings.target
        if target.box:
            self.set_target(Box(*target.box))
        else:
            self.set_point(*target.point)

    def _start_nearest(self, frame: DepthFrame) -> None:
        if boxes := self._finder.look(frame):
            with contextlib.suppress(TargetError):  # nobody asked for this box, so look again
                self._start(_Request(lambda _: boxes[0]))
        if self.result.state is State.IDLE:
            self._go_idle(self._finder.waiting_for)

    def _request(self, request: _Request) -> Result | None:
        if self._can_serve(request):
            self._start(request)
            self._pending = None
        elif not (self._pending and self._pending.stamp and request.may_keep_id):
            # Else a detector that is always ahead of the depth would never see a box applied.
            self._pending = request
        self._configured_is_due = False  # the latest choice stands
        return None if self._pending else self.result

    def _can_serve(self, request: _Request) -> bool:
        newest = self._history.newest_stamp
        if newest is None:
            return False
        # A stamp far ahead is from another clock; serving it gets it refused, with the reason.
        return not (request.stamp and SAME_MOMENT < request.stamp - newest <= MAX_LEAD)

    def _start(self, request: _Request) -> None:
        """Start on the request's frame, then catch up with the frames that came since."""
        first, *later = self._history.since(request.stamp)
        if self.unit_fault and not first.has_readings:
            raise TargetError(self.unit_fault)
        box = request.locate(first)
        result = self._tracker.start(first, box)
        tracked = self._history.box_on(first)
        agrees = request.may_keep_id and tracked and tracked.iou(box) >= SAME_OBJECT
        track_id = self.result.track_id if agrees else str(next(self._ids))
        if not agrees:
            self._history.forget_boxes()
        self._lost_for = 0.0
        self._record(first, result, track_id)
        for frame in later:
            self._record(frame, self._tracker.update(frame), track_id)

    def _record(self, frame: DepthFrame, result: Result, track_id: str) -> None:
        self.result = replace(result, track_id=track_id)
        self._history.note_box(frame, result.box)

    def _start_over(self, reason: str) -> None:
        """The old box would be on whatever happens to be there now."""
        self._history.clear()
        self._pending = None
        self._finder.reset()
        self._go_idle(reason)

    def _go_idle(self, reason: str) -> None:
        self._tracker.reset()
        self._history.forget_boxes()
        self.result = Result(State.IDLE, reason=reason)


def _aged(estimate: Estimate, seconds: float, max_speed: float) -> Estimate:
    """Where it was, with no velocity, and in bounds that have grown by what it could have run."""
    reach = max_speed * seconds
    variances = np.repeat([reach**2, max_speed**2], 3) / 3  # uniform within ± each
    return replace(
        estimate,
        velocity=(0.0, 0.0, 0.0),
        covariance=estimate.covariance + np.diag(variances),
        unseen=estimate.unseen + seconds,
        lower=tuple(np.subtract(estimate.lower, reach).tolist()),
        upper=tuple(np.add(estimate.upper, reach).tolist()),
    )
