"""The colours and marks that all pictures share."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..core.box import Box
from ..core.result import State

Colour = tuple[int, int, int]  # blue, green, red
Pixel = np.ndarray | tuple[float, float]

STATE_COLOURS: dict[State, Colour] = {
    State.IDLE: (190, 190, 190),
    State.TRACKING: (110, 235, 70),
    State.PARTLY_OCCLUDED: (40, 190, 255),
    State.LOST: (95, 85, 255),
}
WHITE: Colour = (255, 255, 255)
DARK: Colour = (16, 12, 10)
FONT = cv2.FONT_HERSHEY_SIMPLEX
MARGIN = 4  # px of the layout, around a text
FAR_OUTSIDE = 100_000  # px; OpenCV overflows on coordinates much beyond this
CAPTION_SHIFTS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6)  # half lines down, tried in order


@dataclass(frozen=True)
class Pen:
    """Draws with a dark rim, which shows on any background."""

    image: np.ndarray
    unit: float = 1.0  # px for each pixel of a layout that is 640 wide
    taken: list[Box] = field(default_factory=list)  # what a caption should not cover

    def dot(self, centre: Pixel, radius: float, colour: Colour = WHITE) -> None:
        size = max(round(radius * self.unit), 1)
        for shade, rim in (DARK, 1), (colour, 0):
            cv2.circle(self.image, _whole(centre), size + rim, shade, cv2.FILLED, cv2.LINE_AA)

    def dotted(self, ring: np.ndarray) -> None:
        """Along the points (n, 2), which should be dense; any that is NaN is left out."""
        height, width = self.image.shape[:2]
        last = (math.inf, math.inf)
        for x, y in ring.tolist():
            if 0 <= x < width and 0 <= y < height and math.dist((x, y), last) > 9 * self.unit:
                self.dot(last := (x, y), 2)

    def arrow(self, tail: Pixel, tip: Pixel, colour: Colour = WHITE) -> None:
        ends, thickness = (_whole(tail), _whole(tip)), max(round(2 * self.unit), 1)
        if length := math.dist(*ends):
            head = min(9 * self.unit / length, 0.5)
            for shade, rim in (DARK, 2), (colour, 0):
                cv2.arrowedLine(self.image, *ends, shade, thickness + rim, cv2.LINE_AA, 0, head)

    def write(self, text: str, centre: Pixel, colour: Colour = WHITE) -> None:
        """On a dark plate, which is moved as far as it must be to stay in the image."""
        if not text:
            return
        x, y, w, h = map(int, self._plate(text, centre))
        self.image[y : y + h, x : x + w] //= 4
        (scale, thickness), margin = self._type, round(MARGIN * self.unit)
        corner = x + margin, y + h - margin
        cv2.putText(self.image, text, corner, FONT, scale, colour, thickness, cv2.LINE_AA)

    def caption(self, text: str, centre: Pixel, colour: Colour = WHITE) -> None:
        """Write a little higher or lower if that covers less of what is taken, and take it."""
        if not text:
            return
        best, least = (wanted := self._plate(text, centre)), math.inf
        for shift in CAPTION_SHIFTS:
            plate = self._plate(text, np.add(wanted.centre, (0, shift * wanted.h / 2)))
            if (covered := sum(plate.intersection(box).area for box in self.taken)) < least:
                best, least = plate, covered
            if not covered:
                break
        self.taken.append(best)
        self.write(text, best.centre, colour)

    @property
    def _type(self) -> tuple[float, int]:
        """The font's scale and thickness."""
        return 0.48 * self.unit, max(round(self.unit), 1)

    def _plate(self, text: str, centre: Pixel) -> Box:
        size = np.add(cv2.getTextSize(text, FONT, *self._type)[0], 2 * round(MARGIN * self.unit))
        room = np.maximum(self.image.shape[1::-1] - size, 0)
        return Box(*_whole(np.clip(centre - size / 2, 0, room)), *size.tolist())


def _whole(pixel: Pixel) -> tuple[int, int]:
    x, y = np.clip(pixel, -FAR_OUTSIDE, FAR_OUTSIDE).tolist()
    return round(x), round(y)
