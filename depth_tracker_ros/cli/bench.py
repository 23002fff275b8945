"""`depth-tracker bench`: methods and settings over labelled sequences."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any

import click

from ..core.errors import DepthTrackerError, SourceError
from ..evaluation import peers
from ..evaluation.baseline import Baseline
from ..evaluation.benchmark import Benchmark
from ..evaluation.contenders import Contender, combine, starts_by_itself
from ..evaluation.discovery import Found, find_sequences
from ..evaluation.gate import MAX_FALL, Gate, Verdict
from ..evaluation.results import REPORT, write_results
from ..evaluation.runs import Job
from ..evaluation.sequences import Sequence
from ..evaluation.tables import INCIDENTS, SPEED, Outcomes, Table
from ..pipeline.methods import METHODS
from ..sources.scenes import SCENES
from .options import (
    PATH,
    config_option,
    force_option,
    given,
    parse_assignments,
    preset_option,
    reading_options,
    scoring_options,
    set_option,
    share_option,
    stored_settings,
    take_reading,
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
@scoring_options
@click.option(
    "--baseline",
    type=PATH,
    metavar="FOLDER",
    help="Fail if a sequence does worse than in this earlier --out folder.",
)
@share_option("--max-fall", f"How much worse than the baseline; by default {MAX_FALL}.")
@reading_options
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Runs at once; by default, cores."
)
@click.option(
    "--out", type=PATH, default="out/bench", metavar="FOLDER", help="By default, out/bench."
)
@force_option
def bench(folders: Texts, jobs: int | None, out: Path, force: bool, **options: Any) -> None:
    """Compare trackers on sequences, and write tables and an HTML report.

    Each of FOLDERS is a sequence, a folder with sequences at any depth, a bag or a built-in scene.
    With none, all the built-in scenes are run. The tracker starts as --preset or --config say, or
    else from the first label. A recording with no labels is held to its run in --baseline.
    """
    if options["max_fall"] is not None and not options["baseline"]:
        raise click.UsageError("--max-fall needs a --baseline.")
    gate = Gate(**given({limit.name: options[limit.name] for limit in fields(Gate)}))
    baseline = Baseline(earlier) if (earlier := options.pop("baseline")) else None
    contenders = _contenders(**options)
    is_gated = gate.has_limits or bool(baseline)
    found = [each for folder in folders or SCENES for each in find_sequences(folder)]
    runs_all = is_gated or any(starts_by_itself(contender.settings) for contender in contenders)
    sequences = _sequences(found if runs_all else _labelled(found), **options)
    gone = baseline.sequence_names - {each.name for each in sequences} if baseline else set()
    work = _jobs(contenders, sequences, baseline)
    contenders = [c for c in contenders if any(job.contender is c for job in work)]
    places = options["config"], earlier, *(sequence.place for sequence in sequences)
    inputs = [Path(place).expanduser() for place in places if place]
    with Outputs(inputs, force) as outputs, Benchmark(jobs or _cores()) as benchmark:
        folder = outputs.add_folder(out, "bench")
        with progress(benchmark.run(work), len(work), "running") as finished:
            outcomes = Outcomes.sort(contenders, sequences, finished)
        if not outcomes.runs:
            names = ", ".join(dict.fromkeys(each.sequence.name for each in outcomes.failures))
            cause = outcomes.failures[0].cause
            raise DepthTrackerError(f"every run failed ({names}); the first: {cause}")
        verdict = gate.judge(outcomes, sorted(gone)) if is_gated else None
        write_results(folder, outcomes, verdict, shlex.join(["depth-tracker", *sys.argv[1:]]))
    _print_tables(outcomes)
    click.echo(f"wrote {out / REPORT}, with the tables, tracks and settings beside it")
    _conclude(outcomes, verdict)


def _conclude(outcomes: Outcomes, verdict: Verdict | None) -> None:
    """Raises if the exit status is to be a failure's."""
    faults = []
    skips = {run.sequence.name: skipped for run in outcomes.runs if (skipped := run.skipped)}
    for name, skipped in skips.items():
        first = min(skipped)
        note(f"{name}, frame {first}: {skipped[first]} ({len(skipped)} in all, scored as no box)")
    unscored = dict.fromkeys(run.sequence.name for run in outcomes.runs if not run.comparison)
    if unscored and not verdict:
        note(
            f"no labels to score {', '.join(unscored)}; "
            "look for swaps in the report before you keep this as a --baseline"
        )
    if idle := dict.fromkeys(run.sequence.name for run in outcomes.runs if not run.has_started):
        note(f"no track started on {', '.join(idle)}; the report says why")
    if failures := outcomes.failures:
        for text in dict.fromkeys(f"{f.sequence.name} failed: {f.cause}" for f in failures):
            note(text)
        total = len(failures) + len(outcomes.runs)
        faults.append(f"{len(failures)} of {total} runs failed; the rest are kept")
    if verdict and verdict.has_passed:
        click.echo(verdict)
    elif verdict and (verdict.causes or not failures):
        faults.append(". ".join([str(verdict), *verdict.causes]))
    if faults:
        raise DepthTrackerError(". ".join(faults))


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


def _labelled(found: list[Found]) -> list[Found]:
    """Beside labelled recordings, nothing could start on the others."""
    names = {each: Sequence(each.place, site=each.site) for each in found}
    if not (labelled := [each for each in found if names[each].has_labels]):
        return found
    if left_out := [names[each].name for each in found if each not in labelled]:
        note(f"left out for having no labels: {', '.join(left_out)}")
    return labelled


def _sequences(found: list[Found], mirror: bool, shift: int, **options: Any) -> list[Sequence]:
    reading = take_reading(options)
    changes = product(dict.fromkeys((False, mirror)), dict.fromkeys((0, shift, -shift)))
    sequences = [
        Sequence(place, reading, is_mirrored, pixels, site, options["primary"])
        for (place, site), (is_mirrored, pixels) in product(found, changes)
    ]
    name, count = Counter(sequence.name for sequence in sequences).most_common(1)[0]
    if count > 1:
        raise SourceError(f"{count} sequences are named {name}; give each once, under its own name")
    return sequences


def _jobs(
    contenders: list[Contender], sequences: list[Sequence], baseline: Baseline | None
) -> list[Job]:
    """Trackers take turns, so that a machine whose speed drifts treats them alike."""
    jobs = [
        Job(contender, sequence, baseline.saved_run(contender, sequence) if baseline else None)
        for sequence, contender in product(sequences, contenders)
        if contender.settings or sequence.has_labels
    ]
    if baseline and not any(job.saved_run for job in jobs):
        raise SourceError(
            f"{baseline.folder} has none of these sequences; give --baseline an earlier run on them"
        )
    return jobs


def _cores() -> int:
    """Those that this process may use, which in a container can be far fewer than exist."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _print_tables(outcomes: Outcomes) -> None:
    ours = [contender for contender in outcomes.contenders if contender.settings]
    for columns in (outcomes.accuracy_columns, INCIDENTS) if outcomes.accuracy_columns else ():
        if len(ours) == 1 and len(outcomes.sequences) > 1:
            _print_table(outcomes.details(ours[0], columns))
        _print_table(outcomes.summary(columns))
    _print_table(outcomes.summary(SPEED))


def _print_table(table: Table) -> None:
    """Plain columns, which are never cut to fit the terminal."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        click.echo("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    click.echo()
