"""How a tracker's estimates compare with a scene's truth."""

from typing import NamedTuple

import numpy as np

from depth_tracker_ros import Tracker
from depth_tracker_ros.core.result import Estimate

CHI_SQUARED_95 = -2 * np.log(0.05)  # of two degrees of freedom
WALKING = 0.5  # m/s


class Figures(NamedTuple):
    velocity_rms: float  # m/s over the ground, in the frames in which it walks and is seen
    velocity_rms_3d: float  # with the rise and fall of its centre as it stoops and strides
    in_ellipse: float  # share of all frames with the truth in the 95% ellipse on the ground
    in_bounds: float  # share of all frames with the truth between `lower` and `upper`
    followed: float  # share of the frames in which half of it shows that have a box on it
    wrong: float  # share of all frames with a box elsewhere


def judge(scene, settings=None):
    """The truth is carried through the reported pose, so drift is not the tracker's error."""
    tracker = Tracker(settings)
    squared_errors, in_ellipse, in_bounds, followed, wrong = [], [], [], [], []
    for index, (frame, label) in enumerate(scene.labelled()):
        result = tracker.update(frame) if index else tracker.start(frame, label.box)
        estimate, truth = result.estimate, scene.truth(index)
        if result.box and np.linalg.norm(truth.velocity) > WALKING:
            squared_errors.append((estimate.velocity - truth.velocity) ** 2)
        miss = (estimate.position - truth.position)[:2]
        in_ellipse.append(
            miss @ np.linalg.solve(estimate.covariance[:2, :2], miss) <= CHI_SQUARED_95
        )
        in_bounds.append(
            np.all((estimate.lower <= truth.position) & (truth.position <= estimate.upper))
        )
        is_on_target = bool(result.box and label.box and result.box.iou(label.box) > 0.1)
        wrong.append(bool(result.box) and not is_on_target)
        if label.shown >= 0.5:
            followed.append(is_on_target)
    shares = (float(np.mean(flags)) for flags in (in_ellipse, in_bounds, followed, wrong))
    on_the_ground, in_3d = np.sqrt(np.mean(squared_errors, axis=0).cumsum()[1:]).tolist()
    return Figures(on_the_ground, in_3d, *shares)


def estimate(position, velocity=(0, 0, 0), sigma=0.1, in_world=False):
    position = tuple(position)
    return Estimate(position, velocity, sigma**2 * np.eye(6), 1.0, in_world, position, position)
