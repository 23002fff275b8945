"""How much a window looks like the target, and how much of it is covered."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...core.frame import MAX_RANGE
from ...core.settings.tracking import SparseSettings
from ..cells import FRAME_EDGE
from ..sparse_model import SparseModel
from ..subspace import Subspace
from ..view import View
from .extent import Extent
from .grid import Grid, Window
from .layers import Layers, settle, split
from .silhouette import HIDDEN, Silhouette
from .stature import PORTABLE

# The sparse model's y is 0 beyond the target's layer.
OCCLUDER, SURFACE, SLOPE = 1.5, 0.6, 0.25  # y of a nearer cell, of the layer, and for each radius
ROUNDS = 2  # of Algorithm 1; enough, since depth tells it where to start
BATCH, FORGETTING = 5, 0.95  # as in the paper's tracker
SAMPLE_PERIOD = 0.15  # s between the patches that it learns, so that its memory is a time

FIRST_REACH, REACH = 1.3, 0.8  # radii within which a window settles onto the surface
ANCHOR_MEMORY = 2.0  # s in which a body that stands free replaces the first silhouette
FIRST_LIKENESS, FIRST_SPREAD, FIRST_RESIDUAL = 0.45, 0.15, 0.4
SLOWER_MEAN, SLOWER_SPREAD = 3, 2  # times the silhouette's memory
MEAN_DEVIATION = 0.8  # sigmas of a Gaussian
RIGID = 0.3, 0.6  # usual likeness, from a thing that is not to one that is
ABSURD, LEAST_TRUST = 0.7, 0.3  # no target's likeness falls this far below its usual
SPILLING = 0.25  # share of the margin on the layer, from which a window may be on a plane
SUPPORT = 0.25  # share of the margin and of the silhouette that must show, to tell that
LEAST_SHOWING, MOST_EXCUSED = 0.2, 0.9  # shares of the silhouette, which bound divisions

T = TypeVar("T")


class Look(NamedTuple):
    """What one window shows."""

    window: Window  # settled onto the surface
    depth: np.ndarray  # (d,)
    layers: Layers  # each (d,)
    covered: np.ndarray  # (d,), by something nearer or by the image's edge
    label: int  # of the body that most of the surface belongs to
    own: float  # share of the surface that does
    eta: float
    hidden: float  # share of the silhouette that is covered or outside the image
    showing: float  # share of the silhouette that the camera could see
    present: float  # share of the silhouette in which there is a surface
    likeness: float  # of the part that shows; 1 is perfect
    aligned: float  # the best likeness of any window on the same body
    residual: float  # share of the window that the past views do not explain
    framed: float  # share of the margin that is nearer
    protrusion: float  # radii by which it stands out from its margin; NaN if that cannot be told


@dataclass
class _Maps(Generic[T]):
    """Images of the cells, or the shares of some part of a window that they mark."""

    covered: T
    holes: T
    outside: T
    surface: T
    nearer: T
    odd_surface: T  # that the past views do not explain
    odd: T  # likewise, of all that is not nearer


class Appearance:
    def __init__(self, view: View, window: Window, settings: SparseSettings) -> None:
        self._settings = settings
        self.grid = grid = Grid(window.size, settings.cells)
        (u, v, rough), (width, height) = window
        depth, radius = grid.patches(view, [window])[0], Extent(window.size).radius(rough)
        z = settle(depth, np.array([[rough]]), FIRST_REACH * radius, grid.inside).item()
        self.window = Window((u, v, z), (width * z / rough, height * z / rough))
        self.first = first = split(depth[0], z, radius)
        self.silhouette = Silhouette(grid, first)
        subspace = Subspace(_patch(first), settings.basis, BATCH, FORGETTING)
        self._model = SparseModel(subspace, settings.sparsity)
        self._inside = grid.inside / grid.inside.sum()
        self._margin = (1 - grid.inside) / (1 - grid.inside).sum()
        # Mean and standard deviation of the target's own likeness. A walker's is low and varies,
        # and a cup's is high and steady; judging by them makes confidence comparable.
        self.usual, self.spread = FIRST_LIKENESS, FIRST_SPREAD
        self.residual = settings.model_weight * FIRST_RESIDUAL
        self.protrusion = np.nan_to_num(self._protrusion(depth[0], first)).item()
        self.is_backed = bool(first.surface @ self._margin > 2 * SPILLING)  # by a wall on its layer
        self._learned, self._since_sample = 0, SAMPLE_PERIOD

    def look(
        self, view: View, windows: list[Window], labels: list[tuple[int, ...]], extent: Extent
    ) -> list[Look]:
        """`labels` are those of each window's own body, if it has one."""
        silhouette, (depth, found) = self.silhouette, self.grid.patches(view, windows)
        depths = [(window.place[2], extent.radius(window.place[2])) for window in windows]
        z, radius = np.array(depths, np.float32).T[:, :, None]
        if not all(labels):
            # With its own relief taken out the target is thin, and a close occluder cannot pull it.
            flattened = depth - silhouette.relief * radius * (depth > FRAME_EDGE)
            z = settle(flattened, z, REACH * radius, silhouette.mask)
        is_own = np.zeros(depth.shape, bool)
        for i, own in enumerate(labels):
            for label in own:
                is_own[i] |= found[i] == label
        layers = split(depth, z, radius, silhouette.front, is_own if any(labels) else None)

        # y = Uz + e. The trivial templates e take up what covers the target, and what is not it.
        patches = np.where(layers.nearer, np.float32(OCCLUDER), _patch(layers))
        code = self._model.encode(patches, ROUNDS, suspect=layers.nearer)
        unexplained = np.minimum(np.abs(code.trivial) / (2 * self._model.sparsity), 1)
        covered = (unexplained > 1 / 2) & layers.nearer

        maps = _Maps(
            covered=covered,
            holes=layers.holes,
            outside=depth == np.float32(FRAME_EDGE),
            surface=layers.surface,
            nearer=layers.nearer,
            odd_surface=unexplained * layers.surface,
            odd=unexplained * ~layers.nearer,
        )
        weights = np.array([silhouette.share, self._margin, self._inside])
        sums = (
            (np.array([*vars(maps).values()], np.float32) @ weights.T).transpose(1, 2, 0).tolist()
        )
        scores, is_seen = (
            silhouette.score(layers).tolist(),
            layers.surface * silhouette.mask > 1 / 2,
        )

        looks = []
        for i, (place, size) in enumerate(windows):
            on, margin, inside = (_Maps(*shares) for shares in sums[i])
            window, row = Window((place[0], place[1], z.item(i)), size), layers.row(i)
            counted = 1 - min(on.outside * _excused(view, window), MOST_EXCUSED)
            showing, likeness = self._likeness(scores[i], on)
            label, share = _body(found[i][is_seen[i]], is_own[i][is_seen[i]], labels[i])
            look = Look(
                window=window,
                depth=depth[i],
                layers=row,
                covered=covered[i],
                label=label,
                own=share,
                eta=min(max((1 - (1 - on.covered) / counted) / max(1 - on.holes, 1 / 2), 0), 1),
                hidden=on.covered,
                showing=min(showing / counted, 1),
                present=on.surface / counted,
                likeness=likeness,
                aligned=likeness,
                residual=self._settings.model_weight
                * inside.odd
                / max(1 - inside.nearer, 1 / len(self._inside)),
                framed=margin.nearer - margin.outside,
                protrusion=self._protrusion(depth[i], row)
                if margin.surface > SPILLING
                else math.inf,
            )
            looks.append(look)
        return looks

    @property
    def rigidity(self) -> float:
        """0 for a person or anything whose looks vary, and 1 for a thing that keeps its shape."""
        steady = min(max((self.usual - RIGID[0]) / (RIGID[1] - RIGID[0]), 0), 1)
        return steady if max(self.window.size) < PORTABLE else 0.0

    @property
    def is_rigid(self) -> bool:
        return self.rigidity > 1 / 2

    def trust(self, likeness: float) -> float:
        """1 for looking as usual, and less for looking worse."""
        return min(max(1 - (self.usual - likeness) / (2 * ABSURD), LEAST_TRUST), 1)

    def learn(self, look: Look, elapsed: float, occluded: bool, is_body: bool) -> None:
        rate = -math.expm1(-elapsed / self._settings.memory)
        if is_body:
            self.silhouette.learn(look.layers, rate, -math.expm1(-elapsed / ANCHOR_MEMORY))
        else:
            self.silhouette.learn(look.layers, rate * self.trust(look.likeness) ** 2)
        self._since_sample += elapsed
        if self._since_sample >= SAMPLE_PERIOD:
            self._since_sample = 0.0
            self._model.learn(_patch(look.layers), hidden=look.layers.nearer)
        if not occluded:
            self._learned += 1
            deviation = look.likeness - self.usual
            slowly = max(rate / SLOWER_MEAN, 1 / (self._learned + 2))
            self.usual += slowly * deviation
            self.spread += rate / SLOWER_SPREAD * (abs(deviation) / MEAN_DEVIATION - self.spread)
            self.residual += slowly * (look.residual - self.residual)
            if math.isfinite(look.protrusion):
                self.protrusion += rate * (look.protrusion - self.protrusion)

    def _likeness(self, score: float, on: _Maps[float]) -> tuple[float, float]:
        """The share of the silhouette that the camera could see, and the score of that part."""
        silhouette = self.silhouette
        blind = on.holes * (1 - silhouette.void)
        showing = max(1 - on.covered - blind, 0)
        score -= HIDDEN * on.covered + silhouette.hole_score * blind
        oddness = on.odd_surface / (on.surface + 1 / silhouette.area)
        score -= self._settings.model_weight * oddness * showing
        return showing, score / max(showing, LEAST_SHOWING)

    def _protrusion(self, depth: np.ndarray, layers: Layers) -> float:
        """The margin's mean relief less the silhouette's. Opposite cells pair: a plane has 0."""
        relief = np.where(layers.holes, np.float32(1), layers.relief)
        unknown = layers.nearer | (depth == np.float32(MAX_RANGE))  # a cover, or the ground
        usable = ~(unknown | unknown[::-1]) * np.array([self._margin, self.silhouette.share])
        support = usable.sum(axis=1)
        if support.min() < SUPPORT:
            return math.nan
        margin, inside = usable @ ((relief + relief[::-1]) / 2).clip(-1, 1) / support
        return float(margin - inside)


def _body(seen: np.ndarray, is_own: np.ndarray, own: tuple[int, ...]) -> tuple[int, float]:
    """From the labels of the surface that is seen: its body, and that body's share of it."""
    if own or not len(seen):
        return own[0] if own else 0, np.count_nonzero(is_own) / max(len(seen), 1)
    label = np.sort(seen).item(len(seen) // 2)
    return label, np.count_nonzero(seen == label) / len(seen)


def _excused(view: View, window: Window) -> float:
    """How much of what lies outside the image is no cover, as the target could not fit in it."""
    if (fitting := window.fitting_share(view)) == 1:
        return 0.0
    shown = window.share_in_view(view)
    return 1 - (1 - shown / fitting) / (1 - shown)


def _patch(layers: Layers) -> np.ndarray:
    """The sparse model's y: the shape of the surface, higher where it is nearer."""
    return layers.surface * (SURFACE - SLOPE * layers.relief)
