"""The report's part on one run: its paths from above, and each loss and wrong stretch."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from html import escape

from .contenders import starts_by_itself
from .head_plot import head_plot
from .path_plot import path_plot
from .runs import Run
from .stretches import Kind, Still, Stretch
from .takes import Take

WORST_OF_A_SEQUENCE = 4  # stills, shared among the contenders, though each gets at least one


def worst_stills(runs: list[Run], keys: Mapping[str, str]) -> str:
    """`keys` has the class by which each contender's are hidden."""
    figures = "".join(
        _figure(
            run,
            still,
            f"<b>{escape(run.contender.name)}</b>, among its worst<br>"
            f"frame {still.frame}: {escape(still.verdict)}",
            keys[run.contender.name],
        )
        for run in runs
        for still in run.worst[: max(WORST_OF_A_SEQUENCE // len(runs), 1)]
    )
    return f'<div class="stills">{figures}</div>'


def run_section(run: Run, key: str, is_open: bool) -> str:
    names = _track_names(run)
    figures = "".join(
        _figure(run, stretch.still, _caption(run, number, stretch, names))
        for number, stretch in enumerate(run.stretches, 1)
    )
    return (
        f'<details class="run {key}"{" open" * is_open}>'
        f"<summary><b>{escape(run.contender.name)}</b>: {_summary(run)}</summary>"
        f"{_head(run)}"
        f'<div class="stills">{_paths(run)}{figures}</div></details>'
    )


def take_section(run: Run, key: str) -> str:
    rows = "".join(f'<div class="take">{_take(run, take)}</div>' for take in run.takes)
    title = escape(f"{run.contender.name} on {run.sequence.name}")
    return rows and f'<div class="{key}"><h4>{title}</h4>{rows}</div>'


def _take(run: Run, take: Take) -> str:
    def figure(still: Still, title: str, *more: str) -> str:
        moment = f"{run.elapsed[still.frame]:.2f} s, frame {still.frame}"
        heading = f"<b>{title}, track {escape(still.track_id)}</b>"
        return _figure(run, still, "<br>".join([heading, moment, *map(escape, more)]))

    before = figure(take.before, "Last seen") if take.before else ""
    after = figure(take.after, "Soon after") if take.after else ""
    return (
        before + figure(take.still, take.event.kind.value.capitalize(), take.event.details) + after
    )


def _track_names(run: Run) -> dict[str, str]:
    """By id. A lone track needs none."""
    ids = {result.track_id for row in run.track.values() for result in row.results} - {""}
    owners = run.comparison.owners() if run.comparison else {}
    names = {each: f"track {each}" + f" ({owners.get(each)})" * (each in owners) for each in ids}
    return names if len(names) > 1 else {}


def _summary(run: Run) -> str:
    counts = Counter(stretch.kind for stretch in run.stretches)
    lost, wrong = counts[Kind.LOST], counts[Kind.WRONG]
    is_automatic = starts_by_itself(run.contender.settings)
    facts = [
        "starts as its settings say" if is_automatic else "is given its first box",
        f"{lost} lost stretch{'es' * (lost != 1)}",
        f"{wrong} wrong stretch{'es' * (wrong != 1)}" if run.comparison else "no labels",
    ]
    if not run.has_started:
        facts[:2] = ["never starts"]
    if run.comparison and not run.is_labelled:
        facts.append("the baseline's run stands for labels")
    return "; ".join(facts)


def _head(run: Run) -> str:
    plot = head_plot(run)
    return plot and f'<div class="plot">{plot}</div>'


def _paths(run: Run) -> str:
    if not (run.contender.settings and (run.has_started or run.paths.in_world)):
        return ""
    if not (run.paths.in_world or run.paths.targets()):
        return "<p>No paths: they need a calibration, such as --intrinsics.</p>"
    frame = "in the world frame" if run.paths.in_world else "relative to a camera that has no pose"
    return (
        f'<figure class="paths">{path_plot(run)}<figcaption>From above, {frame}. Arrows show where '
        "the camera looks. A path starts at its dot, and is dotted where it is only estimated. "
        "Numbers mark where each stretch begins.</figcaption></figure>"
    )


def _caption(run: Run, number: int, stretch: Stretch, names: Mapping[str, str]) -> str:
    kind, first, last, still, labelled, in_view = stretch
    title = ", ".join(filter(None, (kind.value.capitalize(), names.get(still.track_id))))
    span = f"{run.elapsed[first]:.2f} s, frame {first}"
    if last > first:
        span = f"{run.elapsed[first]:.2f}–{run.elapsed[last]:.2f} s, frames {first}–{last}"
    lines = [
        span + " (the end)" * (last == next(reversed(run.elapsed))),
        still.verdict if kind is Kind.WRONG else f"Tracker: {still.verdict}",
        f"Labels: in view in {in_view} of {labelled} frames" * bool(labelled),
    ]
    heading = f'<b class="{kind.name.lower()}">{number}. {escape(title)}</b>'
    return "<br>".join([heading, *map(escape, filter(None, lines))])


def _figure(run: Run, still: Still, caption: str, key: str = "") -> str:
    image = ""
    if jpeg := run.pictures.get(still):
        source = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
        image = f'<img alt="frame {still.frame}" title="frame {still.frame}" src="{source}">'
    return f'<figure class="{key}" tabindex="0">{image}<figcaption>{caption}</figcaption></figure>'
