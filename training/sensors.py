"""What depth cameras make of an exact image. Every property is drawn at random for each film."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np
from numba import njit
from numpy.random import Generator

from depth_tracker_ros import Camera

from .figures import CLOTHES, FLOOR, HAIR, HEAD, MATERIALS, PARTS, TRUNK
from .things import log_uniform

BANK = 768  # px along a side of the noise from which each frame's is cut
GRAINS = 0.6, 1.0, 1.6, 2.5, 4.0, 7.0, 14.0  # px over which noise is alike
MOST_OWNERS = 512


@cache
def _noise(grain: float) -> np.ndarray:
    white = np.random.default_rng(GRAINS.index(grain)).standard_normal((BANK, BANK), np.float32)
    smooth = cv2.GaussianBlur(white, (0, 0), grain)
    return smooth / smooth.std()


class Sensor:
    """Structured light, stereo, time of flight, or the exact depth of a simulator."""

    def __init__(self, rng: Generator, camera: Camera, is_close: bool) -> None:
        self._rng, self._camera, self._count = rng, camera, 0
        self.kind = kind = rng.choice(
            ["light", "stereo", "flight", "exact"], p=[0.5, 0.28, 0.15, 0.07]
        )
        is_real, is_light, is_stereo = kind != "exact", kind == "light", kind == "stereo"
        # Errors in 1/m, but for time of flight's, which is in m.
        self._noise = is_light * log_uniform(rng, 4e-4, 2e-3) + is_stereo * log_uniform(
            rng, 1e-3, 9e-3
        )
        self._range_noise = (kind == "flight") * log_uniform(rng, 0.002, 0.02)
        self._step = is_light * rng.uniform(0.002, 0.004)
        if is_stereo and rng.random() < 0.15:  # whole disparities
            self._step = rng.uniform(0.005, 0.035)
        self._ragged = is_real * log_uniform(rng, 0.25, 1.3) * (1.5 if is_close else 1)  # px
        baseline = (is_light or is_stereo) * rng.uniform(0.01, 0.08) * (rng.random() < 0.85)
        self._shadows = camera.fx * baseline * rng.permutation([1, rng.choice([0, rng.random()])])
        self._steepest = rng.uniform(3, 14) if is_real and rng.random() < 0.8 else 1e3  # tangent
        self._near = is_real * rng.uniform(0.15, 0.3 if is_close else 0.55)
        self._far = rng.uniform(5, 13) if is_real else 60.0
        self._fattening = rng.choice([1, 2, 3, 4], p=[0.4, 0.25, 0.25, 0.1])
        if not (is_stereo or (is_light and rng.random() < 0.6)):
            self._fattening = 1
        self._blur = rng.choice([0, rng.uniform(0.5, 2.2)]) if kind in ("stereo", "flight") else 0
        self._grains = [GRAINS[rng.integers(4)], GRAINS[rng.integers(1, 6 if is_stereo else 3)]]
        self._grains.append(GRAINS[rng.integers(2, 7)] if rng.random() < 0.3 else GRAINS[2])
        self._bare = 0.0 if is_close else 0.15  # share of heads that return too little light
        self._darkness = self._draw_darkness() if is_real else np.full(MOST_OWNERS * PARTS, -9.0)
        self._bands = rng.uniform(0.95, 1.35, 2) if rng.random() < 0.06 else np.full(2, -9.0)
        self._sparse = rng.uniform(0.1, 0.75) if rng.random() < 0.07 else 0.0
        self._alternates, self._has_glare = rng.random() < 0.4, rng.random() < 0.04
        margins = rng.uniform(0, 0.08, 4) * (rng.random() < (0.6 if is_light else 0.15))
        self._margins = (margins * np.repeat([camera.width, camera.height], 2)).astype(int)
        self._cuts = [self._cut() for _ in range(4)]

    def _draw_darkness(self) -> np.ndarray:
        """By tag: at 2, half of a surface returns no reading."""
        rng = self._rng
        darkness = np.repeat(rng.exponential(0.25, MOST_OWNERS), PARTS).reshape(-1, PARTS)
        darkness[:, HAIR] += rng.uniform(0, 2.5, MOST_OWNERS)
        darkness[:, HEAD] += rng.uniform(0, 2, MOST_OWNERS) * (rng.random(MOST_OWNERS) < self._bare)
        darkness[:, CLOTHES] += rng.exponential(0.3, (MOST_OWNERS, 1))
        # Black plastic and chrome. Without them, a ragged hole would be a sign of hair.
        shape = MOST_OWNERS, len(MATERIALS)
        darkness[:, MATERIALS] += rng.uniform(0.8, 2.4, shape) * (
            rng.random(shape) < rng.uniform(0, 0.6)
        )
        darkness[0, FLOOR] += rng.choice([0, rng.uniform(0.5, 3)], p=[0.6, 0.4])  # a shiny floor
        return darkness.ravel()

    def _cut(self) -> tuple[slice, slice]:
        width, height = self._camera.width, self._camera.height
        left, top = self._rng.integers((BANK - width, BANK - height))
        return np.s_[top : top + height, left : left + width]

    def __call__(self, inverse: np.ndarray, tags: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """uint16 millimetres. A point's height is `heights`·(u z, v z, z, 1)."""
        rng, self._count = self._rng, self._count + 1
        if self._fattening > 1:
            inverse = cv2.dilate(inverse, np.ones((self._fattening,) * 2, np.uint8))
        if self._blur:
            inverse = cv2.GaussianBlur(inverse, (0, 0), self._blur)
        # Half of the fields stay from frame to frame, as the projector's pattern does.
        self._cuts = [cut if rng.random() < 0.5 else self._cut() for cut in self._cuts]
        grains = self._grains[0], *self._grains
        fields = tuple(_noise(grain)[cut] for grain, cut in zip(grains, self._cuts, strict=True))
        errors = self._noise, self._range_noise, self._step, self._ragged
        limits = self._near, self._far, self._steepest / self._camera.fx
        looks = self._darkness, self._bands, heights, self._shadows
        depth = _read(inverse, tags, *fields, *looks, *map(float, (*errors, *limits)))
        if self._sparse and not (self._alternates and self._count % 2):
            depth[rng.random(depth.shape, np.float32) < self._sparse] = 0
        if self._has_glare:
            depth[_noise(GRAINS[-1])[self._cuts[3]] > 1] = 0
        left, right, top, bottom = self._margins
        depth[:, :left] = depth[:, depth.shape[1] - right :] = 0
        depth[:top] = depth[len(depth) - bottom :] = 0
        return depth


@njit(cache=True, fastmath=True, error_model="numpy")
def _read(  # type: ignore[no-untyped-def]
    inverse, tags, across, down, error, luck, darkness, bands, heights, shadows,
    noise, range_noise, step, ragged, near, far, steepest,
):  # fmt: skip
    rows, columns = inverse.shape
    is_lit, depth = np.ones((rows, columns), np.bool_), np.zeros((rows, columns), np.uint16)
    for side in range(2):  # a projector to one side cannot light what a nearer thing hides from it
        for row in range(rows if shadows[side] else 0):
            horizon = -1e9
            for i in range(columns):
                column = columns - 1 - i if side else i
                bearing = i + shadows[side] * inverse[row, column]
                horizon = max(horizon, bearing)
                is_lit[row, column] &= bearing > horizon - 0.5
    for row in range(rows):
        for column in range(columns):
            v = min(max(int(row + ragged * down[row, column] + 0.5), 1), rows - 2)
            u = min(max(int(column + ragged * across[row, column] + 0.5), 1), columns - 2)
            w, tag = inverse[v, u], tags[v, u]
            if w < 1 / 60 or not is_lit[v, u]:
                continue
            z = 1 / w
            slope = max(
                min(abs(inverse[v, u + 1] - w), abs(inverse[v, u - 1] - w)),
                min(abs(inverse[v + 1, u] - w), abs(inverse[v - 1, u] - w)),
            )
            # The return fades with the range and at a grazing angle, and sooner on a dark surface.
            reach = z / far
            fading = 2 * reach**6 + darkness[tag] * (0.7 + reach) + slope * z / steepest
            if tag % PARTS == TRUNK and bands[0] > 0:  # a reflective vest blinds the camera
                height = z * (heights[0] * u + heights[1] * v + heights[2]) + heights[3]
                fading += 9 * (min(abs(height - bands[0]), abs(height - bands[1])) < 0.04)
            if z < near or fading + 0.35 * luck[row, column] > 2:
                continue
            w += noise * error[row, column]
            if step:
                w = np.rint(w / step) * step
            if w > 1 / 60:
                depth[row, column] = 1000 * (1 / w + range_noise * error[row, column]) + 0.5
    return depth
