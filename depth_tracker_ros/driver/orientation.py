"""A head's pose in each frame: followed from the last one, or else searched for."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..core.frame import DepthFrame
from ..core.result import Vector
from .fit import TO_GO_ON, TO_TAKE, Fit
from .registration import motion, noise_at
from .search import are_alike, search
from .surface import Surface, flexible, generic

MOMENTUM = 0.7  # share of its last step that a head is expected to repeat
MOST_APART = 0.15  # m between the eyes and the tracker's position, on one head
SEARCH_EVERY, LEARN_EVERY, AUDIT_EVERY = 0.19, 0.09, 2.0  # s
FIRST_LESSONS = 8  # which are learned from every frame
HABIT = 0.02  # weight of each later one in the usual quality
MOST_DISPUTES = 2  # audits in a row
SLIP = 0.2  # below the usual quality, at which a fit is tested against a search


class Orientation:
    def __init__(self) -> None:
        self._last: Fit | None = None  # in the last frame
        self._step = np.zeros(6)  # that led to it
        self._next_search = self._next_lesson = self._next_audit = -math.inf  # s
        self._forget()

    def _forget(self) -> None:
        self.surface = Surface()
        self._lessons = self._disputes = 0
        self._usual_quality = -math.inf

    def update(self, frame: DepthFrame, position: Vector | None, time: float) -> np.ndarray | None:
        """(4, 4) from the face's axes to the optical frame, or None if the fit is doubtful."""
        last, self._last = self._last, None
        if position is None:
            return None
        fit, has_slipped = None, False
        if last and math.dist(last.pose[:3, 3], position) < MOST_APART:
            fit = Fit.of(frame, self.surface.patches, last.pose @ motion(MOMENTUM * self._step))
            has_slipped = fit.quality < last.quality - SLIP
        is_sure = bool(fit and fit.passes(TO_GO_ON._replace(fall=SLIP), self._usual_quality))
        if has_slipped or (not is_sure and time >= self._next_search):
            self._next_search, is_sure = time + SEARCH_EVERY, True
            patches = self.surface.patches if self._lessons else flexible()
            guess = search(frame, patches, position, fit.pose if fit else None)
            fit = Fit.of(frame, self.surface.patches, guess)
        if fit and self._is_doubtful(fit, last):
            fit = None
        if self._lessons >= FIRST_LESSONS and time >= self._next_audit:
            self._next_audit = time + AUDIT_EVERY
            self._audit(frame, position, fit)
        if self._disputes > MOST_DISPUTES:
            self._forget()
            return None
        if not fit:
            return None

        self._step = _step(last.pose, fit.pose) if last else np.zeros(6)
        if is_sure and time >= self._next_lesson:
            fit = self._learn(fit)
            self._next_lesson = time + LEARN_EVERY * (self._lessons >= FIRST_LESSONS)
        self._last = fit
        return fit.pose

    def _is_doubtful(self, fit: Fit, last: Fit | None) -> bool:
        goes_on = last and are_alike(np.array([last.pose, fit.pose])).all()
        passes = fit.passes(TO_GO_ON if goes_on else TO_TAKE, self._usual_quality)
        return not (passes and (self._lessons or fit.is_frontal))

    def _audit(self, frame: DepthFrame, position: Vector, fit: Fit | None) -> None:
        """A surface that was learned wrongly would confirm itself, so the generic head is asked."""
        other = Fit.of(frame, generic().patches, search(frame, flexible(), position))
        is_confirmed = fit and are_alike(np.array([other.pose, fit.pose])).all()
        is_disputed = other.passes(TO_TAKE) and other.is_frontal and not is_confirmed
        self._disputes = (self._disputes + 1) * is_disputed

    def _learn(self, fit: Fit) -> Fit:
        self._lessons += 1
        usual = fit.quality if self._lessons <= FIRST_LESSONS else self._usual_quality
        self._usual_quality = usual + HABIT * (fit.quality - usual)
        shares = (fit.seen.read * fit.seen.agrees)[0]
        used = shares > 0
        rises = fit.seen.rises[0, used]
        step = self.surface.learn(fit.indices[used], rises, shares[used], noise_at(fit.pose))
        return fit._replace(pose=fit.pose @ motion(step))


def _step(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    moved = np.linalg.solve(before, after)
    return np.concatenate([cv2.Rodrigues(moved[:3, :3])[0].ravel(), moved[:3, 3]])
