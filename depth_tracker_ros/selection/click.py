"""The object under a point, as the network outlines it."""

from __future__ import annotations

import math

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..tracking.odometry import Odometry
from ..tracking.sparse import fitted
from ..tracking.sparse.look import Look
from ..tracking.sparse.memory import clicked
from ..tracking.sparse.outline import top_part, visible_box
from ..tracking.sparse.start import FITS, SMALLEST_PERSON
from ..tracking.sparse.upright import Upright
from ..tracking.sparse.window import PERSON, Window
from ..tracking.surface import layer_radius, surface_depth
from ..tracking.view import View
from .layout import Layout, body_around, surfaces
from .objects import MIN_CELLS

SURE = 2.0  # log odds that the point is on a person
LARGEST, HEAD_TO_MIDDLE = 3.0, 0.6  # m


def object_at(frame: DepthFrame, x: float, y: float, top: float = 0.0, kind: str = "any") -> Box:
    """The box of the object under pixel (x, y), or of its uppermost `top` metres."""
    where = f"the point {x:g},{y:g}"
    if not (0 <= x < frame.width and 0 <= y < frame.height):
        raise TargetError(
            f"{where} is outside the {frame.width}x{frame.height} image; choose one inside it"
        )
    upright = Upright(View(frame, Odometry(frame)))
    layout, point = Layout(upright.view), upright.box(Box(x, y, 0, 0)).centre
    if (cell := layout.reading_near(*point)) is None:
        raise TargetError(f"there is no depth at {where}; choose a point on the object")
    image, z = upright.view.frame, float(layout.depth[cell])

    labels = surfaces(layout.depth, layout.loose)
    body = body_around(labels == labels[cell], cell) if layout.loose[cell] else None
    extent = math.inf if body is None else layout.extent(body)

    look = _person(image, point, z) if kind == "person" or extent > SMALLEST_PERSON else None
    if not look and kind == "person":  # with no kind, a click on a head means the head
        look = _person(image, point, z, below=HEAD_TO_MIDDLE)
    if look:
        box = visible_box(look)
        if abs(surface_depth(image, box) - look.surface) > layer_radius(look.window.scale, z):
            raise TargetError(  # a track would start on what fills the box
                f"the person at {where} is mostly behind someone or something; "
                "choose them when more of them shows"
            )
    elif body is None or extent > LARGEST or not layout.stands_out(body):
        raise TargetError(
            f"{where} is on a wall, a floor or something as large; "
            "choose a point on the object, or give a box"
        )
    elif body.sum() < MIN_CELLS:
        raise TargetError(f"the object at {where} is too small to outline; give a box")
    else:  # only people have a known size, so the surface under the point gives the window
        box = layout.box(body, 0)
        size = box.w * z / image.lens.fx, box.h * z / image.lens.fy
        look = _look(Window(image, (*box.centre, z), size), point)
        if not (_holds(look, point) and visible_box(look).iou(box) > FITS):
            look.outline_layer(box, z)
        box = visible_box(look, within=box)
    return upright.given_box(top_part(box, look, top)).rounded()


def _holds(look: Look, point: tuple[float, float]) -> bool:
    under = look.window.spread(look.mask, Box.around(*point, 1, 1), 1, 1).item()
    return look.same > 0 and look.has_found and under > 1 / 2


def _look(window: Window, point: tuple[float, float]) -> Look:
    return Look(fitted.load().look, window, clicked(window, *point))


def _person(
    frame: DepthFrame, point: tuple[float, float], z: float, below: float = 0
) -> Look | None:
    """The first look is so many metres below the point. A second has the whole in the middle."""
    window = Window(frame, (point[0], point[1] + below * frame.lens.fy / z, z), PERSON)
    if (look := _look(window, point)).has_found:
        look = _look(Window(frame, look.extent[0], PERSON), point)
    return look if look.person > SURE and _holds(look, point) else None
