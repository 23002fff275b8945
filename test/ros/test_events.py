"""The record, through the node and offline."""

import csv

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("rosbags", reason="needs `pip install rosbags`")

from rclpy.qos import DurabilityPolicy, QoSProfile

from depth_tracker_ros.cli.main import main
from depth_tracker_ros.messages.header import seconds
from depth_tracker_ros.msg import TrackEvent
from support import recordings as make
from support import wall

FIGURES = "unseen", "distance", "probability"


def test_a_late_subscriber_and_the_log_get_the_events_of_the_offline_command(rig, play, tmp_path):
    cover = [(wall.TARGET.scaled(2), 800)]
    images = [make.raw(wall.image(wall.moved(n), *cover * (5 <= n < 12)), n) for n in range(30)]
    recorded = [(make.INFO, make.info(wall.CAMERA)), *((make.DEPTH, image) for image in images)]
    bag, table = make.write(tmp_path / "bag", recorded), tmp_path / "events.csv"
    assert main(["track", str(bag), "--box", str(wall.TARGET), "--events", str(table)]) == 0
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [row["kind"] for row in rows] == ["started", "lost", "retaken"]

    tracker, heard = rig.tracker({"target.box": list(wall.TARGET)}), []
    assert tracker.lifecycle_state == "active"  # and it knows our subscriptions
    play(bag)
    rig.until(lambda: len(tracker.heard["status"]) == len(images))
    kept = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.node.create_subscription(TrackEvent, f"{tracker.name}/events", heard.append, kept)
    rig.until(lambda: len(heard) >= len(rows))
    for row, event in zip(rows, heard, strict=True):
        assert (event.track_id, event.kind, event.reason) == ("1", row["kind"], row["reason"])
        assert seconds(event.header.stamp) == pytest.approx(float(row["stamp"]), abs=1e-5)
        figures = [getattr(event, name) for name in FIGURES]
        assert figures == pytest.approx([float(row[name]) for name in FIGURES], abs=0.001)
        assert f"Track 1 {event.kind}: " in tracker.log
