import itertools
import signal

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from support import wall


def test_every_transition_can_be_repeated_and_ids_are_never_reused(rig):
    camera = rig.camera()
    tracker = rig.tracker({"autostart": False, "target.box": list(wall.TARGET)})
    ids = set()
    for _ in range(3):
        assert tracker.lifecycle_state == "unconfigured"
        assert tracker.transition("configure") and tracker.transition("activate")
        tracker.connect(camera)
        ids.add(tracker.show().track_id)
        assert tracker.box.iou(wall.TARGET) > 0.9
        assert tracker.transition("deactivate") and tracker.transition("cleanup")
    assert len(ids) == 3
    assert tracker.transition("unconfigured_shutdown")
    assert tracker.lifecycle_state == "finalized"


def test_an_inactive_node_is_silent_and_keeps_its_track(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    track_id = tracker.show().track_id
    assert tracker.transition("deactivate")
    rig.until(lambda: tracker.camera.images.get_subscription_count() == 0)
    rig.idle(0.5)
    tracker.heard.clear()
    rig.idle(1.5, meanwhile=lambda: tracker.camera.publish(wall.image(), wall.stamp(1)))
    assert not any(tracker.heard.values())

    assert tracker.transition("activate")
    stamps = map(wall.stamp, itertools.count(2))
    rig.until(
        lambda: tracker.heard["detection"],
        meanwhile=lambda: tracker.camera.publish(wall.image(), next(stamps)),
    )
    assert tracker.heard["detection"][0].id == track_id
    assert tracker.transition("active_shutdown")
    rig.until(lambda: tracker.camera.images.get_subscription_count() == 0)


def test_an_impossible_transition_fails_with_a_logged_reason(rig):
    tracker = rig.tracker({"autostart": False})
    assert not tracker.transition("cleanup")
    tracker.logs("the node is unconfigured, and can configure")
    assert not tracker.call("change_state", ChangeState, transition=Transition(label="fly")).success
    assert tracker.call(
        "change_state", ChangeState, transition=Transition(label="configure")
    ).success
    assert tracker.transition("activate")
    assert not tracker.transition("activate")
    tracker.logs("the node is active")
    assert tracker.lifecycle_state == "active"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_busy_node_cleanly(rig, number):
    tracker = rig.connected({"target.box": list(wall.TARGET), "input.queue": "all"})
    tracker.show()
    for index in range(1, 20):
        tracker.camera.publish(wall.image(), wall.stamp(index))
    tracker.process.send_signal(number)
    tracker.process.send_signal(number)
    assert tracker.process.wait(60) == 0
