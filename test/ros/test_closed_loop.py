"""A simulated cart steers by the node's output, and the node sees what the cart then sees."""

import itertools
import math

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2")

from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.sources.scenes import Course, cart_scene
from support import operator
from support.follower import STANDOFF, Cart, Driver
from support.rig import FRAME_ID

START = 100.0  # s, the first stamp
DURATION = 19.0  # s; by then the worker has stopped
DROP_OUT = (6.5, 7.5)  # s with no images, while the worker walks


def report_pose(tf, cart, stamp):
    tf.publish(Transform.from_matrix("odom", FRAME_ID, round(stamp * 1e6) * 1000, cart.pose))


def connect(rig, cart, parameters):
    """A tracker that is known to hear the cart's odometry. Blank frames start no track."""
    frame, _ = cart.look()
    tf, tracker = rig.tf(), rig.connected(parameters)
    tracker.camera.calibration = frame.camera
    stamps = itertools.count(START - 10, 0.001)

    def is_in_odom():
        report_pose(tf, cart, stamp := next(stamps))
        tracker.show(np.zeros_like(frame.depth), stamp)
        return tracker.heard["tracks"][-1].header.frame_id == "odom"

    rig.until(is_in_odom)
    return tf, tracker


def test_the_cart_ends_behind_its_worker_after_a_drop_out_a_corner_and_a_colleague(rig):
    cart, driver = Cart(cart_scene()), Driver()
    tf, tracker = connect(rig, cart, {"target.box": list(cart.look()[1]["target"].box)})
    command, ids, seen = (0.0, 0.0), set(), []
    while cart.time < DURATION:
        report_pose(tf, cart, START + cart.time)
        if not DROP_OUT[0] < cart.time < DROP_OUT[1]:
            frame, labels = cart.look()
            tracker.show(frame.depth, START + cart.time)
            tracks = tracker.heard["tracks"][-1]
            (track,) = tracks.tracks
            place = complex(track.position.x, track.position.y)
            command = driver.steer(cart.pose, place, is_measured=track.unseen == 0)

            seen.append(worker := labels["target"])
            ids.add(track.id)
            assert tracks.header.frame_id == "odom"
            assert not tracker.box or (worker.box and tracker.box.iou(worker.box)), cart.time
        cart.drive(*command)
        assert cart.clearance > 0.3

    right, _, ahead = worker.position
    assert (right, ahead) == pytest.approx((0, STANDOFF), abs=0.5)
    assert cart.moment.heading == pytest.approx(math.pi / 2, abs=0.2)
    assert tracker.box.iou(worker.box) > 0.5
    assert len(ids) == 1
    assert any(not label.box and not label.covered for label in seen), "never out of view"
    assert any(label.covered > 0.5 for label in seen[len(seen) * 6 // 10 :]), "nobody crossed"


def test_the_cart_stands_while_a_colleague_comes_by_until_the_operator_returns_and_confirms(rig):
    paired = operator.hail(Course.at(*operator.PLACE, operator.FACING))
    gone = operator.leaving(paired)
    back = gone.wait(20).go(*operator.PLACE, 1.3).wait(1)
    confirmed = operator.hail(back)
    course = confirmed.go(-0.2, 6, 1).wait(2)
    twin = operator.coming(gone.end.time + 7).turn(-math.pi / 2, 0.5).wait(3).go(-6, 5, 1.3)
    cart = Cart(operator.scene_of(course.end.time, target=course, twin=twin))
    preset = yaml.safe_load(PRESETS["operator"].read_text())["/**"]["ros__parameters"]
    tf, tracker = connect(rig, cart, preset)

    boxed, ids, places = [], set(), {}
    while cart.time < course.end.time:
        report_pose(tf, cart, START + cart.time)
        frame, labels = cart.look()
        status, speed = tracker.show(frame.depth, START + cart.time), 0.0
        if tracker.box:
            assert labels["target"].box and tracker.box.iou(labels["target"].box), cart.time
            (track,) = tracker.heard["tracks"][-1].tracks
            gap = math.dist((track.position.x, track.position.y), cart.pose[:2, 3])
            speed = float(np.clip(2 * (gap - 3.6), 0, 1.5))
            boxed.append(cart.time)
            ids.add(track.id)
        elif gone.end.time + 5 < cart.time < back.end.time:
            assert "confirmed by a raised hand" in status.reason
        places[cart.time] = cart.moment.z
        cart.drive(speed, 0.0)

    assert 1 < boxed[0] < paired.end.time and len(ids) == 1
    assert not [time for time in boxed if gone.end.time < time < back.end.time + 1]
    assert len({z for time, z in places.items() if gone.end.time < time < back.end.time}) == 1
    assert tracker.box and cart.moment.z > 1.5
