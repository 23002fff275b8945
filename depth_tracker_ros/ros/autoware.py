"""3D detections as Autoware's `DetectedObjects`. Imported only when `output.autoware` is set."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from autoware_perception_msgs.msg import (
    DetectedObject,
    DetectedObjectKinematics,
    DetectedObjects,
    ObjectClassification,
    Shape,
)
from vision_msgs.msg import Detection3D, Detection3DArray

from ..core.result import Estimate, Result
from ..core.rigid import matrix_of
from ..core.settings import Settings
from ..messages.estimates import twist_message
from ..messages.results import ORIGIN, UPRIGHT
from .interfaces import new_message
from .road_users import road_user

MIN_SIDE = 0.1  # m; a camera sees only the front of an object, which may have no depth at all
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
            _add_twist(objects[-1].kinematics, estimate, camera_pose)
    return DetectedObjects(header=array.header, objects=objects)


def _add_twist(
    kinematics: DetectedObjectKinematics, estimate: Estimate, camera_pose: np.ndarray
) -> None:
    to_body = (camera_pose[:3, :3] @ BODY_AXES).T  # a twist is along the object's own axes
    covariance = to_body @ estimate.covariance[3:, 3:] @ to_body.T
    x, y, z = to_body @ estimate.velocity
    kinematics.twist_with_covariance = twist_message(new_message, (x, y, z), covariance)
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
            pose_with_covariance=detection.results[0].pose,
            has_position_covariance=True,
            orientation_availability=DetectedObjectKinematics.UNAVAILABLE,
        ),
        shape=shape,
    )
