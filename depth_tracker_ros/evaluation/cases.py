"""Which track answers for which labelled target, frame by frame."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..core.result import Result
from .boxes import has_box, overlaps
from .packed import NO_BOX, NO_TRACK, Columns, PackedLabels, PackedTrack, distinct
from .records import OUT_OF_VIEW, UNNAMED, FrameLabels, Labels, Track, best_overlap

SUCCESS_IOU = 0.5
WRONG_IOU = 0.1
NO_ROW = -1


class Pairing(NamedTuple):
    """One of the cases in a crowd."""

    frame: int
    stamp: float
    target: str
    truth: Box | None
    result: Result
    last_box: Box | None


class Cases(NamedTuple):
    """A row is one label against one result, in order of target and then of frame.

    Boxes are (cases, 4), and NaN where there is none.
    """

    target: np.ndarray  # in a crowd, a box that is nobody's has no target's name
    track_id: np.ndarray
    frame: np.ndarray
    stamp: np.ndarray
    confidence: np.ndarray
    reported: np.ndarray  # the result has a box
    last_box: np.ndarray  # that box, or where it stopped: a lost track is charged for that
    truth: np.ndarray


def cases_of_one(track: PackedTrack, labels: PackedLabels, target: str) -> Cases:
    """The frame on which the track starts is not a case, since it was given its target there."""
    frames, results = _frames_to_score(track, labels), track.columns
    label_rows = _first_rows(labels.columns, frames, labels.columns.is_of(target))
    truth = _at(labels.columns.box, label_rows, math.nan)
    is_case = np.isin(frames, labels.frames) & _at(labels.is_scored, label_rows, True)

    rows = _first_rows(results, frames, _may_answer(track, frames, truth))
    boxes = _at(results.box, rows, math.nan)
    reported = has_box(boxes)
    for start in np.flatnonzero(reported | ~_at(track.is_idle, rows, True))[:1]:
        is_case[start] = False
        if not reported[start]:  # lost at once, so it stopped where it was put
            boxes[start] = truth[start]
    latest = np.maximum.accumulate(np.where(has_box(boxes), np.arange(len(boxes)), NO_ROW))

    frames, rows, truth = frames[is_case], rows[is_case], truth[is_case]
    boxes = _at(boxes, latest[is_case], math.nan)
    return Cases(
        target=np.array([target], object).repeat(len(frames)),
        track_id=_at(np.array(results.ids, object)[results.id_index], rows, NO_TRACK.track_id),
        frame=frames,
        stamp=_at(track.stamp, _first_rows(results, frames), math.nan),
        confidence=_at(track.confidence, rows, NO_TRACK.confidence),
        reported=reported[is_case],
        last_box=boxes,
        truth=truth,
    )


def cases_of_several(track: Track, labels: Labels) -> Cases:
    targets, track_ids, numbers = [], [], array("d")
    for frame, stamp, target, truth, result, last_box in _pairings(track, labels):
        targets.append(target)
        track_ids.append(result.track_id)
        numbers.extend((frame, stamp, result.confidence, result.box is not None))
        numbers.extend((*(last_box or NO_BOX), *(truth or NO_BOX)))
    names = np.array([targets, track_ids], object)
    order = np.argsort(names[0], kind="stable")
    figures, last_boxes, truths = np.reshape(numbers, (-1, 3, 4)).swapaxes(0, 1)
    frames, stamps, confidence, reported = figures[order].T
    return Cases(
        target=names[0, order],
        track_id=names[1, order],
        frame=frames.astype(int),
        stamp=stamps,
        confidence=confidence,
        reported=reported > 0,
        last_box=last_boxes[order],
        truth=truths[order],
    )


def filled(track: Track, labels: Labels) -> Iterator[tuple[int, tuple[float, list[Result]]]]:
    """With no box on each labelled frame that it has no row for."""
    for frame in _frames_to_score(track, labels).data:
        yield frame, track.get(frame, (math.nan, []))


def _frames_to_score(track: Track, labels: Labels) -> np.ndarray:
    """Those before the track's first row with nobody in view are left out: they would flatter."""
    tracked, labelled = np.fromiter(track, np.int64), np.fromiter(labels, np.int64)
    is_early = labelled < tracked.min()
    missed = [n for n in labelled[is_early].data if any(label.box for label in labels[n].values())]
    frames = np.concatenate([np.array(missed, np.int64), tracked, labelled[~is_early]])
    return distinct(np.sort(frames))


def _may_answer(track: PackedTrack, frames: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Tracks that follow one another all answer; of several at once, the first on the target."""
    results = track.columns
    overlap = overlaps(results.box, truth[frames.searchsorted(results.frame)])
    on_target = results.frame[overlap > SUCCESS_IOU]
    crowded = results.frame[1:][np.diff(results.frame) == 0]
    if not (on_target.size and crowded.size):
        return np.ones(len(overlap), bool)
    rivals = track.rows_of(on_target[0])
    _, chosen = max((overlap[row], results.ids[results.id_index[row]]) for row in rivals)
    return (results.frame < max(on_target[0], crowded[0])) | results.is_of(chosen)


def _first_rows(
    columns: Columns, frames: np.ndarray, among: np.ndarray | bool = True
) -> np.ndarray:
    """For each frame, the first of its rows that `among` is true of, or NO_ROW."""
    rows = np.flatnonzero(np.broadcast_to(among, len(columns.frame)))
    found = np.append(rows, NO_ROW)[columns.frame[rows].searchsorted(frames)]
    return np.where(_at(columns.frame, found, -1) == frames, found, NO_ROW)


def _at(values: np.ndarray, rows: np.ndarray, missing: object) -> np.ndarray:
    """The values in these rows, and `missing` for NO_ROW."""
    picked = values[rows] if len(values) else np.empty((len(rows), *values.shape[1:]), values.dtype)
    picked[rows == NO_ROW] = missing
    return picked


def _pairings(track: Track, labels: Labels) -> Iterator[Pairing]:
    """A track belongs for good to the first target that it is on, so a swap counts as wrong."""
    owners: dict[str, str] = {}  # by track id
    first_frames: dict[str, int] = {}  # likewise
    last_boxes: dict[str, Box | None] = {}  # by target
    in_view: list[str] = []  # on the last labelled frame
    for frame, (stamp, results) in filled(track, labels):
        shown = labels.get(frame)
        claims: dict[str, list[Result]] = {}
        for result in results:
            if result.box:
                first_frames.setdefault(result.track_id, frame)
                claims.setdefault(_owner(result, shown or {}, owners), []).append(result)
        new = claims.keys() - last_boxes.keys()
        last_boxes.update((target, own[0].box) for target, own in claims.items())
        if shown is None:
            continue

        strays = claims.pop(UNNAMED, [])
        were_in_view, in_view = in_view, [target for target, label in shown.items() if label.box]
        for target in dict.fromkeys([*in_view, *claims, *were_in_view]):
            truth, is_scored, _ = shown.get(target, OUT_OF_VIEW)
            if not is_scored:
                continue
            result, *surplus = _best_first(claims.get(target, [NO_TRACK]), truth)
            strays += surplus
            if not (target in new and first_frames[result.track_id] == frame):
                yield Pairing(
                    frame, stamp, target, truth, result, result.box or last_boxes.get(target)
                )
        yield from (Pairing(frame, stamp, UNNAMED, None, stray, None) for stray in strays)


def _owner(result: Result, shown: FrameLabels, owners: dict[str, str]) -> str:
    if result.box and result.track_id not in owners:
        overlap, target = best_overlap(result.box, shown)
        if overlap >= WRONG_IOU:
            owners[result.track_id] = target
    return owners.get(result.track_id, UNNAMED)


def _best_first(results: list[Result], truth: Box | None) -> list[Result]:
    return sorted(results, key=lambda r: -r.box.iou(truth) if r.box and truth else 0.0)
