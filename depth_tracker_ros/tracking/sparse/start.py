"""The first sighting of a target, from a box that may be rough, or from a point."""

from __future__ import annotations

from ...core.box import Box
from ...core.frame import DepthFrame
from ..surface import layer_radius, surface_depth
from .look import Look
from .memory import chosen, clicked
from .network import Network
from .outline import visible_box
from .window import PERSON, Place, Size, Window

SMALLEST_PERSON = 0.45  # m along the longer side of a box
FITS = 0.3  # IoU with the given box, from which an outline is of what was meant
POSSIBLE, LIKELY, SURE = -2.0, 1.0, 2.0  # log odds of a person
RISES = 0, 0.6, -0.5  # m over a person's middle: of their trunk, head and knees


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
    if kind == "person" and (person := person_at(network, frame, window.place, anywhere=True)):
        return person  # the box is on a part of them
    if first.has_found and _fits(look := centred(first.extent[1]), box):
        return look
    if not _fits(first, box):  # the box is on a part of something
        first.outline_layer(box, z)
    return first


def person_at(network: Network, frame: DepthFrame, place: Place, anywhere: bool) -> Look | None:
    """Whoever the place is on: near their middle, or `anywhere` from head to foot."""
    u, v, z = place
    for rise in RISES if anywhere else RISES[:1]:
        look = look_at(network, Window(frame, (u, v + rise * frame.lens.fy / z, z), PERSON), u, v)
        if look.has_found:  # a second look has the whole in the middle
            look = look_at(network, Window(frame, look.extent[0], PERSON), u, v)
        is_level = abs(look.surface - z) < layer_radius(look.window.scale, z)
        if look.person > SURE and holds(look, u, v) and is_level:
            return look
    return None


def look_at(network: Network, window: Window, u: float, v: float) -> Look:
    """For whatever is under a pixel."""
    return Look(network, window, clicked(window, u, v))


def holds(look: Look, u: float, v: float) -> bool:
    under = look.window.spread(look.mask, Box.around(u, v, 1, 1), 1, 1).item()
    return look.same > 0 and look.has_found and under > 1 / 2


def _fits(look: Look, box: Box) -> bool:
    inside = box.intersection(look.window.frame.bounds)
    return look.has_found and visible_box(look).iou(inside) > FITS
