"""Which boxes a target can start on."""

from __future__ import annotations

import math

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..tracking.surface import is_featureless, surface_depth

MIN_SIDE = 6  # px; fewer show no shape
MAX_ASPECT = 12


def check_area(box: Box) -> None:
    """The one check on a box that needs no frame."""
    if not all(map(math.isfinite, box)) or min(box.w, box.h) <= 0:
        raise TargetError(f"the box {box} has no area; give x,y,w,h with w and h above 0")


def checked(frame: DepthFrame, box: Box) -> Box:
    """The box, less whatever reaches further outside the image than its visible part is large."""
    check_area(box)
    inside = box.intersection(frame.bounds)
    short, long = sorted((inside.w, inside.h))
    if short < MIN_SIDE:
        raise TargetError(
            f"the box {box} covers {inside.w:g}x{inside.h:g} pixels of the "
            f"{frame.width}x{frame.height} image; it must cover {MIN_SIDE}x{MIN_SIDE} or more"
        )
    if long > MAX_ASPECT * short:
        raise TargetError(
            f"the box {box} is a strip over {MAX_ASPECT} times as long as it is wide; "
            "give x,y,w,h around the whole object"
        )
    if not surface_depth(frame, inside):
        raise TargetError(
            f"the box {box} holds no depth reading; put it on an object within the camera's "
            "range, and check that the depth is uint16 millimetres or float metres"
        )
    if is_featureless(frame, inside):
        raise TargetError(
            f"the box {box} is on a bare wall, floor or other flat surface; "
            "give x,y,w,h around the whole of an object that stands out in depth"
        )
    return box.intersection(inside.scaled(3))
