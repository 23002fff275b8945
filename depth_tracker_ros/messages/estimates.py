"""Estimates as messages: in the world frame if the image had a pose, and else in its own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.result import Estimate, Result, Vector
from ..core.rigid import Quaternion, quaternion_of
from ..core.transforms import Transform
from .geometry import UNTURNED, point, pose, vector
from .header import Builder, nanoseconds

TRACK, TRACK_ARRAY = "depth_tracker_ros/msg/Track", "depth_tracker_ros/msg/TrackArray"
ODOMETRY = "nav_msgs/msg/Odometry"

UNKNOWN_ANGLE_VARIANCE = math.pi**2 / 3  # rad²: uniform over a whole turn
UNKNOWN_TURN_RATE_VARIANCE = 1e6  # rad²/s²
UNKNOWN = (math.nan, math.nan, math.nan)


def estimate_header(new: Builder, header: Any, world_frame: str) -> Any:
    frame_id = world_frame.lstrip("/") or header.frame_id
    return new("std_msgs/msg/Header", stamp=header.stamp, frame_id=frame_id)


def estimate_in(result: Result, world_frame: str) -> Estimate | None:
    """The result's estimate, unless it is in another frame than the header will name."""
    estimate = result.estimate
    return estimate if estimate and estimate.in_world == bool(world_frame) else None


def measured_estimate(result: Result, world_frame: str) -> Estimate | None:
    """Likewise, but only if the target was measured in this very image."""
    estimate = estimate_in(result, world_frame)
    return estimate if estimate and result.box is not None and not estimate.unseen else None


def target_frame(node_name: str, result: Result) -> str:
    return f"{node_name.lstrip('/')}/target_{result.track_id}"


def target_transforms(
    header: Any, results: Sequence[Result], world_frame: str, node_name: str
) -> list[Transform]:
    """A TF frame for each target that was measured. `header` is that of the estimates."""
    parent, stamp = header.frame_id, nanoseconds(header.stamp)
    return [
        Transform(parent, target_frame(node_name, result), stamp, estimate.position, _axes(result))
        for result in results
        if parent and (estimate := measured_estimate(result, world_frame))
    ]


def _axes(result: Result) -> Quaternion:
    """A face's if they are known, and otherwise those of the frame that the estimate is in."""
    if not (result.head and result.estimate):
        return UNTURNED
    rotation = result.head.world_rotation if result.estimate.in_world else result.head.rotation
    return UNTURNED if rotation is None else quaternion_of(rotation)


def state_fields(result: Result) -> dict[str, Any]:
    """Those that a `Track` and the `TrackerStatus` share."""
    return {
        "state": result.state.value,
        "reason": result.reason,
        "eta": math.nan if result.eta is None else float(result.eta),
        "confidence": float(result.confidence),
    }


def track_message(new: Builder, result: Result, estimate: Estimate | None, class_id: str) -> Any:
    return new(
        TRACK,
        id=result.track_id,
        class_id=class_id,
        **state_fields(result),
        unseen=float(estimate.unseen) if estimate else math.nan,
        position=point(new, estimate.position if estimate else UNKNOWN),
        velocity=vector(new, estimate.velocity if estimate else UNKNOWN),
        lower=point(new, estimate.lower if estimate else UNKNOWN),
        upper=point(new, estimate.upper if estimate else UNKNOWN),
    )


def odometry_message(new: Builder, header: Any, estimate: Estimate, child_frame: str) -> Any:
    return new(
        ODOMETRY,
        header=header,
        child_frame_id=child_frame,
        pose=new(
            "geometry_msgs/msg/PoseWithCovariance",
            pose=pose(new, estimate.position),
            covariance=_with_angles(estimate.covariance[:3, :3], UNKNOWN_ANGLE_VARIANCE),
        ),
        twist=twist_message(new, estimate.velocity, estimate.covariance[3:, 3:]),
    )


def twist_message(new: Builder, velocity: Vector, covariance: np.ndarray) -> Any:
    """A `TwistWithCovariance` that says nothing of turning."""
    linear, angular = vector(new, velocity), vector(new, (0, 0, 0))
    return new(
        "geometry_msgs/msg/TwistWithCovariance",
        twist=new("geometry_msgs/msg/Twist", linear=linear, angular=angular),
        covariance=_with_angles(covariance, UNKNOWN_TURN_RATE_VARIANCE),
    )


def _with_angles(linear: np.ndarray, angular_variance: float) -> np.ndarray:
    """ROS's 36 numbers, from the (3, 3) covariance of x, y and z."""
    covariance = np.eye(6) * angular_variance
    covariance[:3, :3] = linear
    return covariance.ravel()
