"""Work is spent where the doubt is: most frames need only the image around each target."""

from __future__ import annotations

from ...core.box import Box
from ..view import View
from .bystander import Bystander
from .grid import Window
from .target import Target
from .track import Track

SIGMAS = 3.0  # of the prediction
CONTEXT, FREE_CONTEXT = 0.55, 0.3  # sides around the window of a target, and of a whole body
CLOSE = 2.0  # sides by which a bystander's depth may differ, for it to be in the way
MOST = 0.7  # of the image; a larger region saves nothing


def attend(
    view: View, targets: list[Target], known: list[Bystander], looks_around: bool
) -> list[Bystander]:
    """Narrow the view's region if that is safe, and return the bystanders in it."""
    if looks_around or any(target.is_lost(view) for target in targets):
        return list(known)
    surrounds = {target.track: _surround(view, target.track) for target in targets}
    boxes, near = list(surrounds.values()), []
    for bystander in known:
        window = Window(view.place(bystander.track.filter.position), bystander.track.extent.size)
        if any(
            abs(window.place[2] - track.place[2]) < CLOSE * track.extent.side
            and window.box(view).intersection(surround).area
            for track, surround in surrounds.items()
        ):
            near.append(bystander)
            boxes.append(window.box(view).scaled(1 + CONTEXT))
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.w for box in boxes), max(box.y + box.h for box in boxes)
    region = Box(left, top, right - left, bottom - top).intersection(view.frame.bounds)
    if 0 < region.area < MOST * view.frame.bounds.area:
        view.region = region
    return near


def _surround(view: View, track: Track) -> Box:
    (width, height), (across, down, _) = track.extent.size, track.sigma()
    context = (FREE_CONTEXT if track.is_free else CONTEXT) * track.extent.side
    size = width + 2 * (context + SIGMAS * across), height + 2 * (context + SIGMAS * down)
    return Window(track.place, size).box(view)
