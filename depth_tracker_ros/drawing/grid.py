"""Numbered lines over an image, from which to read a box in pixels."""

import math

import cv2
import numpy as np

from .pen import FONT, WHITE

GRID_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000)  # px
MAX_GRID_LINES = 16
BLACK = (0, 0, 0)


def with_grid(image: np.ndarray) -> np.ndarray:
    """At the frame's own size, so that a viewer's pixel coordinates are right too."""
    height, width = image.shape[:2]
    step = next(step for step in GRID_STEPS if max(width, height) <= MAX_GRID_LINES * step)
    for lines in (image[step::step], image[:, step::step]):
        is_light = lines.mean(axis=2, keepdims=True) > 100
        lines[:] = lines // 2 + np.where(is_light, 0, 127)
    scale = max(0.4, width / 2000)
    labels = [(x, x, 0) for x in range(step, width, step)]
    labels += [(y, 0, y) for y in range(step, height, step)]
    spacing = step * math.ceil(80 * scale / step)  # keeps the numbers apart on a small image
    for value, x, y in labels:
        if value % spacing == 0:
            (w, h), _ = cv2.getTextSize(str(value), FONT, scale, 1)
            left, top = max(x - w // 2 - 2, 0), max(y - h // 2 - 2, 0)
            cv2.rectangle(image, (left, top), (left + w + 3, top + h + 4), BLACK, cv2.FILLED)
            cv2.putText(
                image, str(value), (left + 2, top + h + 2), FONT, scale, WHITE, 1, cv2.LINE_AA
            )
    return image
