"""One tracker on one sequence: its track, its time for each frame, and where it failed."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from ..core.result import Result
from ..pipeline.session import SKIPPED
from .contenders import Contender, starts_by_itself
from .drivers import driver_for
from .labels import read_labels, read_track
from .metrics import Comparison, compare
from .paths import Paths
from .primary import primary_only
from .records import Labels, Row, Track
from .sequences import Sequence
from .stills import draw_stills, illustrated, worst_frames
from .stretches import Still, Stretch, find_stretches
from .takes import Take, find_takes


class Job(NamedTuple):
    contender: Contender
    sequence: Sequence
    saved_run: Path | None = None  # a baseline's, which is the reference if there are no labels


@dataclass(frozen=True, eq=False)
class Run:
    contender: Contender
    sequence: Sequence
    track: Track = field(repr=False)
    comparison: Comparison | None  # None with neither labels nor a reference
    baseline: Comparison | None  # the saved run against the same labels
    is_labelled: bool
    seconds: np.ndarray  # of processor time, for each frame after the first
    elapsed: dict[int, float] = field(repr=False)  # s into the recording, by frame
    paths: Paths
    stretches: list[Stretch]
    takes: list[Take]  # only where there are no labels
    worst: list[Still]  # the worst first
    pictures: dict[Still, bytes] = field(repr=False)  # JPEG

    @property
    def has_started(self) -> bool:
        return _has_box(self.track)

    @property
    def skipped(self) -> dict[int, str]:
        return _skipped(self.track)


@dataclass(frozen=True)
class Failure:
    contender: Contender
    sequence: Sequence
    cause: str


def run(contender: Contender, sequence: Sequence, saved_run: Path | None = None) -> Run:
    """Frames stream through, and reading them is not timed."""
    is_labelled = sequence.has_labels
    saved = read_track(saved_run) if saved_run else None
    reference = read_labels(saved_run) if saved_run and not is_labelled else None
    samples = sequence.samples(contender.settings, reference)
    if not (first := next(samples, None)):
        raise SourceError(f"{sequence.name} has no frame from which to start; check the recording")

    driver, paths = driver_for(contender, first, sequence.mirrored), Paths()
    track, labels, elapsed, seconds = {}, {}, {}, []
    for sample in chain([first], samples):
        work = driver.prepare(sample)
        began = time.process_time()
        results = work()
        seconds.append(time.process_time() - began)
        track[sample.number] = Row(sample.frame.stamp, [*map(_as_saved, results)])
        elapsed[sample.number] = sample.elapsed
        paths.add(sample.number, sample.frame, results)
        if sample.labels is not None:
            labels[sample.number] = sample.labels
    if len(skipped := _skipped(track)) == len(track):
        raise SourceError(f"every frame was {skipped[first.number]}")
    if not (_has_box(track) or starts_by_itself(contender.settings)):
        reason = track[first.number].results[0].reason
        raise SourceError(f"no track could start from the labels of {sequence.name}: {reason}")
    if saved and max(saved) != max(track):
        raise SourceError(
            f"{saved_run} ends at frame {max(saved)}, and the recording at {max(track)}; "
            "make a new baseline from this recording"
        )

    period = (sample.elapsed - first.elapsed) / max(len(track) - 1, 1) or math.nan
    scored = partial(_compare, labels=labels, period=period, primary=sequence.primary)
    comparison = scored(track) if is_labelled or reference else None
    baseline = scored(saved) if saved else None
    stretches = find_stretches(track, labels, comparison)
    worst = worst_frames(track, labels, comparison) if comparison else []
    takes: list[Take] = []
    if contender.settings and not is_labelled:
        usable = {number: time for number, time in elapsed.items() if number not in skipped}
        takes = find_takes(track, usable, contender.settings.input.timeout)
    stills = [*worst, *illustrated(stretches), *(still for take in takes for still in take.stills)]
    again = sequence.samples(contender.settings, reference, {still.frame for still in stills})
    return Run(
        contender=contender,
        sequence=sequence,
        track=track,
        comparison=comparison,
        baseline=baseline,
        is_labelled=is_labelled,
        seconds=np.array(seconds[1:]),
        elapsed=elapsed,
        paths=paths,
        stretches=stretches,
        takes=takes,
        worst=worst,
        pictures=draw_stills(stills, again, track),
    )


def _compare(track: Track, labels: Labels, period: float, primary: bool) -> Comparison:
    return compare(*primary_only(track, labels) if primary else (track, labels), period)


def _has_box(track: Track) -> bool:
    return any(result.box for row in track.values() for result in row.results)


def _skipped(track: Track) -> dict[int, str]:
    """The reason for each frame that was unusable."""
    reasons = ((number, result.reason) for number, row in track.items() for result in row.results)
    return {number: reason for number, reason in reasons if reason.startswith(SKIPPED)}


def _as_saved(result: Result) -> Result:
    """With the box as the CSV has it, so that a saved run scores exactly as it did."""
    box = result.box and Box(*(round(float(value), 2) for value in result.box))
    return replace(result, box=box, occlusion=None)
