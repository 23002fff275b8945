"""Calibration: from a track's probability under the model, to how often such a track is right.

The model's errors are not random. It counts each frame's doubt as new, and its particles know no
purpose. A fitted function puts that right, from what the probability rests on.
"""

from __future__ import annotations

import math

from .clutter import Clutter
from .identity import NEGLIGIBLE, Identity
from .perceptron import log_time, squashed
from .track import Track

FEATURES = 18


def log_odds(probability: float) -> float:
    return math.log((probability + NEGLIGIBLE) / (1 - min(probability, 1) + NEGLIGIBLE))


def probability_of(nats: float) -> float:
    return (1 + math.tanh(nats / 2)) / 2


def features(identity: Identity, track: Track, clutter: Clutter) -> list[float]:
    """The first is the model's own log odds."""
    found, now = track.found, track.view.time
    rivals = (p for t, p in identity.probabilities.items() if t is not track and not t.is_lost)
    retaken, nats_then = identity.retaken
    return [
        log_odds(identity.probabilities[track]),
        track.is_person,
        # What that is made of.
        squashed(log_odds(identity.share(track))),
        identity.likeness(track),
        log_time(track.signature.seconds),
        math.sqrt(sum(rivals)),
        # How long it is since the target was followed, and how surely it was taken back before.
        track is identity.last_followed,
        identity.is_another(track),
        log_time(now - identity.followed),
        log_time(min(now - track.born, 3)),
        log_time(min(now - retaken, 10)),
        squashed(nats_then),
        # How well it shows, and how many others are about.
        squashed(found.log_odds),
        found.look.shown,
        found.look.crispness,
        math.log(found.place[2]),
        *clutter.log_rates,
    ]
