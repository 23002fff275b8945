"""What the two ways to replay share: waiting for the tracker, and stopping on a signal."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import rclpy
from lifecycle_msgs.srv import GetState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from depth_tracker_ros.msg import TrackerStatus

from ..core.errors import DepthTrackerError
from ..messages.results import TOPICS
from .signals import ignore_stops, init_noting_stops

POLL = 0.05  # s
SETTLE = 0.5  # s; ample for a small message to arrive
DISCOVERY = 3.0  # s in which a recorder that is running finds the new topics and subscribes
HINT_AFTER = 5.0  # s


class PlaybackNode(Node):
    """Reads from top to bottom: its waits spin the node, and leave by `KeyboardInterrupt`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.stops: list[int] = []  # the signals that have come
        self.status_topic = ""
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)

    def run(self) -> None:
        raise NotImplementedError

    def on_status(self, status: TrackerStatus) -> None:
        raise NotImplementedError

    def wait_until(self, is_done: Callable[[], object], timeout: float = float("inf")) -> bool:
        deadline = time.monotonic() + timeout
        while not self.stops:
            if is_done():
                return True
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(min(left, POLL))
        raise KeyboardInterrupt

    def sleep(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)

    def wait_for_tracker(self, depth_topic: str) -> None:
        """Return once a tracker listens and is heard. A viewer or a recorder is no tracker."""
        if not self.wait_until(lambda: self.find_tracker(depth_topic), HINT_AFTER):
            self.get_logger().info(f"Waiting for an active tracker on {depth_topic}")
        while not (tracker := self.find_tracker(depth_topic)):
            self.sleep(POLL)
        name, status_topic = tracker
        if status_topic != self.status_topic:
            self.status_topic = status_topic
            self.create_subscription(TrackerStatus, status_topic, self.on_status, 100)
        self.insist(GetState, f"{name}/get_state")
        self.sleep(DISCOVERY)

    def insist(self, service_type: Any, name: str) -> None:
        """Call a service until it replies or is gone.

        Each end of a topic learns of the other by itself, and a reply to a client that is still
        unknown is dropped. So a reply also shows that the server knows all our earlier endpoints.
        """
        client = self.create_client(service_type, name)
        self.wait_until(client.service_is_ready, HINT_AFTER)
        replies = []
        while client.service_is_ready():
            replies.append(client.call_async(service_type.Request()))
            if self.wait_until(lambda: any(reply.done() for reply in replies), SETTLE):
                break
        self.destroy_client(client)

    def find_tracker(self, depth_topic: str) -> tuple[str, str] | None:
        """The name and status topic of a tracker that subscribes to `depth_topic`."""
        listeners = {
            (endpoint.node_namespace, endpoint.node_name)
            for endpoint in self.get_subscriptions_info_by_topic(depth_topic)
        }
        for topic, types in self.get_topic_names_and_types():
            if TOPICS["status"] in types:
                for endpoint in self.get_publishers_info_by_topic(topic):
                    node = (endpoint.node_namespace, endpoint.node_name)
                    if node in listeners and "UNKNOWN" not in endpoint.node_name:
                        return "/".join(node).replace("//", "/"), topic
        return None


def run_playback(create_node: Callable[[], PlaybackNode]) -> int:
    """Run a node to its end, or to Ctrl-C or SIGTERM, and return the exit status."""
    stops = init_noting_stops()
    node = create_node()
    node.stops = stops
    try:
        node.run()
    except KeyboardInterrupt:
        pass
    except DepthTrackerError as error:
        node.get_logger().error(str(error))
        return 1
    finally:
        ignore_stops()
        node.destroy_node()
        rclpy.shutdown()
    return 0
