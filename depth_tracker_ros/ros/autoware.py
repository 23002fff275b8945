"""3D detections as Autoware's `DetectedObjects`. Imported only when `output.autoware` is set."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from autoware_perception_msgs.msg import (
    DetectedObject,
    DetectedObjectKinematics,
    DetectedObjects,
    ObjectClassification,
    Shape,
)
from geometry_msgs.msg import Quaternion
from vision_msgs.msg import Detection3D, Detection3DArray

from ..core.result import Estimate, Result
from ..core.rigid import matrix_of, quaternion_of
from ..core.settings import Settings
from ..messages.estimates import twist_message
from ..messages.results import ORIGIN, UPRIGHT
from .heading import heading
from .interfaces import new_message
from .road_users import road_user

MIN_SIDE = 0.1  # m; a camera sees only the front of an object, which may have no depth at all
TURN_RATE_VARIANCE = 0.5**2  # rad²/s² of a walker; Autoware starts its filter with this
BODY_AXES = matrix_of(ORIGIN, (UPRIGHT["x"], UPRIGHT["y"], UPRIGHT["z"], UPRIGHT["w"]))[:3, :3]


def detected_objects(
    array: Detection3DArray,
    results: Sequence[Result],
    camera_pose: np.ndarray | None,
    settings: Settings,
) -> DetectedObjects:
    """Autoware reads a twist as motion over the ground, so it takes the camera's pose."""
    by_id = {result.track_id: result for result in results}
    objects = []
    for detection in array.detections:
        result = by_id[detection.id]
        objects.append(_object(detection, road_user(result.class_id, settings)))
        if camera_pose is not None and (estimate := result.estimate) and estimate.in_world:
            _point_along_velocity(objects[-1], estimate, camera_pose)
    return DetectedObjects(header=array.header, objects=objects)


def _point_along_velocity(
    found: DetectedObject, estimate: Estimate, camera_pose: np.ndarray
) -> None:
    axes, yaw_variance = heading(estimate, camera_pose)
    in_optical = camera_pose[:3, :3].T @ axes
    kinematics, size = found.kinematics, found.shape.dimensions
    placed = kinematics.pose_with_covariance
    placed.pose.orientation = Quaternion(
        **dict(zip("xyzw", quaternion_of(in_optical), strict=True))
    )
    placed.covariance.reshape(6, 6)[3:, 3:] = yaw_variance * np.eye(3)
    # The sides of an ellipsoid's box, since a box's own would grow with each turn.
    sides = np.linalg.norm(in_optical.T @ BODY_AXES * (size.x, size.y, size.z), axis=1)
    size.x, size.y, size.z = sides.tolist()

    x, y, z = estimate.velocity @ axes  # a twist is along the object's own axes
    twist = twist_message(new_message, (x, y, z), axes.T @ estimate.covariance[3:, 3:] @ axes)
    twist.covariance.reshape(6, 6)[3:, 3:] = TURN_RATE_VARIANCE * np.eye(3)
    kinematics.twist_with_covariance = twist
    kinematics.has_twist = kinematics.has_twist_covariance = True


def _object(detection: Detection3D, class_name: str) -> DetectedObject:
    hypothesis, size = detection.results[0].hypothesis, detection.bbox.size
    label = getattr(ObjectClassification, class_name)
    shape = Shape(type=Shape.BOUNDING_BOX)
    shape.dimensions.x, shape.dimensions.y, shape.dimensions.z = (
        max(side, MIN_SIDE) for side in (size.x, size.y, size.z)
    )
    return DetectedObject(
        existence_probability=hypothesis.score,
        classification=[ObjectClassification(label=label, probability=1.0)],
        kinematics=DetectedObjectKinematics(
            pose_with_covariance=deepcopy(detection.results[0].pose),
            has_position_covariance=True,
            orientation_availability=DetectedObjectKinematics.UNAVAILABLE,
        ),
        shape=shape,
    )
