"""Pictures of the moments at which a run went wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ..core.box import Box
from ..drawing import overlay
from ..drawing.pen import STATE_COLOURS, WHITE, Pen
from .cases import SUCCESS_IOU
from .metrics import Comparison
from .records import Labels, Track
from .sequences import Sample
from .stretches import Kind, Still, Stretch, verdict

WORST_FRAMES = 4
STILL_GAP = 20  # frames, so that the worst frames show different moments
MAX_STILLS = 200  # of a run's stretches, at some 10 kB each
STILL_WIDTH = 400  # px
QUALITY = 75  # of JPEG


def worst_frames(track: Track, labels: Labels, comparison: Comparison) -> list[Still]:
    """The worst first: a box on something else, then no box, then the least overlap."""
    misses = comparison.overlap <= SUCCESS_IOU
    gravity = 2 * comparison.is_wrong + misses + ~comparison.reported / 2
    order = np.lexsort((-np.nan_to_num(comparison.centre_error), comparison.overlap, -gravity))
    order = order[(comparison.present | comparison.reported)[order]]
    stills: list[Still] = []
    while order.size and len(stills) < WORST_FRAMES:
        stills.append(verdict(track, labels, comparison, order[0]))
        order = order[np.abs(comparison.frame[order] - stills[-1].frame) >= STILL_GAP]
    return stills


def illustrated(stretches: list[Stretch]) -> list[Still]:
    """If there are too many, the wrong ones and then the longest."""
    ranked = sorted(stretches, key=lambda s: (s.kind is not Kind.WRONG, s.first - s.last))
    return [stretch.still for stretch in ranked[:MAX_STILLS]]


def draw_stills(stills: list[Still], samples: Iterator[Sample], track: Track) -> dict[Still, bytes]:
    """JPEG files. `samples` has the stills' frames, and is read no further than the last."""
    frames = {still.frame for still in stills}
    return {
        still: _picture(sample, track, still.track_id)
        for _, sample in zip(frames, samples, strict=False)
        for still in stills
        if still.frame == sample.number
    }


def _picture(sample: Sample, track: Track, track_id: str) -> bytes:
    """Of the other tracks only the boxes are drawn, since their estimates would crowd it."""
    every = track[sample.number].results
    results = [result for result in every if result.track_id == track_id]
    results += [replace(r, estimate=None) for r in every if r.track_id != track_id and r.box]
    scale = STILL_WIDTH / sample.frame.width
    size = STILL_WIDTH, math.ceil(sample.frame.height * scale)
    small = cv2.resize(overlay.draw(sample.frame, results), size, interpolation=cv2.INTER_AREA)
    boxes = [(label.box, WHITE, name) for name, label in (sample.labels or {}).items()]
    boxes += [(result.box, STATE_COLOURS[result.state], "") for result in results]
    for box, colour, name in boxes:  # at the new size, where the overlay's own line is too faint
        if box:
            box = Box(*(value * scale for value in box))
            overlay.outline(small, box, colour)
            if name.isascii():  # all that OpenCV's fonts have
                Pen(small).write(name[: overlay.NAME_LENGTH], box.centre)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
