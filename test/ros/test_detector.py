"""A detector beside the node, over DDS."""

import csv

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2D, Detection2DArray

from depth_tracker_ros import Box
from depth_tracker_ros.messages.depth import camera_info_message
from depth_tracker_ros.messages.detections import ARRAYS
from depth_tracker_ros.ros.interfaces import message_class, new_message
from support import detector, wall
from support.detector import COLOUR, COLOUR_FRAME, MOUNT, detection, detections, in_colour
from support.rig import box_of

BOTH = wall.image(wall.TARGET, (wall.OTHER, 2000))


def publisher(rig, message_type, topic, first=None):
    """The node has taken a message when `send` returns."""
    out = rig.node.create_publisher(message_type, topic, 10)
    rig.until(out.get_subscription_count)
    rig.trackers[-1].await_discovery()
    if first:  # once it is acknowledged, no later one is lost or late
        out.publish(first)
        rig.acknowledged(out)

    def send(message):
        out.publish(message)
        for _ in range(2):  # the node takes a message and a request in each round
            assert rig.trackers[-1].lifecycle_state == "active"

    return send


def with_colour_camera(rig, parameters):
    topic = f"{rig.namespace}/colour/camera_info"
    (tf := rig.tf()).publish(MOUNT)
    tracker = rig.connected({"detector.camera_info_topic": topic, **parameters})
    tf.await_static()
    header = detector.header(new_message, 0, COLOUR_FRAME)
    publisher(rig, CameraInfo, topic, first=camera_info_message(new_message, header, COLOUR))
    return tracker


def test_no_box_on_a_pallet_takes_the_track(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    send = publisher(rig, Detection2D, f"{tracker.name}/target")
    track_id = tracker.show(BOTH).track_id
    for score in 0.05, 0.05, 1.0, 1.0, 1.0:
        send(detection(new_message, wall.OTHER, class_id="pallet", score=score))
        assert tracker.show(BOTH).track_id == track_id
        assert tracker.box.iou(wall.TARGET) > 0.9
    rig.until(
        lambda: tracker.heard["tracks"][-1].tracks[0].class_id == "person",
        meanwhile=lambda: (send(detection(new_message, wall.TARGET)), tracker.show(BOTH)),
    )
    assert tracker.show(BOTH).track_id == track_id


def test_one_id_over_a_short_loss_is_one_track(rig):
    tracker = rig.connected()
    send = publisher(rig, Detection2D, f"{tracker.name}/target")
    pillar = (Box(380, 0, 130, 480), 800)
    for index in range(54):
        box = wall.moved(5 * index)
        tracker.show(wall.image(box, pillar))
        if index % 6 == 0:
            send(detection(new_message, box, wall.stamp(index), name="7"))
    statuses = tracker.heard["status"]
    assert "lost" in {status.state for status in statuses}
    assert len({status.track_id for status in statuses} - {""}) == 1
    assert tracker.box.iou(box) > 0.7


def test_a_box_in_a_colour_cameras_frame_is_refused_with_no_calibration(rig):
    box = detection(new_message, in_colour(wall.TARGET, 1.5), frame_id=COLOUR_FRAME)
    tracker = rig.connected()
    send = publisher(rig, Detection2D, f"{tracker.name}/target")
    rig.until(lambda: "set detector.camera_info_topic" in tracker.show().reason, lambda: send(box))
    assert COLOUR_FRAME in tracker.log and not tracker.heard["detection"]


@pytest.mark.parametrize("world_frame", ["odom", ""])
def test_a_box_in_a_colour_cameras_frame_is_reprojected(rig, world_frame):
    tracker = with_colour_camera(rig, {"world_frame": world_frame})
    send = publisher(rig, Detection2D, f"{tracker.name}/target")
    box = detection(new_message, in_colour(wall.TARGET, 1.5), frame_id=COLOUR_FRAME)
    rig.until(lambda: tracker.show().state == "tracking", lambda: send(box))
    assert tracker.box.iou(wall.TARGET) > 0.9


def test_the_log_names_an_array_on_the_wrong_topic(rig):
    tracker = rig.tracker()
    rig.node.create_publisher(Detection2DArray, f"{tracker.name}/target", 1)
    tracker.logs("is sent vision_msgs/msg/Detection2DArray")
    assert "~/candidates" in tracker.log


def test_a_replay_gives_what_the_node_gave(rig, tmp_path):
    pytest.importorskip("rosbags")
    settings = {"detector.classes": ["person"], "target.count": 2}
    tracker = with_colour_camera(rig, settings)
    send = publisher(rig, Detection2DArray, f"{tracker.name}/candidates", first=Detection2DArray())
    live = []
    for index, (depth, seen) in enumerate(detector.film()):
        if seen:
            send(detections(new_message, *seen, COLOUR_FRAME))
        tracker.show(depth)
        live += [(index, d.id, box_of(d)) for d in tracker.heard["detections"][-1].detections]

    detector.write_film(tmp_path / "bag")
    from depth_tracker_ros.cli.main import main

    arguments = [tmp_path / "bag", "--csv", tmp_path / "a.csv", *detector.REPLAY.split()]
    assert main(["track", *map(str, arguments)]) == 0
    with (tmp_path / "a.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["x"]]
    assert {track_id for _, track_id, _ in live} == {"1", "2"}
    for (index, track_id, box), row in zip(live, rows, strict=True):
        assert (index, track_id) == (int(row["frame"]), row["track_id"])
        assert tuple(box) == pytest.approx([float(row[key]) for key in "xywh"], abs=0.01)


@pytest.mark.parametrize(
    ("type_name", "array"), [(ARRAYS[1], detector.yolo_array), (ARRAYS[2], detector.yolo_result)]
)
def test_a_detectors_own_message_starts_a_track(rig, type_name, array):
    pytest.importorskip(type_name.partition("/")[0])
    tracker = with_colour_camera(rig, {"detector.classes": ["person"]})
    boxes = rig.node.create_publisher(message_class(type_name), f"{tracker.name}/candidates", 10)

    def send():
        stamp = wall.stamp(tracker.frames)
        boxes.publish(array(new_message, [in_colour(wall.TARGET, 1.5)], stamp, COLOUR_FRAME))
        return tracker.show().state == "tracking"

    rig.until(send)
    assert tracker.box.iou(wall.TARGET) > 0.9
    assert tracker.heard["tracks"][-1].tracks[0].class_id == "person"


def test_the_log_names_a_detectors_package_that_is_not_sourced(rig):
    pytest.importorskip("yolo_msgs")
    tracker = rig.tracker(prelude="import sys; sys.modules['yolo_msgs'] = None; ")
    rig.node.create_publisher(message_class(ARRAYS[1]), f"{tracker.name}/candidates", 1)
    tracker.logs("source the workspace that has yolo_msgs")
