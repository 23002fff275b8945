"""A detector's boxes in: of `vision_msgs`, yolo_ros or ultralytics_ros."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from ..core.box import Box
from ..core.detections import Detection, Detections
from .depth import decode_camera
from .header import seconds

DETECTION, DETECTION_ARRAY = "vision_msgs/msg/Detection2D", "vision_msgs/msg/Detection2DArray"
ARRAYS = DETECTION_ARRAY, "yolo_msgs/msg/DetectionArray", "ultralytics_ros/msg/YoloResult"
UNKNOWN = "-1"  # as an id


def decode_detections(message: Any, info: Any | None) -> Detections:
    """One of `ARRAYS`, or the target's `Detection2D`. `info` is of the detector's camera."""
    array = message.detections if hasattr(message, "masks") else message
    is_target = not hasattr(array, "detections")
    boxes = [array] if is_target else array.detections
    parts = message, array, *boxes[:1]  # some fill only the inner headers
    headers = [part.header for part in parts if hasattr(part, "header")]
    names = Counter(box.id for box in boxes)
    return Detections(
        tuple(_box(box, index, is_shared=names[box.id] > 1) for index, box in enumerate(boxes)),
        stamp=next(filter(None, (seconds(header.stamp) for header in headers)), 0.0),
        frame_id=next(filter(None, (header.frame_id for header in headers)), "").lstrip("/"),
        camera=decode_camera(info) if info else None,
        camera_frame=info.header.frame_id.lstrip("/") if info else "",
        is_target=is_target,
    )


def _box(message: Any, index: int, is_shared: bool) -> Detection:
    bbox = message.bbox
    if hasattr(message, "class_name"):
        width, height = bbox.size.x, bbox.size.y
        class_id, score = message.class_name or str(message.class_id), message.score
    else:
        width, height = bbox.size_x, bbox.size_y
        best = max((r.hypothesis for r in message.results), key=lambda h: h.score, default=None)
        class_id, score = (best.class_id, best.score) if best else ("", 0.0)
    if (turn := bbox.center.theta) and math.isfinite(turn):  # the upright box around it
        cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
        width, height = width * cos + height * sin, width * sin + height * cos
    box = Box.around(bbox.center.position.x, bbox.center.position.y, width, height)
    name = "" if is_shared or message.id == UNKNOWN else message.id
    score = score or 1.0  # zero is a score that was not filled in
    return Detection(box, class_id, score, name, is_doubtful=name in (str(index), class_id))
