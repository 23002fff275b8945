"""People and heads: the survey proposes places, and several looks in a row confirm one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..core.box import Box
from ..core.settings.target import TargetSettings
from ..tracking.sparse import fitted
from ..tracking.sparse.gesture import Gesture
from ..tracking.sparse.look import Look
from ..tracking.sparse.memory import NOTHING
from ..tracking.sparse.outline import top_part, visible_box
from ..tracking.sparse.proposals import APART, best_apart, survey
from ..tracking.sparse.upright import Upright
from ..tracking.sparse.window import HEAD, PERSON, Place, Window
from ..tracking.view import View

MOST_LOOKS = 6  # in one frame
# Log odds of both networks together, in the mean of the last looks. A headrest is much like a head.
SURE = {"person": 4.5, "head": 6.5}
AGREEING = 3  # looks in a row
UNCOVERED = 0.7  # share of it that must show
SPEED = 2.0  # m/s at which a sighting may move from the last


class Sighting(NamedTuple):
    box: Box  # in the image as it was given
    depth: float  # m
    point: list[float]  # m, along the camera's own axes
    leads: tuple[float, ...]  # by which the last looks in a row were over `SURE`
    gesture: Gesture

    @property
    def is_promising(self) -> bool:
        return len(self.leads) < AGREEING and sum(self.leads) > 0

    @property
    def is_confirmed(self) -> bool:
        return len(self.leads) == AGREEING and sum(self.leads) > 0


def find_people(
    given: View,
    target: TargetSettings,
    taken: Sequence[tuple[Box, float]],
    before: Sequence[Sighting],
) -> Iterator[Sighting]:
    """Or heads, if those are sought. They are in the band, and not in the `taken` boxes."""
    upright, kind = Upright(given), target.sought
    frame, size = upright.view.frame, PERSON if kind == "person" else HEAD
    places, heat = survey(fitted.load().survey, frame, kind)
    (near, far), scale = target.band, math.sqrt(size[0] * size[1])
    in_band = (places[:, 2] > near - scale / 2) & (places[:, 2] < far + scale / 2)
    places, heat = places[in_band], heat[in_band]
    held: list[Place] = [(*upright.box(box).centre, depth) for box, depth in taken]
    points: list[list[float]] = []  # of those found so far
    for place in islice(best_apart(frame, places, heat, size, held), MOST_LOOKS):
        if not (look := _look_twice(Window(frame, place, size), kind)):
            continue
        point = (upright.view.point(look.extent[0]) @ given.pose[:3, :3]).tolist()
        if any(math.dist(point, other) < APART * scale for other in points):
            continue
        points.append(point)
        peak = min(heat[(places == place).all(axis=1)].item(), 0.95)
        lead = getattr(look, kind) + math.log(peak / (1 - peak)) - SURE[kind]
        reach = scale / 2 + SPEED * given.elapsed
        close = [s for s in before if math.dist(s.point, point) < reach]
        last = min(close, key=lambda s: math.dist(s.point, point), default=None)
        leads, gesture = (last.leads, last.gesture) if last else ((), Gesture())
        leads, gesture = (*leads, lead)[-AGREEING:], gesture.after(look, frame.stamp, point)
        box = top_part(visible_box(look), look, target.top * (kind == "person"))
        yield Sighting(upright.given_box(box), look.surface, point, leads, gesture)


def _look_twice(window: Window, kind: str) -> Look | None:
    """The second time with the whole in the middle."""
    for _ in range(2):
        look = Look(fitted.load().look, window, NOTHING)
        if getattr(look, kind) < 0 or not look.has_found:
            return None
        window = Window(window.frame, look.extent[0], window.size)
    return look if look.shown > UNCOVERED else None
