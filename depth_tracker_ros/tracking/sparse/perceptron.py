"""The form of the fitted odds: a linear function of features, plus one small hidden layer."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

MOST_LOG_ODDS = 14.0
NEGLIGIBLE = 1e-5  # a probability
BRIEF = 0.03  # s, at which the logarithm of a time levels off


def perceptron(features: Any, fitted: Mapping[str, Any], xp: ModuleType = np) -> Any:
    """Log odds (…) of features (…, n). `xp` is NumPy, or PyTorch to fit it."""
    hidden = xp.tanh(features @ fitted["hidden"] + fitted["offset"])
    nats = hidden @ fitted["output"] + features @ fitted["linear"] + fitted["bias"]
    return nats.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)


def squashed(nats: float) -> float:
    """Great confidence means less on real images than on those that were trained on."""
    return math.asinh(nats / 2)


def log_time(seconds: float) -> float:
    return math.log(seconds + BRIEF)


def log_odds(probability: float) -> float:
    return math.log((probability + NEGLIGIBLE) / (1 - min(probability, 1) + NEGLIGIBLE))
