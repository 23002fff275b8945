"""Seeded scenes in which a preset must start on the target, or on nothing if there is none."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.selection import Finder
from depth_tracker_ros.sources.scenes import (
    Block,
    Capsule,
    Course,
    Ellipsoid,
    Mount,
    Plane,
    Scene,
    Shot,
    Viewpoint,
    cabin,
    rotation,
)

from . import clutter
from .situations import HALL, PARKED, Setup

PERSON, FACE = (load_settings(PRESETS[name]).target for name in ("person", "driver_face"))
DURATION = 1.6  # s
ON_IT = 0.5  # IoU


class Start(NamedTuple):
    time: float  # s after the first frame
    index: int
    box: Box


def first_start(frames, target):
    finder, began = Finder(Settings(target=target)), None
    for index, frame in enumerate(frames):
        began = frame.stamp if began is None else began
        if boxes := finder.look(frame):
            return Start(frame.stamp - began, index, boxes[0])
    return None


class Trial(NamedTuple):
    scene: Scene
    target: object  # the settings
    tf: str = "pose"  # or only the "mount", or "none"

    @property
    def has_target(self):
        return "target" in self.scene.shot(0).objects

    def frames(self):
        for frame in self.scene:
            up = frame.up if self.tf == "mount" else None
            yield frame if self.tf == "pose" else replace(frame, pose=None, up=up)

    def outcome(self):
        """The verdict, and the seconds that a start took."""
        start = first_start(self.frames(), self.target)
        return self.verdict(start), start and start.time

    def verdict(self, start):
        if not start:
            return "missed" if self.has_target else "right"
        truth = self.has_target and self.scene.label(start.index).box
        return "right" if truth and start.box.iou(truth) > ON_IT else "wrong"


def _on_a_cart(setup, scenery, cart=PARKED, **actors):
    tf = setup.random.choice(["pose", "pose", "mount", "mount" if setup.mount.roll else "none"])
    return Trial(setup.scene(DURATION, tuple(scenery), cart, **actors), PERSON, str(tf))


def _lowered(setup):
    return replace(setup, mount=Mount(setup.between(0.18, 0.35), 0.0, setup.mount.roll))


def _thing(setup, x, z, make=None):
    make = make or setup.random.choice(clutter.THINGS)
    return clutter.placed(make(setup.random), x, z, setup.between(0, math.tau))


def _under_way(course):
    """Already at full speed in the first frame."""
    return lambda time: course(time + 0.8)


def furnished(setup, make):
    """Nobody is there. The cart stands, drives up or turns."""
    if setup.random.random() < 0.25:
        setup = _lowered(setup)
    z = setup.between(1.2, 3.4)
    cart = setup.random.choice(3)
    carts = PARKED, PARKED.go(0, 2, z / 4), Course.at(0, 0, -0.5).turn(1.2, 2.4)
    things = [*_thing(setup, setup.between(-0.3, 0.3), z, make), *_thing(setup, -1.4, 3)]
    room = HALL if setup.side > 0 else setup.aisle()
    return _on_a_cart(setup, (*room, *things), _under_way(carts[cart]))


def rolling(setup):
    """A chair, a bin or a loaded pallet crosses the view by itself."""
    make = setup.random.choice([clutter.office_chair, clutter.wheelie_bin, clutter.pallet])
    setup = _lowered(setup) if setup.side > 0 else setup
    solids, z, heading = make(setup.random), setup.between(1.5, 3.2), setup.between(0, math.tau)
    return _on_a_cart(
        setup, HALL, thing=lambda t: clutter.placed(solids, 0.8 * t - 0.6, z, heading)
    )


def standing(setup, near, far):
    """Stock still, facing any way, with something nearer to one side."""
    x, z = setup.between(-0.15, 0.15), setup.between(near, far)
    person = setup.adult(Course.at(x, z, setup.between(0, math.tau)).wait(1))
    return _on_a_cart(setup, (*HALL, *_thing(setup, setup.side * 1.2, z - 0.3)), target=person)


def by_a_wall(setup):
    z = setup.between(2, 3.2)
    wall = Block((0, -1.5, z + setup.between(0.3, 0.5)), (8, 3, 0.1))
    return _on_a_cart(setup, (*HALL, wall), target=setup.adult(Course.at(0, z, math.pi).wait(1)))


def walking(setup, is_low=False, is_followed=False):
    """Across the view, towards the camera or away, down an aisle."""
    setup = _lowered(setup) if is_low else setup
    heading = setup.between(-0.15, 0.15) if is_followed else setup.between(0, math.tau)
    way = np.array([math.sin(heading), math.cos(heading)]) * setup.speed
    middle = np.array([0, setup.between(1.8, 2.6)])
    course = Course.at(*(middle - 1.3 * way), heading).go(*(middle + 3 * way), setup.speed)
    cart = _under_way(Course.at(0, -1).go(0, 9, setup.speed)) if is_followed else PARKED
    room = setup.aisle() if is_followed else (*HALL, *_thing(setup, setup.side * 1.3, 4))
    return _on_a_cart(setup, room, cart, target=_under_way(setup.adult(course)))


def in_the_cabin(setup, alter):
    """Any moment of the `driver` scene, with other heads, roofs, headrests and mounts."""
    began, size = setup.between(0, 500), setup.between(0.9, 1.12)
    x, y, z = setup.between(-0.15, 0.15), setup.between(-0.15, 0.05), setup.between(-0.2, 0.1)
    aim = math.atan2(-x, 0.8 - z), math.atan2(y, 0.8 - z)
    viewpoint = Viewpoint((x, y, z), *aim, setup.mount.roll)
    change, nearer = alter(setup), setup.between(0, 0.04)
    roof = Plane((0, -0.13 - setup.between(0.08, 0.3), 0), (0, 1, 0))

    def script(time, seed):
        shot = cabin.driver(began + time, seed)
        objects = dict(shot.objects, arms=[], headrest=clutter.placed(cabin.HEADREST, 0, -nearer))
        objects["target"] = [
            Ellipsoid(
                cabin.NECK + size * (s.centre - cabin.NECK), np.multiply(s.size, size), s.axes
            )
            for s in objects["target"]
        ]
        return Shot(change(objects, time), (*cabin.CABIN, roof), viewpoint)

    return Trial(replace(setup.blank, script=script, duration=DURATION), FACE)


def _alone(setup):
    return lambda objects, time: objects


def _empty_seat(setup):
    """The headrest is as small and round as any."""
    size = setup.between(0.2, 0.28), setup.between(0.17, 0.24), setup.between(0.09, 0.14)
    posts = [Capsule((x, 0, 0.99), (x, 0.15, 0.99), 0.007) for x in (-0.06, 0.06)]
    headrest = [Ellipsoid((0, setup.between(-0.06, 0.0), 0.99), size), *posts]
    return lambda objects, time: {"headrest": headrest}


def _passenger(setup, objects):
    shift = (setup.between(-0.6, -0.42), 0, setup.between(-0.15, 0))
    return clutter.placed([*objects["target"], *objects["body"]], shift[0], shift[2])


def _with_a_passenger(setup):
    """Who leans in, and is nearer."""
    passenger = _passenger(setup, cabin.driver(0, 0).objects)
    return lambda objects, time: {**objects, "passenger": passenger}


def _held_up(setup, centre):
    """A hand, a book, a ball or a bottle, on the end of an arm."""
    x, y, z = centre
    things = (
        Ellipsoid(centre, (0.11, 0.19, 0.04)),
        Block(centre, (0.16, 0.23, 0.03), rotation(*setup.random.uniform(-0.4, 0.4, 3))),
        Ellipsoid(centre, np.full(3, setup.between(0.15, 0.22))),
        Capsule((x, y - 0.07, z), (x, y + 0.07, z), 0.045),
    )
    elbow = (x + math.copysign(0.1, x), y + 0.36, z + 0.05)
    return [things[setup.random.choice(4)], Capsule((x, y + 0.08, z), elbow, 0.035)]


def _holding_something(setup):
    held = _held_up(setup, (setup.side * setup.between(0.3, 0.36), -0.02, setup.between(0.6, 0.75)))
    return lambda objects, time: {**objects, "held": held}


def _face_covered(setup):
    """With a passenger in plain view. The driver's head is not labelled, so any start is wrong."""
    passenger, seed = _passenger(setup, cabin.driver(0, 0).objects), setup.seed
    gap = setup.between(0.2, 0.26)

    def change(objects, time):
        head = objects.pop("target")
        held = _held_up(Setup.drawn("held", seed), np.add(head[0].centre, (0, 0.02, -gap)))
        return {**objects, "head": head, "held": held, "passenger": passenger}

    return change


TRIALS = {
    **{make.__name__: partial(furnished, make=make) for make in clutter.THINGS},
    "rolling": rolling,
    "standing": partial(standing, near=2.0, far=3.3),
    "standing_close": partial(standing, near=1.1, far=2.0),
    "by_a_wall": by_a_wall,
    "walking": walking,
    "followed": partial(walking, is_followed=True),
    "legs": partial(walking, is_low=True),
    "legs_followed": partial(walking, is_low=True, is_followed=True),
    "driver": partial(in_the_cabin, alter=_alone),
    "passenger": partial(in_the_cabin, alter=_with_a_passenger),
    "holding_something": partial(in_the_cabin, alter=_holding_something),
    "empty_seat": partial(in_the_cabin, alter=_empty_seat),
    "face_covered": partial(in_the_cabin, alter=_face_covered),
}


def trial(name, seed):
    return TRIALS[name](Setup.drawn(name, seed))
