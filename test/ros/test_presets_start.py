"""The presets in the node, which learns from TF which way is up."""

import math
from dataclasses import replace

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

import yaml

from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.sources.scenes import Scene, Shot, Viewpoint, cabin, person
from depth_tracker_ros.sources.scenes.warehouse import hall
from support import clutter, wall
from support.rig import FRAME_ID
from support.situations import Setup

SECOND = 30  # frames
UPSIDE_DOWN = Transform("base_link", FRAME_ID, 0, (0.0, 0.0, 1.0), (0.5, 0.5, 0.5, 0.5), True)


def with_preset(rig, name):
    return rig.connected(yaml.safe_load(PRESETS[name].read_text())["/**"]["ros__parameters"])


def show(tracker, scene, indices):
    """The last status, which is the first that is not idle if there is one."""
    tracker.camera.calibration = scene.camera
    for index in indices:
        if (status := tracker.show(scene.frame(index).depth)).state != "idle":
            break
    return status


@pytest.mark.parametrize("height", [1.0, 0.25])
def test_person_waits_beside_a_pallet_and_starts_on_who_walks_up(rig, height):
    pallet = clutter.placed(clutter.pallet(Setup.drawn("pallet", 0).random), -0.6, 2.6)
    room = (*hall((-3, 3), (-2, 6)), *pallet)

    def script(time, seed):
        walked = time - 1
        walker = person((0.4, 0, 2.4 - walked), math.pi, walked)
        return Shot({"target": walker} if walked >= 0 else {}, room, Viewpoint((0, -height, 0)))

    tracker, scene = with_preset(rig, "person"), Scene(script)
    status = show(tracker, scene, range(SECOND))
    assert status.state == "idle" and "waiting for a person" in status.reason
    began = tracker.frames
    assert show(tracker, scene, range(SECOND, 2 * SECOND)).state == "tracking"
    assert tracker.box.iou(scene.label(SECOND + tracker.frames - began - 1).box) > 0.5


def test_driver_face_waits_by_an_empty_seat_and_starts_upside_down(rig):
    def script(time, seed):
        shot = replace(cabin.driver(time, seed), viewpoint=Viewpoint(roll=math.pi))
        return shot if time >= 1 else replace(shot, objects={"headrest": cabin.HEADREST})

    (tf := rig.tf()).publish(UPSIDE_DOWN)
    tracker, scene = with_preset(rig, "driver_face"), Scene(script)
    tf.await_static()
    status = show(tracker, scene, range(SECOND))
    assert status.state == "idle" and "waiting for an uncovered head" in status.reason
    began = tracker.frames
    assert show(tracker, scene, range(SECOND, 2 * SECOND)).state == "tracking"
    assert tracker.box.iou(scene.label(SECOND + tracker.frames - began - 1).box) > 0.6


def test_a_mistyped_class_starts_on_no_object_and_the_log_says_what_is_sought(rig):
    tracker = rig.connected({"target.nearest": True, "target.class_id": "persn"})
    tracker.logs("Looking for a person (target.class_id 'persn' is taken to mean a person")
    assert all(tracker.show().state == "idle" for _ in range(SECOND))
    assert tracker.set("target.kind", "any").successful
    assert tracker.show().state == "tracking"
    tracker.logs("Looking for any object")


def test_the_first_box_is_logged_in_whole_pixels(rig):
    tracker = rig.connected({"target.box": [280.25, 179.75, 80.1, 120.2]})
    tracker.show()
    tracker.logs(f"Following target 1: {wall.TARGET}\n")
