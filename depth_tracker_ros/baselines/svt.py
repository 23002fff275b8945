"""`svt`: support vector tracking (Avidan, IEEE TPAMI 2004).

Optical flow looks for the shift that best matches the last frame. This looks for the shift that an
SVM scores highest.
"""

from __future__ import annotations

from collections import deque

import cv2
import numpy as np

from ..core.box import Box
from ..tracking.protocol import Match
from .base import Baseline
from .view import SIDE, View, ring, rows_of

REACH = 0.6  # of the search, in sizes of the target
PYRAMID = (4, 2, 1)  # cells to a pixel at each level, coarse to fine
BLUR = 0.7  # σ of the smoothing, in pixels of a level
FAINT = 1e-3  # grey that counts as blank, and is not scaled up
C = 100.0  # the SVM's penalty on samples inside the margin
RINGS, SPOKES = (0.25, 0.5, 1.0), 8  # of boxes that are learned as background, in target sizes
NEAREST_RING = 0.125  # for each cell in a level's pixel: coarse levels must slope from far away
VIEWS, INTERVAL = 4, 3  # recent views that are learned beside the first, and frames between them
ITERATIONS = 10  # at each level
LONGEST_STEP, SHORTEST_STEP = 1.5, 0.05  # pixels of a level
DIFFERENCES = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)]) / 2  # for I, Ix and Iy


def kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The quadratic kernel, and 1 more, which stands for a bias."""
    return np.square(a @ b.T) + 1


class QuadraticSvm:
    """f(x) = Σ βᵢ k(xᵢ, x), with a squared hinge loss. Labels are 1 and −1."""

    def __init__(self, samples: np.ndarray, labels: np.ndarray) -> None:
        from scipy.optimize import nnls  # slow to import, so only for those who use `svt`

        # The dual (the survey's equation 7) minimises ½ αᵀQα − Σα over α ≥ 0. With Q = LLᵀ,
        # that is the least squares problem |Lᵀα − L⁻¹1|².
        dual = np.outer(labels, labels) * kernel(samples, samples) + np.eye(len(labels)) / C
        lower = np.linalg.cholesky(dual)
        alpha, _ = nnls(lower.T, np.linalg.solve(lower, np.ones(len(labels))))
        self.vectors, self.beta = samples[alpha > 0], (alpha * labels)[alpha > 0]

    def evaluate(self, samples: np.ndarray) -> np.ndarray:
        return kernel(samples, self.vectors) @ self.beta

    def flow(self, sample: np.ndarray, gradients: np.ndarray) -> np.ndarray:
        """The shift u, v that maximises f of I + u Ix + v Iy, once that is of unit length.

        That is a ratio of two quadratic forms in (1, u, v), whose peak is an eigenvector.
        """
        basis = np.vstack([sample, gradients])
        along = basis @ self.vectors.T  # (3, support vectors)
        whiten = np.linalg.inv(np.linalg.cholesky(basis @ basis.T + 1e-9 * np.eye(3)))
        _, axes = np.linalg.eigh(whiten @ (along * self.beta @ along.T) @ whiten.T)
        peak = axes[:, -1] @ whiten
        return peak[1:] / peak[0] if peak[0] else np.zeros(2)


class Level:
    """One level of the pyramid, with an SVM of its own."""

    def __init__(self, scale: int, patches: np.ndarray, distances: np.ndarray) -> None:
        """`distances` are from each patch to the target, in its sizes."""
        self.scale = scale
        offsets = np.arange(SIDE) - (np.arange(0, SIDE, scale) + (scale - 1) / 2)[:, None]
        self.shrink = np.exp(-np.square(offsets / (BLUR * scale)) / 2)  # (SIDE / scale, SIDE)
        self.shrink /= self.shrink.sum(axis=1, keepdims=True)
        used = (distances == 0) | (distances >= NEAREST_RING * scale)
        labels = np.where(distances[used], -1.0, 1.0)
        self.svm = QuadraticSvm(self.samples(patches[used]), labels)

    def samples(self, patches: np.ndarray) -> np.ndarray:
        """The patches at this level's size, scaled to about unit length."""
        small = self.shrink @ patches.reshape(-1, SIDE, SIDE) @ self.shrink.T
        small = small.reshape(len(patches), -1)
        return small / (np.linalg.norm(small, axis=1, keepdims=True) + FAINT * SIDE / self.scale)

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.svm.evaluate(self.samples(patches))

    def step(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """A move from `centre` that raises the score, or none."""
        samples = self.samples(patches_at(image, centre + self.scale * DIFFERENCES))
        step = self.svm.flow(samples[0], samples[1:3] - samples[3:])
        step *= LONGEST_STEP / max(np.hypot(*step), LONGEST_STEP)
        score = self.svm.evaluate(samples[:1])
        while np.hypot(*step) > SHORTEST_STEP:
            if self.score(patches_at(image, centre[None] + self.scale * step)) > score:
                return self.scale * step
            step /= 2
        return np.zeros(2)


def climb(levels: list[Level], image: np.ndarray) -> np.ndarray:
    """The peak of the score, coarse to fine, as x, y in cells from the middle of the image."""
    centre = np.zeros(2)
    for level in levels:
        for _ in range(ITERATIONS):
            if not (step := level.step(image, centre)).any():
                break
            centre += step
    return centre


def patches_at(image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Patches (n, SIDE²), interpolated, at x, y (n, 2) from the middle of a grey image."""
    image, middle = image.astype(np.float32), (np.array(image.shape[::-1]) - 1) / 2
    places = (middle + centres).tolist()
    return np.array([cv2.getRectSubPix(image, (SIDE, SIDE), place).ravel() for place in places])


class Svt(Baseline[Match]):
    def begin(self, view: View, box: Box) -> None:
        self.first = _examples(view, box)
        self.recent: deque[np.ndarray] = deque(maxlen=VIEWS)
        self.frames = 0
        self._train()

    def score(self, patches: np.ndarray) -> np.ndarray:
        return self.levels[-1].score(patches)

    def search(self, view: View, box: Box) -> Match:
        around = view.surroundings(box, REACH)
        centre = climb(self.levels, around.image)
        score = self.score(patches_at(around.image, centre[None]))[0]
        return Match(around.shifted(centre), float(view.depth), (score + 1) / 2)

    def learn(self, view: View, match: Match) -> None:
        self.frames += 1
        if self.frames % INTERVAL == 0:
            self.recent.append(_examples(view, match.box))
            self._train()

    def _train(self) -> None:
        patches = np.vstack([self.first, *self.recent])
        distances = np.resize([0, *np.repeat(RINGS, SPOKES), np.inf], len(patches))
        self.levels = [Level(scale, patches, distances) for scale in PYRAMID]


def _examples(view: View, box: Box) -> np.ndarray:
    """The target's patch, and then those of the background: the rings, and a blank."""
    misses = [ring(box, reach, SPOKES) for reach in RINGS]
    return np.vstack([view.patches(rows_of(box, *misses)), np.zeros(SIDE**2)])
