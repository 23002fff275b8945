"""Input that looks healthy and is not: its time, its source, its unit and its amount."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticStatus

from depth_tracker_ros import Camera
from support import wall

ON_TARGET = {"target.box": list(wall.TARGET)}


def test_a_driver_that_repeats_one_frame_is_no_input(rig):
    tracker = rig.connected(ON_TARGET)
    track_id = tracker.show().track_id
    assert tracker.set("input.timeout", 0.5).successful
    statuses = tracker.heard["status"]
    rig.until(
        lambda: "repeats one image" in statuses[-1].reason,
        meanwhile=lambda: tracker.camera.publish(wall.image(), wall.stamp(0)),
    )
    assert (statuses[-1].state, statuses[-1].track_id) == ("lost", track_id)
    assert len(tracker.heard["pose"]) == 1
    assert tracker.diagnostics("input")["level"] == DiagnosticStatus.ERROR


def test_of_two_cameras_on_one_topic_one_is_kept_until_it_falls_silent(rig):
    tracker = rig.connected({**ON_TARGET, "input.queue": "all"})
    rear = rig.camera(frame_id="rear")
    rear.calibration = replace(wall.CAMERA, cx=300.0)
    rear_view = wall.image(wall.moved(30))

    def is_named_after_one_more_of_each():
        rear.publish(rear_view, wall.stamp(tracker.frames) + 0.01)
        assert tracker.show().state == "tracking"
        return "'rear'" in tracker.log and tracker.frames >= 10

    rig.until(is_named_after_one_more_of_each)
    poses = tracker.heard["pose"]
    assert {pose.header.frame_id for pose in poses} == {tracker.camera.frame_id}
    assert max(abs(pose.pose.position.x) for pose in poses) < 0.01

    assert tracker.set("input.timeout", 0.5).successful
    statuses, stamps = tracker.heard["status"], map(wall.stamp, range(1000, 2000))
    rig.until(
        lambda: statuses[-1].header.frame_id == "rear",
        meanwhile=lambda: rear.publish(rear_view, next(stamps)),
    )
    assert statuses[-1].state == "idle" and "took over" in statuses[-1].reason


def test_the_track_outlives_a_clock_that_is_set_and_not_a_seek(rig):
    tracker, clock = rig.connected(ON_TARGET), 5000.0
    for index in range(30):
        clock += 1 / 30 + {10: -0.8, 17: -71 * 60, 24: 3600}.get(index, 0)
        status = tracker.show(wall.image(wall.moved(3 * index)), clock)
        assert (status.state, status.track_id) == ("tracking", "1")
        assert tracker.heard["tracks"][-1].tracks[0].velocity.x < 0.5  # it is 0.26 m/s
    assert tracker.show(wall.image(wall.moved(-200)), clock - 20).state == "idle"


def test_intrinsics_that_cannot_be_right_withhold_3d_with_the_reason(rig):
    tracker = rig.connected(ON_TARGET)
    for calibration, reason in [
        (Camera(640, 480, 277.0, 277.0, 160.0, 120.0), "as for 320x240"),
        (replace(wall.CAMERA, fx=1e300, fy=1e300), "1e+300"),
    ]:
        tracker.camera.calibration = calibration
        rig.until(lambda reason=reason: reason in tracker.show().reason)
        assert tracker.box.iou(wall.TARGET) > 0.8
        assert not tracker.heard["detections_3d"][-1].detections
        assert np.isnan(tracker.heard["tracks"][-1].tracks[0].position.z)


@pytest.mark.parametrize(
    ("depth", "scale"), [(wall.image() * 10, 10_000), (wall.image().astype(np.float32), 1000)]
)
def test_depth_scale_sets_the_unit(rig, depth, scale):
    tracker = rig.connected({**ON_TARGET, "input.depth_scale": scale})
    tracker.show(depth)
    assert tracker.on_frame("pose", wall.stamp(0)).pose.position.z == pytest.approx(1.5, abs=0.005)


def test_tenths_of_a_millimetre_give_a_box_and_no_position_and_name_the_setting(rig):
    tracker = rig.connected(ON_TARGET)
    assert "input.depth_scale to 10000" in tracker.show(wall.image() * 10).reason
    assert tracker.box == wall.TARGET and not tracker.heard["detections_3d"][-1].detections


def test_float_millimetres_name_the_setting(rig):
    tracker = rig.connected(ON_TARGET)
    status = tracker.show(wall.image().astype(np.float32))
    assert status.state == "idle" and "input.depth_scale" in status.reason
    report = tracker.diagnostics("input", lambda report: "input.depth_scale" in report["message"])
    assert report["level"] == DiagnosticStatus.ERROR
    assert "input.depth_scale" in tracker.set_target(wall.TARGET).message


def test_a_backlog_is_bounded_and_reported_and_the_node_still_answers(rig):
    slow = (
        "import time; from depth_tracker_ros.ros import backlog, node; "
        "backlog.MAX_BYTES = 50 * 9600; "
        "node.Session.process = lambda *given, real=node.Session.process: "
        "time.sleep(0.1) or real(*given); "
    )
    tracker = rig.tracker({"input.queue": "all"}, prelude=slow)
    tracker.connect(rig.camera())
    for index in range(90):
        tracker.camera.publish(wall.image()[::8, ::8], wall.stamp(index))
    reports = tracker.heard["input"]
    rig.until(lambda: any("backlog is full" in report["message"] for report in reports))
    assert tracker.lifecycle_state == "active"
    tracker.on_frame("status", wall.stamp(89))
    assert 30 < max(int(report["backlog"]) for report in reports) <= 50
