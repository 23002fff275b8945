"""The colours and marks that all pictures share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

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
FAR_OUTSIDE = 100_000  # px; OpenCV overflows on coordinates much beyond this


@dataclass(frozen=True)
class Pen:
    """Draws with a dark rim, which shows on any background."""

    image: np.ndarray
    unit: float = 1.0  # px for each pixel of a layout that is 640 wide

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

    def arrow(self, tail: Pixel, tip: Pixel) -> None:
        ends, thickness = (_whole(tail), _whole(tip)), max(round(2 * self.unit), 1)
        if length := math.dist(*ends):
            head = min(9 * self.unit / length, 0.5)
            for shade, rim in (DARK, 2), (WHITE, 0):
                cv2.arrowedLine(self.image, *ends, shade, thickness + rim, cv2.LINE_AA, 0, head)

    def write(self, text: str, centre: Pixel, colour: Colour = WHITE) -> None:
        """On a dark plate, which is moved as far as it must be to stay in the image."""
        if not text:
            return
        scale, thickness = 0.48 * self.unit, max(round(self.unit), 1)
        margin = round(4 * self.unit)
        size = np.add(cv2.getTextSize(text, FONT, scale, thickness)[0], 2 * margin)
        room = np.maximum(self.image.shape[1::-1] - size, 0)
        (x, y), (w, h) = _whole(np.clip(centre - size / 2, 0, room)), size.tolist()
        self.image[y : y + h, x : x + w] //= 4
        corner = x + margin, y + h - margin
        cv2.putText(self.image, text, corner, FONT, scale, colour, thickness, cv2.LINE_AA)


def _whole(pixel: Pixel) -> tuple[int, int]:
    x, y = np.clip(pixel, -FAR_OUTSIDE, FAR_OUTSIDE).tolist()
    return round(x), round(y)
