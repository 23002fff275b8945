"""TF in. A message that wakes the executor costs ten times one that is taken beside an image."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from ..core.pairing import Pairing
from ..messages.transforms import TF, TF_MESSAGE, TF_STATIC, decode_transforms, unreadable
from .subscription import MatchedSubscription

QUEUE = 1000  # messages; they are read at least four times a second


class TfInput:
    """Feeds `pairing` on `read`. It calls `on_news` only while an image waits for its pose."""

    def __init__(self, node: Node, pairing: Pairing, on_news: Callable[[], None]) -> None:
        self._pairing = pairing
        self._on_news = on_news
        self._static = MatchedSubscription(
            node, TFMessage, TF_STATIC, None, depth=QUEUE, durability="transient_local", raw=True
        )
        self._moving = MatchedSubscription(
            node,
            TFMessage,
            TF,
            self._on_message,
            depth=QUEUE,
            wakes=lambda: len(pairing) > 0,
            raw=True,
        )
        self.tick()

    def read(self) -> None:
        for subscription, is_static in (self._static, True), (self._moving, False):
            for data in subscription.take_waiting():
                self._add(data, is_static)

    def tick(self) -> None:
        self.read()
        for topic, subscription in (TF_STATIC, self._static), (TF, self._moving):
            subscription.match()
            for other in subscription.types - {TF_MESSAGE}:
                self._pairing.add_fault(unreadable(topic, other))
        self._pairing.expects_tf = bool(self._moving.publishers)

    def close(self) -> None:
        self._static.close()
        self._moving.close()

    def _on_message(self, data: bytes) -> None:
        self._add(data, is_static=False)
        self._on_news()

    def _add(self, data: bytes, is_static: bool) -> None:
        """Decoded here, since the middleware would drop a bad message without a word."""
        try:
            message = deserialize_message(data, TFMessage)
        except (RuntimeError, MemoryError, ValueError):
            self._pairing.add_fault(unreadable(TF_STATIC if is_static else TF))
        else:
            self._pairing.add_transforms(decode_transforms(message, is_static))
