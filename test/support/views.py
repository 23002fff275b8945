"""Single views, for testing the tracker's parts alone."""

import numpy as np

from depth_tracker_ros import DepthFrame
from depth_tracker_ros.tracking.odometry import LEVEL, Odometry
from depth_tracker_ros.tracking.sparse.extent import Extent
from depth_tracker_ros.tracking.sparse.grid import Window
from depth_tracker_ros.tracking.sparse.track import Track
from depth_tracker_ros.tracking.view import View

from . import wall


def view_of(depth, before=None, elapsed=1 / 30):
    """From a level camera that stands still."""
    frame = DepthFrame(depth, 0.0, wall.CAMERA, pose=LEVEL)
    return View(frame, Odometry(frame), elapsed if before else 0.0, before)


def body_at(view, depth):
    """The largest at about this depth."""
    return max((b for b in view.bodies if abs(b.place[2] - depth) < 0.05), key=lambda b: b.area)


def window_of(box, depth=1.5):
    return Window((*box.centre, depth), tuple(np.multiply((box.w, box.h), depth / wall.CAMERA.fx)))


def track_on(view, box=wall.TARGET, depth=1.5):
    window = window_of(box, depth)
    return Track(view, window, Extent(window.size), 0.6, (0.065, 0.08, 0.1))
