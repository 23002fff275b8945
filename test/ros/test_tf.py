"""The camera's pose, from TF to the estimates. A cart backs away from a plate that stands still."""

import itertools
import math
import time
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from depth_tracker_ros import Tracker
from depth_tracker_ros.messages.header import nanoseconds
from support import wall
from support.backing import MOUNT, PLATE, odometry, on_cart, view, xyz
from support.rig import FRAME_ID, header


def drive(tracker, indices, pose_of=odometry):
    """The track in each frame, with the frame that it is in."""
    tracks = []
    for index in indices:
        if pose_of:
            tracker.tf.publish(pose_of(index))
        assert tracker.show(view(index), wall.stamp(index)).state == "tracking"
        array = tracker.heard["tracks"][-1]
        tracks.append((array.header.frame_id, array.tracks[0]))
    return tracks


def warns_of(tracker, cause):
    reports = tracker.heard["tf"]
    found = tracker.rig.until(lambda: [report for report in reports if cause in report["message"]])
    return found[0]["level"] == DiagnosticStatus.WARN


def test_a_still_target_is_still_in_odom_on_every_output(rig):
    tracker, frames = on_cart(rig, {"output.tf": True}), []
    rig.node.create_subscription(TFMessage, "tf", lambda m: frames.extend(m.transforms), 100)
    tracker.await_discovery()
    frame_id, track = drive(tracker, range(30))[-1]
    assert frame_id == "odom" and track.unseen == 0
    assert xyz(track.position) == pytest.approx(PLATE, abs=0.03)
    assert xyz(track.velocity) == pytest.approx([0, 0, 0], abs=0.1)
    assert (xyz(track.lower) <= PLATE).all() and (xyz(track.upper) >= PLATE).all()

    estimate = tracker.on_frame("odometry", wall.stamp(29))
    assert (estimate.header.frame_id, estimate.pose.pose.position) == ("odom", track.position)
    assert tracker.on_frame("pose", wall.stamp(29)).header.frame_id == FRAME_ID
    ours = lambda: [f for f in frames if f.child_frame_id == estimate.child_frame_id]  # noqa: E731
    rig.until(lambda: ours() and ours()[-1].header == estimate.header)
    assert (xyz(ours()[-1].transform.translation) == xyz(track.position)).all()
    report = tracker.diagnostics("tf", lambda report: report["level"] == DiagnosticStatus.OK)
    assert report["estimate_frame"] == "odom"


@pytest.mark.parametrize("world_frame", ["odom", ""])
def test_with_no_world_frame_the_estimate_is_relative_and_says_so(rig, world_frame):
    tf = rig.tf()
    tf.publish(MOUNT)
    tracker = rig.connected({"target.box": list(wall.TARGET), "world_frame": world_frame})
    tracker.tf = tf
    if world_frame:  # or it does not listen
        tf.await_static()
    tracker.listen("markers", MarkerArray)
    frame_id, track = drive(tracker, range(40), None if world_frame else odometry)[-1]
    assert frame_id == tracker.on_frame("odometry", wall.stamp(39)).header.frame_id == FRAME_ID
    alone, up = Tracker(), MOUNT.matrix[2, :3] if world_frame else None
    first, *later = (replace(wall.frame(index, view(index)), up=up) for index in range(40))
    alone.start(first, wall.TARGET)
    expected = [alone.update(frame) for frame in later][-1].estimate
    assert xyz(track.velocity) == pytest.approx(expected.velocity, abs=1e-4)
    report = tracker.diagnostics("tf")
    assert report["level"] == DiagnosticStatus.OK and "relative" in report["message"]
    assert report["knows_up"] == str(bool(world_frame))
    (arrow,) = (m for m in tracker.heard["markers"][-1].markers if m.ns == "velocity")
    assert arrow.action == Marker.ADD and arrow.points[1].z > arrow.points[0].z


def test_an_image_waits_for_a_pose_that_comes_after_it(rig):
    patient = "from depth_tracker_ros.core import pairing; pairing.MAX_WAIT *= 1000; "
    tracker = on_cart(rig, prelude=patient)
    drive(tracker, range(3))
    for index in 3, 4, 5:
        tracker.camera.publish(view(index), wall.stamp(index))
    rig.idle(0.5)
    assert tracker.heard["status"][-1].header == header(wall.stamp(2))
    tracker.tf.publish(odometry(5))
    estimate = tracker.on_frame("odometry", wall.stamp(5))
    assert estimate.header.frame_id == "odom"
    assert xyz(estimate.pose.pose.position) == pytest.approx(PLATE, abs=0.03)


def not_a_number(index):
    return odometry(index)._replace(translation=(math.nan, 0.0, 0.0))


@pytest.mark.parametrize(
    ("pose_of", "cause"),
    [(None, "stopped"), (lambda index: odometry(index - 10), "late"), (not_a_number, "NaN")],
)
def test_tracking_goes_on_in_the_optical_frame_while_tf_fails(rig, pose_of, cause):
    tracker = on_cart(rig)
    drive(tracker, range(10))
    tracker.heard["tf"].clear()
    start = time.monotonic()
    for frame_id, track in drive(tracker, range(10, 16), pose_of):
        assert frame_id == FRAME_ID
        assert xyz(track.position)[:2] == pytest.approx([0, 0], abs=0.05)
    assert time.monotonic() - start > 6 * 0.15  # each waited, and none for ever
    assert warns_of(tracker, cause)
    for frame_id, track in drive(tracker, range(16, 26)):
        assert frame_id == "odom"
        assert xyz(track.position) == pytest.approx(PLATE, abs=0.1)
        assert np.linalg.norm(xyz(track.velocity)) < 0.3


def test_a_reset_of_the_odometry_moves_the_position_and_gives_no_velocity(rig):
    tracker = on_cart(rig)
    drive(tracker, range(15))
    for _, track in drive(tracker, range(15, 25), lambda index: odometry(index, origin=-4.0)):
        assert xyz(track.position) == pytest.approx(PLATE - [4, 0, 0], abs=0.1)
        assert np.linalg.norm(xyz(track.velocity)) < 0.2
    assert warns_of(tracker, "jumped")


def test_while_the_camera_is_silent_the_bounds_grow_and_nothing_is_measured(rig):
    tracker = on_cart(rig)
    drive(tracker, range(5))
    assert tracker.set("input.timeout", 0.5).successful
    arrays = tracker.heard["tracks"]
    rig.until(lambda: arrays[-1].tracks[0].state == "lost")
    (track,) = arrays[-1].tracks
    assert arrays[-1].header.frame_id == "odom" and track.unseen >= 0.5
    assert track.upper.x - PLATE[0] >= 3 * track.unseen - 0.01
    last = tracker.heard["odometry"][-1]
    assert nanoseconds(last.header.stamp) == odometry(4).stamp


def test_the_report_of_a_first_frame_counts_that_frame(rig):
    tracker = on_cart(rig)
    before = int(tracker.diagnostics("input")["frames_received"])
    drive(tracker, range(1))
    heard = tracker.heard
    rig.until(lambda: any(report["state"] == "tracking" for report in heard["tracking"]))
    first = [report["state"] for report in heard["tracking"]].index("tracking")
    assert heard["tf"][first]["estimate_frame"] == "odom"
    assert int(heard["input"][first]["frames_received"]) == before + 1


def test_tf_is_not_blamed_before_the_first_image(rig):
    tracker = rig.tracker()
    assert tracker.diagnostics("tf")["message"] == "waiting for the first image"


def test_the_only_fixed_frame_is_named_as_the_remedy(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    tracker.tf = rig.tf()
    tracker.tf.publish(MOUNT)
    tracker.tf.await_static()
    indices = itertools.count()
    in_map = lambda index: odometry(index)._replace(parent="map")  # noqa: E731
    rig.until(lambda: "world_frame to map" in drive(tracker, [next(indices)], in_map)[0][1].reason)
    assert warns_of(tracker, "set world_frame to map")


def test_with_two_publishers_of_the_odometry_nothing_is_placed_in_it(rig):
    tracker = on_cart(rig)

    def pose_of(index):
        tracker.tf.publish(odometry(index - 0.5, origin=0.3))
        return odometry(index)

    frame_id, track = drive(tracker, range(10), pose_of)[-1]
    assert frame_id == FRAME_ID and "publishers" in track.reason
    assert warns_of(tracker, "publishers")


def test_an_image_frame_with_x_forward_gives_no_position(rig):
    tracker = on_cart(rig)
    tracker.tf.publish(MOUNT._replace(child="camera_link", rotation=(0.0, 0.0, 0.0, 1.0)))
    tracker.tf.await_static()
    tracker.camera.frame_id = "camera_link"
    assert tracker.set("input.timeout", 0.25).successful  # after which the new frame takes over
    indices = itertools.count()

    def film():
        tracker.tf.publish(odometry(index := next(indices)))
        tracker.camera.publish(view(0), wall.stamp(index))

    rig.until(lambda: "optical frame" in tracker.heard["status"][-1].reason, meanwhile=film)
    assert tracker.set_target(wall.TARGET).success
    rig.until(lambda: tracker.heard["detection"], meanwhile=film)
    assert not tracker.heard["pose"] and warns_of(tracker, "x forward")


def test_another_type_on_tf_is_named(rig):
    tracker = rig.connected()
    rig.node.create_publisher(String, "tf", 1)
    rig.until(lambda: "carries std_msgs/msg/String" in tracker.log, meanwhile=tracker.show)


def test_a_jump_at_the_second_pose_keeps_the_target(rig):
    tracker = on_cart(rig)
    drive(tracker, [0])
    _, track = drive(tracker, range(1, 12), lambda index: odometry(index, origin=20.0))[-1]
    assert xyz(track.position) - [20, 0, 0] == pytest.approx(PLATE, abs=0.1)
    assert tracker.diagnostics("tf")["pose_jumps"] == "1"


def test_zero_stamps_give_the_speed_of_the_arrivals(rig):
    tracker, times = rig.connected({"target.box": list(wall.TARGET)}), []
    while len(times) < 25:  # at 0.2 m/s by the clock, however late this loop is
        times.append(time.monotonic())
        tracker.show(wall.image(wall.moved(70 * (times[-1] - times[0]))), 0)
        rig.idle(0.1 - (time.monotonic() - times[-1]))
    speeds = [array.tracks[0].velocity.x for array in tracker.heard["tracks"][-10:]]
    assert np.median(speeds) == pytest.approx(0.2, abs=0.07)


def test_a_message_on_tf_that_cannot_be_decoded_is_named(rig):
    tracker = on_cart(rig)
    drive(tracker, range(3))
    tracker.tf.moving.publish(b"\0\1\0\0\1\0\0\0cut off!")
    drive(tracker, range(3, 9))
    assert warns_of(tracker, "cannot be decoded")
