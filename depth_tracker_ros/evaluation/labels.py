"""Label files, and the result files that are scored against them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from ..core.result import Result, State
from ..sources.lists import POSE_LIST, holds_poses
from ..sources.ptb import LABELS
from ..sources.tables import Line, find_file, trimmed
from .metrics import Labels, Row, Track
from .sheets import NO_BOX, Numbers, Sheet


def find_labels(folder: Path) -> Path | None:
    """A sequence's label file: PTB's own, else the CSV, else VOT's, whose name poses share."""
    path = find_file(folder, f"{folder.resolve().name.lower()}.txt", LABELS, POSE_LIST)
    return None if path and path.name.lower() == POSE_LIST and holds_poses(path) else path


def read_labels(path: Path) -> Labels:
    """A box, or None for an absent target, for each frame that is labelled."""
    if path.name.lower() == POSE_LIST and holds_poses(path):
        raise SourceError(f"{path} holds the camera's poses, not labels; add labels.csv")
    sheet = Sheet(path)
    if {"state", "confidence"} <= set(sheet.columns):
        raise sheet.error("it is a tracker's result, not labels; give the files in the other order")
    labels = _read_table(sheet) if sheet.columns else _read_list(sheet)
    if not labels:
        raise sheet.error("it has no rows below its header; add a row for each labelled frame")
    return labels


def read_track(path: Path) -> Track:
    """The CSV of `depth-tracker track`. Another tracker's needs only frame, x, y, w and h."""
    sheet = Sheet(path)

    def numbers(line: int, state: str, stamp: str, confidence: str, *box: str) -> Numbers:
        is_idle = state.lower() == State.IDLE
        figures = sheet.number(stamp, line), sheet.number(confidence, line)
        return is_idle, *figures, *sheet.box(box, line)

    records = sheet.records("state", "stamp", "confidence", *"xywh")
    rows = ((line, frame, numbers(line, *cells)) for line, frame, cells in records)
    if not sheet.columns or not (track := sheet.by_frame(rows, _row)):
        raise sheet.error(
            "it is not a result; give the CSV of depth-tracker track, then the labels"
        )
    return track


def check_numbering(labels: Labels, frames: int) -> None:
    """Refuse labels that end one past the last frame: all would be a frame late."""
    if min(labels) > 0 and max(labels) == frames:
        raise SourceError(
            f"the labels end at frame {frames} and the last frame is {frames - 1}, so they seem to "
            "count from 1; count frames from 0"
        )


def _box(x: float, y: float, w: float, h: float) -> Box | None:
    return None if math.isnan(x) else Box(x, y, w, h)


def _row(is_idle: float, stamp: float, confidence: float, *numbers: float) -> Row:
    box = _box(*numbers)
    state = State.TRACKING if box else State.IDLE if is_idle else State.LOST
    return Row(stamp, Result(state, box, None, 1.0 if math.isnan(confidence) else confidence))


def _read_table(sheet: Sheet) -> Labels:
    rows = ((line, frame, sheet.box(cells, line)) for line, frame, cells in sheet.records(*"xywh"))
    return sheet.by_frame(rows, _box)


def _read_list(sheet: Sheet) -> Labels:
    """With no header, each line is the next frame and holds one of VOT's regions."""
    widths = np.fromiter((len(trimmed(cells)) for _, cells in sheet), np.int32)
    if (widths == 5).any():
        return _read_five_columns(sheet)
    widths = np.trim_zeros(widths, "b")  # what a spreadsheet leaves below the data
    lines = zip(range(len(widths)), sheet, strict=False)
    rows = ((line, frame, _region(sheet, trimmed(cells), line)) for frame, (line, cells) in lines)
    labels = sheet.by_frame(rows, _box)
    if len(widths) > 2 and widths[0] > 4 and _starts_with_frames(sheet):
        raise sheet.error("its first column counts frames; name the columns, as in frame,x,y,w,h")
    return labels


def _region(sheet: Sheet, cells: list[str], line: int) -> Numbers:
    if "".join(cells).lower() in ("", "0", "nan"):
        return NO_BOX
    if len(cells) < 4 or len(cells) % 2:
        raise sheet.error(f"{len(cells)} values are not a box; give x,y,w,h or a polygon", line)
    return sheet.box(cells, line)


def _read_five_columns(sheet: Sheet) -> Labels:
    """PTB's x,y,w,h,n, whose n counts the lines but stalls while the target is absent."""
    leads = _column(  # of n over the frame
        sheet.number(cells[4], line) - frame
        for frame, (line, cells) in enumerate(_filled(sheet))
        if len(cells) == 5 and not math.isnan(sheet.number(cells[0], line))
    )
    if leads.size and np.median(np.abs(np.diff(leads, prepend=1))) == 0:
        if short := next((line for line, cells in _filled(sheet) if len(cells) < 4), None):
            raise sheet.error("it is cut short; give x,y,w,h,n", short)
        lines = enumerate(_filled(sheet))
        rows = ((line, frame, sheet.box(cells[:4], line)) for frame, (line, cells) in lines)
        return sheet.by_frame(rows, _box)
    if _starts_with_frames(sheet):
        sheet.columns = ["frame", *"xywh"]
        return _read_table(sheet)
    raise sheet.error(
        "it has five columns, and neither the first counts from 0 nor the last from 1; "
        "name them in a first line, such as frame,x,y,w,h"
    )


def _starts_with_frames(sheet: Sheet) -> bool:
    first = _column(sheet.number(cells[0], line) for line, cells in _filled(sheet))
    return first[0] == 0 and bool((np.diff(first) >= 1).all())


def _filled(sheet: Sheet) -> Iterator[Line]:
    return ((line, trimmed(cells)) for line, cells in sheet if any(cells))


def _column(numbers: Iterable[float]) -> np.ndarray:
    return np.fromiter(numbers, float)
