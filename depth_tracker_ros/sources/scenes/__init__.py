"""Seeded synthetic recordings with exact labels, and the parts from which to compose more."""

from .cabin import driver
from .cart import cart_scene
from .course import Actor, Course, Mount
from .labels import Label, Truth
from .odometry import Odometer, Odometry
from .people import Posture, Walker, person
from .render import Viewpoint
from .rooms import crossing, demo, room
from .scene import Scene, Shot
from .solids import Block, Capsule, Ellipsoid, Plane, rotation

SCENES = {
    "demo": Scene(demo, duration=10.0),
    "driver": Scene(driver, duration=30.0),
    "crossing": Scene(crossing, duration=20.0),
    "cart": cart_scene(),
}

__all__ = [
    "SCENES",
    "Actor",
    "Block",
    "Capsule",
    "Course",
    "Ellipsoid",
    "Label",
    "Mount",
    "Odometer",
    "Odometry",
    "Plane",
    "Posture",
    "Scene",
    "Shot",
    "Truth",
    "Viewpoint",
    "Walker",
    "cart_scene",
    "person",
    "room",
    "rotation",
]
