"""Whether a figure is someone upright. The measures are in metres, and allow for clothes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..tracking.view import View
from .crowns import behind, distinct
from .figure import BOTH_LEGS, BULGE, CANVAS, LEG_WIDTH, REACH, RIM, Figure
from .portrait import Portrait, above_floor, ends, level_distance, median
from .sighting import Sighting

# Above the floor.
STATURE = 1.0, 2.15
STOOPED, ADULT = 1.25, 1.45  # the shortest adult, with the head bowed and upright
CHAIR = 1.35  # the highest headrest
SHINS, KNEES, THIGHS, WAIST = (0.15, 0.5), (0.35, 0.55), (0.6, 0.85), (0.85, 1.35)
# Below the crown.
HEAD_ROWS, NECK_ROWS, CHEST_ROWS = (0.02, 0.14), (0.14, 0.36), (0.36, 0.7)
CHIN = 0.23
# Widths.
HEAD = 0.11, 0.28
TRUNK = 0.17, 0.8
SHOULDERS = 0.29, 0.7  # where no legs show; a coat on a hanger is thinner
POLE, THIGH, HEM = 0.09, 0.13, 0.6
TAPER = 0.82  # most width of a head, or of the shins, for each metre of the trunk's

LEAN = 0.25  # most between the middles of the head and the chest
SHOULDER = 0.38  # most from the line under the crown
POLE_LENGTH = 0.16  # least
FORK = 0.15  # least length of the gap between two legs, and of the trunk over them
SHORTEST = 0.3  # of what must be seen of anyone
INNER = 0.7  # share of the chest's width that is curved, whereas a carton's face is flat
CORNER = 0.11  # most by which that stands out, unlike a carton's edge
FREE = 0.6  # share of a side
BULK = 0.12  # of the fullest column, for another to be inside the box


def find_people(view: View, crowns: np.ndarray, top: float = 0.0) -> Iterator[Sighting]:
    """Boxed whole, or by their uppermost `top` metres."""
    chest = np.abs(behind(view, crowns, [(aside, -SHORTEST) for aside in (-LEAN / 2, 0, LEAN / 2)]))
    is_shoulder = np.abs(behind(view, crowns, [(0, HEAD[0])])[:, 0]) < HEAD[0]
    crowns = crowns[(chest < LEAN).any(axis=1) & ~is_shoulder]
    if (heights := above_floor(view, crowns)) is not None:
        may_be_cut = np.isinf(behind(view, crowns, [(0, CANVAS.above)])[:, 0])
        lowest = np.where(may_be_cut, SHORTEST, STATURE[0])
        crowns = crowns[(heights > lowest) & (heights < STATURE[1])]
    found: list[np.ndarray] = []
    for crown in distinct(view, crowns):
        if all(level_distance(view, crown - other) > SHOULDER for other in found):
            figure = Anatomy(Portrait(view, crown, CANVAS))
            if figure.could_be_a_person:
                found.append(crown)
                yield figure.sighting(top)


class Anatomy(Figure):
    @property
    def could_be_a_person(self) -> bool:
        """Enough for something that also moves."""
        if self.length < SHORTEST or not self.is_round or self.has_a_pole or not self.stands:
            return False
        freedom = self.freedom(self.mask)
        if max(freedom) < FREE or self.has_a_base or self.is_straight(CHIN * (self.length > REACH)):
            return False
        is_big_enough = self.height > ADULT or self.has_legs or self.has_a_fork
        if self.has_head:
            return is_big_enough or self.is_cut
        _, left, right = ends(self.mask)
        return (
            min(freedom) > FREE
            and median(right - left) * CANVAS.cell < TRUNK[1]
            and ((is_big_enough and self.length > CHEST_ROWS[1]) or self.is_legs_alone)
        )

    @property
    def is_surely_a_person(self) -> bool:
        """Enough for something that keeps still: two of head, trunk and legs."""
        has_legs, has_a_fork = self.has_legs, self.has_a_fork
        if has_legs and has_a_fork and self.height > STOOPED:
            return True
        if has_legs or (has_a_fork and (self.has_head or self.has_trunk)):
            return self.is_cut or (self.has_head and self.height > CHAIR)
        is_headed = self.has_head and (self.has_shoulders or not self.is_cut)
        return is_headed and self.height > ADULT and self.has_trunk

    @cached_property
    def height(self) -> float:
        """Of its top. With no floor it is the length, or infinite if the lower end is hidden."""
        return self.portrait.height or (math.inf if self.goes_on else self.length)

    def widths(self, low: float, high: float) -> np.ndarray:
        """Of the rows that show at these heights, in rising order."""
        height = self.portrait.height or self.length
        if self.height == math.inf and (self.is_cut or self.length < CHAIR):
            return np.zeros(0)
        last = min(height - low, self.length)
        return (
            np.sort(self.runs.longest[self.portrait.rows(height - high, last)])
            if last > 0
            else np.zeros(0)
        )

    @property
    def stands(self) -> bool:
        """On the floor, as far as can be seen. Dark trousers may give no readings."""
        if self.portrait.height is None:
            return self.height > STATURE[0]
        if self.height < STATURE[0] and not self.is_cut:
            return False
        return self.goes_on or self.length > min(self.height - SHINS[0], STATURE[0])

    @property
    def has_a_pole(self) -> bool:
        """A long stretch that is thinner than a limb, as on a coat rack or an office chair."""
        widths = self.runs.longest[
            self.portrait.rows(0, self.length - SHINS[0] * (not self.goes_on))
        ]
        return bool(np.sum(widths < POLE) * CANVAS.cell > min(POLE_LENGTH, self.length / 5))

    @property
    def has_a_base(self) -> bool:
        """Too wide at the shins for legs, and too wide or straight for a skirt."""
        if self.height == math.inf:
            return False
        width = median(self.widths(*SHINS))
        if width > LEG_WIDTH[1] and self.is_straight(self.height - WAIST[0]):
            return True
        return width > (HEM if self.height > ADULT and self.has_head else BOTH_LEGS)

    @property
    def is_round(self) -> bool:
        """The sides of its upper part curve away from the camera."""
        return self.bulge(self.portrait.rows(0, CHEST_ROWS[1]), 1) > BULGE

    @cached_property
    def has_head(self) -> bool:
        """Of a head's width, standing free, and on a neck over a chest."""
        portrait, runs = self.portrait, self.runs
        mask = portrait.attached(portrait.between(self.mask, -CANVAS.above, HEAD_ROWS[1]))
        if self.length < REACH or mask[0].any():
            return False
        head = portrait.runs(
            mask[portrait.rows(0, RIM) if self.is_cut else portrait.rows(*HEAD_ROWS)]
        )
        chest = portrait.rows(CHEST_ROWS[0], min(CHEST_ROWS[1], self.length))
        width, trunk = median(head.filled), median(runs.longest[chest])
        neck = runs.longest[portrait.rows(*NECK_ROWS)].min()
        lean = abs(median(head.middle) - median(runs.middle[chest]))
        return bool(
            (POLE if self.is_cut else HEAD[0]) < width < HEAD[1]
            and trunk > TRUNK[0]
            and (width < TAPER * trunk or neck / TAPER < width <= trunk)  # the latter from the side
            and neck > LEG_WIDTH[0]
            and lean < max(LEAN, trunk / 2 - HEAD[0])
            and min(self.freedom(mask)) > FREE
        )

    @property
    def has_a_neck(self) -> bool:
        """Narrower than the head. Long hair or a hood hides it."""
        head, neck = (self.runs.longest[self.portrait.rows(*r)] for r in (HEAD_ROWS, NECK_ROWS))
        return bool(neck.min() < TAPER * median(head))

    @property
    def has_shoulders(self) -> bool:
        """Well under the image's edge, whose slanting cut narrows the top of anything."""
        neck = self.runs.longest[self.portrait.rows(RIM, CHIN)].min()
        return bool(neck < TAPER**2 * median(self.runs.longest[self.portrait.rows(*CHEST_ROWS)]))

    @property
    def has_trunk(self) -> bool:
        """With shoulders, solid down to the thighs, and over nothing that legs could not be."""
        portrait, widths = self.portrait, self.runs.longest
        chest = widths[portrait.rows(*CHEST_ROWS)]
        bulge = self.bulge(portrait.rows(*CHEST_ROWS), INNER)
        shins, thighs = self.widths(*SHINS), self.widths(*THIGHS)
        return bool(
            self.length > CHEST_ROWS[1] - (CHIN if self.is_cut else 0)
            and SHOULDERS[0] < median(chest) < SHOULDERS[1]
            and widths[portrait.rows(NECK_ROWS[0], self.length - RIM)].min() > POLE
            and chest[:3].max() > TRUNK[0]
            and (thighs[1:] > THIGH).all()
            and (self.goes_on or len(shins) > 0)
            and median(shins) < LEG_WIDTH[1]
            and median(thighs) < min(HEM, median(chest) / TAPER)
            and bulge > BULGE
            and (bulge < CORNER or median(chest) < BOTH_LEGS)  # from the side, an arm stands out
            and not self.is_straight(REACH)
        )

    @cached_property
    def has_legs(self) -> bool:
        """Thicker than a pole, and thinner than the trunk above."""
        shins, waist = self.widths(*SHINS), self.widths(*WAIST)
        if len(shins) * CANVAS.cell < POLE_LENGTH or self.height < STATURE[0]:
            return False
        trunk = median(waist[waist > 0])
        may_touch = self.has_a_fork or (self.has_head and self.has_a_neck)  # as wide as a carton
        return bool(
            trunk > TRUNK[0]
            and shins[len(shins) // 4] > POLE
            and median(shins) < min(BOTH_LEGS if may_touch else LEG_WIDTH[1], TAPER * trunk)
            and (self.has_head or self.widths(*KNEES)[-2:].min() < BOTH_LEGS)
            and median(self.widths(*THIGHS)) > THIGH
        )

    @cached_property
    def has_a_fork(self) -> bool:
        """Two legs, under one trunk."""
        portrait, runs = self.portrait, self.runs
        hips = (portrait.height or self.length) - THIGHS[1]
        legs, trunk = portrait.rows(hips, self.length), portrait.rows(0, hips)
        is_pair = (runs.second[legs] > POLE) & (runs.longest[legs] < LEG_WIDTH[1])
        return bool(
            hips > FORK
            and median(runs.longest[trunk]) > TRUNK[0]
            and (is_pair.sum() * CANVAS.cell > FORK or self.has_a_groove(legs))
            and (self.widths(*THIGHS)[1:] > POLE).all()
            and not self.has_a_groove(trunk)
        )

    @property
    def is_legs_alone(self) -> bool:
        """From the image's edge down, and no wider at the bottom than two shins."""
        shins = (
            self.runs.longest[self.portrait.rows(0, self.length)]
            if self.height == math.inf
            else self.widths(*SHINS)
        )
        return self.is_cut and POLE < median(shins) < BOTH_LEGS

    def sighting(self, top: float = 0.0) -> Sighting:
        """Its box is around the bulk: an outstretched arm would fill it with background."""
        portrait = self.portrait
        counts = self.mask.sum(axis=0) * (np.abs(portrait.across) <= REACH)
        is_full = counts >= BULK * counts.max()
        if self.has_head:  # else a gap may be the one between two legs
            stretches, column = np.cumsum(~is_full), portrait.origin[1]
            is_full &= stretches == stretches[column if is_full[column] else counts.argmax()]
        mask = portrait.between(self.mask & is_full, -CANVAS.above, top or CANVAS.below)
        mask = mask if mask.any() else self.mask
        return Sighting.of(
            portrait,
            mask,
            must_move=not self.is_surely_a_person,
            is_legs=self.is_cut and self.height < STOOPED,
        )
