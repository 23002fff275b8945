"""A radio tag's position in."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.beacon import Beacon
from .header import seconds

BEACON = "geometry_msgs/msg/PoseWithCovarianceStamped"


def decode_beacon(message: Any) -> Beacon:
    header, at = message.header, message.pose.pose.position
    covariance = np.reshape(message.pose.covariance, (6, 6))[:3, :3]
    return Beacon(
        np.array([at.x, at.y, at.z]), covariance, seconds(header.stamp), header.frame_id.lstrip("/")
    )
