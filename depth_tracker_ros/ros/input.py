"""Depth frames in, and the reason when none come."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ..core.errors import FrameError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..core.units import rescale
from ..messages.depth import (
    COMPRESSED_IMAGE,
    IMAGE,
    Calibrations,
    camera_info_topic_for,
    decode_depth,
    image_type,
)
from ..messages.header import seconds
from ..pipeline.session import OtherCameraError
from ..pipeline.timeline import Tick
from .backlog import Arrival
from .flow import Flow
from .inbox import Inbox
from .interfaces import message_class
from .log import QuietLog
from .middleware import loss_remedy
from .subscription import MatchedSubscription

INFO_QUEUE = 10


class DepthInput:
    """Subscribes for as long as the node is active.

    `on_frame` may raise `FrameError`. If it does not, `on_counted` follows, once that frame is in
    this input's figures.
    """

    def __init__(
        self,
        node: Node,
        settings: Settings,
        on_frame: Callable[[Arrival, DepthFrame], Tick],
        on_counted: Callable[[], None],
    ) -> None:
        self.topic = node.resolve_topic_name(settings.depth_topic)
        self.middleware = get_rmw_implementation_identifier()
        self.flow = Flow()
        self.header: Header | None = None  # of the followed camera's newest image
        self.fault = ""  # of the newest image that was unusable
        self.is_faulty = False  # only such images have come since the last usable one
        self.silence = 0.0  # s since the last usable frame
        self._node = node
        self._log = QuietLog(node)
        self._on_frame = on_frame
        self._on_counted = on_counted
        self._calibrations = Calibrations(self.topic)
        self._scale = settings.input.depth_scale
        self._keeps_all = settings.input.queue == "all"
        self._type = image_type(self.topic)

        info_topic = settings.camera_info_topic or camera_info_topic_for(self.topic)
        # Read with each image, which saves waking the executor a second time.
        self._infos = MatchedSubscription(
            node, CameraInfo, info_topic, None, depth=INFO_QUEUE, durability="auto"
        )
        self._inbox = Inbox(
            node, settings, message_class(self._type), self._track, lambda: self.flow.cost
        )
        self.images, self.backlog = self._inbox.images, self._inbox.backlog
        self.tf_tree = self._inbox.tf_tree

    @property
    def is_lossless(self) -> bool:
        """Then a gap in the stamps is the recording's own."""
        return (
            self._keeps_all and self.images.reliability == "reliable" and not self.backlog.overflow
        )

    @property
    def loss_remedy(self) -> str:
        return loss_remedy(self.middleware, self.images.reliability == "best_effort")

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
        types = self.images.types
        if types and self.is_faulty:
            return f"no usable image on {self.topic}: {self.fault}"
        if not types:
            cause = "nothing publishes it; start the camera, or set depth_topic"
        elif self._type not in types:
            cause = f"it carries {min(types)}, not {self._type}; set depth_topic"
        elif self.images.reliability == "reliable" and self.images.has_best_effort_publisher:
            cause = "its publisher is best effort; set input.reliability to auto"
        else:
            cause = f"its publisher is silent, or every frame is lost ({self.loss_remedy})"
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
            self._calibrations.add(info)
            if self.header is None or info.header.frame_id == self.header.frame_id:
                self.flow.note_info(seconds(info.header.stamp))

    def _track(self, arrival: Arrival) -> None:
        start, header = time.monotonic(), arrival.image.header
        self._read_infos()
        try:
            tick = self._on_frame(arrival, self._decode(arrival))
        except FrameError as error:
            self.flow.note_unusable()
            self.fault = str(error)
            self._log.warning(f"Skipped an image on {self.topic}: {error}")
            if not isinstance(error, OtherCameraError):
                self.header, self.is_faulty = header, True
        else:
            self.flow.note_frame(tick, start, time.monotonic() - start)
            self.header, self.is_faulty, self.silence = header, False, 0.0
            self._on_counted()

    def _decode(self, arrival: Arrival) -> DepthFrame:
        image, _, placement = arrival
        return DepthFrame(
            rescale(decode_depth(image), self._scale),
            seconds(image.header.stamp),
            self._calibrations.of(image.header.frame_id),
            placement.pose,
            placement.up,
        )
