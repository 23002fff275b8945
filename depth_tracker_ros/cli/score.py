"""`depth-tracker score`: a result file against labels."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..core.errors import DepthTrackerError, SourceError
from ..evaluation.gate import Gate
from ..evaluation.labels import (
    NO_LABELS,
    check_numbering,
    find_labels,
    is_saved_run,
    read_labels,
    read_track,
)
from ..evaluation.metrics import Scores, compare, summarise
from ..evaluation.mot import span_of
from ..evaluation.packed import PackedLabels
from ..evaluation.primary import primary_only
from ..evaluation.records import UNNAMED, Label, lone_target
from ..sources.scenes import SCENES
from .options import PATH, hertz_option, scoring_options
from .terminal import note, print_facts


@click.command(short_help="Score a result against labels.")
@click.argument("result", type=PATH)
@click.argument("labels")
@scoring_options
@hertz_option("Frames a second, for a result that has no stamps.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures for a program to read.")
def score(
    result: Path, labels: str, primary: bool, rate: float | None, as_json: bool, **limits: Any
) -> None:
    """Score the CSV of `track` against full or sparse labels.

    LABELS is a frame,x,y,w,h CSV with or without ids, PTB's text file, VOT's groundtruth.txt,
    MOTChallenge's gt.txt or CVAT's zip of it, a folder that holds one of them, the name of a
    built-in scene, or the CSV of an earlier run.
    """
    file = _label_file(labels)
    span = span_of(file) if file else None
    track = read_track(result, span)
    truth = read_labels(file, max(track) + 1) if file else _scene_labels(labels)
    is_labelled = not (file and is_saved_run(file))
    if not is_labelled and not is_saved_run(result):
        raise SourceError(
            f"{file} is a tracker's result, and {result} looks like labels; "
            "give the files in the other order"
        )
    if not span:
        check_numbering(truth, max(track) + 1)
    elif max(track) >= span.total:
        raise SourceError(
            f"{file} is of a recording of {span.total} frames, and {result} goes up to frame "
            f"{max(track)}; check that both belong to one recording"
        )

    pair = primary_only(track, truth) if primary else (track, truth)
    comparison = compare(*pair, period=1 / (rate or math.nan))
    scores = summarise([comparison])
    if not is_labelled:
        note(f"{file} is a saved run, so these figures measure agreement with it")
    if missing := np.isin(truth.frames, track.frames, invert=True).sum():
        note(f"{missing} of the {len(truth)} labelled frames are not in {result}, and have no box")
    if track.is_crowded and not primary and lone_target(truth) is not None:
        note("the labels are of one target, so only the track that is first on the target counts")
    if scores.strangers and math.isnan(scores.longest_stranger):
        note(f"{result} has no stamps, so a wrong box is a stranger however brief; give --rate")

    if as_json:
        figures = asdict(scores).items()
        click.echo(json.dumps({key: None if math.isnan(n) else n for key, n in figures}, indent=2))
    else:
        print_facts(_in_words(scores) | (_identities(scores) if comparison.identities else {}))
    gate = Gate(**limits)
    if gate.has_limits and (shortfalls := gate.shortfalls(comparison, is_labelled)):
        raise DepthTrackerError(f"{result} fell short against {labels}: {', '.join(shortfalls)}")


def _label_file(place: str) -> Path | None:
    """None for a scene."""
    if place in SCENES:
        return None
    path = Path(place).expanduser()
    if not (file := find_labels(path) if path.is_dir() else path):
        raise SourceError(f"{path} has no labels; {NO_LABELS}")
    return file


def _scene_labels(name: str) -> PackedLabels:
    scene = SCENES[name]
    return PackedLabels.of({n: {UNNAMED: Label(scene.label(n).box)} for n in range(len(scene))})


def _identities(scores: Scores) -> dict[str, str]:
    def share(value: float) -> str:
        return "none: no target is ever labelled" if math.isnan(value) else f"{value:.3f}"

    return {
        "MOTA": share(scores.mota),
        "IDF1": share(scores.idf1),
        "identity switches": str(scores.id_switches),
    }


def _in_words(scores: Scores) -> dict[str, str]:
    def pixels(error: float) -> str:
        return "none: no label has a box to compare" if math.isnan(error) else f"{error:.1f} px"

    def incidents(count: int, hourly: float, longest: float) -> str:
        is_timed = count and math.isfinite(longest)
        return (
            f"{count}; {hourly:.1f} an hour, the longest {longest:.2f} s"
            if is_timed
            else str(count)
        )

    recovery = f"found after {scores.recovered} of {scores.returns} returns of the target"
    if math.isfinite(scores.recovery_time):
        recovery = f"{scores.recovery_time:.2f} s; {recovery}"
    return {
        "frames scored": str(scores.frames),
        "success": f"{scores.success:.3f}",
        "wrong object": f"{scores.wrong:.3f}",
        "centre error": pixels(scores.centre_error),
        "RMS corner error": pixels(scores.corner_error),
        "precision": f"{scores.precision:.3f}",
        "recall": f"{scores.recall:.3f}",
        "F": f"{scores.f_score:.3f}",
        "time to recover": recovery if scores.returns else "none: the target never returns",
        "strangers": incidents(
            scores.strangers, scores.strangers_per_hour, scores.longest_stranger
        ),
        "losses": incidents(scores.losses, scores.losses_per_hour, scores.longest_loss),
    }
