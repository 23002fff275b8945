"""`mkt`: multiple kernel tracking (Hager, Dewan and Stewart, CVPR 2004), with the constraint
between kernels of Fan, Wu and Yang (CVPR 2005).

A kernel on a straight edge cannot see a move along it. Tied to the others, it does not need to.
"""

from __future__ import annotations

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .parts import LAYOUT, Parts, window
from .view import View

REACH = 0.6  # of the search, in sizes of the target
STIFFNESS = 0.3  # the difference of histograms that is as bad as one cell of strain
FLOOR = 0.05  # added to each bin, since the root of an empty one has an infinite slope
DAMPING = 1e-4  # keeps a step out of the directions that no kernel sees
ITERATIONS = 6
SETTLED = 0.1  # cells


class Kernels:
    """K kernels, the histograms q (K, BINS) that they should see, and their distances apart."""

    def __init__(self, layout: np.ndarray, model: np.ndarray) -> None:
        self.layout, self.model = layout, model
        first, second = np.triu_indices(len(layout), 1)
        self.pairs = np.eye(len(layout))[first] - np.eye(len(layout))[second]  # (P, K)
        self.lengths = np.linalg.norm(self.pairs @ layout, axis=1)

    def measurement(self, image: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """√p(y) − √q, concatenated, and its Jacobian M (K BINS, 2 K) at the centres y (K, 2)."""
        windows = [window(image, centre) for centre in centres]
        roots = np.sqrt(np.array([each.histogram for each in windows]) + FLOOR)
        blocks = np.array([each.jacobian() for each in windows]) / (2 * roots[..., None])
        jacobian = np.einsum("kl,kbx->kblx", np.eye(len(centres)), blocks)  # block diagonal
        return (roots - np.sqrt(self.model + FLOOR)).ravel(), jacobian.reshape(-1, centres.size)

    def constraint(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ω(y), about the cells by which each pair is too far apart, and its Jacobian (P, 2 K)."""
        spans = self.pairs @ centres / self.lengths[:, None]
        strain = self.lengths * (np.square(spans).sum(axis=1) - 1) / 2
        return strain, np.einsum("pk,px->pkx", self.pairs, spans).reshape(-1, centres.size)

    def fit(self, image: np.ndarray) -> np.ndarray:
        """The centres that minimise |√p − √q|² + |STIFFNESS Ω|², by Gauss-Newton steps."""
        centres = self.layout
        residual, jacobian = self._system(image, centres)
        for _ in range(ITERATIONS):
            curvature = jacobian.T @ jacobian + DAMPING * np.eye(centres.size)
            step = np.linalg.solve(curvature, -jacobian.T @ residual).reshape(-1, 2)
            while np.abs(step).max() > SETTLED:
                new_residual, new_jacobian = self._system(image, centres + step)
                if new_residual @ new_residual < residual @ residual:
                    break
                step /= 2
            else:
                break
            centres, residual, jacobian = centres + step, new_residual, new_jacobian
        return centres

    def _system(self, image: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        difference, seen = self.measurement(image, centres)
        strain, tied = self.constraint(centres)
        return np.append(difference, STIFFNESS * strain), np.vstack([seen, STIFFNESS * tied])


class Mkt(Baseline[Match]):
    def begin(self, view: View, box: Box) -> None:
        self.parts = Parts(view.patch(box))
        self.kernels = Kernels(LAYOUT, self.parts.histograms)

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.parts.likeness(patches)

    def search(self, view: View, box: Box) -> Match:
        around = view.surroundings(box, REACH)
        found = around.shifted(self.kernels.fit(around.image).mean(axis=0))
        box, score = self.move_if_better(view, box, found)
        return Match(box, float(view.depth), score)

    def learn(self, view: View, match: Match) -> None:
        """The model stays that of the first frame."""
