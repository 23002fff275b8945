"""People and heads: the survey proposes places, and several looks in a row confirm one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..core.box import Box
from ..core.settings.target import TargetSettings
from ..tracking.sparse import fitted
from ..tracking.sparse.detection import Detection
from ..tracking.sparse.gesture import Gesture
from ..tracking.sparse.look import Look
from ..tracking.sparse.memory import NOTHING
from ..tracking.sparse.outline import top_part, visible_box
from ..tracking.sparse.perceptron import log_odds
from ..tracking.sparse.proposals import best_apart, survey
from ..tracking.sparse.upright import Upright
from ..tracking.sparse.window import HEAD, MASK_CELLS, PERSON, Place, Window
from ..tracking.view import View

MOST_LOOKS = 6  # in one frame
AGREEING, SURE = 3, log_odds(0.95)  # looks in a row, and their mean log odds
UNCOVERED = 0.8  # share of it that must show
GROWN = 1.45, 2.05  # m of stature
SPEED = 2.0  # m/s at which a sighting may move from the last


class Sighting(NamedTuple):
    box: Box  # in the image as it was given
    depth: float  # m
    point: list[float]  # m, along the camera's own axes
    log_odds: tuple[float, ...]  # of the last looks in a row
    gesture: Gesture

    @property
    def is_promising(self) -> bool:
        return sum(self.log_odds) > SURE * len(self.log_odds)

    @property
    def is_confirmed(self) -> bool:
        return len(self.log_odds) == AGREEING and self.is_promising


def find_people(
    given: View,
    target: TargetSettings,
    taken: Sequence[tuple[Box, float]],
    before: Sequence[Sighting],
    watches_hands: bool,
) -> Iterator[Sighting]:
    """Or heads, if those are sought. They are in the band, and not in the `taken` boxes."""
    upright, kind, models = Upright(given), target.sought, fitted.load()
    held: list[Place] = [(*upright.box(box).centre, depth) for box, depth in taken]
    weights = models.odds[f"{kind}_start"]
    for found, features in candidates(models, upright.view, kind, target.band, held):
        look, point = found.look, (found.point @ given.pose[:3, :3]).tolist()
        reach = found.scale / 2 + SPEED * given.elapsed
        close = [s for s in before if math.dist(s.point, point) < reach]
        last = min(close, key=lambda s: math.dist(s.point, point), default=None)
        odds, gesture = (last.log_odds, last.gesture) if last else ((), Gesture())
        odds = (*odds, float(features @ weights["slopes"] + weights["offset"]))[-AGREEING:]
        box = top_part(visible_box(look), look, target.top * (kind == "person"))
        if watches_hands:
            gesture = gesture.after(models.sign, look, given.frame.stamp, point)
        yield Sighting(upright.given_box(box), look.surface, point, odds, gesture)


def candidates(
    models: fitted.Fitted, view: View, kind: str, band: Sequence[float], taken: Sequence[Place]
) -> Iterator[tuple[Detection, list[float]]]:
    """Each with the features from which its odds of being a person, or a head, are fitted."""
    frame, size = view.frame, PERSON if kind == "person" else HEAD
    places, heat = survey(models.survey, frame, kind)
    margin = math.sqrt(size[0] * size[1]) / 2
    in_band = (places[:, 2] > band[0] - margin) & (places[:, 2] < band[1] + margin)
    places, heat = places[in_band], heat[in_band]
    kept: list[Detection] = []
    for place in islice(best_apart(frame, places, heat, size, taken), MOST_LOOKS):
        look = _look_twice(models, Window(frame, place, size), kind)
        if look and not any(map((found := Detection(view, look)).is_same_thing, kept)):
            kept.append(found)
            peak = heat[(places == place).all(axis=1)].item()
            features = [getattr(look, kind), peak, look.crispness, look.shown]
            yield found, [*features, *_bearing(found)]


def _bearing(found: Detection) -> tuple[float, float]:
    """By how much its top is lower than a grown person's, and whether it is as high as one."""
    if not found.is_person or found.top is None:
        return 0.0, 0.0
    is_cut = visible_box(found.look).y < found.look.window.box.h / MASK_CELLS  # by the image's top
    return max(GROWN[0] - found.top, 0) * (not is_cut), float(GROWN[0] < found.top < GROWN[1])


def _look_twice(models: fitted.Fitted, window: Window, kind: str) -> Look | None:
    """The second time with the whole in the middle."""
    for _ in range(2):
        look = Look(models.look, window, NOTHING)
        if getattr(look, kind) < 0 or not look.has_found:
            return None
        window = Window(window.frame, look.extent[0], window.size)
    return look if look.shown > UNCOVERED else None
