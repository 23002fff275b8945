"""Which track answers for which labelled target, frame by frame."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..core.box import Box
from ..core.result import Result, State
from .records import UNNAMED, FrameLabels, Label, Labels, Track, best_overlap

SUCCESS_IOU = 0.5
WRONG_IOU = 0.1
NO_TRACK = Result(State.IDLE)
OUT_OF_VIEW = Label(None)


class Case(NamedTuple):
    """One label against one result. In a crowd, a box that is nobody's has no target's name."""

    frame: int
    stamp: float
    target: str
    truth: Box | None
    result: Result
    last_box: Box | None  # a lost track is charged for where it stopped


def cases_of_one(track: Track, labels: Labels) -> Iterator[Case]:
    """Tracks that follow one another all answer; of several at once, the first on the target."""
    chosen, last_box, is_crowd, has_started = None, None, False, False
    for frame, (stamp, results) in track.items():
        label = labels.get(frame, {}).get(UNNAMED)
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
            yield Case(frame, stamp, UNNAMED, label.box, result, last_box)


def cases_of_several(track: Track, labels: Labels) -> Iterator[Case]:
    """A track belongs for good to the first target that it is on, so a swap counts as wrong."""
    owners: dict[str, str] = {}  # by track id
    first_frames: dict[str, int] = {}  # likewise
    last_boxes: dict[str, Box | None] = {}  # by target
    in_view: list[str] = []  # on the labelled frame before
    for frame, (stamp, results) in filled(track, labels):
        shown = labels.get(frame)
        claims: dict[str, list[Result]] = {}
        for result in results:
            if result.box:
                first_frames.setdefault(result.track_id, frame)
                claims.setdefault(_owner(result, shown or {}, owners), []).append(result)
        last_boxes.update((target, own[0].box) for target, own in claims.items())
        if shown is None:
            continue

        strays = claims.pop(UNNAMED, [])
        for target in dict.fromkeys([*shown, *claims, *in_view]):
            truth, is_scored = shown.get(target, OUT_OF_VIEW)
            if not is_scored:
                continue
            result, *surplus = _best_first(claims.get(target, [NO_TRACK]), truth)
            strays += surplus
            if not (result.box and first_frames[result.track_id] == frame):
                yield Case(
                    frame, stamp, target, truth, result, result.box or last_boxes.get(target)
                )
        yield from (Case(frame, stamp, UNNAMED, None, stray, None) for stray in strays)
        in_view = [target for target, label in shown.items() if label.box]


def filled(track: Track, labels: Labels) -> Iterator[tuple[int, tuple[float, list[Result]]]]:
    """With the labelled frames that it skips, as trackers of crowds do when they have no box."""
    first, last = min(track), max(track)
    for frame in sorted({*track, *(frame for frame in labels if first < frame < last)}):
        yield frame, track.get(frame, (math.nan, []))


def _owner(result: Result, shown: FrameLabels, owners: dict[str, str]) -> str:
    if result.box and result.track_id not in owners:
        overlap, target = best_overlap(result.box, shown)
        if overlap >= WRONG_IOU:
            owners[result.track_id] = target
    return owners.get(result.track_id, UNNAMED)


def _best_first(results: list[Result], truth: Box | None) -> list[Result]:
    return sorted(results, key=lambda r: -r.box.iou(truth) if r.box and truth else 0.0)
