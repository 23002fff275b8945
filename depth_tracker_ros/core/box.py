"""Image boxes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

OUTWARDS = np.array([-1, -1, 1, 1])  # the sign by which each of `Box.edges` grows a box


@dataclass(frozen=True)
class Box:
    """A box in pixels. (x, y) is the top-left corner; pixel i spans i to i + 1."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, w: float, h: float) -> Box:
        return cls(float(centre_x - w / 2), float(centre_y - h / 2), float(w), float(h))

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> Box:
        return cls(float(left), float(top), float(right - left), float(bottom - top))

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.w, self.h))

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        return self.x, self.y, self.x + self.w, self.y + self.h

    @property
    def area(self) -> float:
        return self.w * self.h

    def rounded(self) -> Box:
        """In whole pixels, for people to read."""
        return Box(*map(round, self))

    def scaled(self, factor: float) -> Box:
        """The same centre, with both sides multiplied."""
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def intersection(self, other: Box) -> Box:
        """The shared part, which has no area if the boxes are apart."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(left, top, max(right - left, 0.0), max(bottom - top, 0.0))

    def iou(self, other: Box) -> float:
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0
