"""One tracker on one sequence: its track, its time for each frame, and its worst frames."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from ..core.frame import DepthFrame
from ..core.result import Result
from ..drawing import overlay
from ..pipeline.session import Session
from .contenders import Contender
from .metrics import SUCCESS_IOU, WRONG_IOU, Comparison, Row, Track, compare, pixel_errors
from .peers import Peer
from .sequences import Sample, Sequence

STILLS = 4
STILL_GAP = 20  # frames, so that the stills show different moments
STILL_WIDTH = 400  # px


class Still(NamedTuple):
    frame: int
    verdict: str
    jpeg: bytes


@dataclass(frozen=True, eq=False)
class Run:
    contender: Contender
    sequence: Sequence
    track: Track
    comparison: Comparison
    seconds: np.ndarray  # of processor time, for each frame after the first
    stills: list[Still] = field(repr=False)  # the worst first


@dataclass(frozen=True)
class Failure:
    contender: Contender
    sequence: Sequence
    cause: str


def run(contender: Contender, sequence: Sequence) -> Run:
    """Frames stream through, and reading them is not timed."""
    samples = sequence.samples(contender.settings)
    first = next(samples, None)
    if not (first and first.truth):
        raise SourceError(f"{sequence.name} has no frame from which to start; check the recording")
    prepare, process = _start(contender, first.frame, first.truth)
    track, labels, seconds, worst = {}, {}, [], _WorstFrames()
    for sample in chain([first], samples):
        prepared = prepare(sample.frame)
        began = time.process_time()
        result = process(prepared)
        seconds.append(time.process_time() - began)
        track[sample.number] = Row(sample.frame.stamp, replace(result, occlusion=None))
        if sample.is_labelled and sample is not first:
            labels[sample.number] = sample.truth
            worst.offer(sample, result)
    comparison = compare(track, labels)
    return Run(contender, sequence, track, comparison, np.array(seconds[1:]), worst.stills())


def _start(
    contender: Contender, frame: DepthFrame, box: Box
) -> tuple[Callable[[DepthFrame], Any], Callable[[Any], Result]]:
    if contender.settings is None:
        peer = Peer(contender.name, frame, box)
        return peer.prepare, peer.process
    session = Session(contender.settings.with_values({"target.nearest": False}))
    session.set_target(box)
    return lambda frame: frame, session.process


class _WorstFrames:
    def __init__(self) -> None:
        self._kept: list[tuple[tuple[int, float, str], Sample, Result]] = []

    def offer(self, sample: Sample, result: Result) -> None:
        fault = _fault(result.box, sample.truth)
        near = [kept for kept in self._kept if sample.number - kept[1].number < STILL_GAP]
        if fault and all(fault > kept[0] for kept in near):
            apart = [kept for kept in self._kept if sample.number - kept[1].number >= STILL_GAP]
            ranked = sorted([*apart, (fault, sample, result)], key=lambda k: k[0], reverse=True)
            self._kept = ranked[:STILLS]

    def stills(self) -> list[Still]:
        return [Still(s.number, fault[2], _picture(s, result)) for fault, s, result in self._kept]


def _fault(box: Box | None, truth: Box | None) -> tuple[int, float, str] | None:
    """How bad a frame is, in order and in words. A box on something else is the worst."""
    if not box:
        return (1, truth.area, "no box") if truth else None
    if not truth:
        return 2, 0.0, "a box, but the target is absent"
    overlap = box.iou(truth)
    if overlap < WRONG_IOU:
        return 2, pixel_errors(box, truth)[0], "on something else"
    return int(overlap <= SUCCESS_IOU), -overlap, f"IoU {overlap:.2f}"


def _picture(sample: Sample, result: Result) -> bytes:
    scale = STILL_WIDTH / sample.frame.width
    size = STILL_WIDTH, math.ceil(sample.frame.height * scale)
    small = cv2.resize(overlay.draw(sample.frame, result), size, interpolation=cv2.INTER_AREA)
    boxes = (sample.truth, overlay.WHITE), (result.box, overlay.STATE_COLOURS[result.state])
    for box, colour in boxes:  # at the new size, where the overlay's own line is too faint
        if box:
            overlay.outline(small, Box(*(value * scale for value in box)), colour)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
