"""The object under a point, as the network outlines it."""

from __future__ import annotations

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..tracking.odometry import Odometry
from ..tracking.sparse import fitted
from ..tracking.sparse.look import Look
from ..tracking.sparse.memory import clicked
from ..tracking.sparse.outline import top_part, visible_box
from ..tracking.sparse.start import FITS
from ..tracking.sparse.upright import Upright
from ..tracking.sparse.window import PERSON, Window
from ..tracking.view import View
from .layout import Layout, body_around, surfaces
from .objects import MIN_CELLS

SURE = 2.0  # log odds that the point is on a person
LARGEST = 3.0  # m


def object_at(frame: DepthFrame, x: float, y: float, top: float = 0.0) -> Box:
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

    look = _look(Window(image, (*point, z), PERSON), point)
    if look.has_found:
        look = _look(Window(image, look.extent[0], PERSON), point)
    if not (look.has_found and min(look.person, look.same) > SURE):
        # Nothing else has a known size, so the surface that is under the point gives the window.
        box = _surface_at(layout, cell, where)
        size = box.w * z / image.lens.fx, box.h * z / image.lens.fy
        look = _look(Window(image, (*box.centre, z), size), point)
        if not (look.same > 0 and look.has_found and visible_box(look).iou(box) > FITS):
            look.outline_layer(box, z)
    return upright.given_box(top_part(visible_box(look), look, top)).rounded()


def _look(window: Window, point: tuple[float, float]) -> Look:
    return Look(fitted.load().look, window, clicked(window, *point))


def _surface_at(layout: Layout, cell: tuple[int, int], where: str) -> Box:
    labels = surfaces(layout.depth, layout.loose)
    body = body_around(labels == labels[cell], cell) if layout.loose[cell] else None
    if body is None or layout.extent(body) > LARGEST or not layout.stands_out(body):
        raise TargetError(
            f"{where} is on a wall, a floor or something as large; "
            "choose a point on the object, or give a box"
        )
    if body.sum() < MIN_CELLS:
        raise TargetError(f"the object at {where} is too small to outline; give a box")
    return layout.box(body, 0)
