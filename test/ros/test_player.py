import signal
import time

import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import Image

from depth_tracker_ros.messages.header import nanoseconds
from support import wall
from support.replay import stamp, write_moving_plate

BOX = {"target.box": list(wall.TARGET)}


def ready_tracker(rig, parameters=BOX):
    tracker = rig.tracker(parameters)
    assert tracker.lifecycle_state == "active"  # its reply shows that it knows the rig
    return tracker


def stamps(tracker):
    return [nanoseconds(status.header.stamp) for status in tracker.heard["status"]]


def test_it_waits_for_an_active_tracker_and_not_for_a_viewer(rig, play, tmp_path):
    seen = []
    topic = f"{rig.namespace}/depth/image_raw"
    rig.node.create_subscription(Image, topic, seen.append, 10)
    player = play(write_moving_plate(tmp_path / "bag", 10))
    tracker = rig.tracker({**BOX, "autostart": False})
    assert tracker.transition("configure")
    rig.until(lambda: rig.node.count_publishers(topic))
    rig.idle(1.5)
    assert not seen

    assert tracker.transition("activate")
    rig.until(lambda: player.has_ended and len(tracker.heard["pose"]) == len(stamps(tracker)) == 10)
    assert player.process.returncode == 0
    assert stamps(tracker) == [stamp(index) for index in range(10)]
    assert tracker.heard["pose"][0].header.frame_id == "front_optical"
    assert tracker.heard["pose"][0].pose.position.z == pytest.approx(1.5, abs=0.01)


def test_no_frame_is_lost_on_a_tracker_that_cannot_keep_up(rig, play, tmp_path):
    tracker = ready_tracker(rig, {**BOX, "input.queue": "latest", "method": "sparse_paper"})
    player = play(write_moving_plate(tmp_path / "bag", 60), "--rate", 1000)
    rig.until(lambda: player.has_ended and stamp(59) in stamps(tracker))
    assert stamps(tracker) == [stamp(index) for index in range(60)]


def test_it_is_never_faster_than_the_rate(rig, play, tmp_path):
    tracker = ready_tracker(rig)
    play(write_moving_plate(tmp_path / "bag", 4), "--rate", 0.05)  # 2 s from first to last
    rig.until(lambda: stamps(tracker))
    start = time.monotonic()
    rig.until(lambda: stamp(3) in stamps(tracker))
    assert time.monotonic() - start > 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_loops_until_it_is_stopped(rig, play, tmp_path, stop):
    tracker = ready_tracker(rig)
    player = play(write_moving_plate(tmp_path / "bag", 5), "--loop")
    rig.until(lambda: len(stamps(tracker)) >= 15)
    player.process.send_signal(stop)
    assert player.process.wait(10) == 0
    assert stamps(tracker)[:15] == [stamp(index) for index in range(5)] * 3


def test_an_unusable_frame_is_reported_and_the_rest_are_played(rig, play, tmp_path):
    tracker = ready_tracker(rig)
    player = play(write_moving_plate(tmp_path / "bag", 5, in_colour=[2]))
    rig.until(lambda: player.has_ended and stamp(4) in stamps(tracker))
    assert stamps(tracker) == [stamp(index) for index in (0, 1, 3, 4)]
    assert "Skipped a frame" in player.log


@pytest.mark.parametrize(
    ("words", "cause"), [(["absent"], "does not exist"), (["demo", "--rate", "0"], "rate cannot")]
)
def test_bad_input_is_one_line(play, words, cause):
    player = play(*words)
    assert player.process.wait(20) == 1
    assert cause in player.log.splitlines()[-1]
