"""A track against its labels, frame by frame and in sum. docs/evaluation.md defines each metric."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import SourceError
from .boxes import has_box, overlaps, pixel_errors
from .cases import SUCCESS_IOU, WRONG_IOU, cases_of_one, cases_of_several
from .identities import Identities, identities
from .packed import PackedLabels, PackedTrack, distinct
from .records import Labels, Track, has_ids, lone_target

STRANGER_TIME = 0.333  # s on something else: a third of a second, in stamps of three decimals
HOUR = 3600  # s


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
    seconds: np.ndarray  # that its frame stands for; NaN if the frames' times are not known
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

    def duration(self) -> float:
        """The seconds that are labelled."""
        return float(self.seconds[np.unique(self.frame, return_index=True)[1]].sum())

    def strangers(self) -> list[float]:
        """The seconds on something else, each time. One of unknown length counts."""
        return [time for time in self._spells(self.is_wrong) if not time < STRANGER_TIME]

    def losses(self) -> list[float]:
        """The seconds in view with no box, each time, for a target that has had one."""
        return self._spells(np.isfinite(self.centre_error) & ~self.reported)

    def _spells(self, is_bad: np.ndarray) -> list[float]:
        """A spell lasts until the target has a right box, so flickering does not cut it up."""
        is_new = np.append(True, self.target[1:] != self.target[:-1])
        numbers = np.cumsum(is_new | (self.reported & ~self.is_wrong))
        seconds: dict[tuple[int, str], float] = defaultdict(float)
        for case in np.flatnonzero(is_bad):
            is_stray = self.identities and not self.target[case]  # each such track has its own
            seconds[numbers[case], self.track_id[case] if is_stray else ""] += self.seconds[case]
        return [*map(float, seconds.values())]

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
    strangers: int
    strangers_per_hour: float
    longest_stranger: float  # s
    losses: int
    losses_per_hour: float
    longest_loss: float  # s


def compare(track: Track, labels: Labels, period: float = math.nan) -> Comparison:
    """Score the labelled frames, but for the one on which a track was given its target.

    `period` is the seconds from frame to frame, in case the stamps do not tell.
    """
    if (target := lone_target(labels)) is None:
        cases = cases_of_several(track, labels)
    else:
        cases = cases_of_one(PackedTrack.of(track), PackedLabels.of(labels), target)
    if not cases.frame.size:
        raise SourceError(
            f"no frame after {min(track)}, where the track starts, up to {max(track)}, where it "
            "ends, has a label; check that the labels belong to this recording"
        )
    centre_error, corner_error = pixel_errors(cases.last_box, cases.truth)
    return Comparison(
        target=cases.target,
        track_id=cases.track_id,
        frame=cases.frame,
        stamp=cases.stamp if np.isfinite(cases.stamp).any() else cases.frame * period,
        present=has_box(cases.truth),
        reported=cases.reported,
        confidence=cases.confidence,
        overlap=overlaps(cases.last_box, cases.truth) * cases.reported,
        centre_error=centre_error,
        corner_error=corner_error,
        seconds=_seconds(cases.frame, cases.stamp, period),
        identities=identities(track, labels) if has_ids(labels) else None,
    )


def _seconds(frames: np.ndarray, stamps: np.ndarray, period: float) -> np.ndarray:
    """A labelled frame stands for as many frames as lie between it and its nearer neighbour."""
    frames, firsts, places = np.unique(frames, return_index=True, return_inverse=True)
    stamps, gaps = stamps[firsts], np.diff(frames)
    is_stamped = np.isfinite(stamps)
    steps, spans = np.diff(stamps[is_stamped]), np.diff(frames[is_stamped])
    if steps[steps > 0].sum():
        period = steps[steps >= 0].sum() / spans[steps >= 0].sum()
        periods = np.append(np.diff(stamps) / gaps, math.nan)
    else:
        periods = np.full(len(frames), math.nan)
    counts = (
        np.minimum(np.pad(gaps, (0, 1), "edge"), np.pad(gaps, (1, 0), "edge")) if gaps.size else 1
    )
    return (counts * np.where(periods >= 0, periods, period))[places]


def summarise(comparisons: Sequence[Comparison]) -> Scores:
    """Means over sequences, so that a long one counts no more than a short one.

    Strangers and losses are sums, over the sum of the labelled time.
    """
    precision, recall, f_score = _at_best_threshold(comparisons) if comparisons else [math.nan] * 3
    crowds = [c.identities for c in comparisons if c.identities]
    times = [time for c in comparisons for time in c.recovery_times()]
    strangers = [time for c in comparisons for time in c.strangers()]
    losses = [time for c in comparisons for time in c.losses()]
    hours = sum(c.duration() for c in comparisons) / HOUR or math.nan
    return Scores(
        frames=sum(len(distinct(np.sort(c.frame))) for c in comparisons),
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
        strangers=len(strangers),
        strangers_per_hour=len(strangers) / hours,
        longest_stranger=max(strangers, default=0.0),
        losses=len(losses),
        losses_per_hour=len(losses) / hours,
        longest_loss=max(losses, default=0.0),
    )


def _at_best_threshold(comparisons: Sequence[Comparison]) -> list[float]:
    """Precision, recall and F, with one threshold for all sequences, as in VOT."""
    thresholds = np.unique(np.concatenate([[0.0], *(c.confidence for c in comparisons)]))
    precision, recall = np.mean([c.precision_and_recall(thresholds) for c in comparisons], axis=0)
    f_score = 2 * precision * recall / (precision + recall).clip(1e-12)
    return [float(curve[f_score.argmax()]) for curve in (precision, recall, f_score)]


def _mean(values: Iterable[float]) -> float:
    numbers = np.fromiter(values, float)
    finite = numbers[np.isfinite(numbers)]
    return math.fsum(finite) / len(finite) if finite.size else math.nan
