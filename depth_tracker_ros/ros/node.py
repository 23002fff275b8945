"""The lifecycle node: it converts a message, calls the pipeline once, and publishes."""

from __future__ import annotations

import itertools
import os
from contextlib import ExitStack, closing

import cv2
from ament_index_python import get_package_share_path
from rclpy.clock import Clock, ClockType
from std_msgs.msg import Header

from ..core.errors import FrameError, TargetError
from ..core.frame import DepthFrame
from ..core.result import Result
from ..core.settings import Settings
from ..pipeline.events import Events
from ..pipeline.session import REPEATED, Session
from ..pipeline.timeline import Event, Tick
from .backlog import Arrival
from .detector import DetectorInput
from .health import Health
from .input import DepthInput
from .launching.plan import PACKAGE, large_image_profile
from .lifecycle import SturdyLifecycleNode, run
from .log import QuietLog
from .output import Output
from .parameters import Parameters
from .subscription import check_topic
from .targets import TargetInput

TICKS_A_SECOND = 4


class TrackerNode(SturdyLifecycleNode):
    def __init__(self) -> None:
        super().__init__("depth_tracker")
        self._log = QuietLog(self)
        self._ids = itertools.count(1)  # outlives a cleanup, so that no id is used twice
        self._settings = Parameters(self, on_change=self._apply)
        if self._settings.autostart:
            self.start()

    def configure(self, undo: ExitStack) -> None:
        settings = self._settings.lock()
        undo.callback(self._settings.unlock)
        check_topic(self, "depth_topic", settings.depth_topic)
        if settings.camera_info_topic:
            check_topic(self, "camera_info_topic", settings.camera_info_topic)
        if topic := settings.detector.camera_info_topic:
            check_topic(self, "detector.camera_info_topic", topic)
        self._session = Session(settings, self._ids)
        self._apply(settings)
        self._events = Events()
        self._output = undo.enter_context(closing(Output(self, settings)))
        self._health = undo.enter_context(closing(Health(self, self._session)))
        self._targets = undo.enter_context(closing(TargetInput(self, self._session)))

    def activate(self, undo: ExitStack) -> None:
        undo.callback(self._session.pause)
        self._targets.listen()
        undo.callback(self._targets.stop_listening)
        self._input = undo.enter_context(
            closing(DepthInput(self, self._session.settings, self._on_frame, self._on_counted))
        )
        self._detector = undo.enter_context(
            closing(DetectorInput(self, self._session, self._input.tf_tree))
        )
        self._ticks = 0
        # Steady, because simulated time stands still when the simulator does.
        timer = self.create_timer(
            1 / TICKS_A_SECOND, self._on_tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        undo.callback(self.destroy_timer, timer)
        self.get_logger().info(f"Listening to {self._input.topic}")

    def _apply(self, settings: Settings) -> None:
        self._session.apply(settings)
        if settings.warning:
            self._log.warning(settings.warning)

    def _on_frame(self, arrival: Arrival, frame: DepthFrame) -> Tick:
        session, header = self._session, arrival.image.header
        try:
            session.process(frame, header.frame_id, arrival.time, arrival.placement.fault)
        except TargetError as error:
            self._log.warning(f"Refused a target: {error}")
        for refusal in session.refusals:
            self._log.warning(f"Ignored an input: {refusal}")
        if session.tick.event is Event.REPEAT:
            raise FrameError(REPEATED)
        results = session.results
        self._publish(header, results)
        elapsed, timeout = session.tick.elapsed, session.settings.input.timeout
        events = self._events.after(results, elapsed, timeout, session.endings)
        self._output.publish_events(header, events)
        self._output.publish_follow_pose(header, results[0], session.settings, self._input.tf_tree)
        self._output.publish_debug_image(header, frame, results)
        return session.tick

    def _on_counted(self) -> None:
        self._health.note(self._session.result, self._input)

    def _publish(self, header: Header, results: list[Result]) -> None:
        self._output.publish(header, results, self._session.settings, self._session.camera_pose)

    def _on_tick(self) -> None:
        was_silent = self._is_silent()
        self._input.tick(1 / TICKS_A_SECOND)
        self._targets.tick()
        self._detector.tick()
        is_silent = self._is_silent()
        self._ticks = 0 if is_silent and not was_silent else (self._ticks + 1) % TICKS_A_SECOND
        if self._ticks:
            return
        if is_silent:
            self._report_silence()
        else:
            self._health.report(self._session.result, self._input)

    def _is_silent(self) -> bool:
        settings, source = self._session.settings.input, self._input
        may_pause = settings.replay_rate and not source.is_faulty
        return source.silence > settings.timeout and not may_pause

    def _report_silence(self) -> None:
        """The tracks are kept, and go on when the frames do."""
        reason = self._input.why_silent()
        results = self._session.results_after(self._input.silence, reason)
        if last := self._input.header:
            now = self.get_clock().now()
            header = Header(
                stamp=now.to_msg() if now.nanoseconds else last.stamp, frame_id=last.frame_id
            )
            self._publish(header, results)
        self._health.report(results[0], self._input, silence=reason)


def main() -> None:
    cv2.setNumThreads(1)  # the images are small: more threads only spin, and stall on a busy host
    # In less shared memory, a debug image overwrites results, which are then resent seconds later.
    os.environ.update(large_image_profile(get_package_share_path(PACKAGE), os.environ))
    run(TrackerNode)
