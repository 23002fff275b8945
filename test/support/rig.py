"""The tracker node in a process of its own, and a camera and a consumer that talk to it over DDS.

Everything waits on conditions, so a loaded machine makes tests slower and no less true.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from array import array
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from depth_tracker_ros import Box
from depth_tracker_ros.messages.depth import camera_info_message, image_message
from depth_tracker_ros.messages.header import header_message, nanoseconds
from depth_tracker_ros.messages.results import TOPICS
from depth_tracker_ros.messages.transforms import TF, TF_STATIC, tf_message
from depth_tracker_ros.ros.interfaces import message_class, new_message
from depth_tracker_ros.srv import SetTarget

from . import wall

PATIENCE = 60  # s
MAIN = "from depth_tracker_ros.ros.node import main; main()"
ROOT = Path(__file__).resolve().parents[2]
FRAME_ID = "camera_depth_optical_frame"
EVERY_FRAME = ("detections", "detections_3d", "tracks", "status")
_numbers = itertools.count()


def header(stamp):
    return header_message(new_message, round(stamp * 1e6) * 1000, FRAME_ID)


def as_message(depth, stamp=0.0):
    return image_message(new_message, header(stamp), depth)


def as_compressed_depth(depth):
    png = cv2.imencode(".png", depth)[1].tobytes()
    return CompressedImage(format="16UC1; compressedDepth png", data=array("B", bytes(12) + png))


def box_of(detection):
    centre = detection.bbox.center.position
    return Box.around(centre.x, centre.y, detection.bbox.size_x, detection.bbox.size_y)


class Rig:
    """The test's own node. Its topics are in a namespace that no other test uses."""

    def __init__(self):
        self.namespace = f"/test_{os.getpid()}_{next(_numbers)}"
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("rig", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.trackers = []
        self.at_close = []
        self.own_tf = [
            word for tf in (TF, TF_STATIC) for word in ("-r", f"{tf}:={self.namespace}{tf}")
        ]

    def until(self, condition, meanwhile=None):
        """The first true value of `condition`. `meanwhile` is repeated five times a second."""
        deadline, due = time.monotonic() + PATIENCE, 0
        while not (value := condition()):
            alive = all(tracker.process.poll() is None for tracker in self.trackers)
            logs = lambda: "\n".join(tracker.log for tracker in self.trackers)  # noqa: E731
            assert alive and time.monotonic() < deadline, f"it did not happen; log:\n{logs()}"
            if meanwhile and time.monotonic() > due:
                meanwhile()
                due = time.monotonic() + 0.2
            self.executor.spin_once(timeout_sec=0.02)
        return value

    def acknowledged(self, publisher):
        """Until its subscribers hold all that it has sent."""
        self.until(lambda: publisher.wait_for_all_acked(Duration(seconds=0.1)))

    def idle(self, seconds, meanwhile=None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, meanwhile)

    def camera(self, **options):
        return RigCamera(self, **options)

    def tf(self):
        return RigTf(self)

    def tracker(self, parameters=None, **options):
        self.trackers.append(RunningTracker(self, parameters or {}, **options))
        return self.trackers[-1]

    def connected(self, parameters=None, **camera_options):
        """A camera, and a tracker that is known to hear it and to be heard."""
        camera = self.camera(**camera_options)
        tracker = self.tracker({"depth_topic": camera.topic, **(parameters or {})})
        tracker.connect(camera)
        return tracker

    def close(self):
        for tracker in self.trackers:
            tracker.stop()
        for step in self.at_close:
            step()
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()


class RigCamera:
    def __init__(self, rig, *, reliable=True, compressed=False, folder="depth", frame_id=FRAME_ID):
        suffix, message_type = ("/compressedDepth", CompressedImage) if compressed else ("", Image)
        self.topic = f"{rig.namespace}/{folder}/image_raw{suffix}"
        self.frame_id = frame_id
        self.calibration = wall.CAMERA
        self.encode = as_compressed_depth if compressed else as_message
        self._rig = rig
        qos = 100 if reliable else qos_profile_sensor_data
        self.images = rig.node.create_publisher(message_type, self.topic, qos)
        self.infos = rig.node.create_publisher(CameraInfo, f"{folder}/camera_info", qos)

    def publish(self, depth, stamp):
        """`depth` is an array or a whole message."""
        message = self.encode(depth) if isinstance(depth, np.ndarray) else depth
        message.header = header(stamp)
        message.header.frame_id = self.frame_id
        if self.calibration:
            self.infos.publish(camera_info_message(new_message, message.header, self.calibration))
        self.images.publish(message)

    def close(self):
        self._rig.node.destroy_publisher(self.images)
        self._rig.node.destroy_publisher(self.infos)


class RigTf:
    """A robot's TF, on the topics that the rig's trackers take for `/tf` and `/tf_static`.

    It has shared memory of its own, as another process would: an image would overwrite it.
    """

    def __init__(self, rig):
        self._rig = rig
        context = rclpy.Context()
        context.init()
        node = rclpy.create_node("robot", namespace=rig.namespace, context=context)
        rig.at_close += [node.destroy_node, context.shutdown]
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.moving = node.create_publisher(TFMessage, "tf", 100)
        self.static = node.create_publisher(TFMessage, "tf_static", latched)

    def publish(self, transform):
        publisher = self.static if transform.is_static else self.moving
        publisher.publish(tf_message(new_message, [transform]))

    def await_static(self):
        """Until a tracker holds the static transforms, which it reads with its next frame."""
        self._rig.until(self.static.get_subscription_count)
        self._rig.acknowledged(self.static)


class RunningTracker:
    """`heard[topic]` holds every message so far."""

    def __init__(self, rig, parameters, *, namespace="", arguments=(), prefix=(), prelude=""):
        self.rig = rig
        self.name = f"{rig.namespace}{namespace}/depth_tracker"
        self.heard = defaultdict(list)
        self.frames = 0
        self._clients = {}
        # Endpoints are announced in order, so once a status is heard, all of these are known.
        rig.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        for topic, name in TOPICS.items():
            self._subscribe(topic, message_class(name))

        command = [*prefix, sys.executable, "-c", prelude + MAIN]
        command += ["--ros-args", "-r", f"__ns:={rig.namespace}{namespace}", *rig.own_tf]
        defaults = {"depth_topic": f"{rig.namespace}/depth/image_raw", "input.timeout": 3600}
        for name, value in {**defaults, **parameters}.items():
            command += ["-p", f"{name}:={json.dumps(value)}"] if value is not None else []
        self._log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, *arguments], stdout=self._log, stderr=self._log, cwd=ROOT
        )

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def logs(self, text):
        return self.rig.until(lambda: text in self.log)

    def stop(self):
        """Politely, since a killed process leaves its half of the shared memory in any state."""
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def listen(self, topic, message_type):
        """A further topic, of which no later message is missed."""
        self._subscribe(topic, message_type)
        self.await_discovery()

    def connect(self, camera):
        """Send blank frames, which start no track, until every topic is through both ways."""
        self.camera = camera
        blank = np.zeros((48, 64), np.uint16)
        self.heard.clear()

        def is_answered(topic):  # a report of silence is stamped, and shows no image to have come
            return any(not nanoseconds(message.header.stamp) for message in self.heard[topic])

        def exchange():
            for topic in EVERY_FRAME:
                self.heard[topic].clear()
            self.rig.until(
                lambda: all(map(is_answered, EVERY_FRAME)), lambda: camera.publish(blank, 0)
            )

        exchange()
        # Those frames may have come before any calibration, and in one burst, which tells no time.
        self.rig.until(camera.infos.get_subscription_count)
        self.await_discovery()
        exchange()
        self.rig.acknowledged(camera.infos)

    def show(self, depth=None, stamp=None):
        """Publish the next frame, and return its status once its arrays are in too."""
        stamp = wall.stamp(self.frames) if stamp is None else stamp
        self.frames += 1
        seen = {topic: len(self.heard[topic]) for topic in EVERY_FRAME}
        self.camera.publish(wall.image() if depth is None else depth, stamp)
        return [self.on_frame(topic, stamp, since) for topic, since in seen.items()][-1]

    def on_frame(self, topic, stamp, since=0):
        wanted = nanoseconds(header(stamp).stamp)
        return self.rig.until(
            lambda: [m for m in self.heard[topic][since:] if nanoseconds(m.header.stamp) == wanted]
        )[-1]

    @property
    def box(self):
        """On the last frame; None if there is none."""
        detections = self.heard["detections"][-1].detections
        return box_of(detections[0]) if detections else None

    def diagnostics(self, part, condition=lambda _: True):
        """The next report that meets `condition`, as a dict of its level, message and values."""
        since = len(self.heard[part])
        return self.rig.until(lambda: list(filter(condition, self.heard[part][since:])))[0]

    def call(self, service, service_type, **fields):
        if service not in self._clients:
            name = f"{self.name}/{service}"
            self._clients[service] = self.rig.node.create_client(service_type, name)
            self.await_discovery()
        self.rig.until(self._clients[service].service_is_ready)
        future = self._clients[service].call_async(service_type.Request(**fields))
        self.rig.until(future.done)
        return future.result()

    def set_target(self, box, stamp=0.0, service="set_target"):
        fields = dict(zip(("x", "y", "width", "height"), map(float, box), strict=True))
        return self.call(service, SetTarget, stamp=header(stamp).stamp, **fields)

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call("set_parameters", SetParameters, parameters=[parameter]).results[0]

    def transition(self, name):
        """By id, as a lifecycle manager asks."""
        number = getattr(Transition, f"TRANSITION_{name.upper()}")
        return self.call("change_state", ChangeState, transition=Transition(id=number)).success

    @property
    def lifecycle_state(self):
        return self.call("get_state", GetState).current_state.label

    def await_discovery(self):
        """Until the tracker knows all of the rig's publishers, subscriptions and clients.

        Fast DDS drops the reply to a client that the server has not discovered yet. Endpoints are
        announced in order, so once a newer client is answered, all are known.
        """
        client, calls = self.rig.node.create_client(GetState, f"{self.name}/get_state"), []
        self.rig.until(client.service_is_ready)
        self.rig.until(
            lambda: any(call.done() for call in calls),
            meanwhile=lambda: calls.append(client.call_async(GetState.Request())),
        )

    def _subscribe(self, topic, message_type):
        self.rig.node.create_subscription(
            message_type, f"{self.name}/{topic}", lambda m: self.heard[topic].append(m), 1000
        )

    def _on_diagnostics(self, array):
        for status in array.status:
            node, _, part = status.name.partition(": ")
            if f"/{node}" == self.name:
                values = {pair.key: pair.value for pair in status.values}
                self.heard[part].append(
                    {"level": status.level, "message": status.message, **values}
                )
