"""`tld`: a whole-image detector cascade with P-N learning (Kalal, Mikolajczyk and Matas, 2012).

The depth at a window's centre fixes its size, so there is one window to a position, not 21.
"""

from __future__ import annotations

import numpy as np

from ...core.box import Box
from ...core.frame import DepthFrame
from ...core.settings import Settings
from ...tracking.protocol import Match
from ...tracking.surface import layer_radius, surface_depth
from .classifiers import Ferns, NearestNeighbour

SIDE = 10  # of a patch
CONTEXT = 1.4  # a patch spans this many boxes, since an object's edge is its best feature
STRIDE = 0.2  # of a box
SEEDS = 64, 48  # columns and rows at which a window may stand
SMALLEST = 1 / 40  # share of the image's height that a window's side must reach
SHORTLIST = 50  # windows that the ferns pass on
SIMILAR = 0.4  # low, since the method verifies what is proposed
WARPS = 20
STEPS = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE - 0.5


class TldDetector:
    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.settings, self.rng = settings.tld, rng
        place = np.array([*box.centre, surface_depth(frame, box)])
        self.size = np.array([box.w, box.h]) * place[2]  # px at a depth of 1 m
        self.side = float(np.sqrt(self.size.prod())) / frame.focal_length  # m
        self.least_variance = self._patches(frame, place[None]).var() / 2
        self.ferns = Ferns(SIDE, self.settings.ferns, rng)
        self.neighbours = NearestNeighbour(SIDE)
        self._train(frame, place)

    def propose(self, frame: DepthFrame) -> np.ndarray:
        windows, patches = self._scan(frame)
        passed = self._shortlist(patches)
        windows, similarity = windows[passed], self.neighbours.similarity(patches[passed])
        boxes: list[list[float]] = []
        while len(boxes) < self.settings.proposals and similarity.max(initial=0) > SIMILAR:
            best = windows[similarity.argmax()]
            boxes.append(list(Box.around(best[0], best[1], *self.size / best[2])))
            similarity[self._near(windows, best)] = 0
        return np.array(boxes).reshape(-1, 4)

    def learn(self, frame: DepthFrame, match: Match, elapsed: float, occluded: bool) -> None:
        self.untrained += elapsed
        if self.untrained > self.settings.interval and not occluded:
            self._train(frame, np.array([*match.box.centre, match.depth]))

    def _train(self, frame: DepthFrame, target: np.ndarray) -> None:
        """The P-expert: windows on the track are the target. The N-expert: all others are not."""
        self.untrained = 0.0
        jitter = [*(STRIDE / 2 * self.size / target[2]), 0.4 * layer_radius(self.side, target[2])]
        warps = target + jitter * self.rng.uniform(-1, 1, (WARPS, 3))
        positives = self._patches(frame, np.vstack([target, warps[warps[:, 2] > 0]]))
        windows, patches = self._scan(frame)
        negatives = patches[~self._near(windows, target)]
        self.ferns.learn(positives, negatives)
        passed = self._shortlist(negatives)
        self.neighbours.learn(positives[:3], negatives[passed])

    def _shortlist(self, patches: np.ndarray) -> np.ndarray:
        """Indices of the patches that the ferns pass on to the nearest neighbour."""
        return np.argsort(-self.ferns.vote(patches), kind="stable")[:SHORTLIST]

    def _scan(self, frame: DepthFrame) -> tuple[np.ndarray, np.ndarray]:
        """Windows (n, 3) as centre and depth that pass the variance test, and their patches."""
        spacing = np.array([frame.width, frame.height]) / SEEDS
        left, top = spacing * self.rng.uniform(-0.5, 0.5, 2)
        depth = frame.sample(Box(left, top, frame.width, frame.height), *SEEDS).ravel()

        # Large windows need few seeds. Each frame draws others, so nothing is skipped for long.
        density = depth**2 * (spacing.prod() / (STRIDE**2 * self.size.prod()))
        in_range = depth < np.sqrt(self.size.prod()) / (SMALLEST * frame.height)
        chance = np.minimum(density, 1) * in_range
        chance *= min(self.settings.windows / max(chance.sum(), 1), 1)
        seeds = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + self.rng.random()), prepend=0))
        centres = (np.column_stack(np.divmod(seeds, SEEDS[0])[::-1]) + 0.5) * spacing + (left, top)

        windows = np.column_stack([centres, depth[seeds]])
        if not len(windows):
            return windows, np.zeros((0, SIDE * SIDE), np.float32)
        patches = self._patches(frame, windows)
        mean = patches @ np.full(SIDE * SIDE, 1 / SIDE**2, np.float32)
        varied = np.einsum("ij,ij->i", patches, patches) / SIDE**2 - mean**2 >= self.least_variance
        return windows[varied], patches[varied]

    def _patches(self, frame: DepthFrame, windows: np.ndarray) -> np.ndarray:
        """1 on the window's own depth layer, falling to 0 off it and in holes."""
        u, v, z = windows.T.astype(np.float32)[:, :, None]
        width, height = (CONTEXT * self.size).tolist()
        # Clipped, or the image's edge would look like an object's.
        columns = (u + width / z * STEPS).clip(0, frame.width - 1)
        rows = (v + height / z * STEPS).clip(0, frame.height - 1)
        depth = frame.sample_at(np.tile(columns, SIDE), rows.repeat(SIDE, axis=1))
        return 1 / (1 + np.square(np.square((depth - z) / layer_radius(self.side, z))))

    def _near(self, windows: np.ndarray, place: np.ndarray) -> np.ndarray:
        return (np.abs(windows[:, :2] - place[:2]) < 0.7 * self.size / place[2]).all(axis=1)
