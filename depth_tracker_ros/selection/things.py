"""A target's box without typing pixels: the object under a point, or the nearest one."""

from __future__ import annotations

import numpy as np

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.settings.target import TargetSettings
from .objects import Layout, body_around, surfaces, thickness_of

MIN_CELLS = 24
LARGEST = 3.0  # m, of a clicked object


def object_at(frame: DepthFrame, x: float, y: float, top: float = 0.0) -> Box:
    """The box of the object under pixel (x, y), or of its uppermost `top` metres."""
    where = f"the point {x:g},{y:g}"
    if not (0 <= x < frame.width and 0 <= y < frame.height):
        raise TargetError(
            f"{where} is outside the {frame.width}x{frame.height} image; choose one inside it"
        )
    layout = Layout(frame)
    cell = layout.reading_near(x, y)
    if cell is None:
        raise TargetError(f"there is no depth at {where}; choose a point on the object")
    labels = surfaces(layout.depth, layout.loose)
    body = body_around(labels == labels[cell], cell) if layout.loose[cell] else None
    if body is None or layout.extent(body) > LARGEST or not layout.stands_out(body):
        raise TargetError(
            f"{where} is on a wall, a floor or something as large; "
            "choose a point on the object, or give a box"
        )
    if body.sum() < MIN_CELLS:
        raise TargetError(f"the object at {where} is too small to outline; give a box")
    return layout.box(body, top)


def nearest_object(frame: DepthFrame, target: TargetSettings) -> Box | None:
    """The nearest free-standing object whose middle is in the region and the depth band."""
    layout = Layout(frame)
    labels = surfaces(layout.depth, layout.loose)
    rows, columns = labels.shape
    x, y, w, h = target.region
    region = np.zeros(labels.shape, bool)
    region[
        round(y * rows) : round((y + h) * rows), round(x * columns) : round((x + w) * columns)
    ] = 1
    wanted = region & (layout.depth >= target.band[0]) & (layout.depth <= target.band[1])

    counts = np.bincount(labels[wanted & layout.loose])
    candidates = [labels == label for label in np.flatnonzero(counts >= MIN_CELLS)]
    for surface in sorted(candidates, key=lambda surface: layout.distance(surface & wanted)):
        body = body_around(surface, divmod(int((thickness_of(surface) * wanted).argmax()), columns))
        if (
            body.sum() >= MIN_CELLS
            and wanted[body].mean() >= 0.5
            and target.size[0] <= layout.extent(body) <= target.size[1]
            and layout.stands_free(body)
        ):
            return layout.box(body, target.top)
    return None
