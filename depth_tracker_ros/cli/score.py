"""`depth-tracker score`: a result file against labels."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from pathlib import Path

import click

from ..core.errors import SourceError
from ..evaluation.labels import check_numbering, find_labels, read_labels, read_track
from ..evaluation.metrics import Labels, Scores, compare, summarise
from ..evaluation.sequences import NO_LABELS
from ..sources.scenes import SCENES
from .options import PATH
from .terminal import note, print_facts


@click.command(short_help="Score a result against labels.")
@click.argument("result", type=PATH)
@click.argument("labels")
@click.option("--json", "as_json", is_flag=True, help="Print the figures for a program to read.")
def score(result: Path, labels: str, as_json: bool) -> None:
    """Score the CSV of `track` against full or sparse labels.

    LABELS is a frame,x,y,w,h CSV, PTB's text file, VOT's groundtruth.txt, a folder that holds one
    of them, or the name of a built-in scene.
    """
    track, truth = read_track(result), _open_labels(labels)
    check_numbering(truth, max(track) + 1)
    scores = summarise([compare(track, truth)])
    if missing := len(truth) - sum(frame in truth for frame in track):
        note(f"{missing} of the {len(truth)} labelled frames are not in {result}, and not scored")
    if as_json:
        figures = asdict(scores).items()
        click.echo(json.dumps({key: None if math.isnan(n) else n for key, n in figures}, indent=2))
    else:
        print_facts(_in_words(scores))


def _open_labels(place: str) -> Labels:
    if scene := SCENES.get(place):
        return {index: scene.label(index).box for index in range(len(scene))}
    path = Path(place).expanduser()
    if not (file := find_labels(path) if path.is_dir() else path):
        raise SourceError(f"{path} has no labels; {NO_LABELS}")
    return read_labels(file)


def _in_words(scores: Scores) -> dict[str, str]:
    def pixels(error: float) -> str:
        return "none: the target is never labelled" if math.isnan(error) else f"{error:.1f} px"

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
