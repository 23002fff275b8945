"""Label files, and the result files that are scored against them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..core.errors import SourceError
from ..core.result import State
from ..sources.lists import POSE_LIST, holds_poses
from ..sources.ptb import LABELS
from ..sources.tables import MAX_LINES, Line, find_file, trimmed
from . import mot
from .packed import NO_BOX, Numbers, PackedLabels, PackedTrack, Record, distinct
from .records import UNNAMED, Labels
from .sheets import Sheet

LABEL_FILES = (LABELS, POSE_LIST, "people.csv")
NO_LABELS = "add labels.csv, groundtruth.txt, PTB's NAME.txt or an export as MOT"
DISTRACTORS = (2, 7, 8, 12)  # MOTChallenge's classes: a rider, a sitter, a likeness, a reflection


def find_labels(place: Path) -> Path | None:
    """The labels in a recording's folder, or beside a bag that is one file."""
    if place.is_dir():
        found = own_labels(place)
        others = [path for path in sorted(place.iterdir()) if not path.name.startswith(".")]
    else:
        others = named_after(place)
        found = [path for path in others if path.name.lower().endswith(LABELS)]
    exports = (path for path in others if not path.is_dir() or mot.is_export(path))
    found = [*dict.fromkeys([*found, *filter(None, map(mot.truth_in, exports))])]
    # An export's unpacked twin is no rival, but an older version of it is.
    if len(found) > 1 and len({*map(_content, found)}) > 1:
        raise SourceError(f"{found[0]} and {found[1]} both hold labels; move one of them away")
    return next(iter(found), None)


def own_labels(folder: Path) -> list[Path]:
    """Those that the folder's layout has a place for."""
    paths = (find_file(folder, n) for n in (f"{folder.resolve().name.lower()}.txt", *LABEL_FILES))
    table = next((path for path in paths if path and not _holds_poses(path)), None)
    return [path for path in (table, mot.truth_in(folder)) if path]


def named_after(bag: Path) -> list[Path]:
    """For walk.mcap: walk.labels.csv, and an export named walk or walk.labels, zipped or not."""
    stems = {bag.stem.lower(), Path(bag.name.lower().removesuffix(".zstd")).stem}
    ends = f".{LABELS}", ".zip", ".labels.zip", "", ".labels"
    names = {stem + end for stem in stems for end in ends}
    paths = (path for path in sorted(bag.parent.iterdir()) if path.name.lower() in names)
    return [path for path in paths if not path.is_dir() or mot.is_export(path)]


def is_saved_run(path: Path) -> bool:
    with _opened(path) as sheet:
        return _is_saved_run(sheet)


def read_labels(path: Path, length: int = 0) -> PackedLabels:
    """The labelled frames of a recording that has at least `length`. A saved run's boxes count too.

    MOTChallenge's layout labels every frame of its sequence: no row means that nobody is in view.
    """
    if _holds_poses(path):
        raise SourceError(f"{path} holds the camera's poses, not labels; add labels.csv")
    with _opened(path) as sheet:
        labels = _read_table(sheet) if sheet.columns else _read_list(sheet)
    if not labels:
        raise sheet.error("it has no rows below its header; add a row for each labelled frame")
    if not sheet.is_mot:
        return labels
    end = max(labels) + 1
    frames = span.frames if (span := mot.span_of(path)) else range(max(end, length))
    if len(frames) > MAX_LINES:
        raise sheet.error(f"it spans over {MAX_LINES // 10**6} million frames; split it")
    if end > len(frames):
        raise sheet.error(
            f"it has a box on picture {end}, and its sequence has {len(frames)}; "
            "check that it is the export of these pictures"
        )
    return PackedLabels(labels.columns.shifted(frames.start), np.arange(frames.start, frames.stop))


def read_track(path: Path, span: mot.Span | None = None) -> PackedTrack:
    """The CSV of `depth-tracker track`. Another tracker's needs only frame, x, y, w, h and ids.

    One in MOTChallenge's layout is taken to be of the labels' `span`, if it fits into that.
    """
    with _opened(path) as sheet:
        if not sheet.columns or not (track := PackedTrack(sheet.by_frame(_results(sheet)))):
            raise sheet.error(
                "it is not a result; give the CSV of depth-tracker track, then the labels"
            )
    if sheet.is_mot and (span := mot.span_of(path) or span) and max(track) < len(span.frames):
        return PackedTrack(track.columns.shifted(span.first))
    return track


def check_belonging(path: Path, labels: Labels, frames: int) -> None:
    """Refuse the labels in `path` unless they can be those of a recording of so many frames."""
    check_numbering(labels, frames)
    span, last = mot.span_of(path), max(labels)
    if last >= frames or (span and span.total != frames):
        stated = f"is of a recording of {span.total} frames" if span else f"goes up to frame {last}"
        raise SourceError(
            f"{path} {stated}, and this recording has {frames}; "
            "check that the labels belong to it, and that it is whole"
        )


def check_numbering(labels: Labels, frames: int) -> None:
    """Refuse labels that end one past the last frame: all would be a frame late."""
    if min(labels) > 0 and max(labels) == frames:
        raise SourceError(
            f"the labels end at frame {frames} and the last frame is {frames - 1}, so they seem to "
            "count from 1; count frames from 0"
        )


@contextmanager
def _opened(path: Path) -> Iterator[Sheet]:
    with mot.unzipped(path) as file:
        if not file.stat().st_size and file.name.lower() == mot.TRUTH:
            raise SourceError(f"{path} has no boxes; draw or upload some, save, and export again")
        yield Sheet(file, origin=path)


def _content(path: Path) -> bytes:
    with mot.unzipped(path) as file:
        return file.read_bytes()


def _holds_poses(path: Path) -> bool:
    """VOT's labels and TUM's poses go by one name."""
    return path.name.lower() == POSE_LIST and holds_poses(path)


def _is_saved_run(sheet: Sheet) -> bool:
    return {"state", "confidence"} <= set(sheet.columns)


def _results(sheet: Sheet) -> Iterator[tuple[int, Record]]:
    for line, frame, name, cells in sheet.records(*"xywh", "stamp", "confidence", "state"):
        stamp, confidence = sheet.number(cells[4], line), sheet.number(cells[5], line)
        confidence = 1.0 if math.isnan(confidence) else confidence
        is_idle = cells[6].lower() == State.IDLE
        yield line, (frame, name, (*sheet.box(cells[:4], line), stamp, confidence, is_idle))


def _labels(sheet: Sheet) -> Iterator[tuple[int, Record]]:
    for line, frame, name, cells in sheet.records(*"xywh", "scored", "class"):
        box = sheet.box(cells[:4], line)
        if sheet.id_column is not None and not name and box is not NO_BOX:
            raise sheet.error("its box has no id; fill in whose it is", line)
        is_scored = sheet.flag(cells[4], line)
        is_distractor = (
            sheet.is_mot and not is_scored and sheet.number(cells[5], line) in DISTRACTORS
        )
        yield line, (frame, name, (*box, is_scored, is_distractor))


def _read_table(sheet: Sheet) -> PackedLabels:
    columns = sheet.by_frame(_labels(sheet))
    if sheet.id_column is None:
        return PackedLabels(columns)
    if _is_saved_run(sheet) and len({*columns.ids} - {UNNAMED}) == 1:
        lasts = columns.only(np.diff(columns.frame, append=-1) != 0)
        return PackedLabels(lasts._replace(id_index=np.zeros_like(lasts.id_index), ids=[UNNAMED]))
    # A row with no id only says that its frame is labelled.
    return PackedLabels(columns.only(~columns.is_of(UNNAMED)), distinct(columns.frame))


def _read_list(sheet: Sheet) -> PackedLabels:
    """With no header, each line is the next frame and holds one of VOT's regions."""
    widths = np.fromiter((len(trimmed(cells)) for _, cells in sheet), np.int32)
    if (widths == 5).any():
        return _read_five_columns(sheet)
    widths = np.trim_zeros(widths, "b")  # what a spreadsheet leaves below the data
    lines = zip(range(len(widths)), sheet, strict=False)
    if len(widths) > 2 and widths[0] > 4 and _lists_frames_and_ids(sheet):
        raise sheet.error(
            "its first column counts frames; name the columns, as in frame,id,x,y,w,h"
        )
    regions = ((line, _region(sheet, trimmed(cells), line)) for _, (line, cells) in lines)
    return _one_a_line(sheet, regions)


def _one_a_line(sheet: Sheet, boxes: Iterable[tuple[int, Numbers]]) -> PackedLabels:
    rows = ((line, (frame, UNNAMED, box)) for frame, (line, box) in enumerate(boxes))
    return PackedLabels(sheet.by_frame(rows))


def _region(sheet: Sheet, cells: list[str], line: int) -> Numbers:
    if "".join(cells).lower() in ("", "0", "nan"):
        return NO_BOX
    if len(cells) != 4 and (len(cells) < 8 or len(cells) % 2):  # six are a frame, id and box
        raise sheet.error(
            f"{len(cells)} values are not a box; give x,y,w,h or a polygon, "
            "or name the columns, as in frame,id,x,y,w,h",
            line,
        )
    return sheet.box(cells, line)


def _read_five_columns(sheet: Sheet) -> PackedLabels:
    """PTB's x,y,w,h,n, whose n counts the lines but stalls while the target is absent."""
    leads = _column(  # of n over the frame
        sheet.number(cells[4], line) - frame
        for frame, (line, cells) in enumerate(_filled(sheet))
        if len(cells) == 5 and not math.isnan(sheet.number(cells[0], line))
    )
    if leads.size and np.median(np.abs(np.diff(leads, prepend=1))) == 0:
        if short := next((line for line, cells in _filled(sheet) if len(cells) < 4), None):
            raise sheet.error("it is cut short; give x,y,w,h,n", short)
        boxes = ((line, sheet.box(cells[:4], line)) for line, cells in _filled(sheet))
        return _one_a_line(sheet, boxes)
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


def _lists_frames_and_ids(sheet: Sheet) -> bool:
    """Not polygons: the first column counts, or the seventh is MOTChallenge's flag."""
    first = _column(sheet.number(cells[0], line) for line, cells in _filled(sheet))
    if first.max() <= 1 or (first != first.round()).any():
        return False
    counts = first[0] <= 1 and bool((np.diff(first) >= 0).all())
    return counts or all(cells[6:7] in (["0"], ["1"]) for _, cells in _filled(sheet))


def _filled(sheet: Sheet) -> Iterator[Line]:
    return ((line, trimmed(cells)) for line, cells in sheet if any(cells))


def _column(numbers: Iterable[float]) -> np.ndarray:
    return np.fromiter(numbers, float)
