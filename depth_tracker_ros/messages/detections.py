"""A detector's `vision_msgs` in."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..core.box import Box
from ..core.detections import Detection, Detections
from .depth import decode_camera
from .header import seconds

DETECTION, DETECTION_ARRAY = "vision_msgs/msg/Detection2D", "vision_msgs/msg/Detection2DArray"


def decode_detections(message: Any, info: Any | None) -> Detections:
    """A `Detection2DArray`, or the target's `Detection2D`. `info` is of the detector's camera."""
    is_target = not hasattr(message, "detections")
    boxes = [message] if is_target else message.detections
    headers = [message.header, *(box.header for box in boxes[:1])]  # some fill only the inner ones
    names = Counter(box.id for box in boxes)
    return Detections(
        # An id that is shared, or only counts the boxes, does not name a thing.
        tuple(_box(box, names[box.id] == 1 and box.id != str(i)) for i, box in enumerate(boxes)),
        stamp=next(filter(None, (seconds(header.stamp) for header in headers)), 0.0),
        frame_id=next(filter(None, (header.frame_id for header in headers)), "").lstrip("/"),
        camera=decode_camera(info) if info else None,
        camera_frame=info.header.frame_id.lstrip("/") if info else "",
        is_target=is_target,
    )


def _box(message: Any, has_name: bool) -> Detection:
    centre = message.bbox.center.position
    box = Box.around(centre.x, centre.y, message.bbox.size_x, message.bbox.size_y)
    best = max((each.hypothesis for each in message.results), key=lambda h: h.score, default=None)
    class_id, score = (best.class_id, best.score) if best else ("", 0.0)
    name = message.id if has_name and message.id != class_id else ""
    return Detection(box, class_id, score or 1.0, name)  # zero is a score that was not filled in
