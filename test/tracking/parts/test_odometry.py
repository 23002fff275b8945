"""The tracker's own world, with poses, without them, and when they jump."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import DepthFrame
from depth_tracker_ros.sources.scenes import Block, Scene, Shot, Viewpoint, room
from depth_tracker_ros.tracking.odometry import Odometry

RATE = 15
SCENERY = (*room(4, 7), *(Block((x, 0.3, 4 + x % 2), (0.5, 1.4, 0.5)) for x in range(-3, 4)))


def panning(degrees_at):
    def script(time, seed):
        return Shot({"target": []}, SCENERY, Viewpoint(yaw=math.radians(degrees_at(time))))

    scene = Scene(script, 2, RATE, 160, 120)
    for index in range(len(scene)):
        frame, pose = scene.frame(index), script(index / RATE, 0).viewpoint.pose
        yield DepthFrame(frame.depth, frame.stamp, frame.camera, pose=pose)


def degrees_turned(frames):
    first, *rest = frames
    odometry = Odometry(first)
    turns = []
    for frame in rest:
        odometry.advance(frame, 1 / RATE)
        turns.append(-math.degrees(math.atan2(odometry.pose[1, 2], odometry.pose[0, 2])))
    return odometry, np.array(turns)


def weave(time):
    return 20 * (1 - math.cos(2.5 * time))


TRUE = [weave(index / RATE) for index in range(1, 2 * RATE)]


def test_given_poses_are_followed_exactly():
    odometry, turns = degrees_turned(panning(weave))
    assert (turns, odometry.jumps) == (pytest.approx(TRUE), 0)


def test_with_no_pose_the_turn_comes_from_the_depth():
    _, turns = degrees_turned(replace(frame, pose=None, up=None) for frame in panning(weave))
    assert turns == pytest.approx(TRUE, abs=2)


def test_a_still_camera_invents_no_turn():
    _, turns = degrees_turned(replace(frame, pose=None, up=None) for frame in panning(lambda _: 0))
    assert np.abs(turns).max() < 0.3


def test_a_reset_of_the_odometry_does_not_move_the_world():
    jump = Viewpoint((5, 0, 3), yaw=1).pose @ Viewpoint().pose.T
    frames = [replace(f, pose=jump @ f.pose) if f.stamp > 1 else f for f in panning(weave)]
    odometry, turns = degrees_turned(frames)
    assert (turns, odometry.jumps) == (pytest.approx(TRUE, abs=1), 1)
    assert np.linalg.norm(odometry.pose[:3, 3]) < 0.05
