"""A detector's boxes in, with the calibration of its camera."""

from __future__ import annotations

import time

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2D, Detection2DArray

from ..core.transforms import TransformTree
from ..messages.detections import DETECTION, DETECTION_ARRAY, decode_detections
from ..pipeline.session import Session
from .interfaces import message_class
from .log import QuietLog
from .subscription import MatchedSubscription

TYPES = {"~/target": DETECTION, "~/candidates": DETECTION_ARRAY}
QUEUE = 10  # messages


class DetectorInput:
    """Subscribes for as long as the node is active: a box that waited would be stale."""

    def __init__(self, node: Node, session: Session, tf: TransformTree) -> None:
        self._session, self._tf = session, tf
        self._log = QuietLog(node)
        self._boxes = {
            topic: MatchedSubscription(
                node,
                message_class(type_name),
                node.resolve_topic_name(topic),
                self._on_boxes,
                depth=QUEUE,
            )
            for topic, type_name in TYPES.items()
        }
        self._info: CameraInfo | None = None
        self._infos: MatchedSubscription | None = None
        if topic := session.settings.detector.camera_info_topic:
            self._infos = MatchedSubscription(
                node, CameraInfo, topic, None, depth=1, durability="auto"
            )

    def tick(self) -> None:
        self._read_info()
        for subscription in self._subscriptions:
            subscription.match()
        for topic, subscription in self._boxes.items():
            for other in {each.topic_type for each in subscription.publishers} - {TYPES[topic]}:
                self._log.warning(
                    f"{topic} takes {TYPES[topic]}, but is sent {other}; publish a "
                    "Detection2DArray on ~/candidates, or one Detection2D on ~/target"
                )

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()

    @property
    def _subscriptions(self) -> list[MatchedSubscription]:
        return [*self._boxes.values(), *filter(None, [self._infos])]

    def _read_info(self) -> None:
        for info in self._infos.take_waiting() if self._infos else ():
            self._info = info

    def _on_boxes(self, message: Detection2D | Detection2DArray) -> None:
        self._read_info()
        self._session.offer(decode_detections(message, self._info), self._tf, time.monotonic())
