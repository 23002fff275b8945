"""A frame's results as rows of the CSV file."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ..core.events import TrackEvent
from ..core.head import Head
from ..core.result import Estimate, Result, State, of_targets

ESTIMATE = ("world_x", "world_y", "world_z", "vel_x", "vel_y", "vel_z", "unseen", "world_frame")
HEAD = ("yaw", "pitch", "roll", "attention", "away_for", "away_in_30s", "nods_in_60s", "warnings")
COLUMNS = (
    *("frame", "stamp", "state", "x", "y", "w", "h", "confidence", "eta"),
    *("pos_x", "pos_y", "pos_z", "track_id", "size_x", "size_y", "size_z", "reason"),
    *ESTIMATE,
    *HEAD,
)
EVENT_COLUMNS = ("frame", "stamp", *TrackEvent._fields)


def result_rows(
    index: int, stamp: float, results: Sequence[Result], world_frame: str
) -> list[list[str]]:
    """A row for each target, or one idle row. A cell with no value is empty."""
    return [
        [
            str(index),
            f"{stamp:.6f}",
            *_measured(result),
            *_estimated(result.estimate, world_frame),
            *_head(result.head),
        ]
        for result in of_targets(results) or [Result(State.IDLE)]
    ]


def event_row(index: int, stamp: float, event: TrackEvent) -> list[str]:
    figures = (
        event.unseen,
        None if math.isnan(event.distance) else event.distance,
        event.probability,
    )
    words = event.track_id, event.kind.value, event.reason
    return [str(index), f"{stamp:.6f}", *words, *_cells(figures, decimals=3)]


def as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return "'" * name.lstrip().startswith(tuple("=+-@")) + name


def _measured(result: Result) -> list[str]:
    return [
        result.state.value,
        *_cells(result.box or [None] * 4, decimals=2),
        *_cells([result.confidence, result.eta], decimals=3),
        *_cells(result.position or [None] * 3, decimals=4),
        result.track_id,
        *_cells(result.size or [None] * 3, decimals=4),
        result.reason,
    ]


def _estimated(estimate: Estimate | None, world_frame: str) -> list[str]:
    if estimate is None:
        return [""] * len(ESTIMATE)
    return [
        *_cells([*estimate.position, *estimate.velocity], decimals=4),
        *_cells([estimate.unseen], decimals=3),
        as_text(world_frame.lstrip("/")) if estimate.in_world else "",
    ]


def _head(head: Head | None) -> list[str]:
    if head is None:
        return [""] * len(HEAD)
    return [
        *_cells([head.yaw, head.pitch, head.roll], decimals=4),
        head.attention.value,
        *_cells([head.away_for, head.away_in_30s], decimals=3),
        str(head.nods_in_60s),
        " ".join(head.warnings),
    ]


def _cells(values: Iterable[float | None], decimals: int) -> list[str]:
    """A value that rounds to zero has no sign."""
    form, tiny = f".{decimals}f", 10**-decimals / 2
    return ["" if n is None else format(0 if abs(n) < tiny else n, form) for n in values]
