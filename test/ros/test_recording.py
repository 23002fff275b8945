"""A real Kinect recording, as a ROS 2 bag, through the player and the node."""

import csv
import subprocess
import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("rosbags", reason="needs `pip install rosbags`")

from depth_tracker_ros import Box
from depth_tracker_ros.messages.header import seconds
from support.rig import ROOT, box_of

BEAR, HOLDER = Box(186, 176, 104, 144), Box(520, 150, 100, 130)


def depth_tracker(*words):
    command = [sys.executable, "-m", "depth_tracker_ros.cli", *map(str, words)]
    subprocess.run(command, cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def bag(real_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("bear") / "bag"
    depth_tracker("convert", real_data / "ptb" / "bear_front", path)
    return path


def test_the_node_gives_every_frame_the_same_box_as_the_offline_command(rig, play, bag, tmp_path):
    depth_tracker("track", bag, "--box", BEAR, "--csv", tmp_path / "offline.csv")
    with (tmp_path / "offline.csv").open() as file:
        # The recording repeats some images under one stamp, and the node takes those for no input.
        rows = list({row["stamp"]: row for row in csv.DictReader(file)}.values())

    tracker = rig.tracker({"target.box": list(BEAR)})
    assert tracker.lifecycle_state == "active"  # and it knows our subscriptions
    play(bag)
    statuses, arrays = tracker.heard["status"], tracker.heard["detections"]
    rig.until(lambda: len(statuses) >= 100)  # in two steps, each with its own patience
    rig.until(lambda: len(statuses) == len(arrays) == len(rows) > 200)
    for row, status, array in zip(rows, statuses, arrays, strict=True):
        assert seconds(status.header.stamp) == pytest.approx(float(row["stamp"]), abs=1e-5)
        assert status.state == row["state"]
        offline = [float(row[side]) for side in "xywh" if row[side]]
        online = [side for detection in array.detections for side in box_of(detection)]
        assert online == pytest.approx(offline, abs=0.01)


def test_set_target_switches_from_the_bear_to_its_holder_in_mid_run(rig, play, bag):
    tracker = rig.tracker({"target.box": list(BEAR), "input.history": 10})
    assert tracker.lifecycle_state == "active"  # and it knows our subscriptions
    play(bag)
    detections = tracker.heard["detection"]
    rig.until(lambda: len(detections) >= 5)
    reply = tracker.set_target(HOLDER, seconds(detections[1].header.stamp))
    assert reply.success and reply.track_id != detections[0].id
    switched = rig.until(lambda: [d for d in detections if d.id == reply.track_id])[0]
    assert box_of(switched).iou(HOLDER) > 0.3 and box_of(switched).iou(BEAR) == 0
