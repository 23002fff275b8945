"""A track against its labels, frame by frame and in sum. docs/evaluation.md defines each metric."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from ..core.result import Result, State

SUCCESS_IOU = 0.5
WRONG_IOU = 0.1


class Row(NamedTuple):
    stamp: float
    result: Result


Track = Mapping[int, Row]  # by frame
Labels = Mapping[int, Box | None]  # by frame; None where the target is absent


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each array has one value for each scored frame."""

    frame: np.ndarray
    stamp: np.ndarray
    present: np.ndarray  # the label has a box
    reported: np.ndarray  # the result has a box
    confidence: np.ndarray
    overlap: np.ndarray  # IoU; 0 unless both have a box
    centre_error: np.ndarray  # px; NaN where the target is absent
    corner_error: np.ndarray

    def success(self, threshold: float = SUCCESS_IOU) -> float:
        return float(np.mean((self.overlap > threshold) | ~(self.present | self.reported)))

    def wrong(self) -> float:
        return float(np.mean(self.reported & (self.overlap < WRONG_IOU)))

    def recovery_times(self) -> list[float]:
        """For each return of the target, the seconds until a box is on it; inf if none ever is."""
        times = []
        starts = np.flatnonzero(self.present[1:] & ~self.present[:-1]) + 1
        for stamps, overlaps in zip(
            np.split(self.stamp, starts)[1:], np.split(self.overlap, starts)[1:], strict=True
        ):
            found = stamps[overlaps > SUCCESS_IOU]
            times.append(float(found[0] - stamps[0]) if found.size else math.inf)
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


def compare(track: Track, labels: Labels) -> Comparison:
    """Score the labelled frames after the one on which the tracker was given its target."""
    frames = sorted(track)
    start = next((n for n in frames if track[n].result.state is not State.IDLE), None)
    if start is None:
        raise SourceError("the tracker was idle in every frame; track again with a target")
    last = track[start].result.box or labels.get(start)
    scored = array("d")
    for frame in frames[frames.index(start) + 1 :]:
        stamp, result = track[frame]
        last = result.box or last  # a lost tracker is charged for where it stopped
        if frame not in labels:
            continue
        truth = labels[frame]
        overlap = result.box.iou(truth) if result.box and truth else 0.0
        errors = pixel_errors(last, truth) if last and truth else (math.nan, math.nan)
        flags = truth is not None, result.box is not None
        scored.extend((frame, stamp, *flags, result.confidence, overlap, *errors))
    if not scored:
        raise SourceError(
            f"no frame after {start}, where the track starts, up to {frames[-1]}, where it ends, "
            "has a label; check that the labels belong to this recording"
        )
    table = np.frombuffer(scored).reshape(-1, len(fields(Comparison)))
    numbers, stamps, present, reported, *figures = table.T
    return Comparison(numbers.astype(int), stamps, present > 0, reported > 0, *figures)


def pixel_errors(box: Box, truth: Box) -> tuple[float, float]:
    """The distance between the centres, and the root mean square over the four corners."""
    centre = math.dist(box.centre, truth.centre)
    return centre, math.hypot(centre, (box.w - truth.w) / 2, (box.h - truth.h) / 2)


def summarise(comparisons: Sequence[Comparison]) -> Scores:
    """Means over sequences, so that a long one counts no more than a short one."""
    thresholds = np.unique(np.concatenate([[0.0], *(c.confidence for c in comparisons)]))
    precision, recall = np.mean([c.precision_and_recall(thresholds) for c in comparisons], axis=0)
    f_score = 2 * precision * recall / (precision + recall).clip(1e-12)
    best = f_score.argmax()  # one threshold for all sequences, as in VOT
    times = [time for c in comparisons for time in c.recovery_times()]
    return Scores(
        frames=sum(len(c.frame) for c in comparisons),
        success=_mean(c.success() for c in comparisons),
        wrong=_mean(c.wrong() for c in comparisons),
        centre_error=_mean(_mean(c.centre_error) for c in comparisons),
        corner_error=_mean(_mean(c.corner_error) for c in comparisons),
        precision=float(precision[best]),
        recall=float(recall[best]),
        f_score=float(f_score[best]),
        returns=len(times),
        recovered=sum(time != math.inf for time in times),
        recovery_time=_mean(times),
    )


def _mean(values: Iterable[float]) -> float:
    finite = [value for value in values if math.isfinite(value)]
    return math.fsum(finite) / len(finite) if finite else math.nan
