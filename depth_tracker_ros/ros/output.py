"""Results out."""

from __future__ import annotations

import time
from collections.abc import Sequence
from types import ModuleType

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, Quaternion
from rclpy.lifecycle import LifecycleNode
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from ..core.errors import SettingError
from ..core.events import TrackEvent
from ..core.frame import DepthFrame
from ..core.result import Result
from ..core.settings import Settings
from ..core.transforms import TransformTree
from ..drawing.overlay import draw
from ..messages.depth import image_message
from ..messages.estimates import point, target_transforms
from ..messages.head import HEAD_STATE
from ..messages.header import nanoseconds, seconds
from ..messages.markers import Markers
from ..messages.results import TOPICS, TRACK_EVENT, UPRIGHT, event_message, result_messages
from ..messages.transforms import TF, tf_message
from .flow import Throttle
from .interfaces import message_class, new_message
from .standoff import held_off

DEPTH = 100  # messages that a slow reliable subscriber may be behind
DRAWING_SHARE = 0.25  # of the time; beyond it debug images are skipped, so that frames are not


class Output:
    def __init__(self, node: LifecycleNode, settings: Settings) -> None:
        self._node = node
        self._name = node.get_fully_qualified_name()
        self._autoware = _import_autoware() if settings.output.autoware else None
        self._autoware_throttle = Throttle(settings.output.autoware_rate)
        self._may_skip_drawing = settings.input.queue == "latest"
        self._next_drawing = 0.0
        self._markers = Markers(new_message)
        types = {topic: message_class(name) for topic, name in TOPICS.items()}
        types["head"] = message_class(HEAD_STATE)
        types.update(follow_pose=PoseStamped, markers=MarkerArray, debug_image=Image)
        if self._autoware:
            types["objects"] = self._autoware.DetectedObjects
        self._publishers = {
            topic: node.create_lifecycle_publisher(
                message_type, f"~/{topic}", 2 if message_type is Image else DEPTH
            )
            for topic, message_type in types.items()
        }
        kept = QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publishers["events"] = node.create_lifecycle_publisher(
            message_class(TRACK_EVENT), "~/events", kept
        )
        if settings.output.tf:
            self._publishers["tf"] = node.create_lifecycle_publisher(TFMessage, TF, DEPTH)

    def publish(
        self, header: Header, results: Sequence[Result], settings: Settings, pose: np.ndarray | None
    ) -> None:
        """The first result is the primary target's, or idle. `pose` is the camera's."""
        world_frame = "" if pose is None else settings.world_frame
        class_id = settings.target.class_id
        messages = result_messages(new_message, header, results, class_id, world_frame, self._name)
        if "tf" in self._publishers:
            self._publish_frames(messages["tracks"].header, results, world_frame)
        for topic, message in messages.items():
            if self._is_wanted(topic):  # rclpy converts a message even if nobody listens
                self._publishers[topic].publish(message)
        if self._autoware and self._autoware_throttle.admits(seconds(header.stamp)):
            solids = messages["detections_3d"]
            objects = self._autoware.detected_objects(solids, results, pose, settings)
            self._publishers["objects"].publish(objects)
        if self._is_wanted("markers"):
            markers = self._markers.array(header, results, class_id, world_frame)
            self._publishers["markers"].publish(markers)

    def publish_follow_pose(
        self, header: Header, primary: Result, settings: Settings, tf: TransformTree
    ) -> None:
        if not (primary.position and self._is_wanted("follow_pose")):
            return
        base = tf.place(header.frame_id, nanoseconds(header.stamp), settings.output.base_frame)
        position = held_off(primary.position, settings.output.follow_distance, base.pose)
        pose = Pose(position=point(new_message, position), orientation=Quaternion(**UPRIGHT))
        self._publishers["follow_pose"].publish(PoseStamped(header=header, pose=pose))

    def publish_events(self, header: Header, events: Sequence[TrackEvent]) -> None:
        for event in events:
            self._node.get_logger().info(str(event))
            self._publishers["events"].publish(event_message(new_message, header, event))

    def publish_debug_image(
        self, header: Header, frame: DepthFrame, results: Sequence[Result]
    ) -> None:
        start = time.monotonic()
        if start < self._next_drawing or not self._is_wanted("debug_image"):
            return
        image = image_message(new_message, header, draw(frame, results))
        self._publishers["debug_image"].publish(image)
        if self._may_skip_drawing:
            self._next_drawing = start + (time.monotonic() - start) / DRAWING_SHARE

    def close(self) -> None:
        for publisher in self._publishers.values():
            self._node.destroy_lifecycle_publisher(publisher)

    def _publish_frames(self, header: Header, results: Sequence[Result], world_frame: str) -> None:
        if transforms := target_transforms(header, results, world_frame, self._name):
            self._publishers["tf"].publish(tf_message(new_message, transforms))

    def _is_wanted(self, topic: str) -> bool:
        return self._publishers[topic].get_subscription_count() > 0


def _import_autoware() -> ModuleType:
    try:
        from . import autoware
    except ImportError:
        raise SettingError(
            "output.autoware needs the package autoware_perception_msgs; source Autoware's "
            "workspace, or install ros-$ROS_DISTRO-autoware-perception-msgs"
        ) from None
    return autoware
