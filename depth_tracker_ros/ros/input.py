"""Depth frames in, and the reason when none come."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ..core.camera import Camera
from ..core.errors import FrameError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..core.transforms import Placement
from ..messages.depth import (
    COMPRESSED_IMAGE,
    IMAGE,
    camera_info_topic_for,
    decode_camera,
    decode_frame,
)
from ..messages.header import seconds
from .backlog import Arrival
from .flow import Flow
from .inbox import Inbox
from .interfaces import message_class
from .log import QuietLog
from .subscription import MatchedSubscription

INFO_QUEUE = 10


class DepthInput:
    """Subscribes for as long as the node is active. `on_frame` may raise `FrameError`."""

    def __init__(
        self, node: Node, settings: Settings, on_frame: Callable[[Header, DepthFrame], None]
    ) -> None:
        self.topic = node.resolve_topic_name(settings.depth_topic)
        self.flow = Flow()
        self.header: Header | None = None  # of the newest image
        self.placement = Placement()  # of the newest image
        self.fault = ""  # of the newest image that was unusable
        self.silence = 0.0  # s since the last usable frame
        self._node = node
        self._log = QuietLog(node)
        self._on_frame = on_frame
        self._camera: Camera | None = None
        self._faulty_since_usable = False
        self._keeps_all = settings.input.queue == "all"
        is_compressed = self.topic.endswith(("/compressedDepth", "/compressed"))
        self._type = COMPRESSED_IMAGE if is_compressed else IMAGE

        info_topic = settings.camera_info_topic or camera_info_topic_for(self.topic)
        # Read with each image, which saves waking the executor a second time.
        self._infos = MatchedSubscription(
            node, CameraInfo, info_topic, None, depth=INFO_QUEUE, durability="auto"
        )
        self._inbox = Inbox(
            node, settings, message_class(self._type), self._track, lambda: self.flow.cost
        )
        self.images, self.backlog = self._inbox.images, self._inbox.backlog

    @property
    def is_lossless(self) -> bool:
        """Then a gap in the stamps is the recording's own."""
        return (
            self._keeps_all and self.images.reliability == "reliable" and not self.backlog.overflow
        )

    def tick(self, period: float) -> None:
        # Ticks are counted, not timed: while the node was busy, frames may have been waiting.
        self.silence += period
        self._read_infos()
        self._infos.match()
        self._inbox.tick()

    def close(self) -> None:
        self._infos.close()
        self._inbox.close()

    def why_silent(self) -> str:
        """Why no usable frame comes, with the remedy."""
        types = {publisher.topic_type for publisher in self.images.publishers}
        if types and self._faulty_since_usable:
            return f"no usable image on {self.topic}: {self.fault}"
        if not types:
            cause = "nothing publishes it; start the camera, or set depth_topic"
        elif self._type not in types:
            cause = f"it carries {min(types)}, not {self._type}; set depth_topic"
        elif self.images.reliability == "reliable" and self.images.has_best_effort_publisher:
            cause = "its publisher is best effort; set input.reliability to auto"
        else:
            cause = "its publisher is silent, or every frame is lost; check the camera and its DDS"
        images = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if {IMAGE, COMPRESSED_IMAGE} & set(types)
            and not name.endswith("/debug_image")
            and self._node.count_publishers(name)
        ]
        return f"no image on {self.topic}: {cause}. Image topics: {', '.join(images) or 'none'}"

    def _read_infos(self) -> None:
        for info in self._infos.take_waiting():
            self._camera = decode_camera(info, self.topic)
            self.flow.note_info(seconds(info.header.stamp))

    def _track(self, waiting: Arrival) -> None:
        arrival = time.monotonic()
        image, _, placement = waiting
        self.header, self.placement = image.header, placement
        self._read_infos()
        try:
            frame = decode_frame(image, self._camera)
            if placement.up is not None:
                frame = replace(frame, pose=placement.pose, up=placement.up)
            self._on_frame(image.header, frame)
        except FrameError as error:
            self.flow.unusable += 1
            self.fault = str(error)
            self._faulty_since_usable = True
            self._log.warning(f"Skipped an image on {self.topic}: {error}")
        else:
            self.silence = 0.0
            self._faulty_since_usable = False
        self.flow.note_image(seconds(image.header.stamp), arrival, time.monotonic() - arrival)
