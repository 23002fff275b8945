"""What the survey's trackers need on depth: a range to look at, and a way back after a loss."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..tracking.protocol import M
from ..tracking.surface import centre_depths, layer_radius, surface_depth
from .view import View, rows_of

RADIAL_SPEED = 1.5  # at which an unseen target may approach or recede, in its own sizes a second
SPILL = 0.04  # how much brighter than at the start the surround of a recovered target may be
INERTIA = 0.01  # the least gain of score that is worth a move


class Baseline(ABC, Generic[M]):
    """A subclass sees only grey patches. Its box grows and shrinks with the target's depth."""

    has_eta: ClassVar[bool] = False

    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.rng = rng
        self.box, self.depth = box, surface_depth(frame, box)
        self.size = math.sqrt(box.area) * self.depth / frame.focal_length  # m
        self.depth = self._view(frame, self.depth).layer_depth(box) or self.depth
        self.unseen = 0.0  # s since the last accepted match
        view = self._view(frame, self.depth)
        self.most_spill = view.spill(rows_of(box))[0] + SPILL
        self.begin(view, box)

    @abstractmethod
    def begin(self, view: View, box: Box) -> None:
        """Build the model from the first frame."""

    @abstractmethod
    def score(self, patches: np.ndarray) -> np.ndarray:
        """How like the target each patch (n, SIDE²) is; higher is better."""

    @abstractmethod
    def search(self, view: View, box: Box) -> M:
        """The best match around `box`, leaving the model as it is."""

    @abstractmethod
    def learn(self, view: View, match: M) -> None:
        """Update the model from a trusted match."""

    def follow(self, frame: DepthFrame, elapsed: float) -> M | None:
        self.unseen += elapsed
        return self._search_at(frame, self.box, self.depth)

    def verify(self, frame: DepthFrame, boxes: np.ndarray) -> M | None:
        """Score each box at the depth found in it, then search around the best."""
        depths = centre_depths(frame, boxes)
        reach = layer_radius(self.size, self.depth) + RADIAL_SPEED * self.size * self.unseen
        reachable = (depths > 0) & (np.abs(depths - self.depth) < reach)
        if not reachable.any():
            return None
        boxes, depths = boxes[reachable], depths[reachable, None]
        sizes = np.array([self.box.w, self.box.h]) * self.depth / depths
        boxes = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2, sizes])

        # Part of a wall or of the occluder can score well, but its surface goes on beyond the box.
        view = self._view(frame, depths)
        stands_out = view.spill(boxes) < self.most_spill
        best = np.where(stands_out, self.score(view.patches(boxes)), -np.inf).argmax()
        match = self._search_at(frame, Box(*boxes[best].tolist()), depths[best].item())
        if not match or self._view(frame, match.depth).spill(rows_of(match.box)) > self.most_spill:
            return None
        # The best of many places is fairly good by chance alone.
        return replace(match, confidence=match.confidence**2)

    def accept(self, frame: DepthFrame, match: M, occluded: bool) -> None:
        self.box, self.depth, self.unseen = match.box, match.depth, 0.0
        self.learn(self._view(frame, match.depth), match)

    def move_if_better(self, view: View, box: Box, found: Box) -> tuple[Box, float]:
        """`found` and its score if it clearly beats `box`, or else `box` and its score. For a
        search whose result is noisy, so that a still target gives a still box."""
        stay, move = self.score(view.patches(np.array([list(box), list(found)])))
        return (found, move) if move > stay + INERTIA else (box, stay)

    def _search_at(self, frame: DepthFrame, box: Box, depth: float) -> M | None:
        view = self._view(frame, depth)
        match = self.search(view, box)
        if not (measured := view.layer_depth(match.box)):
            return None
        confidence = min(max(float(match.confidence), 0.0), 1.0)
        box = match.box.scaled(depth / measured)
        return replace(match, box=box, depth=measured, confidence=confidence)

    def _view(self, frame: DepthFrame, depth: float | np.ndarray) -> View:
        return View(frame, depth, layer_radius(self.size, np.asarray(depth, np.float32)))
