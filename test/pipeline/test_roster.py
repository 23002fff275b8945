"""Several targets in one session."""

from dataclasses import replace

import pytest

from depth_tracker_ros import Box, DepthFrame, Settings, State
from depth_tracker_ros.core.detections import Detection, Detections
from depth_tracker_ros.core.errors import TargetError
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES
from support import wall

THIRD = Box(480, 250, 70, 140)  # at 2.4 m
ALL = wall.image(wall.TARGET, (wall.OTHER, 2000), (THIRD, 2400))
ONLY_OTHER = wall.image(None, (wall.OTHER, 2000))


class Run:
    def __init__(self, **target):
        values = {f"target.{name}": value for name, value in target.items()}
        self.session, self.index = Session(Settings().with_values(values)), 0

    def show(self, depth=ALL, frames=1, step=1):
        for _ in range(frames):
            self.session.process(wall.frame(self.index, depth))
            self.index += step
        return self.ids

    @property
    def ids(self):
        """The primary's comes first, and is empty if there is none."""
        return [result.track_id for result in self.session.results]

    def box_of(self, track_id):
        return self.session.results[self.ids.index(track_id)].box


def crowd(**target):
    """Three tracks that started by themselves, from a detector that then falls silent."""
    run = Run(count=3, **target)
    run.session.apply(run.session.settings.with_values({"detector.classes": "plate"}))
    for _ in range(4):
        boxes = tuple(Detection(box, "plate") for box in (wall.TARGET, wall.OTHER, THIRD))
        run.session.offer(Detections(boxes))
        run.show(step=6)
    assert run.ids == ["", "1", "2", "3"]
    return run


def test_a_further_target_leaves_the_primary_alone():
    run = Run(box=wall.TARGET)
    run.show()
    assert run.session.add_target(wall.OTHER).track_id == "2"
    assert run.show(frames=5) == ["1", "2"]
    assert run.box_of("1").iou(wall.TARGET) > 0.9 and run.box_of("2").iou(wall.OTHER) > 0.9


def test_set_target_replaces_only_the_primary_and_select_target_replaces_nobody():
    run = Run(box=wall.TARGET)
    run.show()
    run.session.add_target(wall.OTHER)
    run.session.set_target(THIRD)
    assert run.show() == ["3", "2"]
    run.session.select_target("2")
    assert run.show() == ["2", "3"]


def test_with_a_count_of_one_the_only_target_is_the_primary():
    run = Run()
    run.show()
    run.session.add_target(wall.TARGET)
    run.session.add_target(wall.OTHER)
    assert run.ids == ["1", "2"]
    run.session.remove_target("1")
    assert run.show() == ["2"]


def test_a_bad_order_changes_nothing():
    run = crowd()
    for order in run.session.select_target, run.session.remove_target:
        with pytest.raises(TargetError, match="no track '7'; the tracks are: 1, 2, 3"):
            order("7")
    with pytest.raises(TargetError, match="bare wall"):
        run.session.add_target(Box(100, 330, 80, 80))
    assert run.show() == ["", "1", "2", "3"]


def test_automatic_starts_stop_at_the_count_and_none_is_the_primary():
    run = Run(nearest=True, count=2)
    assert run.show(frames=16, step=4) == ["", "1", "2"]
    assert "select_target" in run.session.result.reason


def test_a_rough_box_on_a_followed_body_does_not_make_it_a_rival():
    run = Run(box=wall.TARGET)
    run.show()
    assert run.session.add_target(Box(295, 200, 90, 120)).track_id == "1"
    assert run.show(frames=3) == ["1"] and run.session.result.state is State.TRACKING


def test_no_body_gets_a_second_track():
    run = crowd()
    assert run.session.add_target(wall.OTHER).track_id == "2"
    assert run.session.set_point(*THIRD.centre).track_id == "3"
    assert run.session.set_target(wall.TARGET).track_id == "1"
    assert run.show(frames=5) == ["1", "2", "3"]
    assert run.session.set_target(wall.TARGET).track_id == "4"  # the primary is set anew
    assert run.show(frames=5) == ["4", "2", "3"]
    assert all(result.state is State.TRACKING for result in run.session.results)


def test_only_a_track_that_nobody_chose_expires_and_nobody_inherits_the_primary():
    run = crowd(expire_after=1)
    run.session.select_target("1")
    assert run.show(ONLY_OTHER, frames=6, step=4) == ["1", "2", "3"]
    assert run.show(ONLY_OTHER, frames=20, step=4) == ["1", "2"]
    assert run.session.result.state is State.LOST
    run.session.remove_target("1")
    assert run.show(ONLY_OTHER) == ["", "2"]


def test_an_added_target_never_expires():
    run = Run(box=wall.OTHER, expire_after=0.2)
    run.show()
    run.session.add_target(THIRD)
    assert run.show(ONLY_OTHER, frames=10, step=4) == ["1", "2"]


def test_a_late_box_catches_up_beside_a_running_track_even_if_it_is_hidden_by_then():
    run = Run(box=wall.OTHER)
    for index in range(10):
        run.show(wall.image(wall.moved(4 * index), (wall.OTHER, 2000)))
    run.show(wall.image(wall.moved(40), (wall.OTHER, 2000), (Box(250, 100, 250, 300), 700)), 2)
    assert run.session.add_target(wall.TARGET, wall.stamp(0)).state is State.LOST
    assert run.show(wall.image(wall.moved(44), (wall.OTHER, 2000)), frames=10) == ["1", "2"]
    assert run.box_of("2").iou(wall.moved(44)) > 0.8


def test_an_order_is_obeyed_after_the_image_has_changed_size():
    run = Run(box=wall.TARGET)
    run.show()
    run.session.add_target(wall.OTHER)
    half = Box(*(value / 2 for value in THIRD))
    run.session.process(DepthFrame(ALL[::2, ::2], wall.stamp(1)))
    run.session.set_target(half)
    assert run.session.process(DepthFrame(ALL[::2, ::2], wall.stamp(2))).box.iou(half) > 0.8


def test_silence_loses_every_target_and_clear_target_ends_them():
    run = crowd()
    states = [result.state for result in run.session.results_after(2, "silence")]
    assert states == [State.IDLE, *[State.LOST] * 3]
    run.session.clear_target()
    assert run.ids == [""]


def test_someone_who_was_a_bystander_is_tracked_from_the_moment_they_are_added():
    scene, session = replace(SCENES["crossing"], width=320, height=240), Session(Settings())
    for index in range(66, 100, 2):
        frame, labels = scene.take(index)
        session.process(frame)
        if index == 66:
            session.set_target(labels["target"].box)
        elif index == 86:
            session.add_target(labels["alongside"].box)
        elif index > 86:
            box = session.results[1].box
            assert box and box.iou(labels["alongside"].box) > 0.3  # the label spans the stride


def test_64_targets_can_be_chosen_with_no_primary_among_them():
    session = Session(Settings())
    for _ in range(64):
        session.add_target(wall.TARGET)
    with pytest.raises(TargetError, match="64 targets are the limit"):
        session.add_target(wall.TARGET)
