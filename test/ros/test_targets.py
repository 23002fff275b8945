import math

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from geometry_msgs.msg import Point
from rclpy.qos import qos_profile_sensor_data
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D
from visualization_msgs.msg import Marker, MarkerArray

from depth_tracker_ros import Box
from depth_tracker_ros.srv import ChooseTrack
from support import wall
from support.rig import box_of, header

BOTH = wall.image(wall.TARGET, (wall.OTHER, 2000))


def detection(box, stamp):
    message = Detection2D(header=header(stamp))
    message.bbox.center.position.x, message.bbox.center.position.y = map(float, box.centre)
    message.bbox.size_x, message.bbox.size_y = float(box.w), float(box.h)
    return message


def test_with_no_target_the_log_has_the_command_and_an_early_box_is_pending(rig):
    tracker = rig.tracker()
    tracker.logs(f"ros2 service call {tracker.name}/set_target depth_tracker_ros/srv/SetTarget")
    reply = tracker.set_target(wall.TARGET)
    assert reply.success and "pending" in reply.message
    tracker.connect(rig.camera())
    assert tracker.show().state == "tracking"
    assert tracker.box == wall.TARGET


def test_set_target_switches_at_once_under_a_new_id_and_clear_target_ends_it(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    first = [tracker.show(BOTH) for _ in range(5)][-1]
    reply = tracker.set_target(wall.OTHER)
    assert reply.success and reply.track_id not in ("", first.track_id)
    assert tracker.show(BOTH).track_id == reply.track_id
    assert tracker.box.iou(wall.OTHER) > 0.8

    assert tracker.call("clear_target", Trigger).success
    status = tracker.show(BOTH)
    assert (status.state, status.track_id, tracker.box) == ("idle", "", None)
    assert math.isnan(status.eta)


def test_a_bad_box_is_refused_with_a_reason_and_the_track_goes_on(rig):
    depth = wall.image(wall.TARGET, (wall.OTHER, 0), (Box(600, 300, 40, 100), 2000))
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    track_id = tracker.show(depth).track_id
    for box in [
        Box(50, 400, 500, 10),
        Box(300, 200, 0, 0),
        Box(300, 200, 1, 1),
        Box(300, 200, -40, -40),
        Box(math.nan, 200, 40, 40),
        Box(700, 500, 80, 120),
        wall.OTHER,  # a hole
    ]:
        reply = tracker.set_target(box)
        assert not reply.success and str(box) in reply.message
        assert tracker.show(depth).track_id == track_id
        assert tracker.box.iou(wall.TARGET) > 0.8

    assert tracker.set_target(Box(600, 300, 80, 100)).success
    tracker.show(depth)
    assert tracker.box.iou(Box(600, 300, 40, 100)) > 0.7


def test_a_refused_configured_box_is_explained(rig):
    tracker = rig.connected({"target.box": [700, 500, 80, 120]})
    status = tracker.show()
    assert status.state == "idle" and "700,500,80,120" in status.reason
    tracker.logs("700,500,80,120")


def test_a_stamped_box_meets_its_own_frame_and_catches_up(rig):
    tracker = rig.connected({"input.history": 1})
    for index in range(40):
        tracker.show(wall.image(wall.moved(3 * index)))
    assert "input.history" in tracker.set_target(wall.TARGET, wall.stamp(0)).message
    assert tracker.set_target(wall.moved(36), wall.stamp(12)).success
    tracker.show(wall.image(wall.moved(120)))
    assert tracker.box.iou(wall.moved(120)) > 0.7


def test_a_best_effort_detector_chooses_the_target(rig):
    tracker = rig.connected({"input.history": 10})  # which holds the box's frame while they match
    detector = rig.node.create_publisher(
        Detection2D, f"{tracker.name}/target", qos_profile_sensor_data
    )
    for index in range(30):
        tracker.show(wall.image(wall.moved(3 * index)))
    rig.until(
        lambda: tracker.heard["detection"],
        meanwhile=lambda: (
            detector.publish(detection(wall.TARGET, wall.stamp(0))),
            tracker.show(wall.image(wall.moved(90))),
        ),
    )
    tracker.show(wall.image(wall.moved(90)))
    assert tracker.box.iou(wall.moved(90)) > 0.7


def test_a_click_on_the_debug_image_takes_the_object_and_not_the_wall(rig):
    tracker = rig.connected()
    mouse = rig.node.create_publisher(Point, f"{tracker.name}/debug_image_mouse_left", 10)
    tracker.show(BOTH)
    rig.until(lambda: "wall" in tracker.log, lambda: mouse.publish(Point(x=500.0, y=400.0)))
    assert tracker.show(BOTH).state == "idle"
    mouse.publish(Point(x=100.0, y=120.0))
    rig.until(lambda: tracker.show(BOTH).state == "tracking")
    assert tracker.box.iou(wall.OTHER) > 0.8


def test_the_automatic_start_can_be_switched_on_while_running(rig):
    tracker = rig.connected({"target.band": [1.8, 2.5]})
    assert tracker.show(BOTH).state == "idle"
    assert tracker.set("target.nearest", True).successful
    assert tracker.show(BOTH).state == "tracking"
    assert tracker.box.iou(wall.OTHER) > 0.8


def test_each_lap_of_a_loop_is_the_same_and_a_seek_boxes_nothing(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})

    def play(indices):
        boxes = []
        for index in indices:
            status = tracker.show(wall.image(wall.moved(3 * index)), wall.stamp(index))
            boxes.append((status.state, tracker.box))
        return boxes

    first_lap = play(range(30))
    assert first_lap[-1][1].iou(wall.moved(87)) > 0.7
    assert set(play(range(5, 30))) == {("idle", None)}
    assert play(range(30)) == first_lap


def test_arrays_carry_every_target_and_the_other_topics_the_primary(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    first = tracker.show(BOTH).track_id
    second = tracker.set_target(wall.OTHER, service="add_target").track_id

    def expect(*ids):
        status = tracker.show(BOTH)
        assert status.track_id == ids[0]
        for topic in "detections", "detections_3d":
            assert tuple(each.id for each in tracker.heard[topic][-1].detections) == ids
        assert tuple(track.id for track in tracker.heard["tracks"][-1].tracks) == ids
        stamp = wall.stamp(tracker.frames - 1)
        assert tracker.on_frame("odometry", stamp).child_frame_id.endswith(f"_{ids[0]}")
        return box_of(tracker.on_frame("detection", stamp))

    assert expect(first, second).iou(wall.TARGET) > 0.8
    assert tracker.call("select_target", ChooseTrack, track_id=second).success
    assert expect(second, first).iou(wall.OTHER) > 0.8
    for service in "select_target", "remove_target":
        reply = tracker.call(service, ChooseTrack, track_id="none such")
        assert not reply.success and f"{first}, {second}" in reply.message
    assert tracker.call("remove_target", ChooseTrack, track_id=first).success
    expect(second)


def test_with_no_primary_only_the_arrays_speak_and_an_ended_track_loses_its_markers(rig):
    tracker = rig.connected({"target.count": 2})
    tracker.listen("markers", MarkerArray)
    tracker.show(BOTH)
    ids = [tracker.set_target(b, service="add_target").track_id for b in (wall.TARGET, wall.OTHER)]
    shown = {}

    def labels():
        tracker.show(BOTH)
        while tracker.heard["markers"]:
            shown.update({(m.ns, m.id): m for m in tracker.heard["markers"].pop(0).markers})
        return [m.text for m in shown.values() if m.action == Marker.ADD and m.text]

    rig.until(lambda: labels() == [f"target {track_id}" for track_id in ids])
    status = tracker.heard["status"][-1]
    assert status.state == "idle" and "select_target" in status.reason
    assert not tracker.heard["pose"] and not tracker.heard["detection"]
    assert tracker.call("remove_target", ChooseTrack, track_id=ids[0]).success
    rig.until(lambda: labels() == [f"target {ids[1]}"])
