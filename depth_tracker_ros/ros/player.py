"""Publish any source as a camera would, without losing a frame on the way to the tracker."""

from __future__ import annotations

import argparse
import os
import time
from collections import deque

from ament_index_python import get_package_share_path
from rclpy.utilities import remove_ros_args
from sensor_msgs.msg import CameraInfo, Image

from depth_tracker_ros.msg import TrackerStatus

from ..core.errors import FrameError, SourceError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..messages.depth import camera_info_message, camera_info_topic_for, image_message
from ..messages.header import SECOND, header_message, nanoseconds
from ..sources import Entry, Source, open_source
from .interfaces import new_message
from .launching.plan import PACKAGE, large_image_profile
from .launching.replay import RATE
from .log import QuietLog
from .playback import SETTLE, PlaybackNode, run_playback

# Frames that may await the tracker's answer. Even `input.queue: latest` holds this many, so a slow
# tracker slows the playback and skips nothing.
WINDOW = 2
PATIENCE = 10.0  # s without an answer, after which none is expected


class Player(PlaybackNode):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__("player")
        self._options = options
        self._log = QuietLog(self)
        self._unanswered: deque[int] = deque()  # stamps
        self._published = 0

    def run(self) -> None:
        rate = RATE.checked("rate", self._options.rate)
        source = open_source(self._options.source, self._options.topic)
        for note in source.notes:
            self._log.warning(note)
        self._topic = self.resolve_topic_name(Settings().depth_topic)
        self._images = self.create_publisher(Image, self._topic, 10)
        self._infos = self.create_publisher(CameraInfo, camera_info_topic_for(self._topic), 10)
        self._play(source, rate)
        while self._options.loop:
            self._play(source, rate)
        self.get_logger().info(f"Played {self._published} frames of {source.name}")

    def on_status(self, status: TrackerStatus) -> None:
        stamp = nanoseconds(status.header.stamp)
        # A status for none of our frames is the watchdog's, so the tracker has nothing left to do.
        while self._unanswered and self._unanswered.popleft() != stamp:
            pass

    def _play(self, source: Source, rate: float) -> None:
        origin = None  # the steady time at which the recording's own time was zero
        try:
            for entry in source.recording_for_ros():
                if not isinstance(entry, Entry):
                    continue
                try:
                    image, info = _messages(entry, entry.read())
                except FrameError as error:
                    self._log.warning(f"Skipped a frame of {source.name}: {error}")
                    continue
                self._make_room(info)
                due = entry.time / SECOND / rate
                origin = time.monotonic() - due if origin is None else origin
                wait = origin + due - time.monotonic()
                self.sleep(wait)
                origin -= min(wait, 0)  # time that was lost is not made up in a rush
                self._publish(image, info)
        finally:  # a damaged recording ends in an error, and its last whole frames still count
            self._wait_for_answers(leaving=0)
        if origin is None:
            raise SourceError(f"{source.name} has no usable frame; see `depth-tracker info`")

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

    def _publish(self, image: Image, info: CameraInfo | None) -> None:
        if info:
            self._infos.publish(info)
        self._images.publish(image)
        self._unanswered.append(nanoseconds(image.header.stamp))
        self._published += 1


def _messages(entry: Entry, frame: DepthFrame) -> tuple[Image, CameraInfo | None]:
    header = header_message(new_message, entry.stamp, entry.frame_id)
    info = camera_info_message(new_message, header, frame.camera) if frame.camera else None
    return image_message(new_message, header, frame.depth), info


def main() -> int:
    parser = argparse.ArgumentParser(
        description=f"Publish a recording on {Settings().depth_topic} (remappable), with its "
        "camera_info, as soon as a tracker listens."
    )
    parser.add_argument("source", help="a bag, a folder of images or a built-in scene")
    parser.add_argument("--topic", help="the depth topic to read, if the bag has several")
    parser.add_argument("--rate", default=RATE.default, help=RATE.help)
    parser.add_argument("--loop", action="store_true", help="start again at the end")
    options = parser.parse_args(remove_ros_args()[1:])
    os.environ.update(large_image_profile(get_package_share_path(PACKAGE), os.environ))
    return run_playback(lambda: Player(options))
