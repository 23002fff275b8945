"""A cart that backs away from `wall.TARGET`, with the TF that says so."""

import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.core.transforms import Transform

from . import wall
from .rig import FRAME_ID

SPEED = 0.6  # m/s
MOUNT = Transform("base_link", FRAME_ID, 0, (0.0, 0.0, 1.0), (-0.5, 0.5, -0.5, 0.5), True)
PLATE = np.array([1.5, 0.0, 1.0])  # in odom


def xyz(message):
    return np.array([message.x, message.y, message.z])


def odometry(index, origin=0.0):
    stamp, x = round(wall.stamp(index) * 1e6) * 1000, origin - SPEED * index / 30
    return Transform("odom", "base_link", stamp, (x, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))


def view(index):
    distance = 1.5 + SPEED * index / 30
    plate = Box(*wall.TARGET).scaled(1.5 / distance)
    return wall.image(None, (plate, round(1000 * distance)), wall=round(1000 * distance) + 1500)


def on_cart(rig, parameters=None, **options):
    """A tracker that is known to hear the mount and the odometry, which are its `tf`."""
    tf = rig.tf()
    tf.publish(MOUNT)
    tracker = rig.tracker({"target.box": list(wall.TARGET), **(parameters or {})}, **options)
    tracker.tf = tf
    tracker.connect(rig.camera())
    blank, indices = np.zeros((48, 64), np.uint16), iter(range(-2000, 0, 30))

    def is_posed():
        index = next(indices)
        tf.publish(odometry(index))
        tracker.show(blank, wall.stamp(index))
        return tracker.heard["tracks"][-1].header.frame_id == "odom"

    rig.until(lambda: rig.idle(0.1) or is_posed())
    return tracker
