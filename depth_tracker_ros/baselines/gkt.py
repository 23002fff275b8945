"""`gkt`: generalised kernel-based tracking (Shen, Kim and Wang, arXiv 0905.2463).

Mean shift climbs the likeness to one histogram. This climbs the score of an SVM over many.
"""

from __future__ import annotations

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .histogram import BINS, Window, histograms
from .view import View, ring, rows_of

REACH = 0.8  # of the search, in sizes of the target
NEGATIVES, NEGATIVE_REACH = 8, 0.6  # windows around the target that are learned as background
WIDENINGS = (2.0, 1.4, 1.0)  # of the bandwidth, in the search for a target that got away
RATE, REGULARISATION, MARGIN = 0.2, 0.01, 1.0  # of NORMA
WORTH_A_MOVE = 0.01  # rise of f; resampling a still target changes it by less
FIRST_ROUNDS = 50  # times that the first frame is learned
ITERATIONS, SETTLED = 20, 1e-4  # of L-BFGS: its most steps, and the rise of f that ends it


class HistogramSvm:
    """f(p) = Σ βᵢ √qᵢ · √p + b. The Bhattacharyya kernel is linear in √p, so the support
    vectors sum to one vector, and their number costs nothing."""

    def __init__(self) -> None:
        from scipy.optimize import minimize  # slow to import, so only for those who use `gkt`

        self._minimise = minimize
        self.vector = np.zeros(BINS)
        self.bias = 0.0

    def evaluate(self, histogram: np.ndarray) -> np.ndarray:
        return np.sqrt(histogram) @ self.vector + self.bias

    def learn(self, histogram: np.ndarray, label: int) -> None:
        """One step of NORMA: the old support vectors fade, and one inside the margin joins them."""
        inside_margin = label * self.evaluate(histogram) < MARGIN
        self.vector *= 1 - RATE * REGULARISATION
        if inside_margin:
            self.vector += RATE * label * np.sqrt(histogram)
            self.bias += RATE * label

    def slope(
        self, image: np.ndarray, centre: np.ndarray, widening: float = 1.0
    ) -> tuple[float, np.ndarray]:
        """f of the window at `centre`, and its gradient with respect to `centre`."""
        window = Window(image, centre, widening)
        score = float(self.evaluate(window.histogram))
        weights = window.weights(self.vector) - (score - self.bias)
        return score, weights @ window.offsets / (window.mass * window.bandwidth**2)

    def climb(
        self, image: np.ndarray, widenings: tuple[float, ...] = (1.0,)
    ) -> tuple[np.ndarray, float]:
        """The peak of f reached from the middle of the image, with one bandwidth after another.

        Some weights are negative, so a mean shift step might descend; L-BFGS does not.
        """

        def cost(centre: np.ndarray, widening: float) -> tuple[float, np.ndarray]:
            score, gradient = self.slope(image, centre, widening)
            return -score, -gradient

        centre, options = np.zeros(2), {"maxiter": ITERATIONS, "ftol": SETTLED}
        for widening in widenings:
            found = self._minimise(cost, centre, (widening,), "L-BFGS-B", jac=True, options=options)
            centre = found.x
        return centre, -float(found.fun)


class Gkt(Baseline[Match]):
    def begin(self, view: View, box: Box) -> None:
        self.svm = HistogramSvm()
        for _ in range(FIRST_ROUNDS):
            self.learn(view, Match(box, self.depth, 1.0))

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.svm.evaluate(histograms(patches))

    def search(self, view: View, box: Box) -> Match:
        around = view.surroundings(box, REACH)
        centre, score = self.svm.climb(around.image)
        if score < 0:
            centre, score = self.svm.climb(around.image, WIDENINGS)
        elif score - self.svm.slope(around.image, np.zeros(2))[0] < WORTH_A_MOVE:
            centre = np.zeros(2)
        return Match(around.shifted(centre), float(view.depth), (score / MARGIN + 1) / 2)

    def learn(self, view: View, match: Match) -> None:
        others = ring(match.box, NEGATIVE_REACH, NEGATIVES)
        target, *background = histograms(view.patches(rows_of(match.box, others)))
        for histogram in background:
            self.svm.learn(histogram, -1)
            self.svm.learn(target, 1)
