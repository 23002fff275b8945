"""A driver looks away, nods and leaves, in a car that moves."""

import itertools
import math

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from tf2_msgs.msg import TFMessage

from depth_tracker_ros.core.rigid import matrix_of
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.messages.header import nanoseconds
from depth_tracker_ros.msg import HeadState
from support.drives import Act, Drive, degrees_between, true_rotation
from support.rig import FRAME_ID, header

RATE, SPEED, TURN_RATE, START = 10, 15.0, 0.05, 1000.0  # Hz, m/s, rad/s, s
REARWARD = Transform("base_link", FRAME_ID, 0, (1.0, 0.4, 1.0), (-0.5, -0.5, 0.5, 0.5), True)
NODS = [Act("nod", start, start + 1.2, pitch=30) for start in (12, 14, 16)]
DRIVE = Drive((Act("look", 7, 11.5, yaw=55), *NODS, Act("leave", 18, 20)))


def odometry(time):
    heading, radius = TURN_RATE * time, SPEED / TURN_RATE
    place = radius * math.sin(heading), radius * (1 - math.cos(heading)), 0.0
    turn = 0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2)
    return Transform("odom", "base_link", nanoseconds(header(START + time).stamp), place, turn)


def rotation_of(turn):
    return matrix_of((0, 0, 0), (turn.x, turn.y, turn.z, turn.w))[:3, :3]


def test_a_driver_looks_away_nods_and_leaves(rig):
    (tf := rig.tf()).publish(REARWARD)
    preset = yaml.safe_load(PRESETS["driver_face"].read_text())["/**"]["ros__parameters"]
    tracker, scene, frames = rig.connected(preset | {"output.tf": True}), DRIVE.scene(20), []
    rig.node.create_subscription(TFMessage, "tf", lambda m: frames.extend(m.transforms), 1000)
    tracker.listen("head", HeadState)
    tf.await_static()
    tracker.camera.calibration, waiting = scene.camera, itertools.count(-200, 0.25)

    def show(depth, time):
        tf.publish(odometry(time))
        tracker.show(depth, START + time)
        return tracker.heard["tracks"][-1].header.frame_id == "odom"

    rig.until(lambda: rig.idle(0.1) or show(np.zeros_like(scene.frame(0).depth), next(waiting)))
    heads = []
    for frame in scene:
        show(frame.depth, frame.stamp)
        heads.append(tracker.on_frame("head", START + frame.stamp))

    states = [heads[round(time * RATE)].attention for time in (2, 6.5, 9, 12.6, 17.8, 19.5)]
    assert states == ["unknown", "ahead", "away", "down", "ahead", "absent"]
    away = heads[110]
    assert away.yaw == pytest.approx(DRIVE.angles(11)[0], abs=0.12)
    assert away.away_for == pytest.approx(3.8, abs=0.3) and away.header.frame_id == FRAME_ID
    assert degrees_between(rotation_of(away.pose.orientation), true_rotation(scene, 110)) < 8
    assert heads[-1].nods_in_60s == 3 and math.isnan(heads[-1].pose.orientation.w)

    name = f"target_{away.track_id}"
    (turned,) = (
        f for f in frames if f.child_frame_id.endswith(name) and f.header.stamp == away.header.stamp
    )
    in_odom = (odometry(11).matrix @ REARWARD.matrix)[:3, :3] @ rotation_of(away.pose.orientation)
    assert turned.header.frame_id == "odom"
    assert rotation_of(turned.transform.rotation) == pytest.approx(in_odom, abs=1e-3)

    reports = tracker.heard["driver"]
    rig.until(lambda: any(report["warnings"] == "nods" for report in reports))
    levels = {report["warnings"]: report["level"] for report in reports}
    ok, warn = DiagnosticStatus.OK, DiagnosticStatus.WARN
    assert levels == {"": ok, "long_look": warn, "nods": warn}
