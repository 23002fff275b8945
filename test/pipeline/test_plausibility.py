"""Input that looks valid and cannot be right: the mount, the stamps and the unit."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, Settings, Tracker
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES, Block, Plane, Scene, Shot, Viewpoint, room
from support import wall

POST = Block((0, 0.25, 3.15), (0.5, 1.5, 0.3))
BODY_TO_OPTICAL = Viewpoint().pose


def started(box, **settings):
    return Session(Settings().with_values({"target.box": tuple(box), **settings}))


def filmed(viewpoint, scenery=None, target=POST):
    shot = Shot({"target": [target]}, scenery or room(4, 7), viewpoint)
    return Scene(lambda *_: shot, 0.2, width=320, height=240)


def run(scene, pose, frame_id="depth_optical"):
    session = started(scene.first_box)
    return [session.process(replace(frame, pose=pose), frame_id) for frame in scene]


@pytest.mark.parametrize("frame_id", ["camera_link", "depth_optical", ""])
@pytest.mark.parametrize("pitch", [0, -0.3])
def test_a_frame_with_x_forward_gives_boxes_and_no_position(pitch, frame_id):
    viewpoint = Viewpoint(pitch=pitch)
    for result in run(filmed(viewpoint), viewpoint.pose @ BODY_TO_OPTICAL.T, frame_id):
        assert result.box and "optical" in result.reason
        assert result.position is None and result.estimate is None


def test_with_no_floor_in_view_the_frames_name_decides():
    scene = filmed(Viewpoint(), (Plane((0, 0, 4), (0, 0, 1)),), Block((0, 0, 2), (0.4, 0.4, 0.1)))
    assert run(scene, np.eye(4), "camera_link")[-1].position is None
    assert run(scene, np.eye(4))[-1].estimate.in_world  # it looks up at a ceiling


@pytest.mark.parametrize(("true", "stated"), [(-0.25, 0.25), (-0.5, 0)])
def test_a_mount_that_the_floor_refutes_gives_no_position_in_the_world(true, stated):
    for result in run(filmed(Viewpoint(pitch=true)), Viewpoint(pitch=stated).pose):
        assert result.position and not result.estimate.in_world
        assert "mounting pose" in result.reason


@pytest.mark.parametrize(
    "viewpoint", [Viewpoint(), Viewpoint(pitch=-0.4), Viewpoint(roll=math.pi), Viewpoint(roll=1.57)]
)
def test_a_mount_that_is_some_degrees_off_is_believed(viewpoint):
    stated = replace(viewpoint, pitch=viewpoint.pitch + 0.1)
    assert all(r.estimate.in_world and not r.reason for r in run(filmed(viewpoint), stated.pose))


def test_a_mount_that_is_corrected_is_believed_again():
    scene = filmed(Viewpoint())
    session = started(scene.first_box)
    poses = np.eye(4), np.eye(4), BODY_TO_OPTICAL
    results = [session.process(replace(scene.frame(n), pose=pose)) for n, pose in enumerate(poses)]
    assert [bool(result.position) for result in results] == [False, False, True]


def sliding(stamp, rate):
    """At 0.2 m/s."""
    images = (wall.image(wall.moved(70 * index / rate)) for index in range(3 * rate))
    return [DepthFrame(image, stamp, wall.CAMERA) for image in images]


@pytest.mark.parametrize("stamp", [0.0, 1234.5])
def test_with_no_usable_stamps_the_speed_is_from_the_arrivals(stamp):
    session, delays = started(wall.TARGET), np.random.default_rng(0).uniform(0, 0.05, 30)
    speeds = [
        session.process(frame, arrival=50 + index / 10 + delays[index]).estimate.velocity[0]
        for index, frame in enumerate(sliding(stamp, 10))
    ]
    assert np.mean(speeds[-10:]) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("stamp", [0.0, 1234.5])
def test_with_no_time_at_all_there_are_positions_and_no_estimate(stamp):
    (first, *rest), tracker = sliding(stamp, 10), Tracker()
    unfed, hurried = started(wall.TARGET), started(wall.TARGET)
    tracker.start(first, wall.TARGET), unfed.process(first), hurried.process(first, arrival=7)
    for frame in rest:
        for result in tracker.update(frame), unfed.process(frame), hurried.process(frame, "", 7):
            assert result.position and result.estimate is None


def in_tenths(frame):
    return replace(frame, depth=frame.depth * 10)


def test_a_close_scene_in_tenths_has_too_little_noise():
    scene = replace(SCENES["driver"], duration=25, rate=1)
    session, stated = (
        started(scene.first_box),
        started(scene.first_box, **{"input.depth_scale": 1e3}),
    )
    for frame in map(in_tenths, scene):
        result = session.process(frame)
        assert result.position is None and "input.depth_scale" in result.reason
    assert stated.process(in_tenths(scene.frame(0))).position[2] > 6


@pytest.mark.parametrize("name", ["bear_front", "toy_no", "cup_book"])
def test_so_has_a_real_one(real_data, name):
    from depth_tracker_ros.sources import open_source

    source = open_source(real_data / "ptb" / name)
    frame = next(iter(source))
    near = replace(frame, depth=np.where(frame.depth < 6500, frame.depth, 0).astype(np.uint16))
    assert "too little noise" in started(source.first_box).process(in_tenths(near)).reason


@pytest.mark.parametrize("noisy", [True, False])
def test_a_scene_that_is_really_far_is_believed(noisy):
    scenery = (Plane((0, 0, 7.5), (0.1, 0.1, 1)),)
    scene = filmed(Viewpoint(), scenery, Block((0, 0, 6), (0.6, 1.7, 0.3)))
    scene = replace(scene, width=640, height=480, noisy=noisy)
    result = started(scene.first_box, **{"target.class_id": "person"}).process(scene.frame(0))
    assert result.position[2] == pytest.approx(5.85, abs=0.2)


@pytest.mark.parametrize(
    ("class_id", "box"), [("face", Box(260, 150, 120, 170)), ("person", Box(200, 20, 250, 440))]
)
def test_a_head_or_a_person_of_ten_times_the_size_is_in_tenths(class_id, box):
    close = wall.frame(0, wall.image(None, (box, 700), wall=1200))
    settings = {"target.class_id": class_id}
    result = started(box, **settings).process(in_tenths(close))
    assert result.box and result.position is None and "input.depth_scale" in result.reason
    assert started(box, **settings).process(close).position[2] == pytest.approx(0.7)


def test_the_first_true_stamp_after_an_unfilled_one_has_an_estimate():
    session = started(wall.TARGET)
    session.process(replace(wall.frame(0), stamp=0))
    assert session.process(wall.frame(1)).estimate
