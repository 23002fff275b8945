import signal
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from depth_tracker_ros import Camera
from depth_tracker_ros.messages.depth import camera_info_message
from depth_tracker_ros.ros.interfaces import new_message
from support import wall
from support.rig import as_message, header

ON_TARGET = {"target.box": list(wall.TARGET)}
SMALL = wall.image()[::8, ::8]  # best effort loses large frames


def raw(pixels, encoding, **fields):
    data = array("B", pixels.tobytes())
    layout = {"width": 640, "height": 480, "step": len(data) // 480, **fields}
    return Image(encoding=encoding, data=data, **layout)


def z_of(tracker):
    detections = tracker.heard["detections_3d"][-1].detections
    return detections[0].bbox.center.position.z if detections else None


def test_every_encoding_gives_the_same_box_and_distance(rig):
    tracker = rig.connected()
    depth = wall.image()
    boxes = []
    for message in [
        raw(depth, "16UC1"),
        raw(depth, "mono16"),
        raw(depth / np.float32(1000), "32FC1"),
        raw(np.pad(depth, ((0, 0), (0, 7))), "16UC1"),
        raw(depth.astype(">u2"), "16UC1", is_bigendian=1),
        raw((depth / 1000).astype(">f4"), "32FC1", is_bigendian=1),
    ]:
        tracker.show(message)
        assert tracker.set_target(wall.TARGET).success
        assert tracker.show(message).state == "tracking"
        assert z_of(tracker) == pytest.approx(1.5, abs=0.005)
        boxes.append(tuple(tracker.box))
    assert np.ptp(boxes, axis=0).max() < 0.01


def test_images_that_are_not_depth_are_skipped_counted_and_named_once(rig):
    tracker = rig.connected({**ON_TARGET, "input.queue": "all"})
    track_id = tracker.show().track_id
    colour = raw(np.zeros((480, 640, 3), np.uint8), "rgb8")
    short = raw(wall.image()[:100], "16UC1", step=1280)
    for message in [colour, short] * 3:
        tracker.camera.publish(message, wall.stamp(1))
    status = tracker.show()
    assert (status.state, status.track_id) == ("tracking", track_id)
    report = tracker.diagnostics("input", lambda report: report["frames_skipped"] == "6")
    assert "too short" in report["last_skip_reason"]
    assert 1 <= tracker.log.count("rgb8") < 3 and 1 <= tracker.log.count("too short") < 3


def test_compressed_depth_is_tracked_and_survives_a_jpeg_and_a_cut_payload(rig):
    tracker = rig.connected(ON_TARGET, compressed=True)
    track_id = tracker.show().track_id
    jpeg = cv2.imencode(".jpg", np.zeros((480, 640, 3), np.uint8))[1].tobytes()
    cut = tracker.camera.encode(wall.image())
    cut.data = cut.data[:200]
    for message in (CompressedImage(format="jpeg", data=array("B", jpeg)), cut):
        tracker.camera.publish(message, wall.stamp(1))
    tracker.diagnostics("input", lambda report: report["frames_skipped"] == "2")
    tracker.logs("JPEG")
    assert tracker.show().track_id == track_id
    assert z_of(tracker) == pytest.approx(1.5, abs=0.005)


def test_raw_disparity_gives_no_output_until_the_check_is_turned_off(rig):
    tracker = rig.connected(ON_TARGET)
    tracker.camera.publish(wall.raw_disparity(), wall.stamp(0))
    report = tracker.diagnostics("input", lambda report: "disparity" in report["message"])
    assert report["level"] != DiagnosticStatus.OK
    assert not tracker.heard["detection"] and not tracker.heard["pose"]
    assert tracker.set("input.check_disparity", False).successful
    assert tracker.show(wall.raw_disparity()).state == "tracking"


def test_a_late_best_effort_camera_is_heard_and_so_is_its_reliable_successor(rig):
    tracker = rig.tracker({"input.timeout": 1})
    tracker.logs("nothing publishes it")
    for reliable, name in [(False, "best_effort"), (True, "reliable")]:
        camera = rig.camera(reliable=reliable)
        tracker.diagnostics("input", lambda report, name=name: report["qos"] == name)
        tracker.connect(camera)
        assert tracker.show(SMALL).state == "idle"
        camera.close()


def test_a_qos_override_is_honoured_and_named_when_it_hears_nothing(rig):
    rig.camera(reliable=False)
    tracker = rig.tracker({"input.reliability": "reliable", "input.timeout": 1})
    report = tracker.diagnostics("input", lambda report: "input.reliability" in report["message"])
    assert report["qos"] == "reliable"


def test_dropped_frames_are_counted_with_the_remedy(rig):
    tracker = rig.connected(reliable=False)
    for index in [*range(10), *range(12, 40, 3)]:
        tracker.show(SMALL, wall.stamp(index))
    report = tracker.diagnostics("input", lambda report: report["frames_dropped"] == "20")
    assert report["level"] == DiagnosticStatus.WARN and "Fast DDS profile" in report["message"]


@pytest.mark.parametrize("queue", ["latest", "all"])
def test_a_backlog_is_skipped_or_worked_off_as_the_queue_says(rig, queue):
    tracker = rig.connected({"input.queue": queue})
    tracker.show(SMALL)
    tracker.heard.clear()
    tracker.process.send_signal(signal.SIGSTOP)
    for index in range(1, 61):
        tracker.camera.publish(SMALL, wall.stamp(index))
    tracker.process.send_signal(signal.SIGCONT)
    tracker.on_frame("status", wall.stamp(60))
    assert (len(tracker.heard["status"]) == 60) == (queue == "all")


def test_an_empty_topic_is_reported_with_the_image_topics_that_exist(rig):
    camera = rig.camera()
    tracker = rig.tracker({"depth_topic": "/nowhere/image", "input.timeout": None})
    report = tracker.diagnostics("input", lambda report: camera.topic in report["message"])
    assert report["level"] == DiagnosticStatus.ERROR and "/nowhere/image" in report["message"]
    tracker.logs(camera.topic)


def test_a_silent_camera_is_reported_and_tracking_resumes_with_no_clock(rig):
    tracker = rig.connected({**ON_TARGET, "use_sim_time": True})
    track_id = tracker.show().track_id
    tracker.on_frame("pose", wall.stamp(0))
    tracker.heard.clear()
    assert tracker.set("input.timeout", 0.3).successful
    rig.until(lambda: len(tracker.heard["status"]) >= 2 and tracker.heard["detections_3d"])
    assert {(m.state, m.track_id) for m in tracker.heard["status"]} == {("lost", track_id)}
    assert tracker.box is None and z_of(tracker) is None and not tracker.heard["pose"]
    assert tracker.diagnostics("tracking")["state"] == "lost"
    assert tracker.diagnostics("input")["level"] == DiagnosticStatus.ERROR

    assert tracker.set("input.timeout", 3600).successful
    status = [tracker.show(stamp=wall.stamp(index)) for index in range(90, 105)][-1]
    assert (status.state, status.track_id) == ("tracking", track_id)


def test_a_wrong_calibration_withholds_3d_with_the_reason(rig):
    tracker = rig.connected(ON_TARGET)
    for calibration, reason in [
        (replace(wall.CAMERA, width=1280, height=720), "1280x720"),
        (Camera(0, 0, 0, 0, 0, 0), "calibrate"),
        (replace(wall.CAMERA, distortion=(0.1, 0.0, 0.0)), "distortion"),
    ]:
        tracker.camera.calibration = calibration
        rig.until(lambda reason=reason: reason in tracker.show().reason)
        assert tracker.box.iou(wall.TARGET) > 0.8 and z_of(tracker) is None
    tracker.camera.calibration = wall.CAMERA
    rig.until(lambda: not tracker.show().reason)
    assert z_of(tracker) == pytest.approx(1.5, abs=0.005)


def test_a_change_of_image_size_gives_no_misplaced_box(rig):
    tracker = rig.connected(ON_TARGET)
    tracker.show()
    for _ in range(5):
        status = tracker.show(wall.image()[::2, ::2])
        assert tracker.box is None and "320x240" in status.reason


def test_a_remapped_topic_finds_a_latched_calibration_beside_it(rig):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    infos = rig.node.create_publisher(CameraInfo, "side/camera_info", latched)
    infos.publish(camera_info_message(new_message, header(1), wall.CAMERA))
    images = rig.node.create_publisher(Image, "side/image", 10)
    tracker = rig.tracker(
        {**ON_TARGET, "depth_topic": None},
        arguments=["-r", f"/camera/depth/image_raw:={images.topic_name}"],
    )
    frames = (as_message(wall.image(), wall.stamp(index)) for index in range(1000))
    rig.until(lambda: tracker.heard["pose"], lambda: images.publish(next(frames)))
    assert tracker.heard["pose"][0].pose.position.z == pytest.approx(1.5, abs=0.005)


def test_a_zstd_topic_is_tracked_with_the_calibration_beside_it(rig):
    recordings = pytest.importorskip("support.recordings")
    camera = rig.camera()
    camera.topic += "/zstd"
    camera.images = rig.node.create_publisher(CompressedImage, camera.topic, 100)
    payload = lambda depth: recordings.zstd(recordings.raw(depth)).data  # noqa: E731
    camera.encode = lambda depth: CompressedImage(format="zstd", data=array("B", payload(depth)))
    tracker = rig.tracker({**ON_TARGET, "depth_topic": camera.topic})
    tracker.connect(camera)
    assert tracker.show().state == "tracking"
    assert z_of(tracker) == pytest.approx(1.5, abs=0.005)
