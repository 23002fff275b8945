"""The measures of multiple-object tracking.

MOTA and switches are from Bernardin and Stiefelhagen, "Evaluating Multiple Object Tracking
Performance: The CLEAR MOT Metrics" (2008). IDF1 is from Ristani et al., "Performance Measures and a
Data Set for Multi-Target, Multi-Camera Tracking" (2016). Where they leave a choice, it is that of
TrackEval, MOTChallenge's evaluation.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from .cases import filled
from .records import Labels, Track

MATCH_IOU = 0.5

Pair = tuple[str, str]  # a target and a track


class Identities(NamedTuple):
    mota: float
    idf1: float
    switches: int


def identities(track: Track, labels: Labels) -> Identities:
    """An unscored label counts for nothing, and nor does the box that matches a distractor."""
    truths = boxes = matches = switches = 0
    last_tracks: dict[str, str] = {}  # by target
    pairs: list[Pair] = []  # of the last frame that had both labels and boxes
    shared_frames: Counter[Pair] = Counter()
    for frame, (_, results) in filled(track, labels):
        if (shown := labels.get(frame)) is None:
            continue
        found = {result.track_id: result.box for result in results if result.box}
        overlaps = {
            (target, track_id): overlap
            for target, label in shown.items()
            for track_id, box in found.items()
            if label.box and (overlap := box.iou(label.box)) >= MATCH_IOU
        }
        excused = {t for target, t in _assignment(overlaps) if shown[target].is_distractor}
        overlaps = _without(overlaps, {t for t in shown if not shown[t].is_scored}, excused)

        due = sum(bool(label.box and label.is_scored) for label in shown.values())
        truths, boxes = truths + due, boxes + len(found) - len(excused)
        if due and len(found) > len(excused):
            pairs = _matches(overlaps, pairs)
            matches += len(pairs)
            switches += sum(last_tracks.get(target, own) != own for target, own in pairs)
            last_tracks.update(pairs)
        shared_frames.update(overlaps.keys())

    errors = (truths - matches) + (boxes - matches) + switches
    identified = sum(shared_frames[pair] for pair in _assignment(shared_frames))
    return Identities(
        mota=1 - errors / truths if truths else math.nan,
        idf1=2 * identified / (truths + boxes) if truths + boxes else math.nan,
        switches=switches,
    )


def _matches(overlaps: Mapping[Pair, float], earlier: list[Pair]) -> list[Pair]:
    """A target keeps its track while they overlap, even if another track fits better."""
    kept = {target: track_id for target, track_id in earlier if (target, track_id) in overlaps}
    return [*kept.items(), *_assignment(_without(overlaps, set(kept), set(kept.values())))]


def _without(
    overlaps: Mapping[Pair, float], targets: set[str], tracks: set[str]
) -> dict[Pair, float]:
    return {p: iou for p, iou in overlaps.items() if p[0] not in targets and p[1] not in tracks}


def _assignment(gains: Mapping[Pair, float]) -> list[Pair]:
    """The pairs, with no target or track twice, whose gains have the greatest sum."""
    targets, tracks = (list(dict.fromkeys(pair[side] for pair in gains)) for side in (0, 1))
    if len(targets) == len(tracks) == len(gains):
        return list(gains)
    table = np.array([[gains.get((target, t), 0) for t in tracks] for target in targets])
    rows, columns = linear_sum_assignment(table, maximize=True)
    return [(targets[r], tracks[c]) for r, c in zip(rows, columns, strict=True) if table[r, c]]
