"""`sparse_paper`: the depth tracker as published."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.result import Occlusion
from ..core.settings import Settings
from ..tracking.protocol import Match
from ..tracking.sparse_model import SparseModel
from ..tracking.subspace import Subspace
from ..tracking.surface import surface_depth
from . import affine

BLOCK = 75  # candidates at a time, so that their patches stay in the processor's cache
DETECTOR_ERROR = 0.1  # share of a box
DETECTOR_MARGIN = 0.1  # confidence that a detection needs beyond `confidence.regain`


@dataclass(frozen=True, eq=False, kw_only=True)
class PaperMatch(Match):
    pose: np.ndarray
    patch: np.ndarray
    outliers: np.ndarray


class PaperTracker:
    has_eta: ClassVar[bool] = True

    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.settings = paper = settings.paper
        self.rng = rng
        # The sigmoid makes all edges alike, so the best place in a whole image can reach the η at
        # which a target is kept. For the wider window, the paper accepts that η.
        self.margin = DETECTOR_MARGIN if settings.recovery == "tld" else 0.0
        self.pose = affine.poses_of(np.array([list(box)]), paper.patch)[0]
        first = self._patches(frame, self.pose[None])[0]
        subspace = Subspace(first, paper.basis, paper.batch, paper.forgetting)
        self.model = SparseModel(subspace, paper.sparsity)

    def follow(self, frame: DepthFrame, elapsed: float) -> PaperMatch | None:
        poses = np.tile(self.pose, (self.settings.candidates, 1))
        poses[1:] = affine.perturb(poses[1:], self.settings.motion, self.rng)
        return self._most_likely(frame, poses)

    def verify(self, frame: DepthFrame, boxes: np.ndarray) -> PaperMatch | None:
        # A detector's few boxes are rough, so the spare candidates are spread around them.
        spread = np.resize(boxes, (max(self.settings.candidates, len(boxes)), 4))
        spare = spread[len(boxes) :]
        spare[:, :2] += DETECTOR_ERROR * spare[:, 2:] * self.rng.normal(size=(len(spare), 2))
        match = self._most_likely(frame, affine.poses_of(spread, self.settings.patch))
        return match and replace(match, confidence=max(match.confidence - self.margin, 0.0))

    def accept(self, frame: DepthFrame, match: PaperMatch, occluded: bool) -> None:
        self.pose = match.pose
        self.model.learn(match.patch, match.outliers if occluded else None)

    def _most_likely(self, frame: DepthFrame, poses: np.ndarray) -> PaperMatch | None:
        settings, model = self.settings, self.model
        rough = [
            model.cost(model.encode(self._patches(frame, block), settings.screening_rounds))
            for block in np.split(poses, range(BLOCK, len(poses), BLOCK))
        ]
        poses = poses[np.argsort(np.concatenate(rough), kind="stable")[: settings.shortlist]]
        patches = self._patches(frame, poses)
        code = model.encode(patches, settings.rounds)
        best = model.cost(code).argmin()
        pose, patch, outliers = poses[best], patches[best], model.outliers(code)[best]

        box = affine.box_of(pose, settings.patch)
        if not (depth := surface_depth(frame, box)):
            return None
        # Until the basis is full, most of what it cannot explain is the target's own variety.
        eta = float(outliers.mean()) if model.subspace.basis.shape[1] == settings.basis else 0.0
        occlusion = Occlusion(box, outliers.reshape(settings.patch, -1))
        return PaperMatch(
            box, depth, 1 - eta, eta, occlusion, pose=pose, patch=patch, outliers=outliers
        )

    def _patches(self, frame: DepthFrame, poses: np.ndarray) -> np.ndarray:
        """Equation 1, a sigmoid about each patch's median; tanh cannot overflow."""
        depth = affine.warp(frame, poses, self.settings.patch)
        median = np.sort(depth, axis=1)[:, depth.shape[1] // 2, None]
        return 0.5 - 0.5 * np.tanh((depth - median) / (2 * self.settings.sigma))
