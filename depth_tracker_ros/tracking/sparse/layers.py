"""Depth sorted into the target's layer, what is in front of it, and what is unknown."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..cells import FRAME_EDGE

Values = np.ndarray | float
IN_FRONT, BEHIND = -1.3, 3.0  # radii
LIMB = 0.8  # radii; the cells of its own body are on the layer, however far a limb reaches
SETTLING = 2  # rounds


class Layers(NamedTuple):
    relief: np.ndarray  # distance behind the target's depth, in radii
    surface: np.ndarray  # 1 on the layer, falling to 0 off it
    nearer: np.ndarray  # only these pixels can hide the target
    holes: np.ndarray

    def row(self, index: int) -> Layers:
        return Layers(*(part[index] for part in self))


def split(
    depth: np.ndarray,
    z: Values,
    radius: Values,
    front: Values = IN_FRONT,
    own: np.ndarray | None = None,
) -> Layers:
    """Normalise on the target's own depth; an occluder would drag a patch's median away.

    `own` marks the cells of the target's body, which cannot cover it.
    """
    relief = (depth - np.asarray(z, np.float32)) / np.asarray(radius, np.float32)
    holes = depth == 0
    if own is not None:
        relief = np.where(own & ~holes & (relief < BEHIND), relief.clip(-LIMB, LIMB), relief)
    in_front = relief < front if own is None else (relief < front) & ~own
    surface = ~(holes | in_front) / (1 + np.square(np.square(relief)))
    return Layers(relief, surface, in_front & ~holes, holes)


def settle(depth: np.ndarray, z: np.ndarray, reach: Values, mask: np.ndarray) -> np.ndarray:
    """Mean shift from depths z (n, 1) to the middle of the surface under `mask` in each patch."""
    z, reach = z.astype(np.float32), np.asarray(reach, np.float32)
    readings = (depth > FRAME_EDGE) * mask
    for _ in range(SETTLING):
        offset = (depth - z) / reach
        weight = readings * np.maximum(1 - offset * offset, 0)
        z = z + reach * ((weight * offset).sum(1) / (weight.sum(1) + 1))[:, None]
    return z
