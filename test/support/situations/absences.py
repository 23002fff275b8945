"""The target or the frames are gone for a while, and someone else may come."""

import math

from depth_tracker_ros.sources.scenes import (
    Actor,
    Course,
)
from depth_tracker_ros.sources.scenes.warehouse import block, hall

from ..rules import (
    never_missed_twice,
    never_wrong,
)
from .scenario import STAYS_LOST, TAKEN_BACK, Scenario, scenario
from .setup import HALL, PARKED, QUARTER


def outside(start, seconds):
    return lambda time: not start < time < start + seconds


# They leave the view, and the cart turns after them.


@scenario(
    round_a_corner={"degrees": (45, 75)},
    round_a_corner_slowly={"degrees": (30, 30)},
    round_a_corner_quickly={"degrees": (90, 90)},
    round_a_corner_far_ahead={"degrees": (45, 75), "lag": 2.0},
)
def round_a_corner(s, degrees, lag=0.6):
    """The colleague stands in the cross aisle, where the cart sees them first."""
    side, rate = s.side, math.radians(s.between(*degrees))
    course = Course.at(0, 2.4).wait(0.4).go(0, 3.9, s.speed).go(side * 3.8, 3.9, s.speed)
    radius = min(0.9 / rate, 0.9)
    cart = PARKED.wait(lag).go(0, 3.9 - radius, 1).curve(side * QUARTER, radius, rate * radius)
    colleague = Course.at(side * s.between(-1.2, -0.6), s.between(4.9, 5.3), s.between(-3, 3))
    scenery = (
        *hall((-7, 7), (-6, 6.5)),
        *s.rack((1.1, 1.8), (0, 3)),
        *s.rack((-1.2, -1.9), (0, 3)),
        *s.rack((1.8, 6), (3, 2.3)),
    )
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    duration = max(cart.end.time, course.end.time) + 1.2
    return Scenario(s.scene(duration, scenery, cart, **people), TAKEN_BACK)


@scenario(
    out_of_the_side={"degrees": (45, 75)},
    out_of_the_side_slowly={"degrees": (30, 30)},
    out_of_the_side_quickly={"degrees": (90, 90)},
)
def out_of_the_side(s, degrees):
    """The cart's view sweeps over the colleague on its way to the target."""
    side, rate = s.side, math.radians(s.between(*degrees))
    gone = Course.at(0, 2.2, side * QUARTER).wait(0.4).go(side * (s.edge(2.2) + 0.5), 2.2, s.speed)
    course = gone.go(gone.end.x + side * 1.2, 1.5, s.speed)
    bearing = math.atan2(course.end.x, course.end.z)
    cart = PARKED.until(gone.end.time + s.between(0.3, 0.8)).turn(bearing, abs(bearing) / rate)
    colleague = Course.at(side * s.between(0.8, 1.8), s.between(4, 4.6), s.between(-3, 3))
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(cart.end.time + 1.2, HALL, cart, **people), TAKEN_BACK)


@scenario
def full_spin(s):
    cart = PARKED.wait(0.7).turn(s.side * math.tau, 360 / s.between(60, 90))
    course = Course.at(0, 2.4).wait(2).go(s.between(-0.5, 0.5), s.between(2.6, 3.2), 0.5)
    bearing = s.between(1.7, 4.6)
    colleague = Course.at(2.4 * math.sin(bearing), 2.4 * math.cos(bearing), bearing)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(cart.end.time + 1, HALL, cart, **people), TAKEN_BACK)


# Frames go missing.


def _following(s, seconds):
    """The cart drives behind a lone walker, who drifts across the aisle."""
    length = s.speed * seconds
    course = Course.at(-0.4 * s.side, 2.2).wait(0.4).go(0.4 * s.side, 2.2 + length, s.speed)
    cart = PARKED.wait(0.7).go(0, 0.8 * length, 0.8 * s.speed)
    return s.scene(seconds, s.aisle(length + 4), cart, target=s.adult(course))


@scenario(short_gap={"gap": 0.5}, gap={"gap": 1.0}, long_gap={"gap": 2.0})
def gap(s, gap):
    return Scenario(_following(s, gap + 3), TAKEN_BACK, outside(1.6, gap))


@scenario
def gap_while_crossing(s):
    seconds, z = s.between(0.5, 2), 4.0
    reach = min(s.edge(z) - 0.4, s.speed * (seconds + 2.2) / 2)
    course = Course.at(-s.side * reach, z, s.side * QUARTER).wait(0.3)
    course = course.go(s.side * reach, z, 2 * reach / (seconds + 2.2))
    scene = s.scene(seconds + 2.6, HALL, target=s.adult(course))
    return Scenario(scene, TAKEN_BACK, outside(1.4, seconds))


@scenario
def one_frame_a_second(s):
    return Scenario(_following(s, 7.1), (never_wrong, never_missed_twice), lambda t: t % 1 == 0)


@scenario
def gap_behind_a_screen(s):
    z, seconds = 4.0, s.between(0.5, 2)
    reach = min(s.edge(z) - 0.2, 2.2)
    hidden = Course.at(-s.side * reach, z, s.side * QUARTER).wait(0.3).go(0, z, s.speed)
    course = hidden.go(s.side * reach, z, s.speed)
    screen = block((-0.13 * reach - 0.2, 0.13 * reach + 0.2), (2.8, 2.85), (0, 2.3))
    duration = max(course.end.time, hidden.end.time + seconds) + 1
    scene = s.scene(duration, (*HALL, screen), target=s.adult(course))
    return Scenario(scene, TAKEN_BACK, outside(hidden.end.time - 0.1, seconds))


# They leave, and someone else comes.


@scenario
def stranger_after_a_gap(s):
    """The target is by the view's edge, and is gone when the frames resume."""
    z, side = 2.5, s.side
    spot, beyond = side * (s.edge(z) - 0.3), s.edge(z) + 1
    course = Course.at(spot, z, side * QUARTER).wait(1).go(side * (beyond + 2), z, 1.5)
    stranger = Course.at(-side * beyond, z, side * QUARTER)
    stranger = stranger.until(11.8 - (beyond + abs(spot)) / s.speed).go(side * beyond, z, s.speed)
    people = {
        "target": Actor(course, s.between(1.75, 1.9)),
        "stranger": Actor(stranger, s.between(1.5, 1.62)),
    }
    return Scenario(s.scene(13, HALL, **people), STAYS_LOST, outside(1.1, 0.6))


def _leaving(s, z):
    """Out of the side of the view, to where nothing of them shows."""
    start = Course.at(s.side * max(s.edge(z) - 1.3, 0), z, s.side * QUARTER).wait(0.4)
    return start.go(s.side * (s.edge(z + 0.3) + 0.45), z, s.speed)


@scenario(
    child_enters_at_once={"stature": 1.2, "delay": (1, 1)},
    child_enters_soon={"stature": 1.2, "delay": (2, 6)},
    child_enters_late={"stature": 1.2, "delay": (30, 30)},
    double_enters_late={"stature": 1.75, "delay": (10, 20)},
    double_enters_opposite={"stature": 1.75, "delay": (0.3, 0.8), "by": -1},
)
def someone_enters(s, stature, delay, by=1):
    z = s.between(2.6, 3.2)
    gone = _leaving(s, z)
    stranger = Course.at(by * gone.end.x, z, -by * s.side * QUARTER)
    stranger = stranger.until(gone.end.time + s.between(*delay) - 0.6).go(0, z, s.speed)
    people = {
        "target": Actor(gone.go(gone.end.x + s.side * 2, z - 1, s.speed), 1.75),
        "stranger": Actor(stranger, stature),
    }
    return Scenario(s.scene(stranger.end.time + 0.7, HALL, **people), STAYS_LOST)


@scenario
def returns_promptly(s):
    z = s.between(2.6, 3.2)
    course = _leaving(s, z).turn(math.pi, s.between(0.6, 1)).go(0, z, s.speed)
    return Scenario(s.scene(course.end.time + 0.7, HALL, target=s.adult(course)), TAKEN_BACK)
