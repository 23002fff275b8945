"""The extent of a mask, which thin outliers do not stretch."""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate

import cv2
import numpy as np

Pair = tuple[float, float]


def profiles(image: np.ndarray) -> list[list[float]]:
    """How much of an image lies before each boundary between columns, and between rows."""
    sums = (cv2.reduce(image, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32F) for axis in (0, 1))
    return [list(accumulate(part.ravel().tolist(), initial=0.0)) for part in sums]


def trimmed_span(passed: list[float], tail: float) -> Pair:
    """A profile's ends, from its quantiles at `tail` and 1 - `tail`; exact for a rectangle."""
    if not passed[-1]:
        return 0.0, len(passed) - 1.0
    ends = []
    for amount in tail * passed[-1], (1 - tail) * passed[-1]:
        after = bisect(passed, amount)
        ends.append(after - (passed[after] - amount) / (passed[after] - passed[after - 1]))
    beyond = (ends[1] - ends[0]) * tail / (1 - 2 * tail)
    return ends[0] - beyond, ends[1] + beyond
