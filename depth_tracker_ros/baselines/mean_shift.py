"""`mean_shift`: kernel-based tracking (Comaniciu, Ramesh and Meer, IEEE TPAMI 2003)."""

from __future__ import annotations

import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .histogram import Window, histograms
from .view import View, rows_of

REACH = 0.6  # of the search, in sizes of the target
ITERATIONS = 20
SETTLED = 0.02  # cells
RATE = 0.05  # at which the model follows the target's histogram
BACKGROUND = 0.1  # weight in the model of the darkest bin, which is all that is not the target


def mean_shift(image: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The nearest peak of the Bhattacharyya coefficient with the histogram `model`, as x, y in
    cells from the middle of the image."""
    centre = np.zeros(2)
    for _ in range(ITERATIONS):
        window = Window(image, centre)
        weights = window.weights(np.sqrt(model))
        step = weights @ window.offsets / max(weights.sum(), 1e-9)
        if np.hypot(*step) < SETTLED:
            break
        centre += step
    return centre


class MeanShift(Baseline[Match]):
    def begin(self, view: View, box: Box) -> None:
        self.model = _model_of(view, box)

    def score(self, patches: np.ndarray) -> np.ndarray:
        return np.sqrt(histograms(patches)) @ np.sqrt(self.model)

    def search(self, view: View, box: Box) -> Match:
        around = view.surroundings(box, REACH)
        box = around.shifted(mean_shift(around.image, self.model))
        score, blank = self.score(view.patches(rows_of(box)))[0], np.sqrt(self.model[0])
        return Match(box, float(view.depth), (score - blank) / max(1 - blank, 1e-6))

    def learn(self, view: View, match: Match) -> None:
        self.model += RATE * (_model_of(view, match.box) - self.model)


def _model_of(view: View, box: Box) -> np.ndarray:
    histogram = histograms(view.patches(rows_of(box)))[0]
    histogram[0] *= BACKGROUND
    return histogram / histogram.sum()
