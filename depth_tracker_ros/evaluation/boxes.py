"""Measures of many boxes at once. An array's rows are x, y, w, h, or NaN for no box."""

from __future__ import annotations

import numpy as np


def has_box(boxes: np.ndarray) -> np.ndarray:
    return ~np.isnan(boxes[:, 0])


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`Box.iou` row by row, and 0 unless both have a box."""
    shared = np.ones(len(boxes))
    for start, size in (0, 2), (1, 3):
        end = np.minimum(boxes[:, start] + boxes[:, size], others[:, start] + others[:, size])
        shared *= np.fmax(end - np.maximum(boxes[:, start], others[:, start]), 0)
    union = boxes[:, 2] * boxes[:, 3] + others[:, 2] * others[:, 3] - shared
    return np.divide(shared, union, out=shared, where=shared > 0)


def pixel_errors(boxes: np.ndarray, truths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance between the centres, and the root mean square over the four corners."""
    dx, dy, dw, dh = (boxes - truths).T
    centre = np.hypot(dx + dw / 2, dy + dh / 2)
    return centre, np.hypot(centre, np.hypot(dw, dh) / 2)
