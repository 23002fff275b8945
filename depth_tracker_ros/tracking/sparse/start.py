"""The first sighting of a target, from a box that may be rough."""

from __future__ import annotations

from ...core.box import Box
from ...core.frame import DepthFrame
from ..surface import surface_depth
from .look import Look
from .memory import chosen
from .network import Network
from .outline import visible_box
from .window import PERSON, Size, Window

SMALLEST_PERSON = 0.45  # m along the longer side of a box
FITS = 0.3  # IoU with the given box, from which an outline is of what was meant
POSSIBLE, LIKELY = -2.0, 1.0  # log odds of a person


def first_look(network: Network, frame: DepthFrame, box: Box, kind: str) -> Look:
    """Two looks: one to tell what is in the box and where its whole lies, and one at that whole."""
    z, lens = surface_depth(frame, box.intersection(frame.bounds)), frame.lens
    window = Window(frame, (*box.centre, z), (box.w * z / lens.fx, box.h * z / lens.fy))
    first = Look(network, window, chosen(window, box))

    def centred(size: Size) -> Look:
        whole = Window(frame, first.extent[0], size)
        return Look(network, whole, chosen(whole, box))

    is_large = first.has_found and max(window.size) > SMALLEST_PERSON
    if is_large and kind != "head" and (kind == "person" or first.person > POSSIBLE):
        look = centred(PERSON)
        if look.person > (POSSIBLE if kind == "person" else LIKELY) and _fits(look, box):
            return look
    if first.has_found and _fits(look := centred(first.extent[1]), box):
        return look
    if not _fits(first, box):  # the box is on a part of something
        first.outline_layer(box, z)
    return first


def _fits(look: Look, box: Box) -> bool:
    inside = box.intersection(look.window.frame.bounds)
    return look.has_found and visible_box(look).iou(inside) > FITS
