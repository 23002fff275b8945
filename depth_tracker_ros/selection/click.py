"""The object under a point, as the network outlines it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..tracking.odometry import Odometry
from ..tracking.sparse import fitted
from ..tracking.sparse.look import Look
from ..tracking.sparse.memory import clicked
from ..tracking.sparse.outline import top_part, visible_box
from ..tracking.sparse.upright import Upright
from ..tracking.sparse.window import PERSON, Window
from ..tracking.view import View

SIZES = [PERSON, *((side, side) for side in np.geomspace(1.2, 0.05, 8).tolist())]  # m
REACH = 0.015  # of the image's height, within which a reading stands in for a hole
SURE = 1.0  # log odds that a thing of the window's size is there
SMALLEST = 12  # px across a thing that can be outlined


def object_at(frame: DepthFrame, x: float, y: float, top: float = 0.0) -> Box:
    """The box of the object under pixel (x, y), or of its uppermost `top` metres."""
    where = f"the point {x:g},{y:g}"
    if not (0 <= x < frame.width and 0 <= y < frame.height):
        raise TargetError(
            f"{where} is outside the {frame.width}x{frame.height} image; choose one inside it"
        )
    reach = 2 * REACH * frame.height
    around = frame.sample(Box.around(x, y, reach, reach), 5, 5)
    if not around.any():
        raise TargetError(f"there is no depth at {where}; choose a point on the object")
    z = float(around[2, 2] or around[around > 0].min())

    # Its size is unknown, so windows of every size are tried. The one that suits it says so.
    upright = Upright(View(frame, Odometry(frame)))
    image, (u, v) = upright.view.frame, upright.box(Box(x, y, 0, 0)).centre
    windows = [
        Window(image, (u, v, z), size) for size in SIZES if size[0] * image.lens.fx > SMALLEST * z
    ]
    looks = [look for window in windows if (look := _outline(window, u, v))]
    if not looks:
        raise TargetError(
            f"{where} is on a wall, a floor, or something too large or too small to outline; "
            "choose a point on the object, or give a box"
        )
    best = max(looks, key=lambda look: (look.person > 0, look.same))
    return upright.given_box(top_part(visible_box(best), best, top)).rounded()


def _outline(window: Window, u: float, v: float) -> Look | None:
    """A second look, with the whole in the middle, confirms the first."""
    network = fitted.load().look
    look = Look(network, window, clicked(window, u, v))
    if look.same > 0 and look.has_found:
        place, size = look.extent
        window = replace(window, place=place, size=PERSON if look.person > 0 else size)
        look = Look(network, window, clicked(window, u, v))
    return look if look.same > SURE and look.has_found else None
