"""The two classifiers of TLD's cascade. Both learn only from their mistakes."""

from __future__ import annotations

import numpy as np

COMPARISONS = 8  # in a fern, so that a leaf's number is one byte
CONTRAST = 0.3  # a smaller difference is noise; on a flat surface it would be a coin toss
MEMORY = 60  # patches of each class


class Ferns:
    """Random pixel comparisons that vote for a patch."""

    def __init__(self, side: int, count: int, rng: np.random.Generator) -> None:
        line, first, second = rng.integers(side, size=(3, count * COMPARISONS))
        along_row = rng.random(len(line)) < 0.5
        self._first = np.where(along_row, line * side + first, first * side + line)
        self._second = np.where(along_row, line * side + second, second * side + line)
        self._roots = np.arange(count) << COMPARISONS
        self._positives, self._negatives = np.zeros((2, count << COMPARISONS))

    def vote(self, patches: np.ndarray) -> np.ndarray:
        """The mean of the ferns' posteriors, from 0 to 1, for each patch."""
        return self._vote(self._leaves(patches))

    def learn(self, positives: np.ndarray, negatives: np.ndarray) -> None:
        leaves = self._leaves(positives)
        np.add.at(self._positives, leaves[self._vote(leaves) <= 0.6], 1)
        leaves = self._leaves(negatives)
        np.add.at(self._negatives, leaves[self._vote(leaves) >= 0.5], 1)

    def _leaves(self, patches: np.ndarray) -> np.ndarray:
        pixels = np.ascontiguousarray(patches.T)
        brighter = pixels[self._first] > pixels[self._second] + CONTRAST
        return np.packbits(brighter, axis=0).T + self._roots

    def _vote(self, leaves: np.ndarray) -> np.ndarray:
        posteriors = self._positives / np.maximum(self._positives + self._negatives, 1)
        return posteriors[leaves].mean(axis=1)


class NearestNeighbour:
    """Remembered patches, compared by normalised cross-correlation."""

    def __init__(self, side: int) -> None:
        self._positives = self._negatives = np.zeros((0, side * side), np.float32)

    def similarity(self, patches: np.ndarray) -> np.ndarray:
        """Relative similarity: over 0.5 when nearer to a positive than to any negative."""
        unit = _unit(patches)
        to_positive = 1 - (unit @ self._positives.T).max(axis=1, initial=-1)
        to_negative = 1 - (unit @ self._negatives.T).max(axis=1, initial=0.3)
        return to_negative / (to_negative + to_positive + 1e-6)

    def learn(self, positives: np.ndarray, negatives: np.ndarray) -> None:
        missed = _unit(positives[self.similarity(positives) <= 0.65])
        known = np.vstack([self._positives, missed])
        # The oldest half is kept for good, since it is the most surely the target.
        self._positives = np.vstack([known[: MEMORY // 2], known[MEMORY // 2 :][-MEMORY // 2 :]])

        similarity = self.similarity(negatives)
        worst = np.argsort(-similarity)[:3]
        fooling = _unit(negatives[worst[similarity[worst] > 0.5]])
        # A twin of the target would teach the detector to reject the target itself.
        distinct = (fooling @ self._positives.T).max(axis=1, initial=0) < 0.85
        self._negatives = np.vstack([self._negatives, fooling[distinct]])[-MEMORY:]


def _unit(patches: np.ndarray) -> np.ndarray:
    centred = patches - patches.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)
