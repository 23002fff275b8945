"""Publish any source as a camera would, without losing a frame on the way to the tracker."""

from __future__ import annotations

import argparse
import os
import re
import time
from collections import deque

from ament_index_python import get_package_share_path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.utilities import remove_ros_args
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from depth_tracker_ros.msg import TrackerStatus

from ..core.errors import FrameError, SourceError
from ..core.frame import DepthFrame
from ..core.pairing import MAX_WAIT
from ..core.settings import DECLARATIONS, Settings
from ..core.settings.files import NODE_NAME
from ..core.transforms import Transform
from ..core.units import SECOND
from ..messages.depth import camera_info_message, camera_info_topic_for, image_message
from ..messages.header import header_message, nanoseconds
from ..messages.transforms import TF, TF_STATIC, tf_message
from ..pipeline.readings import unit_fault
from ..pipeline.timeline import Event, Timeline
from ..sources import Entry, Source, TfEntry, open_source
from ..sources.placing import place, tap_transforms
from . import tf
from .interfaces import new_message
from .launching.plan import PACKAGE, large_image_profile
from .launching.replay import RATE
from .log import QuietLog
from .playback import SETTLE, PlaybackNode, run_playback

# Frames that may await the tracker's answer. Even `input.queue: latest` holds this many, so a slow
# tracker slows the playback and skips nothing.
WINDOW = 2
PATIENCE = 10.0  # s without an answer, after which none is expected
MAX_HASTE = 0.05  # s; more time than this, once lost, is not made up in a rush
TIMEOUT = Settings().input.timeout
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TARGET_FRAME = re.compile(rf"(^|/){NODE_NAME}/target_\d+$")  # an earlier run's result


class Player(PlaybackNode):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__("player")
        self._options = options
        self._log = QuietLog(self)
        self._timeline = Timeline()  # tells which frames the tracker will answer
        self._unanswered: deque[int] = deque()  # stamps
        self._static: dict[str, Transform] = {}  # by child
        self._published = 0

    def run(self) -> None:
        options = self._options
        self._rate = RATE.checked("rate", options.rate)
        scale = DECLARATIONS["input.depth_scale"].checked("--depth-scale", options.depth_scale)
        source = open_source(options.source, options.topic, depth_scale=scale)
        self._is_unit_stated = bool(source.stated_scale)
        for note in source.notes:
            self._log.warning(note)
        self._topic = self.resolve_topic_name(Settings().depth_topic)
        self._images = self.create_publisher(Image, self._topic, 10)
        self._infos = self.create_publisher(CameraInfo, camera_info_topic_for(self._topic), 10)
        if source.has_tf:
            self._tf_static = self.create_publisher(TFMessage, TF_STATIC, LATCHED)
        if source.has_moving_tf:
            self._tf = self.create_publisher(TFMessage, TF, tf.QUEUE)
        self._play(source)
        while options.loop:
            self._play(source)
        self.get_logger().info(f"Played {self._published} frames of {source.name}")

    def on_status(self, status: TrackerStatus) -> None:
        stamp = nanoseconds(status.header.stamp)
        # A status for none of our frames is the watchdog's, so the tracker has nothing left to do.
        while self._unanswered and self._unanswered.popleft() != stamp:
            pass

    def _play(self, source: Source) -> None:
        """Each image follows the transforms that it would have waited for, and no others.

        So it gets the pose that it gets offline, at any rate and on any machine.
        """
        self._origin: float | None = None  # the steady time at which the recording's was zero
        transforms: deque[TfEntry] = deque()
        recording = tap_transforms(source.recording_for_ros(), transforms.append)
        try:
            for entry in place(recording, self._options.world_frame, source.has_moving_tf):
                try:
                    self._play_image(entry, entry.read(), transforms)
                except FrameError as error:
                    self._log.warning(f"Skipped a frame of {source.name}: {error}")
        finally:  # a damaged recording ends in an error, and its last whole frames still count
            self._wait_for_answers(leaving=0)
        if self._origin is None:
            raise SourceError(f"{source.name} has no usable frame; see `depth-tracker info`")
        while transforms:
            self._publish_transforms(transforms.popleft())

    def _play_image(self, entry: Entry, frame: DepthFrame, transforms: deque[TfEntry]) -> None:
        header = header_message(new_message, entry.stamp, entry.frame_id)
        # The tracker is not told the unit, and would doubt millimetres that are all far away.
        in_metres = self._is_unit_stated and unit_fault(frame)
        image = image_message(new_message, header, frame.metres() if in_metres else frame.depth)
        info = camera_info_message(new_message, header, frame.camera) if frame.camera else None
        self._make_room(info)
        while transforms and transforms[0].time <= entry.time + MAX_WAIT:
            if self._origin is not None:
                self._sleep_until(min(transforms[0].time, entry.time))
            self._publish_transforms(transforms.popleft())
        self._sleep_until(entry.time)

        if info:
            self._infos.publish(info)
        self._images.publish(image)
        self._published += 1
        tick = self._timeline.advance(frame, entry.frame_id, entry.time / SECOND, TIMEOUT)
        if tick.event not in (Event.REPEAT, Event.OTHER_CAMERA):
            self._unanswered.append(entry.stamp)
        if entry.placement.may_come:  # its pose came too late, and must do so again
            self._wait_for_answers(leaving=0)

    def _sleep_until(self, recorded: int) -> None:
        due = recorded / SECOND / self._rate
        if self._origin is None:
            self._origin = time.monotonic() - due
        wait = self._origin + due - time.monotonic()
        self.sleep(wait)
        self._origin -= min(wait + MAX_HASTE, 0)

    def _publish_transforms(self, entry: TfEntry) -> None:
        kept = [each for each in entry.transforms if not TARGET_FRAME.search(each.child)]
        if entry.is_static:  # a late listener gets only the last message
            self._static.update((each.child, each) for each in kept)
            self._tf_static.publish(tf_message(new_message, self._static.values()))
        elif kept:
            self._tf.publish(tf_message(new_message, kept))

    def _make_room(self, info: CameraInfo | None) -> None:
        """Wait until a tracker listens and is ready for one more frame."""
        self._wait_for_answers(leaving=WINDOW - 1)
        if not (self.status_topic and self.find_tracker(self._topic)):
            self.wait_for_tracker(self._topic)
            if info:  # ahead of time, since two topics keep no order between them
                self._infos.publish(info)
                self.sleep(SETTLE)

    def _wait_for_answers(self, leaving: int) -> None:
        if not self.wait_until(lambda: len(self._unanswered) <= leaving, PATIENCE):
            self._log.warning("The tracker did not answer the last frames; see its log")
            self._unanswered.clear()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=f"Publish a recording on {Settings().depth_topic} (remappable), with its "
        "camera_info and TF, as soon as a tracker listens."
    )
    parser.add_argument("source", help="a bag, a folder of images or a built-in scene")
    parser.add_argument("--topic", help="the depth topic to read, if the bag has several")
    parser.add_argument("--rate", default=RATE.default, help=RATE.help)
    parser.add_argument("--loop", action="store_true", help="start again at the end")
    parser.add_argument("--world-frame", default=Settings().world_frame, help="the tracker's")
    parser.add_argument("--depth-scale", default=0, help="in place of input.depth_scale")
    options = parser.parse_args(remove_ros_args()[1:])
    os.environ.update(large_image_profile(get_package_share_path(PACKAGE), os.environ))
    return run_playback(lambda: Player(options))
