"""η, confidence, the box and the position mean what the manual says."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from depth_tracker_ros import Box, Camera, DepthFrame, State, Tracker
from depth_tracker_ros.sources.scenes import SCENES, Block, Ellipsoid
from support import wall
from support.stage import follow, stage, walk


def head(time):
    return [Ellipsoid((0, 0, 1.2), (0.3, 0.4, 0.3))]


@pytest.mark.parametrize("target", [head, lambda time: [Block((0, 0, 1.2), (0.3, 0.4, 0.02))]])
def test_eta_follows_the_covered_share_from_none_to_all(target):
    def board(time):
        return [Block((0, -0.55 + 0.12 * time, 0.7), (0.6, 0.6, 0.02))]

    steps = follow(stage(3.4, target=target, board=board))
    covered = np.array([step.label.covered for step in steps])
    assert (covered[0], covered[-1]) == (0, 1)
    assert [step.result.eta for step in steps] == pytest.approx(covered, abs=0.1)
    for step in steps:
        if abs(step.label.covered - 0.4) < 0.1:
            assert step.result.state is State.PARTLY_OCCLUDED
            assert step.overlap > 0.8  # the box leaves out the covered part
        if step.label.covered > 0.7:
            assert step.result.state is State.LOST


def test_a_large_hole_is_not_occlusion():
    tracker = Tracker()
    tracker.start(wall.frame(0), wall.TARGET)
    holed = wall.image(wall.TARGET, (Box(270, 200, 100, 50), 0))
    for index in range(1, 30):
        result = tracker.update(wall.frame(index, holed))
        assert (result.state, result.eta) == (State.TRACKING, 0)
        assert result.box.iou(wall.TARGET) > 0.9


def test_swinging_limbs_are_not_occlusion():
    steps = follow(stage(4, target=walk([0, 4], [-1.5, 1.5], 3.5)))
    assert {step.result.state for step in steps} == {State.TRACKING}
    assert max(step.result.eta for step in steps) < 0.1


def test_confidence_is_as_high_for_a_walker_as_for_a_rigid_thing():
    for target in (head, walk([0, 3], [-1, 1], 3.5)):
        confidence = [step.result.confidence for step in follow(stage(3, target=target))]
        assert np.median(confidence) > 0.85
        assert 0 <= min(confidence) <= max(confidence) <= 1


def test_the_box_narrows_as_the_target_turns():
    tracker = Tracker()
    tracker.start(wall.frame(0), wall.TARGET)
    for index in range(1, 60):
        narrower = Box.around(*wall.TARGET.centre, max(80 - index, 50), 120)
        result = tracker.update(wall.frame(index, wall.image(narrower)))
    assert result.box.w == pytest.approx(50, abs=6)


def test_a_first_box_that_cuts_the_target_grows_to_fit_it():
    tracker = Tracker()
    tracker.start(wall.frame(0), Box(288, 192, 72, 108))
    results = [tracker.update(wall.frame(index)) for index in range(1, 30)]
    assert results[-1].box.iou(wall.TARGET) > 0.92


def test_position_and_size_leave_out_the_background():
    step = follow(stage(0.5, target=lambda time: [Ellipsoid((0.4, -0.2, 2), (0.5, 0.7, 0.3))]))[-1]
    assert step.result.position == pytest.approx(step.label.position, abs=0.02)
    assert step.result.size[:2] == pytest.approx((0.5, 0.7), abs=0.06)


def test_lens_distortion_is_undone():
    lens = (-0.3, 0.1, 0.0, 0.0, 0.0)
    matrix = np.array([[525, 0, 319.5], [0, 525, 239.5], [0, 0, 1]])
    pixel = cv2.projectPoints(np.array([[0.8, 0.5, 1.5]]), (0, 0, 0), (0, 0, 0), matrix, lens)[0]
    box = Box.around(*np.round(pixel.ravel()), 40, 40)
    frame = DepthFrame(wall.image(box), 1, replace(wall.CAMERA, distortion=lens))
    assert Tracker().start(frame, box).position == pytest.approx((0.8, 0.5, 1.5), abs=0.01)


@pytest.mark.parametrize(
    ("camera", "cause"),
    [
        (None, "no camera_info"),
        (Camera(0, 0, 0, 0, 0, 0), "no focal length"),
        (Camera.like_kinect(320, 240), "320x240"),
        (replace(wall.CAMERA, distortion=(0.1, 0.2, 0.3)), "distortion"),
    ],
)
def test_without_a_usable_camera_there_is_a_box_and_no_position(camera, cause):
    tracker = Tracker()
    tracker.start(DepthFrame(wall.image(), 1, camera), wall.TARGET)
    result = tracker.update(DepthFrame(wall.image(), 1.03, camera))
    assert result.box.iou(wall.TARGET) > 0.95
    assert result.position is None
    assert cause in result.reason


def test_a_target_that_starts_half_outside_gets_a_whole_box():
    tracker = Tracker()
    first = tracker.start(wall.frame(0, wall.image(wall.moved(-320))), wall.moved(-320))
    assert first.box == Box(0, 180, 40, 120)
    for index in range(1, 90):
        result = tracker.update(wall.frame(index, wall.image(wall.moved(2 * index - 320))))
    assert result.box.iou(wall.moved(2 * index - 320)) > 0.8


def test_eta_rises_as_a_walker_goes_behind_a_pillar_with_a_leg_still_showing():
    steps = follow(replace(SCENES["demo"], duration=3.2))
    half_hidden = [step for step in steps if 0.4 < step.label.covered < 0.7]
    assert half_hidden
    assert all(step.result.eta > 0.2 for step in half_hidden)
