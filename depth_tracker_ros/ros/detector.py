"""A detector's boxes in, with the calibration of its camera, and a radio tag's positions."""

from __future__ import annotations

import time
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from ..core.transforms import TransformTree
from ..messages.beacon import BEACON, decode_beacon
from ..messages.detections import ARRAYS, DETECTION, decode_detections
from ..pipeline.session import Session
from .interfaces import message_class
from .log import QuietLog
from .subscription import MatchedSubscription

TYPES = {"~/target": (DETECTION,), "~/candidates": ARRAYS}  # the usual one first
QUEUE = 10  # messages


class DetectorInput:
    """Subscribes for as long as the node is active: a box that waited would be stale."""

    def __init__(self, node: Node, session: Session, tf: TransformTree) -> None:
        self._node, self._session, self._tf = node, session, tf
        self._log = QuietLog(node)
        self._types = {topic: types[0] for topic, types in TYPES.items()}
        self._boxes = {topic: self._subscribe(topic) for topic in TYPES}
        tag = node.resolve_topic_name("~/beacon")
        self._tag = MatchedSubscription(node, message_class(BEACON), tag, self._on_tag, depth=QUEUE)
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
        for other in self._tag.types - {BEACON}:
            self._log.warning(f"~/beacon takes {BEACON}, but is sent {other}; convert it")
        for topic in TYPES:
            if topic in self._boxes:
                self._follow_type(topic)
            else:
                self._boxes[topic] = self._subscribe(topic)

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()

    @property
    def _subscriptions(self) -> list[MatchedSubscription]:
        return [*self._boxes.values(), self._tag, *filter(None, [self._infos])]

    def _subscribe(self, topic: str) -> MatchedSubscription:
        name, kind = self._node.resolve_topic_name(topic), message_class(self._types[topic])
        return MatchedSubscription(self._node, kind, name, self._on_boxes, depth=QUEUE)

    def _follow_type(self, topic: str) -> None:
        """A process can have only one type on a topic, so the new one waits for the next tick."""
        sent, own = self._boxes[topic].types, self._types[topic]
        for other in sorted(sent - {own}):
            if other not in TYPES[topic] or own in sent:
                self._log.warning(
                    f"{topic} takes {own}, but is sent {other}; publish one of "
                    f"{', '.join(ARRAYS)} on ~/candidates, or one Detection2D on ~/target"
                )
            elif not find_spec(package := other.partition("/")[0]):
                self._log.warning(
                    f"{topic} is sent {other}, whose package is not here; "
                    f"source the workspace that has {package} before starting the tracker"
                )
            else:
                self._types[topic] = other
                self._boxes.pop(topic).close()
                return

    def _read_info(self) -> None:
        for info in self._infos.take_waiting() if self._infos else ():
            self._info = info

    def _on_boxes(self, message: Any) -> None:
        self._read_info()
        self._session.offer(decode_detections(message, self._info), self._tf, time.monotonic())

    def _on_tag(self, message: Any) -> None:
        self._session.offer(decode_beacon(message), self._tf, time.monotonic())
