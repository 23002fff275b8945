"""What a structured-light camera, such as the first Kinect, makes of an exact image."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

BASELINE = 0.075  # m, from the camera to its projector
STEP = 2.85e-3  # 1/m: an eighth of a pixel of disparity, so depth steps are STEP × z²
NOISE = 0.5  # steps, one standard deviation
NEAREST, FARTHEST = 0.4, 8.0  # m
RAGGEDNESS = 0.8  # px by which an outline wanders, one standard deviation
GRAIN = 1.5  # px over which errors are alike, since the camera matches small windows
RIPPLE_GRAIN = 4  # times coarser than that is a stereo camera's ripple
SLACK = 128  # px by which the noise is larger than the image, so that each frame has another cut


def measure(
    inverse_depth: np.ndarray,
    glare: np.ndarray | None,
    focal_length: float,
    random: np.random.Generator,
    ripple: float = 0.0,
) -> np.ndarray:
    """uint16 millimetres with noise, steps, ragged edges, shadows and holes.

    `glare` marks the pixels where sunlight drowns most of the projector's pattern. `ripple`
    adds the slow waves of a stereo camera, with a standard deviation of `ripple` × z² metres.
    """
    height, width = inverse_depth.shape
    noise, wander = _noise(width, height)

    def cut() -> tuple[slice, slice]:
        top, left = random.integers(SLACK, size=2).tolist()
        return slice(top, top + height), slice(left, left + width)

    shadows = _shadows(inverse_depth, focal_length)
    if ripple:
        coarse = noise[cut()][: height // RIPPLE_GRAIN, : width // RIPPLE_GRAIN]
        inverse_depth = inverse_depth + ripple * cv2.resize(coarse, (width, height))
    steps = cv2.addWeighted(inverse_depth, 1 / STEP, noise[cut()], NOISE, 0, dtype=cv2.CV_16U)
    luck = noise[cut()]
    slope = cv2.morphologyEx(steps, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    holes = (luck > 2.9) | ((slope > 12) & (luck > 0.6))  # specks anywhere, and many on outlines
    holes |= shadows
    if glare is not None:
        holes |= glare & (luck > -1.2)
    steps[holes] = 0
    rows, columns = cut()
    source = cv2.subtract(wander[rows, columns], np.array([columns.start, rows.start, 0, 0.0]))
    steps = cv2.remap(steps, source, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return _millimetres().take(steps)


def _shadows(inverse_depth: np.ndarray, focal_length: float) -> np.ndarray:
    """Pixels that the projector, on the camera's left, cannot light. Rows are judged in pairs."""
    height, width = inverse_depth.shape
    seen_by_projector = inverse_depth[::2] * (focal_length * BASELINE)
    seen_by_projector += np.arange(width, dtype=np.float32)
    is_dark = seen_by_projector < np.fmax.accumulate(seen_by_projector, axis=1)
    return is_dark.repeat(2, axis=0)[:height]


@lru_cache(maxsize=1)
def _millimetres() -> np.ndarray:
    """The reading for each count of steps."""
    metres = 1 / (np.arange(2**16).clip(1) * STEP)
    in_range = (metres >= NEAREST) & (metres <= FARTHEST)
    return np.where(in_range, np.rint(metres * 1000), 0).astype(np.uint16)


@lru_cache(maxsize=2)
def _noise(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Grainy noise of unit variance, and a map (x, y) that moves each pixel a little."""
    shape = (height + SLACK, width + SLACK)
    white = np.random.default_rng(0).standard_normal((*shape, 3), np.float32)
    grainy = cv2.GaussianBlur(white, (0, 0), GRAIN)
    grainy = grainy / grainy.std()
    grid = np.indices(shape)[::-1].transpose(1, 2, 0)
    wander = np.rint(grid + RAGGEDNESS * grainy[..., 1:]).astype(np.int16, order="C")
    return grainy[..., 0].copy(), wander
