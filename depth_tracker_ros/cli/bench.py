"""`depth-tracker bench`: methods and settings over labelled sequences."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import click

from ..core.errors import DepthTrackerError, SourceError
from ..evaluation import peers
from ..evaluation.benchmark import Benchmark
from ..evaluation.contenders import Contender, combine
from ..evaluation.results import REPORT, write_results
from ..evaluation.sequences import Sequence, find_sequences
from ..evaluation.tables import ACCURACY, SPEED, Outcomes, Table
from ..pipeline.methods import METHODS
from ..sources.scenes import SCENES
from .options import (
    PATH,
    config_option,
    force_option,
    parse_assignments,
    preset_option,
    rate_option,
    scale_option,
    set_option,
    stored_settings,
    topic_option,
)
from .outputs import Outputs
from .terminal import note, progress

Texts = tuple[str, ...]


@click.command(short_help="Compare trackers on labelled sequences.")
@click.argument("folders", nargs=-1)
@click.option("--method", metavar="NAMES", multiple=True, help="Trackers, with commas, or all.")
@click.option("--recovery", metavar="NAMES", multiple=True, help="Any of window, tld and none.")
@click.option("--seed", metavar="NUMBERS", multiple=True, help="Seeds, with commas.")
@preset_option
@config_option
@set_option
@click.option(
    "--variant",
    metavar="NAME=VALUE,...",
    multiple=True,
    help="Also run with these settings changed. Repeat it for a sweep or an ablation.",
)
@click.option("--no-peers", is_flag=True, help="Leave out OpenCV's CSRT and KCF.")
@click.option("--mirror", is_flag=True, help="Also run each sequence mirrored.")
@click.option(
    "--shift",
    type=click.IntRange(0, 100),
    default=0,
    metavar="PX",
    help="Also start from the first box moved this far, in two opposite directions.",
)
@topic_option
@scale_option
@rate_option
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Runs at once; by default, cores."
)
@click.option(
    "--out", type=PATH, default="out/bench", metavar="FOLDER", help="By default, out/bench."
)
@force_option
def bench(folders: Texts, jobs: int | None, out: Path, force: bool, **options: Any) -> None:
    """Compare trackers on labelled sequences, and write tables and an HTML report.

    Each of FOLDERS is a sequence, a folder of sequences or a built-in scene. With none, all the
    built-in scenes are run.
    """
    contenders, sequences = _contenders(**options), _sequences(folders, **options)
    inputs = [Path(place) for place in (options["config"], *(s.place for s in sequences)) if place]
    # Trackers take turns, so that a machine whose speed drifts treats them alike.
    pairs = [(contender, sequence) for sequence, contender in product(sequences, contenders)]
    with Outputs(inputs, force) as outputs, Benchmark(jobs or _cores()) as benchmark:
        folder = outputs.add_folder(out, "bench")
        with progress(benchmark.run(pairs), len(pairs), "running") as finished:
            outcomes = Outcomes.sort(contenders, sequences, finished)
        if outcomes.runs:
            write_results(folder, outcomes, shlex.join(["depth-tracker", *sys.argv[1:]]))
        else:
            raise DepthTrackerError(f"every run failed; the first: {outcomes.failures[0].cause}")
    _print_tables(outcomes)
    click.echo(f"wrote {out / REPORT}, with the tables, tracks and settings beside it")
    if failures := outcomes.failures:
        for text in dict.fromkeys(f"{f.sequence.name} failed: {f.cause}" for f in failures):
            note(text)
        raise DepthTrackerError(f"{len(failures)} of {len(pairs)} runs failed; the rest are kept")


def _contenders(
    assignments: Texts, variant: Texts, no_peers: bool, **options: Any
) -> list[Contender]:
    base = stored_settings(options["preset"], options["config"])
    choices = {name: _listed(options[name]) for name in ("method", "recovery", "seed")}
    if "all" in choices["method"]:
        choices["method"] = list(METHODS)
    # A comma starts the next setting only before a name, since a value may be a list of numbers.
    variants = [parse_assignments(re.split(r"[,\s]+(?=[\w.]+\s*:?=)", text)) for text in variant]
    contenders = combine(
        base.with_values(parse_assignments(assignments)),
        {name: values for name, values in choices.items() if values},
        variants,
    )
    if no_peers:
        return contenders
    if not peers.installed_peers():
        note(peers.MISSING)
    return contenders + [Contender(name) for name in peers.installed_peers()]


def _listed(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in text.lower().replace(",", " ").split()]


def _sequences(folders: Texts, mirror: bool, shift: int, **options: Any) -> list[Sequence]:
    places = []
    for folder in folders or SCENES:
        labelled, unlabelled = find_sequences(folder)
        places += labelled
        if unlabelled:
            note(f"left out for having no labels: {', '.join(path.name for path in unlabelled)}")
    reading = {name: options[name] for name in ("topic", "scale", "rate")}
    changes = product(dict.fromkeys((False, mirror)), dict.fromkeys((0, shift, -shift)))
    sequences = [Sequence(place, reading, *change) for place, change in product(places, changes)]
    name, count = Counter(sequence.name for sequence in sequences).most_common(1)[0]
    if count > 1:
        raise SourceError(f"{count} sequences are named {name}; give each once, under its own name")
    return sequences


def _cores() -> int:
    """Those that this process may use, which in a container can be far fewer than exist."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _print_tables(outcomes: Outcomes) -> None:
    ours = [contender for contender in outcomes.contenders if contender.settings]
    if len(ours) == 1 and len(outcomes.sequences) > 1:
        _print_table(outcomes.details(ours[0], ACCURACY))
    _print_table(outcomes.summary(ACCURACY))
    _print_table(outcomes.summary(SPEED))


def _print_table(table: Table) -> None:
    """Plain columns, which are never cut to fit the terminal."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        click.echo("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    click.echo()
