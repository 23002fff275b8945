"""Objects of any kind that stand free. Geometry finds them, as they are of no class."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..core.box import Box
from ..core.settings.target import TargetSettings
from ..tracking.sparse.upright import Upright
from ..tracking.view import View
from .layout import Layout, body_around, surfaces, thickness_of

MIN_CELLS = 24


def find_objects(view: View, target: TargetSettings) -> Iterator[tuple[Box, float]]:
    """Box and depth of each free-standing object in the region and band, the nearest first."""
    upright = Upright(view)
    layout = Layout(upright.view)
    labels = surfaces(layout.depth, layout.loose)
    near, far = target.band
    region = Box(*np.multiply(target.region, (view.frame.width, view.frame.height) * 2))
    in_region = layout.inside(upright.box(region))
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
            yield upright.given_box(layout.box(body, target.top)), layout.distance(body)
