"""One image's results as the messages of every output topic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.box import Box
from ..core.events import TrackEvent
from ..core.result import Result, State
from ..core.settings.files import NODE_NAME
from .estimates import (
    ODOMETRY,
    TRACK,
    TRACK_ARRAY,
    UNKNOWN_ANGLE_VARIANCE,
    estimate_header,
    estimate_in,
    measured_estimate,
    odometry_message,
    state_fields,
    target_frame,
    track_message,
)
from .geometry import pose, vector
from .head import HEAD_DEFINITION, HEAD_STATE, head_message
from .header import Builder

# By their names under the node's private namespace.
TOPICS = {
    "detection": "vision_msgs/msg/Detection2D",
    "detections": "vision_msgs/msg/Detection2DArray",
    "detections_3d": "vision_msgs/msg/Detection3DArray",
    "pose": "geometry_msgs/msg/PoseStamped",
    "odometry": ODOMETRY,
    "tracks": TRACK_ARRAY,
    "status": "depth_tracker_ros/msg/TrackerStatus",
}
TRACK_EVENT = "depth_tracker_ros/msg/TrackEvent"  # on `events`, which most images do not add to

# The files in msg/, which an install without ROS does not have.
_STATE = "string state\nstring reason\nfloat32 eta\nfloat32 confidence\n"
DEFINITIONS = {
    TOPICS["status"]: f"std_msgs/Header header\n{_STATE}string track_id\n",
    TRACK: (
        f"string id\nstring class_id\n{_STATE}float32 unseen\n"
        "geometry_msgs/Point position\ngeometry_msgs/Vector3 velocity\n"
        "geometry_msgs/Point lower\ngeometry_msgs/Point upper\n"
    ),
    TRACK_ARRAY: "std_msgs/Header header\nTrack[] tracks\n",
    HEAD_STATE: HEAD_DEFINITION,
    TRACK_EVENT: (
        "std_msgs/Header header\nstring track_id\nstring kind\nstring reason\n"
        "float32 unseen\nfloat32 distance\nfloat32 probability\n"
    ),
}

# Turns a body's axes (x forward, y left, z up) onto the optical frame's z, -x and -y.
UPRIGHT = {"x": 0.5, "y": -0.5, "z": 0.5, "w": 0.5}
ORIGIN = (0.0, 0.0, 0.0)


def result_messages(
    new: Builder,
    header: Any,
    results: Sequence[Result],
    class_id: str,
    world_frame: str = "",
    node_name: str = NODE_NAME,
) -> dict[str, Any]:
    """The messages that are due for one image, by topic. The status comes last.

    The first result is the primary target's, or idle. `world_frame` is empty if the image had no
    pose. `class_id` is for those to which no detector has given one.
    """
    primary, messages = results[0], {}
    in_2d, in_3d = [], []
    for result in results:
        if result.box is not None:
            in_2d.append(
                _detection_2d(new, header, result, result.box, result.class_id or class_id)
            )
            if result.position is not None:
                in_3d.append(_detection_3d(new, in_2d[-1], result))
    tracks = [
        track_message(new, result, estimate_in(result, world_frame), result.class_id or class_id)
        for result in results
        if result.state is not State.IDLE
    ]
    framed = estimate_header(new, header, world_frame)

    if primary.box is not None:
        messages["detection"] = in_2d[0]
        if primary.position is not None:
            messages["pose"] = new(TOPICS["pose"], header=header, pose=in_3d[0].bbox.center)
    if estimate := measured_estimate(primary, world_frame):
        child_frame = target_frame(node_name, primary)
        messages["odometry"] = odometry_message(new, framed, estimate, child_frame)
    if primary.head:
        messages["head"] = head_message(new, header, primary.track_id, primary.head)
    messages["detections"] = new(TOPICS["detections"], header=header, detections=in_2d)
    messages["detections_3d"] = new(TOPICS["detections_3d"], header=header, detections=in_3d)
    messages["tracks"] = new(TOPICS["tracks"], header=framed, tracks=tracks)
    messages["status"] = new(
        TOPICS["status"], header=header, track_id=primary.track_id, **state_fields(primary)
    )
    return messages


def event_message(new: Builder, header: Any, event: TrackEvent) -> Any:
    return new(TRACK_EVENT, header=header, **event._asdict() | {"kind": event.kind.value})


def _detection_2d(new: Builder, header: Any, result: Result, box: Box, class_id: str) -> Any:
    return new(
        TOPICS["detection"],
        header=header,
        results=[_hypothesis(new, result, class_id)],
        bbox=_box_2d(new, box),
        id=result.track_id,
    )


def _detection_3d(new: Builder, flat: Any, result: Result) -> Any:
    width, height, length = result.size or ORIGIN
    size = vector(new, (length, width, height))
    return new(
        "vision_msgs/msg/Detection3D",
        header=flat.header,
        results=flat.results,
        bbox=new("vision_msgs/msg/BoundingBox3D", center=flat.results[0].pose.pose, size=size),
        id=flat.id,
    )


def _hypothesis(new: Builder, result: Result, class_id: str) -> Any:
    variances = np.zeros(6)  # ROS reads all zeros as "no covariance"
    if result.position_sigma is not None:
        variances[:3] = np.square(result.position_sigma)
        variances[3:] = UNKNOWN_ANGLE_VARIANCE
    covariance = np.diag(variances).ravel()
    score = float(result.confidence)
    centre = pose(new, result.position or ORIGIN, UPRIGHT.values())
    return new(
        "vision_msgs/msg/ObjectHypothesisWithPose",
        hypothesis=new("vision_msgs/msg/ObjectHypothesis", class_id=class_id, score=score),
        pose=new("geometry_msgs/msg/PoseWithCovariance", pose=centre, covariance=covariance),
    )


def _box_2d(new: Builder, box: Box) -> Any:
    x, y = map(float, box.centre)
    pixel = new("vision_msgs/msg/Point2D", x=x, y=y)
    centre = new("vision_msgs/msg/Pose2D", position=pixel, theta=0.0)
    return new(
        "vision_msgs/msg/BoundingBox2D", center=centre, size_x=float(box.w), size_y=float(box.h)
    )
