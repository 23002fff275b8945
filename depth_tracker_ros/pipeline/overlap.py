"""Whether two boxes on one frame are on one thing. One may hide the other, so depth has a say."""

from __future__ import annotations

import math

from ..core.box import Box
from ..core.frame import DepthFrame
from ..tracking.surface import layer_radius, surface_depth

SAME_OBJECT = 0.6  # IoU
PART = 0.5  # of the smaller box
SAME_DEPTH = 1.2  # radii


def are_same(frame: DepthFrame, first: Box, second: Box, least: float = SAME_OBJECT) -> bool:
    return first.iou(second) >= least and _are_level(frame, first, second)


def are_joined(frame: DepthFrame, first: Box, second: Box) -> bool:
    """Also if one is only a part of the other."""
    shared = first.intersection(second).area
    return shared > PART * min(first.area, second.area) and _are_level(frame, first, second)


def _are_level(frame: DepthFrame, first: Box, second: Box) -> bool:
    near, far = sorted(surface_depth(frame, box) for box in (first, second))
    size = math.sqrt(max(first.area, second.area)) * near / frame.focal_length
    return near > 0 and far - near < SAME_DEPTH * layer_radius(size, near)
