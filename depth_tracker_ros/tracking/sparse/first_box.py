"""The target's own window, from a first box that may be rough or cut by the image's edge."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ...core.box import Box
from ..bodies import Body
from ..cells import NEIGHBOURS
from ..spans import profiles, trimmed_span
from ..surface import surface_depth
from ..view import View
from .extent import Extent
from .grid import Window
from .layers import split

WIDTH_ERROR, HEIGHT_ERROR = 0.7, 0.44  # log ratios by which a box around a whole body may be off
DEPTH_ERROR = 1.5  # radii
ROUGH, MOSTLY = 1.25, 0.75  # such a box, enlarged by the first, holds this share of the body
AT_EDGE = 0.04  # of the image's width

SURROUND, SAMPLES = 2.5, 60  # the side of what is searched for an outline: in boxes, and in samples
NECK = 0.45  # of the box; what is thinner joins the thing to its holder, and is not part of it
TAIL = 0.03  # share of the surface that may lie beyond each edge
INTERIOR, FULL = 1.2, 0.85  # a box has no outline if, so enlarged, this share of it is surface
SAME_THING = 0.3  # least overlap of the box with its repair
MOST_STRETCH = 0.3  # log ratio of their aspects, beyond which it has taken in a neighbour


def first_window(view: View, box: Box, uses_bodies: bool) -> tuple[Window, Body | None]:
    """The target's body too, if it stands free. Either way a rough box is repaired."""
    z = surface_depth(view.frame, box)
    window = Window.of(view, box, z)
    extent = Extent(window.size)
    reach = box.w / 2, box.h / 2, DEPTH_ERROR * extent.radius(z)
    inside = [
        body
        for body in (view.bodies if uses_bodies else ())
        if all(abs(a - b) < r for a, b, r in zip(body.place, window.place, reach, strict=True))
    ]
    if inside:
        fit = extent.fit(view, max(inside, key=lambda body: body.area), window.place)
        errors = [abs(math.log(fit.window.size[axis] / window.size[axis])) for axis in (0, 1)]
        is_alike = errors[view.upright] < HEIGHT_ERROR and max(errors) < WIDTH_ERROR
        if is_alike and fit.showing > 1 / 2 and fit.body.share_inside(box.scaled(ROUGH)) > MOSTLY:
            return fit.window, fit.body
    return Window.of(view, _outlined(view, box, z, extent.radius(z)), z), None


def _outlined(view: View, box: Box, z: float, radius: float) -> Box:
    """A box inside a thing that is held, grown to its outline if that goes all round."""
    region, side = box.scaled(SURROUND), round(NECK * SAMPLES / SURROUND) | 1
    layers = split(view.sample(region, SAMPLES, SAMPLES), z, radius)
    margin = round(SAMPLES * (1 - INTERIOR / SURROUND) / 2)
    if layers.surface[margin:-margin, margin:-margin].mean() < FULL:
        return box
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    thick = cv2.morphologyEx((layers.surface > 1 / 2).view(np.uint8), cv2.MORPH_OPEN, disc)
    labels = cv2.connectedComponents(thick)[1]
    own = ((labels == labels[SAMPLES // 2, SAMPLES // 2]) & (labels > 0)).view(np.uint8)
    is_covered = (cv2.dilate(own, NEIGHBOURS).view(bool) & layers.nearer).any()
    if is_covered or own.sum() > own[1:-1, 1:-1].sum():
        return box
    (left, right), (top, bottom) = (trimmed_span(passed, TAIL) for passed in profiles(own))
    across, down = region.w / SAMPLES, region.h / SAMPLES
    found = Box(
        region.x + left * across,
        region.y + top * down,
        (right - left) * across,
        (bottom - top) * down,
    )
    stretch = abs(math.log(found.w / box.w * box.h / found.h))
    return found if found.iou(box) > SAME_THING and stretch < MOST_STRETCH else box


def open_sides(view: View, box: Box) -> tuple[bool, bool]:
    """Whether the target may be larger than a box at the image's edge: across, and down."""
    frame, margin = view.frame, AT_EDGE * view.frame.width
    across = box.x < margin or box.x + box.w > frame.width - margin
    return across, box.y < margin or box.y + box.h > frame.height - margin
