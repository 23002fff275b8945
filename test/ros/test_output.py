import importlib.util
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D
from visualization_msgs.msg import Marker, MarkerArray

from depth_tracker_ros.core.rigid import matrix_of
from depth_tracker_ros.ros.interfaces import new_message
from depth_tracker_ros.ros.launching.plan import PROFILE_VARIABLES
from support import backing, wall
from support.detector import detection
from support.replay import commands
from support.rig import box_of, header

ON_TARGET = {"target.box": list(wall.TARGET)}
HIDDEN = wall.image(None, (wall.TARGET.scaled(2), 800))
VIEWER = """
import sys, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(Image, sys.argv[1], lambda _: print("shown", flush=True), 10)
rclpy.spin(node)
"""
HAS_AUTOWARE = bool(importlib.util.find_spec("autoware_perception_msgs"))


def test_all_outputs_agree_and_carry_the_header_of_the_image(rig):
    tracker = rig.connected({**ON_TARGET, "target.class_id": "person"})
    status = tracker.show()
    flat, pose = (tracker.on_frame(topic, wall.stamp(0)) for topic in ("detection", "pose"))
    (solid,) = tracker.heard["detections_3d"][-1].detections
    assert status.header == flat.header == pose.header == solid.header == header(wall.stamp(0))
    assert status.track_id == flat.id == solid.id != ""
    assert box_of(flat) == tracker.box == wall.TARGET
    assert flat.results[0].hypothesis.class_id == "person"

    position, size = pose.pose.position, solid.bbox.size
    assert (position.x, position.y, position.z) == pytest.approx((0, 0, 1.5), abs=0.01)
    assert solid.bbox.center == pose.pose
    assert (size.y, size.z) == pytest.approx((80 * 1.5 / 525, 120 * 1.5 / 525), rel=0.15)
    assert (np.diag(solid.results[0].pose.covariance.reshape(6, 6)) > 0).all()

    tracker.show()
    report = tracker.diagnostics("tracking", lambda report: report["state"] == "tracking")
    assert float(report["eta"]) < 0.1 and float(report["time_per_frame_ms"]) > 0


def test_a_hidden_target_has_no_box_or_pose_and_only_a_grey_outline(rig):
    tracker = rig.connected(ON_TARGET)
    tracker.listen("markers", MarkerArray)
    rig.until(lambda: tracker.show() and tracker.heard["markers"])
    box = tracker.heard["markers"][-1].markers[0]
    assert (box.action, box.type) == (Marker.ADD, Marker.CUBE) and box.lifetime.sec > 0
    assert box.pose.position.z == pytest.approx(1.5, abs=0.01)

    hidden = [tracker.show(HIDDEN) for _ in range(5)]
    assert {status.state for status in hidden} == {"lost"}
    arrays = tracker.heard["markers"]
    rig.until(lambda: arrays[-1].markers[0].header == hidden[-1].header)
    ring, caption = (marker for marker in arrays[-1].markers if marker.action == Marker.ADD)
    assert ring.type == Marker.LINE_LIST and ring.color.r == ring.color.g == ring.color.b
    assert np.mean([point.z for point in ring.points]) == pytest.approx(1.5, abs=0.02)
    assert "unseen" in caption.text
    assert not tracker.heard["detections_3d"][-1].detections
    for topic in ("pose", "detection", "odometry"):
        assert not [m for m in tracker.heard[topic] if m.header in [s.header for s in hidden]]


def test_the_debug_image_is_drawn_only_for_a_subscriber(rig):
    spy = (
        "import sys; sys.setprofile(lambda frame, event, _: event == 'call' and "
        "frame.f_code.co_name == 'colourise' and print('drawing', flush=True)); "
    )
    tracker = rig.tracker(ON_TARGET, prelude=spy)
    tracker.connect(rig.camera())
    for _ in range(3):
        tracker.show()
    assert "drawing" not in tracker.log

    tracker.listen("debug_image", Image)
    rig.until(lambda: tracker.show().state == "tracking" and len(tracker.heard["debug_image"]) > 2)
    image = tracker.heard["debug_image"][-1]
    assert (image.encoding, image.width, image.height) == ("bgr8", 640, 480)
    assert "drawing" in tracker.log


def test_a_viewer_that_hangs_holds_up_no_result(rig):
    """In Fast DDS's own shared memory, a picture would overwrite the results sent before it."""
    no_profile = ["env", *(f"--unset={variable}" for variable in PROFILE_VARIABLES)]
    tracker = rig.tracker(ON_TARGET, prefix=no_profile)
    tracker.connect(rig.camera())
    topic = f"{tracker.name}/debug_image"
    with commands() as run:
        viewer = run(*no_profile, sys.executable, "-c", VIEWER, topic)
        rig.until(lambda: tracker.show() and "shown" in viewer.log)
        viewer.process.send_signal(signal.SIGSTOP)
        assert {tracker.show().state for _ in range(30)} == {"tracking"}
    mapped = Path(f"/proc/{tracker.process.pid}/maps").read_text()
    segments = re.findall(r"(\w+)-(\w+) .* /dev/shm/fast", mapped)
    assert not segments or max(int(end, 16) - int(start, 16) for start, end in segments) > 2**23


def test_two_trackers_share_one_camera(rig):
    camera = rig.camera()
    boxes = {"/left": wall.OTHER, "/right": wall.TARGET}
    trackers = [rig.tracker({"target.box": list(box)}, namespace=ns) for ns, box in boxes.items()]
    for tracker in trackers:
        tracker.connect(camera)
    for index in range(5):
        camera.publish(wall.image(wall.TARGET, (wall.OTHER, 2000)), wall.stamp(index))
        for tracker, box in zip(trackers, boxes.values(), strict=True):
            assert box_of(tracker.on_frame("detection", wall.stamp(index))).iou(box) > 0.8
    assert [tracker.diagnostics("tracking")["state"] for tracker in trackers] == ["tracking"] * 2


def test_autoware_gets_objects_at_ten_hertz_empty_or_not_or_is_reported_missing(rig):
    parameters = {**ON_TARGET, "output.autoware": True, "target.class_id": "person"}
    if not HAS_AUTOWARE:
        tracker = rig.tracker(parameters)
        tracker.logs("needs the package autoware_perception_msgs")
        assert tracker.lifecycle_state == "unconfigured"
        return

    from autoware_perception_msgs.msg import DetectedObjects, ObjectClassification

    tracker = rig.connected(parameters)
    tracker.listen("objects", DetectedObjects)
    rig.until(lambda: tracker.show() and tracker.heard["objects"])
    (found,) = tracker.heard["objects"][-1].objects
    assert found.classification[0].label == ObjectClassification.PEDESTRIAN
    assert found.kinematics.pose_with_covariance.pose.position.z == pytest.approx(1.5, abs=0.01)
    assert found.kinematics.has_position_covariance and not found.kinematics.has_twist
    assert found.shape.dimensions.z > found.shape.dimensions.y > 0
    for _ in range(30):
        tracker.show(wall.image(None, (wall.TARGET.scaled(4), 800)))
    heard = tracker.heard["objects"]
    rig.until(lambda: sum(not each.objects for each in heard) >= 10)
    rig.idle(0.5)  # for any that should not come
    assert sum(not each.objects for each in heard) <= 11


@pytest.mark.skipif(not HAS_AUTOWARE, reason="needs autoware_perception_msgs")
def test_autoware_gets_a_pedestrian_where_the_detector_gives_a_number(rig):
    from autoware_perception_msgs.msg import DetectedObjects, ObjectClassification

    parameters = {"output.autoware": True, "output.autoware_rate": 1000}
    tracker = rig.connected({**parameters, "target.class_id": "person"})
    tracker.listen("objects", DetectedObjects)
    boxes = rig.node.create_publisher(Detection2D, f"{tracker.name}/target", 10)
    box = detection(new_message, wall.TARGET, class_id="0")
    rig.until(lambda: tracker.show().state == "tracking", meanwhile=lambda: boxes.publish(box))
    assert tracker.heard["tracks"][-1].tracks[0].class_id == "0"
    (found,) = tracker.on_frame("objects", wall.stamp(tracker.frames - 1)).objects
    assert found.classification[0].label == ObjectClassification.PEDESTRIAN


@pytest.mark.skipif(not HAS_AUTOWARE, reason="needs autoware_perception_msgs")
def test_autoware_gets_every_target(rig):
    from autoware_perception_msgs.msg import DetectedObjects

    both = wall.image(wall.TARGET, (wall.OTHER, 2000))
    tracker = rig.connected({**ON_TARGET, "output.autoware": True})
    tracker.listen("objects", DetectedObjects)
    tracker.show(both)
    assert tracker.set_target(wall.OTHER, service="add_target").success
    heard = tracker.heard["objects"]
    rig.until(lambda: tracker.show(both) and heard and len(heard[-1].objects) == 2)
    depths = [each.kinematics.pose_with_covariance.pose.position.z for each in heard[-1].objects]
    assert depths == pytest.approx([1.5, 2], abs=0.01)


@pytest.mark.skipif(not HAS_AUTOWARE, reason="needs autoware_perception_msgs")
def test_autowares_object_points_along_its_velocity_over_the_ground(rig):
    from autoware_perception_msgs.msg import DetectedObjects

    tracker = backing.on_cart(rig, {"output.autoware": True, "output.autoware_rate": 1000})
    tracker.listen("objects", DetectedObjects)
    facing_y = (0.0, 0.0, 0.5**0.5, 0.5**0.5)
    for index in range(40):  # the cart stands, and the plate moves to its right at 0.6 m/s
        tracker.tf.publish(
            backing.odometry(index)._replace(translation=(0, 0, 0), rotation=facing_y)
        )
        tracker.show(wall.image(wall.moved(7 * index)), wall.stamp(index))
    (found,) = tracker.on_frame("objects", wall.stamp(39)).objects
    assert found.kinematics.has_twist
    velocity = backing.xyz(found.kinematics.twist_with_covariance.twist.linear)
    assert velocity == pytest.approx([backing.SPEED, 0, 0], abs=0.1)
    assert tracker.heard["tracks"][-1].tracks[0].velocity.x == pytest.approx(velocity[0], abs=0.01)
    placed = found.kinematics.pose_with_covariance
    turn = placed.pose.orientation
    axes = matrix_of((0, 0, 0), (turn.x, turn.y, turn.z, turn.w))[:3, :3]
    assert [*axes[:, 0], *axes[:, 2]] == pytest.approx([1, 0, 0, 0, -1, 0], abs=0.05)
    assert placed.covariance[35] < 0.5 and found.kinematics.twist_with_covariance.covariance[35] < 1
    assert backing.xyz(found.shape.dimensions) == pytest.approx([0.23, 0.1, 0.34], abs=0.03)


@pytest.mark.parametrize(("distance", "z"), [(1.0, 1.5), (2.0, 1.8)])
def test_the_follow_pose_is_never_nearer_to_the_base_than_the_distance(rig, distance, z):
    (tf := rig.tf()).publish(backing.MOUNT._replace(translation=(0.2, 0.0, 1.0)))
    tracker = rig.connected({**ON_TARGET, "output.follow_distance": distance})
    tf.await_static()
    tracker.listen("follow_pose", PoseStamped)
    tracker.show()
    held, measured = (tracker.on_frame(topic, wall.stamp(0)) for topic in ("follow_pose", "pose"))
    assert held.header == measured.header
    assert backing.xyz(held.pose.position) == pytest.approx([0, 0, z], abs=0.01)
