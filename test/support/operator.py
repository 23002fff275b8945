"""An operator who goes behind a screen, a colleague of their size, and what aids say of them."""

import math

import numpy as np

from depth_tracker_ros.core.beacon import Beacon
from depth_tracker_ros.core.detections import Detection, Detections
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.pipeline.events import Events
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import Actor, Course
from depth_tracker_ros.sources.scenes.warehouse import block

from .situations import HALL, Setup
from .stage import Step

OPERATOR = load_settings(PRESETS["operator"])
FACING = math.pi
SETUP = Setup.drawn("operator", 0)
SCREENED = (*HALL, block((0.8, 3.2), (2.2, 2.3), (0, 2.4)))
PLACE, BEHIND = (-0.2, 3.2), (2.2, 3.4)


def hail(course, seconds=1.6, side=1):
    """Turn to the camera, hold a hand up, and take it down."""
    turned = course.wait(0.4).turn(math.remainder(FACING - course.end.heading, math.tau), 0.4)
    return turned.change(0.3, hail=side).wait(seconds).change(0.3, hail=0)


def leaving(start=None):
    return (start or Course.at(*PLACE, FACING).wait(0.7)).go(*BEHIND, 1.3)


def coming(time):
    """From behind the screen, to where the operator stood."""
    return Course.at(BEHIND[0] + 0.6, BEHIND[1] + 0.7).until(time).go(*PLACE, 1.3)


def scene_of(duration, **courses):
    actors = {name: c if isinstance(c, Actor) else Actor(c) for name, c in courses.items()}
    return SETUP.scene(duration, SCREENED, **actors)


def play(scene, settings, aid=lambda *_: ()):
    """The steps and the events. `aid` gives the messages that come with a frame."""
    session, record, steps, events = Session(settings), Events(), [], []
    for index in range(len(scene)):
        frame, labels = scene.take(index)
        for message in aid(index, frame, labels):
            session.offer(message)
        steps.append(Step(frame.stamp, session.process(frame), labels["target"]))
        elapsed, timeout = session.tick.elapsed, settings.input.timeout
        events += record.after(session.results, elapsed, timeout, session.endings)
    return steps, events


def ids(index, frame, labels):
    """Twice a second."""
    seen = {name: label.box for name, label in labels.items() if label.box and label.covered < 0.6}
    boxes = tuple(Detection(box, "person", name=name) for name, box in seen.items())
    return [Detections(boxes, frame.stamp)] if index % 7 == 1 else []


def tag_on(course, outliers=0.05, until=math.inf, decoy=None):
    """Good to 0.3 m, five times a second. Its outliers are anywhere, or right on a `decoy`."""
    rng = np.random.default_rng(0)

    def aid(index, frame, labels):
        if index % 3 or not 0 < frame.stamp < until:
            return []
        is_outlier = rng.random() < outliers
        at = (decoy if is_outlier and decoy else course)(frame.stamp)
        position = rng.normal((at.x, 0, at.z), 3 if is_outlier and not decoy else 0.3)
        return [Beacon(position, 0.3**2 * np.eye(3), frame.stamp)]

    return aid
