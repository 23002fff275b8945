"""One pose of a head, refined, with the figures that say whether it is on a face."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.frame import DepthFrame
from .registration import IN_FRONT, Comparison, align, evidence, features
from .surface import Patches

SLACKS = (0.01, 0.004, 0.0)  # m
FEATURE_SHARE = 0.55  # of those expected, at least; faces have from 0.7 to 1.4
FEATURE_NOISE = 0.1
FRONTAL = math.radians(70)  # the side of a head is too plain for the generic one to vouch for it


class Proof(NamedTuple):
    shown: float  # at least
    evidence: float  # at least; a face has 1.7 against the generic head, and 2.2 against its own
    features: float  # at least
    fall: float  # from the usual quality, at most


TO_TAKE = Proof(shown=0.6, evidence=1.3, features=0.1, fall=0.3)
TO_GO_ON = Proof(shown=0.45, evidence=1.1, features=-FEATURE_NOISE, fall=0.7)  # near the last pose


class Fit(NamedTuple):
    pose: np.ndarray
    indices: np.ndarray  # of the patches on the head's near side
    seen: Comparison
    evidence: float  # the mean, of those that are not covered
    quality: float  # that less the most it could be, which is lower for hair than for skin
    shown: float  # share of them that are read, and agree
    features: float
    expected_features: float

    @classmethod
    def of(cls, frame: DepthFrame, patches: Patches, guess: np.ndarray) -> Fit:
        indices = np.flatnonzero(patches.normals @ (guess[:3, 3] @ guess[:3, :3]) <= 0)
        near = patches.subset(indices)
        (pose,), seen = align(frame, near, guess[None], SLACKS)
        uncovered = seen._replace(read=seen.read * (seen.gaps < IN_FRONT))
        exact = uncovered._replace(rises=0 * seen.rises)
        mean, most = (evidence(each).item() / (each.read.sum() + 1) for each in (uncovered, exact))
        shown = (seen.read * seen.agrees).sum() / (seen.facing.sum() + 1)
        found, expected = features(near, seen)
        return cls(pose, indices, seen, mean, mean - most, shown, found.item(), expected.item())

    def passes(self, proof: Proof, usual_quality: float = -math.inf) -> bool:
        least = max(FEATURE_SHARE * self.expected_features - FEATURE_NOISE, proof.features)
        return (
            self.shown > proof.shown
            and self.evidence > proof.evidence
            and self.quality > usual_quality - proof.fall
            and self.features > least
        )

    @property
    def is_frontal(self) -> bool:
        forward, sight = self.pose[:3, 0], self.pose[:3, 3]
        return -forward @ sight > math.cos(FRONTAL) * math.hypot(*sight)
