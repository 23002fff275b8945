"""Which detection is which track's: one fitted function gives the odds of every pair."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from .detection import Detection
from .track import Track

GATE_SCALES, GATE_SPEED = 1.5, 4.0  # a pair is weighed within so many scales, and m/s unseen
MOST_LOG_ODDS = 14.0
BRIEF = 0.03  # s, at which the logarithm of a time levels off


class Pairs(NamedTuple):
    """Of tracks and detections."""

    indices: np.ndarray  # (n, 2)
    features: np.ndarray  # (n, features)
    existence: np.ndarray  # (tracks,)
    detections: int


def pairs_in_gate(tracks: Sequence[Track], detections: Sequence[Detection]) -> Pairs:
    indices, rows = [], []
    for i, track in enumerate(tracks):
        reach, expected = (
            GATE_SCALES * track.scale + GATE_SPEED * track.unseen,
            track.filter.position,
        )
        best = max(
            (d.looks[track].same for d in detections if track in d.looks), default=-MOST_LOG_ODDS
        )
        for j, found in enumerate(detections):
            is_near = (
                found.is_person == track.is_person and math.dist(found.point, expected) < reach
            )
            if is_near or track in found.looks:
                indices.append((i, j))
                rows.append(_features(track, found, best))
    existence = np.array([track.existence for track in tracks])
    return Pairs(
        np.array(indices, int).reshape(-1, 2),
        np.array(rows, np.float32),
        existence,
        len(detections),
    )


def pair_odds(pairs: Pairs, fitted: Mapping[str, Any]) -> np.ndarray:
    """(tracks, detections), and 0 outside the gate."""
    odds = np.zeros((len(pairs.existence), pairs.detections))
    if len(pairs.indices):
        odds[tuple(pairs.indices.T)] = np.exp(pair_log_odds(pairs.features, fitted))
    return odds * pairs.existence[:, None]


def _features(track: Track, found: Detection, best: float) -> list[float]:
    own, look, view = found.looks.get(track), found.look, track.view
    variances = track.filter.innovation_variance(found.variance)
    innovation = [a - b for a, b in zip(found.point, track.filter.position, strict=True)]
    mahalanobis = sum(d * d / s for d, s in zip(innovation, variances, strict=True))
    behind = (found.place[2] - view.place(track.filter.position)[2]) / track.scale
    return [
        track.is_person,
        # Motion.
        math.log1p(mahalanobis),
        math.log1p(math.hypot(*innovation) / track.scale * 5),
        math.log(sum(variances) / track.scale**2),
        math.tanh(behind),
        math.log1p(math.hypot(*track.filter.velocity) / track.scale),
        math.log(track.unseen + BRIEF),
        math.log(view.elapsed + BRIEF),
        track.is_missed,
        # What the network says with this track's memory, here and at best; and of its kind.
        own is not None,
        _squashed(own.same) if own else 0,
        track.was_looked_for,
        _squashed(best) * track.was_looked_for,
        _squashed(found.log_odds),
        # Looks.
        look.shown,
        look.crispness,
        track.found.look.shown,
        math.log1p(track.signature.distance(found.traits)) if track.is_person else 0,
        abs(math.log(found.size[0] / track.found.size[0])),
        abs(math.log(found.size[1] / track.found.size[1])),
        track.patch.misfit,
        math.log1p(track.signature.seconds / BRIEF),
        math.log(found.place[2]),
    ]


def _squashed(log_odds: float) -> float:
    """A network's great confidence means less on real images than on those it was trained on."""
    return math.asinh(log_odds / 2)


def pair_log_odds(features: Any, fitted: Mapping[str, Any], xp: ModuleType = np) -> Any:
    """That a detection is the track's, against its being new and the track missed."""
    hidden = xp.tanh(features @ fitted["hidden"] + fitted["offset"])
    log_odds = hidden @ fitted["output"] + features @ fitted["linear"] + fitted["bias"]
    return log_odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
