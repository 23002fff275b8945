"""What is remembered of a thing's looks: its last view, and the sparse model of all its views.

A patch y is 0 around the thing, its relief on it, and `COVER` where something is in front of it.
Equation 3 parts y into Uz, which is the thing as it would look uncovered, and the trivial
coefficients e. The network is shown Uz, so an occluder never enters the memory.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from ...core.box import Box
from ...core.settings.tracking import SparseSettings
from ..sparse_model import SparseModel
from ..subspace import Subspace
from .window import CODE_RANGE, HOLE, LEVEL, MASK_CELLS, OUTSIDE, PERSON, Size, Window

SURFACE, COVER = 0.5, 1.0  # a patch's value at the thing's own depth, and on an occluder
IN_FRONT = LEVEL - 40  # the code of about an eighth of a scale before the thing's middle
ROUNDS = 2  # of the solver, which starts with the covered cells explained by e
BATCH, FORGETTING = 3, 0.9  # views in one update of the basis, and the weight of those before
CLICK = 2  # cells along the side of the mark that stands for a click

_SHAPE = MASK_CELLS, MASK_CELLS
NOTHING = np.zeros((3, *_SHAPE), np.uint8)  # as the memory: look for a person or a head


class Patch(NamedTuple):
    """One view of a thing, centred on it and explained by its model."""

    planes: np.ndarray  # (3, rows, columns) uint8: depth codes, the mask, and mean + Uz
    box: Box  # that it spans
    values: np.ndarray  # y
    covered: np.ndarray  # (rows, columns): where e marks an occluder
    eta: float  # covered cells over those and the visible ones
    misfit: float  # mean |e| on the rest of the thing: what no past view explains
    unread: float  # share of the silhouette that has no reading


class Memory:
    def __init__(self, window: Window, mask: np.ndarray, settings: SparseSettings) -> None:
        codes = window.encode(window.depth(MASK_CELLS))
        values = _relief(codes, mask)
        subspace = Subspace(values.ravel(), settings.basis, BATCH, FORGETTING)
        self._model = SparseModel(subspace, settings.sparsity)
        self.planes = _planes(codes, mask, values)  # of the view that was learned last
        self.know_by(self.planes, window.size)
        self.head = 0.0  # the log odds of its being a head, when it was chosen

    def know_by(self, planes: np.ndarray, size: Size) -> None:
        """Keep a view of all of it, to find it by. What passes in front will be gone by then."""
        self.clear_view = planes.copy(), size
        self.clear_view[0][0, (planes[0] < LEVEL) & (planes[1] < 255 / 4)] = LEVEL + CODE_RANGE

    @property
    def silhouette(self) -> np.ndarray:
        """Where the thing usually is: (rows, columns)."""
        return self._model.subspace.mean.reshape(_SHAPE) > SURFACE / 2

    def explain(self, window: Window, mask: np.ndarray) -> Patch:
        """Solve equation 3 for a window that is centred on the thing, which shows in `mask`."""
        codes, silhouette = window.encode(window.depth(MASK_CELLS)), self.silhouette
        unseen = silhouette & (mask < 1 / 2)
        suspect = unseen & (codes < IN_FRONT) & (codes != HOLE)
        values = _relief(codes, mask)
        values[suspect] = COVER
        code = self._model.encode(values.reshape(1, -1), ROUNDS, suspect.reshape(1, -1))
        trivial = code.trivial.reshape(_SHAPE)
        covered = suspect & (trivial > self._model.sparsity)

        counted = covered
        if window.size == PERSON:  # someone close is taller than the image, and is not hidden
            counted = covered & (codes != OUTSIDE).any(axis=1, keepdims=True)
        hidden, shown = int(np.count_nonzero(counted)), float(mask.sum())
        whole = max(int(np.count_nonzero(silhouette)), 1)
        return Patch(
            _planes(codes, mask, values - trivial - code.noise.reshape(_SHAPE)),
            window.box,
            values,
            covered,
            eta=hidden / max(hidden + shown, whole * (not shown), 1),
            misfit=float(np.abs(trivial[~suspect]).sum()) / whole,
            unread=int(np.count_nonzero(silhouette & (codes == HOLE))) / whole,
        )

    def learn(self, patch: Patch) -> None:
        """Equation 4's update, in which the model's mean stands in for the covered cells."""
        self.planes = patch.planes
        self._model.learn(patch.values.ravel(), patch.covered.ravel())


def chosen(window: Window, box: Box) -> np.ndarray:
    """As the memory: outline the thing that this box is drawn around."""
    mask = window.redraw(np.ones((1, 1), np.float32), box)
    return _planes(window.encode(window.depth(MASK_CELLS)), mask, np.zeros(_SHAPE, np.float32))


def clicked(window: Window, u: float, v: float) -> np.ndarray:
    """As the memory: outline the thing under this pixel."""
    share = CLICK / MASK_CELLS
    return chosen(window, Box.around(u, v, share * window.box.w, share * window.box.h))


def _relief(codes: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return _RELIEF.take(codes) * mask


def _planes(codes: np.ndarray, mask: np.ndarray, model: np.ndarray) -> np.ndarray:
    scaled = (cv2.convertScaleAbs(np.maximum(plane, 0), alpha=255) for plane in (mask, model))
    return np.array([codes, *scaled])


# By code: nearer is higher, within half of `SURFACE`.
_RELIEF = (SURFACE * (1 + (LEVEL - np.arange(256)) / CODE_RANGE / 2)).astype(np.float32)
_RELIEF[[HOLE, OUTSIDE]] = SURFACE
