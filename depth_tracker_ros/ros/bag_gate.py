"""Run a paused `ros2 bag play` no faster than the tracker, and exit once both have finished."""

from __future__ import annotations

import argparse
import time
from collections import deque
from typing import Any

from rclpy.qos import HistoryPolicy, QoSProfile
from rclpy.utilities import remove_ros_args
from rosbag2_interfaces.srv import Pause, Resume

from depth_tracker_ros.msg import TrackerStatus

from ..core.errors import SourceError
from ..messages.depth import image_type
from ..messages.header import nanoseconds
from . import backlog
from .interfaces import message_class
from .playback import SETTLE, PlaybackNode, run_playback

PLAYER = "rosbag2_player"
MAX_LEAD = 24  # images by which the player may lead, unless they fill a third of the backlog
QUIET = 3.0  # s; longer than any frame takes, so those that are unanswered were skipped


class BagGate(PlaybackNode):
    def __init__(self, depth_topic: str, images: int) -> None:
        super().__init__("bag_gate")
        self._topic = depth_topic
        self._listed, self._played = images, 0
        self._unanswered: deque[int] = deque()  # stamps
        self._answered: int | None = None  # the newest status's stamp
        self._lead = MAX_LEAD
        self._last_news = 0.0

    def run(self) -> None:
        everything = QoSProfile(history=HistoryPolicy.KEEP_ALL)
        image = message_class(image_type(self._topic))
        self.create_subscription(image, self._topic, self._on_image, everything)
        pause = self.create_client(Pause, f"{PLAYER}/pause")
        resume = self.create_client(Resume, f"{PLAYER}/resume")
        self.wait_until(lambda: resume.service_is_ready() and self.count_publishers(self._topic))
        self.wait_for_tracker(self._topic)
        self.insist(Resume, resume.srv_name)

        while resume.service_is_ready():
            if self.wait_until(lambda: len(self._unanswered) > self._lead, SETTLE):
                pause.call_async(Pause.Request())
                self._wait_for_answers(leaving=self._lead // 2)
                resume.call_async(Resume.Request())
        self.wait_until(lambda: self._played >= self._listed, QUIET)
        self._wait_for_answers(leaving=0)
        if self._played < self._listed:
            raise SourceError(
                f"only {self._played} of the {self._listed} images that the bag lists were played; "
                "copy it again, or try player:=builtin"
            )

    def on_status(self, status: TrackerStatus) -> None:
        self._answered = nanoseconds(status.header.stamp)
        self._settle()

    def _on_image(self, image: Any) -> None:
        self._played += 1
        self._lead = min(MAX_LEAD, backlog.MAX_BYTES // 3 // max(len(image.data), 1))
        self._unanswered.append(nanoseconds(image.header.stamp))
        self._last_news = time.monotonic()
        self._settle()  # two topics keep no order between them, so its answer may be in already

    def _settle(self) -> None:
        if self._answered in self._unanswered:
            while self._unanswered.popleft() != self._answered:
                pass
            self._answered, self._last_news = None, time.monotonic()

    def _wait_for_answers(self, leaving: int) -> None:
        self.wait_until(
            lambda: len(self._unanswered) <= leaving or time.monotonic() - self._last_news > QUIET
        )
        if len(self._unanswered) > leaving:
            self._unanswered.clear()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("depth_topic", help="the bag's topic that the tracker subscribes to")
    parser.add_argument("images", type=int, nargs="?", default=0, help="how many the bag lists")
    options = parser.parse_args(remove_ros_args()[1:])
    return run_playback(lambda: BagGate(options.depth_topic, options.images))
