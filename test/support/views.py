"""Single views, for testing the parts of the default tracker alone."""

import numpy as np

from depth_tracker_ros import DepthFrame, Settings
from depth_tracker_ros.tracking.odometry import LEVEL, Odometry
from depth_tracker_ros.tracking.sparse import fitted
from depth_tracker_ros.tracking.sparse.detection import Detection
from depth_tracker_ros.tracking.sparse.start import first_look
from depth_tracker_ros.tracking.sparse.track import Track
from depth_tracker_ros.tracking.sparse.window import Window
from depth_tracker_ros.tracking.view import View

from . import wall


def view_of(depth, before=None, elapsed=1 / 30):
    """From a level camera that stands still."""
    frame = DepthFrame(depth, 0.0, wall.CAMERA, pose=LEVEL)
    return View(frame, Odometry(frame), elapsed if before else 0.0, before)


def window_of(depth, box=wall.TARGET, z=1.5):
    size = tuple(np.multiply((box.w, box.h), z / wall.CAMERA.fx))
    return Window(wall.frame(0, depth), (*box.centre, z), size)


def mask_of(window, box=wall.TARGET):
    return window.redraw(np.ones((1, 1), np.float32), box)


def detection_on(view, box=wall.TARGET):
    return Detection(view, first_look(fitted.load().look, view.frame, box, "any"))


def track_on(view, box=wall.TARGET, memory=None):
    return Track(detection_on(view, box), Settings(), np.random.default_rng(0), memory)
