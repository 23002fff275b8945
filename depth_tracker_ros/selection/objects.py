"""Objects of any kind: the one under a point, and those that stand free."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.settings.target import TargetSettings
from ..tracking.odometry import Odometry
from ..tracking.view import View
from .layout import Layout, body_around, surfaces, thickness_of

MIN_CELLS = 24
LARGEST = 3.0  # m, of a clicked object


def object_at(frame: DepthFrame, x: float, y: float, top: float = 0.0) -> Box:
    """The box of the object under pixel (x, y), or of its uppermost `top` metres."""
    where = f"the point {x:g},{y:g}"
    if not (0 <= x < frame.width and 0 <= y < frame.height):
        raise TargetError(
            f"{where} is outside the {frame.width}x{frame.height} image; choose one inside it"
        )
    layout = Layout(View(frame, Odometry(frame)))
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


def find_objects(view: View, target: TargetSettings) -> Iterator[tuple[Box, float]]:
    """Box and depth of each free-standing object in the region and band, the nearest first."""
    layout = Layout(view)
    labels = surfaces(layout.depth, layout.loose)
    (x, y, w, h), (near, far) = target.region, target.band
    across, down = (
        pixels / side for pixels, side in zip(layout.pixels(), view.pixels, strict=True)
    )
    in_region = (across >= x) & (across <= x + w) & (down >= y) & (down <= y + h)
    wanted = in_region & (layout.depth >= near) & (layout.depth <= far)

    counts = np.bincount(labels[wanted & layout.loose])
    candidates = [labels == label for label in np.flatnonzero(counts >= MIN_CELLS)]
    for surface in sorted(candidates, key=lambda surface: layout.distance(surface & wanted)):
        thickest = divmod(int((thickness_of(surface) * wanted).argmax()), labels.shape[1])
        body = body_around(surface, thickest)
        if (
            body.sum() >= MIN_CELLS
            and wanted[body].mean() >= 0.5
            and target.size[0] <= layout.extent(body) <= target.size[1]
            and layout.stands_free(body)
        ):
            yield layout.box(body, target.top), layout.distance(body)
