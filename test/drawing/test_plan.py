import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, Result, State
from depth_tracker_ros.drawing.pen import STATE_COLOURS, WHITE
from depth_tracker_ros.drawing.plan import SEEN_BEFORE, SEEN_NOW, PlanView
from depth_tracker_ros.sources.scenes import Odometry, Scene, Shot, Viewpoint
from depth_tracker_ros.sources.scenes.warehouse import FLOOR, block
from support.estimates import estimate

PILLAR = block((0.4, 0.6), (3, 3.2), (0, 2))
AT_PILLAR = (180 + 50 * 0.5, 330 - 50 * 3)


def view(*solids, yaw=0.0, roll=0.0):
    shot = Shot({}, (FLOOR, *solids), Viewpoint((0, -1, 0), yaw, -0.1, roll))
    return Scene(lambda *_: shot, 0.1, odometry=Odometry(), noisy=False).frame(0)


def where(image, colour):
    """x and y of each pixel of that colour."""
    return np.argwhere((image == colour).all(axis=2))[:, ::-1]


@pytest.mark.parametrize("roll", [0, math.pi / 2, math.pi])
@pytest.mark.parametrize("has_pose", [True, False])
def test_what_stands_is_mapped_and_the_floor_is_not(roll, has_pose):
    frame = view(PILLAR, roll=roll)
    image = PlanView().draw(frame if has_pose else replace(frame, pose=None), [])
    assert np.abs(where(image, SEEN_NOW) - AT_PILLAR).max() < 14


def test_the_map_keeps_what_left_the_view_until_it_is_seen_to_be_gone():
    plan = PlanView()
    plan.draw(view(PILLAR), [])
    assert np.abs(where(plan.draw(view(PILLAR, yaw=2), []), SEEN_BEFORE) - AT_PILLAR).max() < 14
    assert not where(plan.draw(view(), []), SEEN_BEFORE).size


def test_a_seen_target_is_a_dot_and_a_lost_one_a_ring():
    believed = estimate((3, -0.5, 1), sigma=0.3, in_world=True)
    colour = STATE_COLOURS[State.TRACKING]
    seen = PlanView().draw(view(), [Result(State.TRACKING, Box(0, 0, 9, 9), estimate=believed)])
    lost = PlanView().draw(view(), [Result(State.LOST, estimate=believed)])
    assert where(seen, colour).mean(axis=0) == pytest.approx(AT_PILLAR, abs=1)
    assert np.hypot(*(where(lost, WHITE) - AT_PILLAR).T) == pytest.approx(50 * 2.45 * 0.3, abs=3)
    assert not where(lost, colour).size


def test_a_blank_uncalibrated_frame_is_drawn():
    frame = DepthFrame(np.zeros((48, 64), np.uint16), 0.0)
    assert PlanView((200, 100)).draw(frame, [Result(State.IDLE)]).shape == (100, 200, 3)
