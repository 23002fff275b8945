"""A signature: somebody's or something's traits over many frames, as evidence of identity."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from .perceptron import perceptron

LONGEST_LOOK = 0.2  # s that one look can stand for
# Probabilities: that a thing looks nothing like its last clear view, and that another is its twin.
CHANGED, TWIN = 0.01, 0.04


class Signature:
    """A mean weighted by time and precision, which forgets over `memory` seconds."""

    def __init__(self, traits: tuple[np.ndarray, np.ndarray], memory: float) -> None:
        self.memory = memory
        self.mean, self.information, self.seconds = traits[0], np.full(len(traits[0]), 1e-6), 0.0
        self.add(traits, LONGEST_LOOK / 3)

    def add(self, traits: tuple[np.ndarray, np.ndarray], elapsed: float) -> None:
        (values, variances), seconds = traits, min(elapsed, LONGEST_LOOK)
        kept, weight = math.exp(-elapsed / self.memory), seconds / variances
        self.information = np.maximum(kept * self.information + weight, 1e-6)
        self.mean = self.mean + weight / self.information * (values - self.mean)
        self.seconds = kept * self.seconds + seconds

    @property
    def summary(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.mean, self.information, np.array(self.seconds)

    def distance(self, traits: tuple[np.ndarray, np.ndarray]) -> float:
        """Mean χ² of one look's traits, which is about 1 if they are its own."""
        offsets, doubt = traits[0] - self.mean, self.seconds / self.information
        return float(offsets @ (offsets / (traits[1] + doubt))) / len(offsets)


def log_likelihood_ratio(
    first: tuple, second: tuple, fitted: Mapping[str, Any], xp: ModuleType = np
) -> Any:
    """log p(b | a, one individual) − log p(b), for two signatures' summaries.

    Each trait is Gaussian over the population, and so is a signature's error. Looks in a row err
    alike, so that error falls with time only to a floor. `xp` is NumPy, or PyTorch to fit it.
    """
    spread, usual = fitted["spread"], fitted["mean"]
    a, b = first[0] - usual, second[0] - usual
    error_a, error_b = (
        fitted["floor"] + (fitted["brief"] + fitted["lasting"] * seconds[..., None]) / information
        for _, information, seconds in (first, second)
    )
    gain = spread / (spread + error_a)
    same, other = gain * error_a + error_b, spread + error_b  # variances of b
    each = (b**2 / other - (b - gain * a) ** 2 / same + xp.log(other / same)) / 2
    # A trait can be plain wrong, and so can all of them at once.
    each = _or_wrong(each, fitted["trait_outlier"], xp)
    return _bounded((fitted["weight"] * each).sum(-1), fitted["twin"], fitted["outlier"], xp)


def likeness(features: Any, fitted: Mapping[str, Any], xp: ModuleType = np) -> Any:
    """The same ratio for a thing, whose traits are already how like the target's memory it is."""
    return _bounded(perceptron(features, fitted, xp), TWIN, CHANGED, xp)


def personhood(quality: Any, fitted: Mapping[str, Any], xp: ModuleType = np) -> Any:
    """The log probability that a track whose looks were so sure is on a person at all."""
    return -xp.log1p(xp.exp(-fitted["slope"] * quality - fitted["offset"]))


def _bounded(nats: Any, twin: Any, outlier: Any, xp: ModuleType) -> Any:
    """A stranger may be a twin, and the target may look quite unlike itself."""
    return _or_wrong(-_or_wrong(-nats, twin, xp), outlier, xp)


def _or_wrong(nats: Any, probability: Any, xp: ModuleType) -> Any:
    return xp.log((1 - probability) * xp.exp(nats) + probability)
