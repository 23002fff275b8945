"""The camera's pose fails, or the camera is not upright."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from depth_tracker_ros.sources.scenes import (
    Course,
    Viewpoint,
)
from depth_tracker_ros.sources.scenes.warehouse import hall

from ..rules import (
    no_invented_speed,
)
from .absences import out_of_the_side, round_a_corner
from .scenario import SCENARIOS, THROUGHOUT, Scenario, scenario
from .setup import PARKED, QUARTER
from .shapes import turns

# The pose fails.


def _weaving(s):
    """The cart follows on a winding line, past a colleague."""
    course = Course.at(0, 2.6).wait(0.4).go(0, 7.5, s.speed)
    cart, swing = PARKED.wait(0.6), s.side * 0.5 * math.atan(s.edge(1))
    for angle in (swing, -2 * swing, 2 * swing, -swing):
        cart = cart.curve(angle, 0.6 / abs(swing), 0.9 * s.speed)
    people = {"target": s.adult(course), "colleague": s.adult(Course.at(1.1 * s.side, 5.5))}
    return s.scene(cart.end.time, hall((-3, 3), (-4, 10)), cart, **people)


@scenario(odometry_reset={"shift": (3, 20)}, odometry_slips={"shift": (0.5, 1)})
def odometry_jumps(s, shift):
    scene, distance = _weaving(s), s.between(*shift)
    jump = Viewpoint((distance, 0, 0), yaw=s.side * distance / 7).pose @ Viewpoint().pose.T
    origin = np.eye(4)
    origin[:2, 3] = scene.pose(0)[:2, 3]
    jump = origin @ jump @ np.linalg.inv(origin)

    def alter(frame):
        return replace(frame, pose=jump @ frame.pose) if frame.stamp > 2 else frame

    return Scenario(scene, (*THROUGHOUT, no_invented_speed), alter=alter)


@scenario
def pose_drops_out(s):
    def alter(frame):
        return replace(frame, pose=None, up=None) if 1.5 < frame.stamp < 2.7 else frame

    return Scenario(_weaving(s), (*THROUGHOUT, no_invented_speed), alter=alter)


@scenario
def mount_without_odometry(s):
    return Scenario(_weaving(s), THROUGHOUT, alter=lambda frame: replace(frame, pose=None))


@scenario(no_pose={"build": lambda s: Scenario(_weaving(s), THROUGHOUT)})
@scenario(no_pose_out_of_the_side={"build": partial(out_of_the_side, degrees=(30, 60))})
def without_a_pose(s, build):
    upright = replace(s.mount, roll=0.0)
    return build(replace(s, mount=upright, blank=replace(s.blank, odometry=None)))


# The camera is not upright.


@scenario(
    turns_seen_upside_down={"roll": math.pi, "build": partial(turns, first=0)},
    corner_seen_sideways={"roll": QUARTER, "build": partial(round_a_corner, degrees=(45, 75))},
    child_seen_sideways={"roll": -QUARTER, "build": SCENARIOS["child_enters_at_once"]},
)
def rolled(s, roll, build):
    return build(replace(s, mount=replace(s.mount, roll=roll)))
