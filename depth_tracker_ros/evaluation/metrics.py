"""A track against its labels, frame by frame and in sum. docs/evaluation.md defines each metric."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from .cases import SUCCESS_IOU, WRONG_IOU, cases_of_one, cases_of_several
from .identities import Identities, identities
from .records import Labels, Track, has_ids


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each array has a value for each scored case, in order of target and then of frame."""

    target: np.ndarray
    track_id: np.ndarray
    frame: np.ndarray
    stamp: np.ndarray
    present: np.ndarray  # the label has a box
    reported: np.ndarray  # the result has a box
    confidence: np.ndarray
    overlap: np.ndarray  # IoU; 0 unless both have a box
    centre_error: np.ndarray  # px; NaN where the target is absent
    corner_error: np.ndarray
    identities: Identities | None  # if the labels have ids

    @property
    def is_wrong(self) -> np.ndarray:
        return self.reported & (self.overlap < WRONG_IOU)

    def owners(self) -> dict[str, str]:
        """By track id, the name of the target to which it belongs."""
        pairs = zip(self.track_id, self.target, strict=True)
        return {track_id: target for track_id, target in pairs if track_id and target}

    def success(self, threshold: float = SUCCESS_IOU) -> float:
        return float(np.mean((self.overlap > threshold) | ~(self.present | self.reported)))

    def wrong(self) -> float:
        return float(np.mean(self.is_wrong))

    def recovery_times(self) -> list[float]:
        """For each return of the target, the seconds until a box is on it; inf if none ever is."""
        is_same = self.target[1:] == self.target[:-1]
        returns = np.flatnonzero(self.present[1:] & ~self.present[:-1] & is_same) + 1
        ends = np.union1d(returns, [*np.flatnonzero(~is_same) + 1, len(self.frame)])
        times = []
        for start, end in zip(returns, ends[ends.searchsorted(returns, "right")], strict=True):
            found = self.stamp[start:end][self.overlap[start:end] > SUCCESS_IOU]
            times.append(float(found[0] - self.stamp[start]) if found.size else math.inf)
        return times

    def precision_and_recall(self, thresholds: np.ndarray) -> np.ndarray:
        """(2, thresholds): VOT's long-term measures, counting only boxes at least so confident."""
        confidence, overlap = self.confidence[self.reported], self.overlap[self.reported]
        order = np.argsort(-confidence)
        counted = np.searchsorted(-confidence[order], -thresholds, side="right")
        total = np.append(0, overlap[order].cumsum())[counted]
        precision = np.where(counted, total / counted.clip(1), 1.0)
        return np.array([precision, total / max(self.present.sum(), 1)])


@dataclass(frozen=True)
class Scores:
    """NaN stands for a metric that had nothing to measure."""

    frames: int
    success: float
    wrong: float
    centre_error: float  # px
    corner_error: float  # px
    precision: float
    recall: float
    f_score: float
    returns: int  # times that the target came back after an absence
    recovered: int
    recovery_time: float  # s, the mean over those recovered
    mota: float
    idf1: float
    id_switches: float


def compare(track: Track, labels: Labels) -> Comparison:
    """Score the labelled frames, but for the one on which a track was given its target."""
    is_crowd = has_ids(labels)
    targets, track_ids, scored = [], [], array("d")
    for case in (cases_of_several if is_crowd else cases_of_one)(track, labels):
        box, truth, last = case.result.box, case.truth, case.last_box
        overlap = box.iou(truth) if box and truth else 0.0
        errors = pixel_errors(last, truth) if last and truth else (math.nan, math.nan)
        flags = truth is not None, box is not None
        scored.extend((case.frame, case.stamp, *flags, case.result.confidence, overlap, *errors))
        targets.append(case.target)
        track_ids.append(case.result.track_id)
    if not scored:
        raise SourceError(
            f"no frame after {min(track)}, where the track starts, up to {max(track)}, where it "
            "ends, has a label; check that the labels belong to this recording"
        )
    names = np.array([targets, track_ids], object)
    order = np.argsort(names[0], kind="stable") if is_crowd else slice(None)
    frames, stamps, present, reported, *figures = (
        np.frombuffer(scored).reshape(len(targets), -1)[order].T
    )
    columns = [*names[:, order], frames.astype(int), stamps, present > 0, reported > 0, *figures]
    return Comparison(*columns, identities(track, labels) if is_crowd else None)  # type: ignore[call-arg]


def pixel_errors(box: Box, truth: Box) -> tuple[float, float]:
    """The distance between the centres, and the root mean square over the four corners."""
    centre = math.dist(box.centre, truth.centre)
    return centre, math.hypot(centre, (box.w - truth.w) / 2, (box.h - truth.h) / 2)


def summarise(comparisons: Sequence[Comparison]) -> Scores:
    """Means over sequences, so that a long one counts no more than a short one."""
    precision, recall, f_score = _at_best_threshold(comparisons) if comparisons else [math.nan] * 3
    crowds = [c.identities for c in comparisons if c.identities]
    times = [time for c in comparisons for time in c.recovery_times()]
    return Scores(
        frames=sum(len(np.unique(c.frame)) for c in comparisons),
        success=_mean(c.success() for c in comparisons),
        wrong=_mean(c.wrong() for c in comparisons),
        centre_error=_mean(_mean(c.centre_error) for c in comparisons),
        corner_error=_mean(_mean(c.corner_error) for c in comparisons),
        precision=precision,
        recall=recall,
        f_score=f_score,
        returns=len(times),
        recovered=sum(time != math.inf for time in times),
        recovery_time=_mean(times),
        mota=_mean(crowd.mota for crowd in crowds),
        idf1=_mean(crowd.idf1 for crowd in crowds),
        id_switches=sum(crowd.switches for crowd in crowds) if crowds else math.nan,
    )


def _at_best_threshold(comparisons: Sequence[Comparison]) -> list[float]:
    """Precision, recall and F, with one threshold for all sequences, as in VOT."""
    thresholds = np.unique(np.concatenate([[0.0], *(c.confidence for c in comparisons)]))
    precision, recall = np.mean([c.precision_and_recall(thresholds) for c in comparisons], axis=0)
    f_score = 2 * precision * recall / (precision + recall).clip(1e-12)
    return [float(curve[f_score.argmax()]) for curve in (precision, recall, f_score)]


def _mean(values: Iterable[float]) -> float:
    finite = [value for value in values if math.isfinite(value)]
    return math.fsum(finite) / len(finite) if finite else math.nan
