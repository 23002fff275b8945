"""The `cart` scene: a cart follows a worker through a warehouse, on drifting odometry."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .course import Actor, Course, Mount
from .odometry import Odometry
from .scene import TARGET, Scene, Shot
from .solids import Solid
from .warehouse import hall, rack

QUARTER = math.pi / 2
HALF_AISLE = 1.2  # m
CORNER = 6.0  # m along z, where the aisle ends
CROSS_AISLE = 7.0  # m along z, the line that both take after the corner
TURNING_RADIUS = 0.9  # m


class Shift(NamedTuple):
    """Who is at work, and where."""

    scenery: tuple[Solid, ...]
    worker: Actor
    colleague: Actor
    cart: Course
    mount: Mount


def cart_scene(seed: int = 0) -> Scene:
    """The seed varies the people, the racks, the camera, its mount and the odometry's faults."""
    random = np.random.default_rng([seed, *b"camera"])
    return Scene(
        _script,
        duration=15.0,
        height=360,
        seed=seed,
        field_of_view=math.radians(random.uniform(70, 90) if seed else 87),
        ripple=random.uniform(0, 0.004) if seed else 0.0,
        odometry=Odometry.typical(random),
    )


def _script(time: float, seed: int) -> Shot:
    shift = _shift(seed)
    people = {TARGET: shift.worker(time), "colleague": shift.colleague(time)}
    return Shot(people, shift.scenery, shift.mount.viewpoint(shift.cart(time)))


@lru_cache(maxsize=4)
def _shift(seed: int) -> Shift:
    """The worker stoops at a shelf and goes round a corner. A colleague then cuts in behind."""
    random = np.random.default_rng([seed, *b"shift"])
    speed = random.uniform(0.9, 1.25)

    at_shelf = Course.at(0, 2.3).wait(0.8).go(-0.25, 4.0, speed).turn(-QUARTER, 0.7)
    upright = at_shelf.change(0.9, stoop=1).wait(0.5).change(0.9, stoop=0)
    cornered = upright.go(0.2, CROSS_AISLE, speed)
    worker = cornered.go(12, CROSS_AISLE, speed)

    cart = Course.at(0, 0).wait(1.2).go(0, 1.7, speed).until(upright.end.time + 1.7)
    cart = cart.go(0, CROSS_AISLE - TURNING_RADIUS, 1.2 * speed)
    turned = cart.curve(QUARTER, TURNING_RADIUS, speed)
    cart = turned.go(10, CROSS_AISLE, 1.1 * speed)

    # The colleague crosses the cart's line midway between the two.
    crossing_time = turned.end.time + 1.5
    x = (worker(crossing_time).x + cart(crossing_time).x) / 2
    start, swerve = (x + 3.5, CROSS_AISLE + 0.8), (x + 0.3, CROSS_AISLE + 0.8)
    colleague = Course.at(*start, -QUARTER).until(crossing_time - 3.7)
    colleague = colleague.go(*swerve, 1.1).go(x - 0.4, CORNER - 1.2, 1.1)

    scenery = (
        *hall((-4, 14), (-3, CROSS_AISLE + 2.3)),
        *rack((-HALF_AISLE, -HALF_AISLE - 0.7), (0, CORNER), random),
        *rack((HALF_AISLE, HALF_AISLE + 0.7), (0, CORNER), random),
        *rack((-2, 11), (CROSS_AISLE + 1.5, CROSS_AISLE + 2.2), random),
        *rack((x + 0.8, 11), (CORNER - 0.2, CORNER - 0.9), random),
    )

    def adult(course: Course) -> Actor:
        return Actor(course, stature=random.uniform(1.6, 1.9), girth=random.uniform(0.9, 1.2))

    height = random.uniform(0.7, 1.3) if seed else 1.0
    mount = Mount(height, pitch=math.atan2(0.9 - height, 2.5))
    return Shift(scenery, adult(worker), adult(colleague), cart, mount)
