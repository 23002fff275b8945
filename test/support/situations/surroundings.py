"""Walls, shelves and colleagues close to the target."""

import math
from dataclasses import replace

from depth_tracker_ros import Box
from depth_tracker_ros.sources.scenes import (
    Course,
)
from depth_tracker_ros.sources.scenes.warehouse import block, hall

from .scenario import STAYS_LOST, TAKEN_BACK, THROUGHOUT, Scenario, scenario
from .setup import HALL, PARKED, QUARTER

# Walls.


@scenario
def taken_off_the_wall(s):
    s = replace(s, mount=replace(s.mount, pitch=0))
    x, size = s.between(-0.2, 0.2), s.between(0.2, 0.35)
    plate = block((x, x + size), (1.42, 1.5), (s.mount.height - 0.17, s.mount.height + 0.17))
    scene = s.scene(3, hall((-4, 4), (-4, 1.5)), target=lambda time: [plate] if time < 1 else [])
    return Scenario(scene, STAYS_LOST)


@scenario(bare_wall_at_the_edge={"left": 0}, bare_wall_in_the_middle={"left": 280})
def bare_wall(s, left):
    s = replace(s, mount=replace(s.mount, height=2.0, pitch=0))
    scene = s.scene(0.1, hall((-9, 9), (-4, s.between(1.5, 3))), target=lambda time: [])
    across, down = scene.width / 640, scene.height / 480
    box = Box(left * across, 180 * down, 80 * across, 120 * down)
    return Scenario(scene, (), first_box=box, is_refused=True)


# Company, and things close by.


@scenario(
    colleague_crosses_in_front={"offset": (-1.3, -0.6)},
    colleague_crosses_behind={"offset": (0.6, 1.2)},
)
def colleague_crosses(s, offset):
    z = 3 + s.between(*offset)
    course = Course.at(0, 2.6).wait(0.4).go(0, 3, 0.5).wait(2.4).go(0.3 * s.side, 4, s.speed)
    colleague = Course.at(-2 * s.side, z, s.side * QUARTER).wait(0.2).go(3 * s.side, z, s.speed)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(5, HALL, PARKED.wait(0.5).go(0, 0.6, 0.2), **people), TAKEN_BACK)


@scenario
def side_by_side(s):
    """Their arms all but touch, and then the two part."""
    half = s.side * s.between(0.29, 0.38)
    target, colleague = (
        s.adult(Course.at(x, 2.4).wait(0.4).go(x, 5.5, s.speed).go(3 * x, 7, s.speed))
        for x in (half, -half)
    )
    cart, duration = PARKED.wait(0.6).go(0, 4, 0.9 * s.speed), target.course.end.time + 0.5
    scene = s.scene(duration, hall((-4, 4), (-4, 10)), cart, target=target, colleague=colleague)
    return Scenario(scene, THROUGHOUT)


@scenario
def colleague_passes_head_on(s):
    course = Course.at(0.3 * s.side, 2.2).wait(0.4).go(0.3 * s.side, 7, s.speed)
    colleague = Course.at(-0.35 * s.side, 7, math.pi).go(-0.4 * s.side, 3.5, 1.1)
    colleague = colleague.go(-0.8 * s.side, 0, 1.1)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    cart = Course.at(0.2 * s.side, 0).wait(0.6).go(0.2 * s.side, 4.5, 0.9 * s.speed)
    return Scenario(s.scene(4.5, s.aisle(9), cart, **people), THROUGHOUT)


@scenario
def brushes_along_a_shelf(s):
    x = s.side * (0.8 - s.between(0.26, 0.32))
    course = Course.at(0, 2.2).wait(0.4).go(x, 3, s.speed).go(x, 6, s.speed).go(0, 7, s.speed)
    scenery = (*hall((-4, 4), (-4, 10)), *s.rack((0.8, 1.5), (0, 9)), *s.rack((-1.4, -2.1), (0, 9)))
    cart = PARKED.wait(0.6).go(0, 4.5, 0.9 * s.speed)
    return Scenario(s.scene(course.end.time, scenery, cart, target=s.adult(course)), THROUGHOUT)
