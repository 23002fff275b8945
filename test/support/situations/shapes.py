"""The target stays in view, but changes shape or is cut by the image's edge."""

import math
from dataclasses import replace

import numpy as np

from depth_tracker_ros.sources.scenes import (
    Block,
    Course,
    rotation,
)
from depth_tracker_ros.sources.scenes.solids import Capsule
from depth_tracker_ros.sources.scenes.warehouse import block

from ..rules import (
    box_is_whole_at_the_end,
)
from .scenario import THROUGHOUT, Scenario, scenario
from .setup import HALL, QUARTER

# A person changes shape.


@scenario(turns_side_on={"first": 0}, turns_from_side_on={"first": QUARTER})
def turns(s, first):
    course = Course.at(s.between(-0.3, 0.3), 2, s.side * first).wait(1).turn(s.side * QUARTER, 0.7)
    return Scenario(s.scene(3, s.aisle(), target=s.adult(course)), THROUGHOUT)


@scenario(bends_away={"heading": 0}, bends_side_on={"heading": QUARTER})
def bends(s, heading):
    course = Course.at(0, 2, s.side * heading + s.between(-0.3, 0.3)).wait(0.7)
    course = course.change(s.between(0.7, 1.2), stoop=1).wait(1).change(0.9, stoop=0)
    return Scenario(s.scene(4.3, s.aisle(), target=s.adult(course)), THROUGHOUT)


@scenario
def picks_up_a_box(s):
    heading = s.side * s.between(1.2, 2.2)
    stooped = Course.at(-0.2 * s.side, 2, heading).wait(0.6).change(1, stoop=1, carry=0.3).wait(0.3)
    course = stooped.wait(0.2).change(1, stoop=0, carry=1).turn(-heading, 0.9).go(0, 3.2, 0.9)
    worker = s.adult(course)

    def load(time):
        time = max(time, stooped.end.time)
        return [Block(between_hands(worker(time)), (0.4, 0.3, 0.3), rotation(course(time).heading))]

    x, y, z = load(0)[0].centre
    stand = block((x - 0.15, x + 0.15), (z - 0.15, z + 0.15), (0, -y - 0.15))
    scene = s.scene(course.end.time + 0.3, (*s.aisle(), stand), target=worker, load=load)
    return Scenario(scene, THROUGHOUT)


@scenario
def reaches_into_a_shelf(s):
    front = s.between(0.6, 0.8)
    course = Course.at(0, 2).wait(0.5).go(s.side * (front - 0.35), 2, 0.6).change(0.6, reach=1)
    course = course.wait(1.2).change(0.6, reach=0).go(0, 2.6, 0.8)
    scenery = (*HALL, *s.rack((front, front + 0.7), (0, 6)), *s.rack((-1.6, -2.3), (0, 6)))
    return Scenario(s.scene(course.end.time + 0.3, scenery, target=s.adult(course)), THROUGHOUT)


# The image's edge cuts them.


@scenario
def chosen_up_close(s):
    s = replace(s, mount=replace(s.mount, height=s.between(0.9, 1.1), pitch=0))
    course = Course.at(0, 0.8).wait(0.8).go(s.between(-0.4, 0.4), 4, s.speed)
    scene = s.scene(course.end.time + 1, s.aisle(), target=s.adult(course))
    return Scenario(scene, (*THROUGHOUT, box_is_whole_at_the_end))


@scenario
def legs_alone(s):
    s = replace(s, mount=replace(s.mount, height=0.4, pitch=s.between(0, 0.1)))
    course = Course.at(s.between(-0.4, 0.4), 3, math.pi).wait(0.5).go(0, 0.7, s.speed).wait(1.5)
    course = course.go(0, 2.5, s.speed)
    return Scenario(s.scene(course.end.time, s.aisle(), target=s.adult(course)), THROUGHOUT)


def between_hands(figure):
    """Where a `person` holds a load."""
    left, right = [limb for limb in figure if isinstance(limb, Capsule)][3::4]  # the forearms
    return np.add(left.end, right.end) / 2
