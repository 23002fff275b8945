"""Orientation and attention from images. The head's position is the true one, not a tracker's."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Settings
from depth_tracker_ros.driver.monitor import Monitor
from depth_tracker_ros.driver.orientation import Orientation
from depth_tracker_ros.sources.scenes import (
    Block,
    Ellipsoid,
    Scene,
    Shot,
    Viewpoint,
    cabin,
    rotation,
)
from support.drives import Act, Drive, degrees_between, mounted, true_rotation

RATE = 10  # Hz


def watch(scene, alter=lambda frame: frame):
    monitor = Monitor()
    return [
        monitor.update(alter(frame), label.position, 1 / RATE, Settings().head)
        for frame, label in scene.labelled()
    ]


def errors(scene, heads):
    found = [head.rotation for head in heads]
    return np.array([degrees_between(f, true_rotation(scene, n)) for n, f in enumerate(found)])


def at(heads, *seconds):
    return [heads[round(each * RATE)].attention for each in seconds]


@pytest.mark.parametrize("viewpoint", [mounted(0, 0), mounted(-0.35, 0.1), mounted(0.3, -0.2)])
def test_a_look_and_a_nod_are_measured_from_the_usual_direction_of_any_mount(viewpoint):
    drive = Drive((Act("look", 5, 7, yaw=60), Act("nod", 8, 9.5, pitch=30, roll=10)), viewpoint)
    heads = watch(scene := drive.scene(10))
    assert heads[5].rotation is not None and heads[5].yaw is None
    assert np.isfinite(off := errors(scene, heads)).mean() > 0.9 and np.nanmean(off) < 6
    assert at(heads, 3, 4.8, 6, 7.5, 8.7) == ["unknown", "ahead", "away", "ahead", "down"]
    for index in 60, 87:
        head = heads[index]
        assert (head.yaw, head.pitch, head.roll) == pytest.approx(
            drive.angles(index / RATE), abs=0.12
        )
    assert heads[-1].nods_in_60s == 1


def test_a_covered_face_and_an_empty_seat_are_told_apart_and_the_pose_comes_back():
    heads = watch(Drive((Act("hide", 5, 7), Act("leave", 8, 10))).scene(11))
    assert at(heads, 6.5, 7.5, 9.5, 10.5) == ["covered", "ahead", "absent", "ahead"]
    assert all(head.rotation is None and head.yaw is None for head in heads[50:70] + heads[80:100])


def test_a_blind_camera_is_no_proof_of_an_empty_seat():
    def blinded(frame):
        return replace(frame, depth=frame.depth * (frame.stamp < 5))

    assert watch(Drive().scene(6), blinded)[-1].attention == "covered"


def test_a_new_driver_has_a_usual_direction_of_their_own():
    heads = watch(Drive((Act("leave", 5, 9), Act("look", 8, 20, yaw=30))).scene(14.5))
    assert at(heads, 4.8, 8.9, 10, 14.4) == ["ahead", "absent", "unknown", "ahead"]


def test_a_seat_that_was_empty_before_a_gap_was_empty_in_it():
    monitor, scene = Monitor(), Drive((Act("leave", 5, 6),)).scene(7)
    heads = [
        monitor.update(frame, label.position, 600 if n == 6 * RATE else 1 / RATE, Settings().head)
        for n, (frame, label) in enumerate(scene.labelled())
    ]
    assert at(heads, 4.8, 5.9, 6.8) == ["ahead", "absent", "unknown"]


def test_where_the_driver_looked_while_parked_is_forgotten():
    def driven(frame):
        pose = Viewpoint((0, 0, -10 * max(frame.stamp - 5, 0))).pose
        return replace(frame, pose=pose)

    heads = watch(Drive((Act("look", -1, 5.3, yaw=-40),)).scene(10.5), driven)
    assert at(heads, 4.8, 6, 10.4) == ["ahead", "unknown", "ahead"]
    assert heads[-1].world_rotation[:, 0] == pytest.approx([-1, 0, 0], abs=0.15)


@pytest.mark.parametrize("roll", [math.pi / 2, math.pi])
def test_a_camera_on_its_side_or_upside_down_needs_only_to_know_it(roll):
    viewpoint = Viewpoint(roll=roll)
    scene = Drive(viewpoint=viewpoint).scene(1)
    heads = watch(scene, lambda frame: replace(frame, up=viewpoint.pose[2, :3]))
    assert errors(scene, heads).max() < 8


NO_FACES = {
    "ball": [Ellipsoid((0, 0, 0.8), (0.19, 0.19, 0.19))],
    "egg": [Ellipsoid((0, 0, 0.8), (0.16, 0.23, 0.2))],
    "box": [Block((0, 0, 0.8), (0.16, 0.22, 0.16), rotation(yaw=0.6))],
    "headrest": cabin.HEADREST,
    "back of a head": Drive((Act("look", -1, 9, yaw=180),))(0, 0).objects["target"],
}


@pytest.mark.parametrize("name", NO_FACES)
def test_what_is_no_face_has_no_orientation(name):
    script = lambda time, seed: Shot({"target": NO_FACES[name]}, cabin.CABIN)  # noqa: E731
    assert all(head.rotation is None for head in watch(Scene(script, 2, RATE, 320, 240)))


def test_a_head_that_is_too_far_to_show_a_face_has_none():
    def script(time, seed):
        return replace(Drive()(time, seed), scenery=(), viewpoint=Viewpoint((0, 0, -3.5)))

    assert all(head.rotation is None for head in watch(Scene(script, 1, RATE, 320, 240)))


def test_a_surface_that_has_drifted_is_pulled_back_to_the_generic_face():
    scene, orientation = Drive().scene(8), Orientation()
    poses = []
    for index, (frame, label) in enumerate(scene.labelled()):
        if index == 20:  # every reading says that the surface is turned by 10°
            patches = orientation.surface.patches
            every = np.arange(len(patches.points))
            turn = orientation.surface.learn(
                every, 0.17 * patches.jacobian[:, 2], every * 0 + 60, 0.003
            )
        poses.append(orientation.update(frame, label.position, frame.stamp))
    assert turn[2] == pytest.approx(0.17, abs=0.05)
    assert degrees_between(poses[-1][:3, :3], true_rotation(scene, len(poses) - 1)) < 5


@pytest.mark.parametrize(
    ("model", "terms"), [("plumb_bob", (-0.3, 0.1, 0, 0, 0)), ("equidistant", (0.05, 0, 0, 0))]
)
def test_a_distorting_lens_and_float_metres_give_the_same_orientation(model, terms):
    scene = Drive(viewpoint=Viewpoint(yaw=0.3)).scene(1)
    lens = replace(scene.camera, distortion=terms, distortion_model=model)
    pixels = np.indices((scene.height, scene.width))[::-1].reshape(2, -1).T
    straight = scene.camera.project(lens.back_project(pixels, np.ones(len(pixels))))
    columns, rows = straight.T.astype(np.float32, order="C").reshape(2, scene.height, scene.width)

    def distorted(frame):
        return replace(frame, depth=frame.sample_at(columns, rows), camera=lens)

    assert errors(scene, watch(scene, distorted)).max() < 8


@pytest.mark.parametrize("position", [(0, 0, 0.01), (0, 0, 60), (5, 0, 0.3), (0, 0, 0.8)])
def test_noise_has_no_orientation_wherever_a_head_is_said_to_be(position):
    noise = np.random.default_rng(0).integers(700, 900, (180, 240), np.uint16)
    frame = replace(Drive().scene(1).frame(0), depth=noise, up=(0, 0, -1))
    for each in frame, replace(frame, up=None):
        assert Orientation().update(each, position, 0.0) is None
