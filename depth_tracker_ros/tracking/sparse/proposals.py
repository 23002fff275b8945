"""Places that are worth a look: for people and heads, and for things of a given size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.box import Box
from ...core.frame import DepthFrame
from ..surface import noise_at
from .network import Network, survey_angles, survey_depth, survey_input
from .window import PERSON, Place, Size

SURVEYED = "person", "head"  # the planes of the survey network's output
LEAST_HEAT = 0.12  # of the survey network's output
APART = 0.45  # scales between two proposals
TALL = 3.0  # times as far apart vertically, for people
SEEDS = 56, 42  # columns and rows at which a thing is sought
FEWEST_PIXELS = 5  # across a thing that is sought
LEAST_CONTRAST = 0.3  # share of its middle that is on one layer, less that of its surround
LAYER = 0.3  # scales
_RING = np.exp(1j * math.tau * (np.arange(8) + 1 / 2) / 8)
PROBES = np.concatenate([0.33 * _RING, 0.85 * _RING])[:, None]  # sizes from a seed: within, around


def survey(network: Network, frame: DepthFrame, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Places (n, 3) that may be on a person or on a head, and their scores."""
    depth = survey_depth(frame)
    heat = network(survey_input(depth, survey_angles(frame))[None])[0][SURVEYED.index(kind)]
    rows, columns = np.nonzero(heat > LEAST_HEAT)
    # A cell of the heat spans four of the depth. A thing's rim is nearer than what is behind it.
    blocks = depth.reshape(len(heat), 2, -1, 2)[rows, :, columns].reshape(-1, 4)
    z = np.where(blocks > 0, blocks, np.inf).min(axis=1)
    u, v = (
        (columns + 1 / 2) * frame.width / heat.shape[1],
        (rows + 1 / 2) * frame.height / len(heat),
    )
    return np.column_stack([u, v, z])[z < np.inf], heat[rows, columns][z < np.inf]


def standing_out(frame: DepthFrame, size: Size, region: Box) -> tuple[np.ndarray, np.ndarray]:
    """Places (n, 3) in a region where a surface of about this size ends, and their scores."""
    depth, lens, scale = frame.sample(region, *SEEDS), frame.lens, math.sqrt(size[0] * size[1])
    rows, columns = np.nonzero((depth > 0) & (depth < scale * lens.fx / FEWEST_PIXELS))
    if not len(z := depth[rows, columns]):
        return np.empty((0, 3)), z
    u, v = (
        region.x + (columns + 1 / 2) * region.w / SEEDS[0],
        region.y + (rows + 1 / 2) * region.h / SEEDS[1],
    )
    across = (u + PROBES.real * size[0] * lens.fx / z).clip(0, frame.width - 1)
    down = (v + PROBES.imag * size[1] * lens.fy / z).clip(0, frame.height - 1)
    offsets = (frame.sample_at(across.astype(np.float32), down.astype(np.float32)) - z) / (
        LAYER * scale + noise_at(z)
    )
    inner, outer = (1 / (1 + np.square(np.square(offsets)))).reshape(2, len(_RING), -1).mean(axis=1)
    is_kept = inner - outer > LEAST_CONTRAST
    return np.column_stack([u, v, z])[is_kept], (inner - outer)[is_kept]


def best_apart(
    frame: DepthFrame, places: np.ndarray, scores: np.ndarray, size: Size, taken: Sequence[Place]
) -> Iterator[Place]:
    """The best first, leaving out those beside a better one or beside one that is `taken`."""
    lens, reach = frame.lens, APART * math.sqrt(size[0] * size[1])
    fy, beside = lens.fy * (TALL if size == PERSON else 1), np.reshape(taken, (-1, 3))
    while True:
        z = beside[:, 2]
        metres = np.array([z / lens.fx, z / fy, reach / (reach + noise_at(z))]).T
        offsets = (places[:, None] - beside) * metres
        is_free = (np.einsum("ijk,ijk->ij", offsets, offsets) >= reach**2).all(axis=1)
        if not is_free.any():
            return
        places, scores = places[is_free], scores[is_free]
        beside = places[scores.argmax()][None]
        yield tuple(beside[0].tolist())
