"""`depth-tracker score`: a result file against labels."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from pathlib import Path

import click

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
from ..evaluation.metrics import Comparison, Scores, compare, summarise
from ..evaluation.packed import ByFrame
from ..evaluation.records import UNNAMED, Label, Labels, Row
from ..sources.scenes import SCENES
from .options import PATH, max_wrong_option, min_success_option
from .terminal import note, print_facts


@click.command(short_help="Score a result against labels.")
@click.argument("result", type=PATH)
@click.argument("labels")
@min_success_option
@max_wrong_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures for a program to read.")
def score(
    result: Path, labels: str, min_success: float | None, max_wrong: float | None, as_json: bool
) -> None:
    """Score the CSV of `track` against full or sparse labels.

    LABELS is a frame,x,y,w,h CSV with or without ids, PTB's text file, VOT's groundtruth.txt,
    MOTChallenge's gt.txt, a folder that holds one of them, the name of a built-in scene, or the CSV
    of an earlier run.
    """
    track, truth = read_track(result), _open_labels(labels, result)
    check_numbering(truth, max(track) + 1)
    comparison = compare(track, truth)
    _note_omissions(result, track, truth, comparison)
    scores = summarise([comparison])
    if as_json:
        figures = asdict(scores).items()
        click.echo(json.dumps({key: None if math.isnan(n) else n for key, n in figures}, indent=2))
    else:
        print_facts(_in_words(scores) | (_identities(scores) if comparison.identities else {}))
    if shortfalls := Gate(min_success, max_wrong).shortfalls(scores):
        raise DepthTrackerError(f"{result} fell short against {labels}: {', '.join(shortfalls)}")


def _open_labels(place: str, result: Path) -> Labels:
    if scene := SCENES.get(place):
        return {index: {UNNAMED: Label(scene.label(index).box)} for index in range(len(scene))}
    path = Path(place).expanduser()
    if not (file := find_labels(path) if path.is_dir() else path):
        raise SourceError(f"{path} has no labels; {NO_LABELS}")
    labels = read_labels(file)
    if is_saved_run(file):
        if not is_saved_run(result):
            raise SourceError(
                f"{file} is a tracker's result, and {result} looks like labels; "
                "give the files in the other order"
            )
        note(f"{file} is a saved run, so these figures measure agreement with it")
    return labels


def _note_omissions(
    result: Path, track: ByFrame[Row], truth: Labels, comparison: Comparison
) -> None:
    covered = range(min(track), max(track) + 1) if comparison.identities else track
    if missing := sum(frame not in covered for frame in truth):
        note(f"{missing} of the {len(truth)} labelled frames are not in {result}, and not scored")
    if not comparison.identities and track.is_crowded:
        note("the labels have no ids, so only the track that is first on the target is scored")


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
    }
