"""Which track answers for which labelled target, frame by frame."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..core.box import Box
from ..core.result import Result, State
from .records import OUT_OF_VIEW, UNNAMED, FrameLabels, Labels, Track, best_overlap

SUCCESS_IOU = 0.5
WRONG_IOU = 0.1
NO_TRACK = Result(State.IDLE)


class Case(NamedTuple):
    """One label against one result. In a crowd, a box that is nobody's has no target's name."""

    frame: int
    stamp: float
    target: str
    truth: Box | None
    result: Result
    last_box: Box | None  # a lost track is charged for where it stopped


def cases_of_one(track: Track, labels: Labels, target: str) -> Iterator[Case]:
    """Tracks that follow one another all answer; of several at once, the first on the target."""
    chosen, last_box, is_crowd, has_started = None, None, False, False
    for frame, (stamp, results) in filled(track, labels):
        label = None if (shown := labels.get(frame)) is None else shown.get(target, OUT_OF_VIEW)
        if chosen is None and label and (truth := label.box):
            overlaps = ((r.box.iou(truth), r.track_id) for r in results if r.box)
            overlap, track_id = max(overlaps, default=(0.0, ""))
            chosen = track_id if overlap > SUCCESS_IOU else None
        is_crowd |= len(results) > 1
        if is_crowd and chosen is not None:
            results = [result for result in results if result.track_id == chosen]
        result = results[0] if results else NO_TRACK
        last_box = result.box or last_box
        if not has_started and result.state is not State.IDLE:
            has_started, last_box = True, last_box or (label.box if label else None)
        elif label and label.is_scored:
            yield Case(frame, stamp, target, label.box, result, last_box)


def cases_of_several(track: Track, labels: Labels) -> Iterator[Case]:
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
                yield Case(
                    frame, stamp, target, truth, result, result.box or last_boxes.get(target)
                )
        yield from (Case(frame, stamp, UNNAMED, None, stray, None) for stray in strays)


def filled(track: Track, labels: Labels) -> Iterator[tuple[int, tuple[float, list[Result]]]]:
    """With no box on each labelled frame that it has no row for.

    Those before its first row on which nobody is in view are left out, as they would only flatter.
    """
    first = min(track)
    missed = (n for n in labels if n > first or any(label.box for label in labels[n].values()))
    for frame in sorted({*track, *missed}):
        yield frame, track.get(frame, (math.nan, []))


def _owner(result: Result, shown: FrameLabels, owners: dict[str, str]) -> str:
    if result.box and result.track_id not in owners:
        overlap, target = best_overlap(result.box, shown)
        if overlap >= WRONG_IOU:
            owners[result.track_id] = target
    return owners.get(result.track_id, UNNAMED)


def _best_first(results: list[Result], truth: Box | None) -> list[Result]:
    return sorted(results, key=lambda r: -r.box.iou(truth) if r.box and truth else 0.0)
