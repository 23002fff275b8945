"""The first sighting of a target, from a box that may be rough."""

from __future__ import annotations

from ...core.box import Box
from ...core.frame import DepthFrame
from ..surface import surface_depth
from .look import Look
from .memory import chosen
from .network import Network
from .outline import visible_box
from .window import PERSON, Window

SMALLEST_PERSON = 0.45  # m along the longer side of a box
FITS = 0.3  # IoU with the given box, from which an outline is of what was meant


def first_look(network: Network, frame: DepthFrame, box: Box, kind: str) -> Look:
    """Two looks: one to tell what is in the box and where its whole lies, and one at that whole."""
    z, lens = surface_depth(frame, box.intersection(frame.bounds)), frame.lens
    window = Window(frame, (*box.centre, z), (box.w * z / lens.fx, box.h * z / lens.fy))
    first = Look(network, window, chosen(window, box))
    if first.has_found:
        place, size = first.extent
        is_large = max(window.size) > SMALLEST_PERSON
        may_be_person = kind != "head" and is_large and (kind == "person" or first.person > -2)
        for whole in [PERSON, size] if may_be_person else [size]:
            centred = Window(frame, place, whole)
            look = Look(network, centred, chosen(centred, box))
            is_right_kind = whole != PERSON or kind == "person" or look.person > 1
            if is_right_kind and _fits(look, box):
                return look
    if not _fits(first, box):  # the box is on a part of something
        first.outline_layer(box, z)
    return first


def _fits(look: Look, box: Box) -> bool:
    inside = box.intersection(look.window.frame.bounds)
    return look.has_found and visible_box(look).iou(inside) > FITS
