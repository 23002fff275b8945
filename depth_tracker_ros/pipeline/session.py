"""The pipeline of both the node and the offline command: trackers, and how they get targets."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.beacon import Beacon
from ..core.box import Box
from ..core.detections import Detections
from ..core.errors import FrameError, TargetError
from ..core.frame import DepthFrame
from ..core.result import Result
from ..core.settings import Settings
from ..core.transforms import TransformTree
from ..selection import Finder, object_at
from .degraded import unseen, without_3d
from .detector import Detector
from .first_box import check_area
from .history import History
from .late import LateMessages, Waiting
from .mounting import MountCheck
from .readings import UnitCheck, refuse_raw_disparity
from .roster import Role, Roster
from .timeline import USUAL_PERIOD, Event, Tick, Timeline
from .tracker import NO_TARGET

PENDING = "the target is pending: it starts when its frame arrives"
REPEATED = "the camera repeats one image under one stamp; restart its driver"
SKIPPED = "skipped: "
MOST_CHOSEN = 64  # targets


class OtherCameraError(FrameError):
    """The frame is from a second camera, and says nothing of the track."""


@dataclass(frozen=True, eq=False)
class _Order:
    """A chosen target: how to find its box, and on which frame."""

    locate: Callable[[DepthFrame], Box]
    stamp: float = 0.0  # zero for the newest
    role: Role = Role.PRIMARY


class Session:
    """Chooses targets, gives each an id, and goes idle when the images are no longer the same film.

    An order returns its target's result on the newest frame, or None if it waits for its frame.
    It raises `TargetError` for a target that cannot be followed, and the tracks go on.
    """

    def __init__(self, settings: Settings, ids: Iterator[int] | None = None) -> None:
        self.settings = settings
        self._history = History()
        self._roster = Roster(settings, ids or itertools.count(1), self._history)
        self._detector = Detector(self._roster, self._history)
        self._late, self._finder = LateMessages(self._history), Finder(settings)
        self._timeline = Timeline()
        self._unit, self._mount = UnitCheck(), MountCheck()
        self.tick = Tick(Event.NEXT, USUAL_PERIOD)  # of the newest frame
        self.tf_fault = ""  # likewise
        self.knows_up = False  # likewise
        self.camera_pose: np.ndarray | None = None  # likewise, if the estimate is in the world
        self.refusals: list[str] = []  # likewise: why a box or a tag's position was not used
        self.tag_distances: list[float] = []  # likewise: m from the primary to the tag's positions
        self._scene_fault = ""  # likewise: why its unit cannot be right, whatever is followed
        self._arrival = 0.0  # s, of the newest frame that was tracked
        self._origin: DepthFrame | None = None  # where the configured target started
        self._pending: list[_Order] = []
        self._configured_is_due = bool(settings.target.box or settings.target.point)
        self._roster.clear(PENDING if self._configured_is_due else NO_TARGET)

    @property
    def results(self) -> list[Result]:
        """The newest: the primary target's, or an idle one if there is none, then the others'."""
        results = self._roster.results
        if fault := self.unit_fault or (self._mount.fault if self._mount.has_wrong_axes else ""):
            return [without_3d(result, fault) for result in results]
        if self._timeline.is_guessing:
            results = [replace(result, estimate=None) for result in results]
        if self.tf_fault and self.camera_pose is None:
            reason = f"no position in {self.settings.world_frame}: {self.tf_fault}"
            results = [replace(result, reason=result.reason or reason) for result in results]
        return results

    @property
    def result(self) -> Result:
        return self.results[0]

    @property
    def unit_fault(self) -> str:
        return self._scene_fault or self._unit.size_fault(
            self._roster.results, self.settings.target
        )

    @property
    def pose_jumps(self) -> int:
        """Since there have been tracks."""
        return self._roster.targets.pose_jumps

    @property
    def endings(self) -> Iterable[tuple[str, str]]:
        """The ids of the last tracks to end, and why each did."""
        return self._roster.endings

    def process(
        self,
        frame: DepthFrame,
        frame_id: str = "",
        arrival: float | None = None,
        tf_fault: str = "",
    ) -> Result:
        """Track one frame, which came or was recorded at `arrival` seconds, and return `result`.

        A repeated frame changes nothing, and is skipped once that has lasted `input.timeout`.
        `FrameError`: the frame was skipped. `TargetError`: a target that waited for this frame was
        refused and is dropped; the frame was still tracked, and `results` holds the outcome.
        """
        self.refusals, self.tag_distances = [], []
        if self.settings.input.check_disparity:
            refuse_raw_disparity(frame)
        if not self._is_new(frame, frame_id, arrival):
            return self.result
        self._arrival = arrival or 0.0
        self._hear(arrival)

        self._scene_fault = self._unit.fault(frame, is_stated=bool(self.settings.input.depth_scale))
        tidy = self._tidied(frame, frame_id)
        self.camera_pose, self.knows_up, jumps = tidy.pose, tidy.up is not None, self.pose_jumps
        self._history.add(tidy, frame.stamp, self.settings.input.history)
        self._roster.step(tidy, self.tick.elapsed)
        self.tf_fault = self._mount.fault or tf_fault
        if self.pose_jumps > jumps and not self.tf_fault:
            self.tf_fault = (
                f"the pose in {self.settings.world_frame} jumped, as when odometry is reset"
            )

        try:
            self._choose_targets(frame, tidy)
        except TargetError as error:
            self._roster.idle_reason = str(error)
            raise
        self._hear(arrival)  # of this very frame
        return self.result

    def results_after(self, silence: float, reason: str) -> list[Result]:
        """What can be said after `silence` seconds with no frame. It changes nothing."""
        speed = self.settings.target.max_speed
        return [unseen(result, silence, speed, reason) for result in self.results]

    def results_on_skipping(self, fault: FrameError, arrival: float) -> list[Result]:
        """Likewise for an unusable frame of a recording, in which every frame has its rows."""
        reason, silence = f"{SKIPPED}{fault}", max(arrival - self._arrival, 0)
        return [replace(result, reason=reason) for result in self.results_after(silence, reason)]

    def set_target(self, box: Box, stamp: float = 0.0) -> Result | None:
        """Follow `box` as the primary. It was drawn on the frame of this stamp, or the newest."""
        check_area(box)
        return self._order(_Order(lambda _: box, stamp))

    def set_point(self, x: float, y: float) -> Result | None:
        """The same for the object under a pixel of the newest frame."""
        top, kind = self.settings.target.top, self.settings.target.sought
        return self._order(_Order(lambda frame: object_at(frame, x, y, top, kind)))

    def add_target(self, box: Box, stamp: float = 0.0) -> Result | None:
        """Follow `box` beside the others."""
        check_area(box)
        followed = sum(bool(result.track_id) for result in self.results)
        if followed + len(self._pending) >= MOST_CHOSEN:
            raise TargetError(f"{MOST_CHOSEN} targets are the limit; remove one first")
        return self._order(_Order(lambda _: box, stamp, Role.FURTHER))

    def select_target(self, track_id: str) -> None:
        self._roster.select(track_id)
        self._withdraw_primary()

    def remove_target(self, track_id: str) -> None:
        self._roster.remove(track_id)

    def clear_target(self) -> None:
        """End every track."""
        self._pending.clear()
        self._configured_is_due = False
        self._forget_messages()
        self._roster.clear(NO_TARGET, ending="it was cleared")

    def offer(
        self,
        message: Detections | Beacon,
        tf: TransformTree | None = None,
        arrival: float | None = None,
    ) -> None:
        """A detector's boxes or a tag's position, weighed before the next frame to arrive."""
        self._late.waiting.append(Waiting(message, tf or TransformTree(), arrival))

    def pause(self) -> None:
        """Frames stop for a while, so a box that comes now must wait for a fresh one."""
        self._history.clear()
        self._forget_messages()

    def apply(self, settings: Settings) -> None:
        """Take over the settings that may change while a track runs."""
        self._roster.apply(settings)
        self._finder.settings = settings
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
                self._origin, self._unit, self._mount = None, UnitCheck(), MountCheck()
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

    def _tidied(self, frame: DepthFrame, frame_id: str) -> DepthFrame:
        """The frame on a clock that only rises, and without what cannot be trusted."""
        if self._scene_fault:
            frame = replace(frame, camera=None)
        self._mount.check(frame, frame_id, self.tick.elapsed)
        if self._mount.fault:
            frame = replace(frame, pose=None, up=None)
        if self.tick.event is Event.CLOCK_SET and frame.pose is not None:
            frame = replace(frame, pose=None)  # it was looked up under a stamp that may be wrong
        time = self._timeline.time
        return frame if time == frame.stamp else replace(frame, stamp=time)

    def _hear(self, arrival: float | None) -> None:
        for message, tf, _ in self._late.due(arrival, self.settings.input.history):
            try:
                if isinstance(message, Beacon):
                    self._locate(message, tf)
                else:
                    self._detector.weigh(message, self._timeline.frame_id, tf)
            except TargetError as error:
                what = "the tag's position" if isinstance(message, Beacon) else "a box"
                self.refusals.append(f"{what} was refused: {error}")
        if self.refusals:
            self._roster.idle_reason = self.refusals[-1]

    def _locate(self, beacon: Beacon, tf: TransformTree) -> None:
        if not self.settings.is_sparse:
            raise TargetError(f"{self.settings.method} cannot use a tag; set method to sparse")
        if primary := self._roster.primary:
            frame, stamp = self._history.nearest(beacon.stamp)
            beacon = beacon.seen_from(self._timeline.frame_id, stamp, tf)
            primary.hindsight.locate(frame, beacon)
            if position := primary.result.position:
                self.tag_distances.append(beacon.distance(position, frame.up))

    def _forget_messages(self) -> None:
        self._late.waiting.clear()
        self._detector.forget()

    def _choose_targets(self, frame: DepthFrame, tidy: DepthFrame) -> None:
        if self._configured_is_due and not self._origin and frame.has_readings:
            self._origin = frame
        if self._configured_is_due and (frame is self._origin or self._is_origin(frame)):
            self._start_configured()
        for order in list(self._pending) if frame.has_readings else ():
            if self._history.has_reached(order.stamp):
                self._pending.remove(order)
                self._start(order)
        is_awaited = self._pending or (self._configured_is_due and not self._origin)
        if self.settings.target.nearest and self._roster.has_room and not is_awaited:
            self._start_found(tidy)

    def _is_origin(self, frame: DepthFrame) -> bool:
        if not self._origin or frame.stamp != self._origin.stamp:
            return False
        # Zero may be an unfilled stamp, so only the pixels can say that it is the same moment.
        return bool(frame.stamp) or np.array_equal(frame.depth, self._origin.depth, equal_nan=True)

    def _start_configured(self) -> None:
        self._configured_is_due = False
        target = self.settings.target
        if target.box:
            self.set_target(Box(*target.box))
        else:
            self.set_point(*target.point)

    def _start_found(self, frame: DepthFrame) -> None:
        for box in self._finder.look(frame, list(self._roster.targets.boxes.values())):
            if self._roster.has_room:
                with contextlib.suppress(TargetError):  # nobody asked for this box, so look again
                    self._roster.start([frame], box, Role.AUTOMATIC)
        self._roster.idle_reason = self._finder.waiting_for

    def _order(self, order: _Order) -> Result | None:
        result = self._start(order) if self._history.has_reached(order.stamp) else None
        if order.role is Role.PRIMARY:
            self._withdraw_primary()
        if not result:
            self._pending.append(order)
        return result

    def _withdraw_primary(self) -> None:
        """The latest choice stands."""
        self._pending = [order for order in self._pending if order.role is not Role.PRIMARY]
        self._configured_is_due = False

    def _start(self, order: _Order) -> Result:
        frames = self._history.since(order.stamp)
        if self.unit_fault and not frames[0].has_readings:
            raise TargetError(self.unit_fault)
        target = self._roster.start(frames, order.locate(frames[0]), order.role)
        assert target  # only an automatic start can come to nothing
        return target.result

    def _start_over(self, reason: str) -> None:
        """The old boxes would be on whatever happens to be there now."""
        self._history.clear()
        self._pending.clear()
        self._finder.reset()
        self._forget_messages()
        self._roster.clear(reason)
