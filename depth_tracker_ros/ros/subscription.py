"""A subscription that hears any publisher, as well as that publisher allows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ..core.errors import SettingError


def check_topic(node: Node, setting: str, topic: str) -> None:
    try:
        node.resolve_topic_name(topic)
    except RuntimeError:  # rclpy's RCLError, which has no public name
        raise SettingError(
            f"{setting} cannot be {topic!r}; give a topic name of letters, digits, _ and /"
        ) from None


class _Gate(ReentrantCallbackGroup):
    def __init__(self, is_open: Callable[[], bool]) -> None:
        super().__init__()
        self._is_open = is_open

    def can_execute(self, entity: Any) -> bool:
        return self._is_open()


class MatchedSubscription:
    """Best effort loses large messages, and reliable hears nothing from a best-effort publisher.

    So this is reliable unless a publisher is not. A subscription's QoS is fixed, and `match`
    replaces it when the publishers have changed.
    """

    def __init__(
        self,
        node: Node,
        message_type: type,
        topic: str,
        callback: Callable[[Any], None] | None,
        *,
        depth: int,
        reliability: str = "auto",
        durability: str = "volatile",
        wakes: Callable[[], bool] | None = None,
        raw: bool = False,
    ) -> None:
        """With no `callback`, or while `wakes` is false, messages wait for `take_waiting`."""
        self._node = node
        self._topic = topic
        wakes = wakes if callback else lambda: False
        group = _Gate(wakes) if wakes else None
        self._subscribe = lambda qos: node.create_subscription(
            message_type, topic, callback or (lambda _: None), qos, callback_group=group, raw=raw
        )
        self._depth = depth
        self._reliability = reliability
        self._durability = durability
        self.publishers = node.get_publishers_info_by_topic(topic)
        self._subscription = self._subscribe(self._wanted_qos())

    @property
    def reliability(self) -> str:
        return self._subscription.qos_profile.reliability.name.lower()

    @property
    def types(self) -> set[str]:
        """Those that the publishers send."""
        return {publisher.topic_type for publisher in self.publishers}

    @property
    def has_best_effort_publisher(self) -> bool:
        return any(
            publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
            for publisher in self.publishers
        )

    def match(self) -> None:
        self.publishers = self._node.get_publishers_info_by_topic(self._topic)
        qos = self._wanted_qos()
        if qos != self._subscription.qos_profile:
            self.close()
            self._subscription = self._subscribe(qos)

    def take_waiting(self) -> list[Any]:
        """What the queue holds now. The executor takes only one message a round."""
        subscription, messages = self._subscription, []
        with subscription.handle:
            for _ in range(self._depth):
                if not (
                    taken := subscription.handle.take_message(
                        subscription.msg_type, subscription.raw
                    )
                ):
                    break
                messages.append(taken[0])
        return messages

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _wanted_qos(self) -> QoSProfile:
        reliability = self._reliability
        if reliability == "auto":
            reliability = "best_effort" if self.has_best_effort_publisher else "reliable"
        durability = self._durability
        if durability == "auto":
            offered = {publisher.qos_profile.durability for publisher in self.publishers}
            is_latched = offered == {DurabilityPolicy.TRANSIENT_LOCAL}
            durability = "transient_local" if is_latched else "volatile"
        return QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy[reliability.upper()],
            durability=DurabilityPolicy[durability.upper()],
        )
