"""The units of stamps and of depth, which may be another than its encoding's own."""

from __future__ import annotations

import numpy as np

SECOND = 10**9  # ns
MILLIMETRES, METRES = 1000.0, 1.0  # units in a metre


def usual_scale(readings: np.ndarray) -> float:
    return METRES if readings.dtype.kind == "f" else MILLIMETRES


def rescale(readings: np.ndarray, scale: float) -> np.ndarray:
    """uint16 millimetres or float metres, from `scale` units in a metre; 0 means the usual ones."""
    scale = scale or usual_scale(readings)
    is_16_bit = readings.dtype.kind == "u" and readings.itemsize == 2
    if scale == usual_scale(readings) and (is_16_bit or readings.dtype.kind == "f"):
        return readings
    metres = np.divide(readings, scale, dtype=np.float32)
    if is_16_bit:
        metres[readings == np.iinfo(np.uint16).max] = 0  # "no reading" in any unit
    return metres
