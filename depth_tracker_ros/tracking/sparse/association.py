"""Which detection is which track's: one fitted function gives the odds of every pair."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .clutter import Clutter
from .detection import PLACING_ERROR, SURELY_THERE, Detection
from .look import Look
from .perceptron import MOST_LOG_ODDS, log_time, perceptron, squashed
from .track import Track

GATE_SCALES, GATE_SPEED = 1.5, 4.0  # a pair is weighed within so many scales, and m/s unseen
GATE_ACCELERATION = 10.0  # m/s²

LooksByDetection = Mapping[Detection, Mapping[Track, Look]]  # of the tracks that found it


class Pairs(NamedTuple):
    """Of tracks and detections."""

    indices: np.ndarray  # (n, 2)
    features: np.ndarray  # (n, features)
    existence: np.ndarray  # (tracks,)
    detections: int


def pairs_in_gate(tracks: Sequence[Track], detections: LooksByDetection, clutter: Clutter) -> Pairs:
    indices, rows, arrivals = [], [], clutter.log_rates[0]
    for i, track in enumerate(tracks):
        reach = GATE_SCALES * track.scale + _leeway(track) * track.was_looked_for
        expected = track.filter.position
        own = {found: looks[track] for found, looks in detections.items() if track in looks}
        best = max((look.same for look in own.values()), default=-MOST_LOG_ODDS)
        # A miss is suspect if the place where it should be is seen to be empty.
        sight = track.sight() if track.was_looked_for and best < SURELY_THERE else (0, 0)
        for j, found in enumerate(detections):
            if found.is_person == track.is_person and math.dist(found.point, expected) < reach:
                indices.append((i, j))
                rows.append([*_features(track, found, own.get(found), best), *sight, arrivals])
    existence = np.array([track.existence for track in tracks])
    return Pairs(
        np.array(indices, int).reshape(-1, 2),
        np.array(rows, np.float32),
        existence,
        len(detections),
    )


def pair_odds(pairs: Pairs, fitted: Mapping[str, Any]) -> np.ndarray:
    """That a detection is a track's, against its being new: (tracks, detections), 0 if far."""
    odds = np.zeros((len(pairs.existence), pairs.detections))
    if len(pairs.indices):
        odds[tuple(pairs.indices.T)] = np.exp(perceptron(pairs.features, fitted))
    return odds * pairs.existence[:, None]


def _leeway(track: Track) -> float:
    """Metres by which it may have left its course, since it last showed."""
    seconds = track.view.time - track.held
    speed = math.hypot(*track.filter.velocity) + GATE_ACCELERATION * seconds / 2
    return min(speed, GATE_SPEED) * seconds


def _features(track: Track, found: Detection, own: Look | None, best: float) -> list[float]:
    look, view = found.look, track.view
    variances = track.filter.innovation_variance(found.variance)
    innovation = [a - b for a, b in zip(found.point, track.filter.position, strict=True)]
    mahalanobis = sum(d * d / s for d, s in zip(innovation, variances, strict=True))
    (u, v, z), last = view.place(track.filter.position), track.found
    per_pixel = found.place[2] / view.focal[0] / track.scale  # scales
    behind = (found.place[2] - z) / track.scale
    return [
        track.is_person,
        # Motion. What shows is surer than the whole that is made of it.
        math.log1p(mahalanobis),
        _log_offset((found.place[0] - u) * per_pixel),
        _log_offset((look.visible_extent[0][0] - u) * per_pixel),
        _log_offset((found.place[1] - v) * per_pixel),
        _log_offset(behind),
        math.copysign(_log_offset(behind), behind),
        _log_offset(math.dist(found.point, last.point) / track.scale),
        math.log(sum(variances) / track.scale**2),
        math.log1p(math.hypot(*track.filter.velocity) / track.scale),
        log_time(track.unseen),
        log_time(view.elapsed),
        track.is_missed,
        # What the network says with this track's memory, here and at best; and of its kind.
        own is not None,
        squashed(own.same) if own else 0,
        track.was_looked_for,
        squashed(best) * track.was_looked_for,
        squashed(found.log_odds),
        # Looks.
        look.shown,
        look.crispness,
        last.look.shown,
        last.look.crispness,
        math.log1p(track.signature.distance(found.traits)) if track.is_person else 0,
        abs(math.log(found.size[0] / last.size[0])),
        abs(math.log(found.size[1] / last.size[1])),
        track.patch.misfit,
        log_time(track.signature.seconds),
        math.log(found.place[2]),
    ]


def _log_offset(scales: float) -> float:
    return math.log1p(abs(scales) / PLACING_ERROR / 3)
