"""The TUM RGB-D benchmark's lists: `depth.txt` of images and `groundtruth.txt` of poses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import numpy as np

from ..core.rigid import quaternion_of
from ..core.transforms import Transform
from ..core.units import SECOND
from .entries import OPTICAL_FRAME, WORLD_FRAME
from .images import IMAGE_SUFFIXES, MAX_IMAGES
from .tables import MAX_TITLE_LINES, SEPARATORS, Line, Table, is_comment, trimmed

IMAGE_LIST, POSE_LIST = "depth.txt", "groundtruth.txt"
POSE_COLUMNS = ("stamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw")
MIN_PERIOD, MAX_PERIOD = 0.001, 2.5  # s between images; outside these, stamps are not seconds
MAX_STAMP = 2**32  # s
MAX_UNMEASURED = 1000  # rows of zeros or NaN with which a motion capture may begin
POSE_MARGIN = SECOND  # of poses before the first image and after the last

NUMBER = re.compile(r"[-+]?([0-9]{1,30}([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]{1,3})?|nan", re.I)
IMAGE_NAME = re.compile(r"(?![0-9]+\s).+\.[a-z][a-z0-9]{1,3}", re.I)
TIME_COLUMN = re.compile(r"time|stamp|^t$|^sec")


def read_images(path: Path, needs_stamps: bool = True) -> list[tuple[int, Path]]:
    """Each image's stamp in nanoseconds, and its file."""
    table = Table(path, MAX_IMAGES)
    header, separator, rows = _rows(table, _lists_an_image)
    images, lines = [], []
    marks: set[str] = set()  # of decimals; with both kinds, a comma may be a separator
    for line, cells in rows:
        if len(cells) == 1:  # typed with another separator than the first line
            cells = re.split(r"\s*[;,\s]\s*", cells[0], maxsplit=1)
        elif separator == " " and len(header) <= 2 and not any(map(_is_name, cells[:-1])):
            cells = [cells[0], " ".join(cells[1:])]  # a name may have spaces
        names = [cell for cell in cells if _is_name(cell)]
        times = [cell for cell in cells if NUMBER.fullmatch(cell)]
        if len(times) > 1 and len(header) == len(cells):
            times = [cell for name, cell in zip(header, cells, strict=True) if name == "stamp"]
        marks.update(mark for mark in ".," if mark in "".join(times))
        is_doubtful = len(names) != 1 or len(times) != 1 or len(marks) > 1
        if is_doubtful or (stamp := _stamp(times[0])) is None:
            raise table.error(
                f"{' '.join(cells)[:60]!r} is not a time in seconds and a file name; "
                "correct it, or start it with #",
                line,
            )
        images.append((stamp, path.parent / names[0].replace("\\", "/")))
        lines.append(line)
    if not images:
        raise table.error("it lists no images; give each line a time in seconds and a file name")
    if needs_stamps:
        _check_stamps(table, [stamp for stamp, _ in images], lines)
    return images


def _check_stamps(table: Table, stamps: list[int], lines: list[int]) -> None:
    steps = [later - earlier for earlier, later in pairwise(stamps)]
    remedy = "or give --rate to take the lines as they stand"
    if back := next((line for line, step in zip(lines[1:], steps, strict=True) if step < 0), None):
        raise table.error(f"its time is before the line above; sort the lines, {remedy}", back)
    period = median(steps) / SECOND if steps else MIN_PERIOD
    is_counter = period == 1 and stamps[0] < 10**6 * SECOND and not any(s % SECOND for s in stamps)
    if is_counter or stamps[-1] >= MAX_STAMP * SECOND or not MIN_PERIOD <= period <= MAX_PERIOD:
        raise table.error(
            f"its times start at {stamps[0] / SECOND:.12g} and are {period:g} apart, so they are "
            f"rounded or not seconds; write them in seconds with their decimals, {remedy}"
        )


def holds_poses(path: Path) -> bool:
    """Labels go by the same name. These rows are a stamp, a position and a unit quaternion."""
    header, _, rows = _rows(Table(path), _lists_a_pose)
    poses = (_pose(header, cells) for _, cells in islice(rows, MAX_UNMEASURED))
    measured = [pose.is_valid for pose in poses if pose and any(abs(q) > 0 for q in pose.rotation)]
    return sum(measured) > len(measured) / 2


def read_poses(path: Path, first: int, last: int) -> list[Transform]:
    """The optical frame's poses about the stamps from `first` to `last`, in order of time."""
    table = Table(path)
    header, _, rows = _rows(table, _lists_a_pose)
    poses = []
    for line, cells in rows:
        if (pose := _pose(header, cells)) is None:
            raise table.error(
                "it is not a time in seconds, tx ty tz and qx qy qz qw; "
                "correct it, or start it with #",
                line,
            )
        if first - POSE_MARGIN <= pose.stamp <= last + POSE_MARGIN:
            poses.append(pose)
    return sorted(poses, key=lambda pose: pose.stamp)


def write_poses(path: Path, poses: Iterable[tuple[float, np.ndarray]]) -> None:
    """From each stamp in seconds, and the optical frame's (4, 4) pose."""
    with path.open("w") as file:
        print("# timestamp", *POSE_COLUMNS[1:], file=file)
        for stamp, pose in poses:
            print(f"{stamp:.6f}", *pose[:3, 3].tolist(), *quaternion_of(pose), file=file)


def _pose(header: list[str], cells: list[str]) -> Transform | None:
    if set(POSE_COLUMNS) <= set(header) and len(cells) > max(map(header.index, POSE_COLUMNS)):
        if len(cells) > len(header):
            return None
        cells = [cells[header.index(name)] for name in POSE_COLUMNS]
    if len(cells) != len(POSE_COLUMNS) or not all(map(NUMBER.fullmatch, cells)):
        return None
    if (stamp := _stamp(cells[0])) is None:
        return None
    x, y, z, qx, qy, qz, qw = (float(cell.replace(",", ".")) for cell in cells[1:])
    return Transform(WORLD_FRAME, OPTICAL_FRAME, stamp, (x, y, z), (qx, qy, qz, qw))


def _rows(
    table: Table, is_row: Callable[[list[str]], bool]
) -> tuple[list[str], str, Iterator[Line]]:
    """The columns' names if they are given, the separator, and the lines below any title."""
    starts = [
        (line, order)
        for order, separator in enumerate(SEPARATORS)
        for line, cells in _opening(table, separator)
        if is_row(trimmed(cells))
    ]
    if not starts:
        return [], " ", iter(())
    first, order = min(starts)
    separator, header = SEPARATORS[order], []
    for line, cells in table.split(separator, 0, first - 1):
        if not is_comment(cells) and _is_faulty_row(trimmed(cells)):
            first = min(first, line)
        elif "stamp" in (names := _column_names(cells)):
            header = names
    rows = (
        (line, trimmed(cells))
        for line, cells in table.split(separator, first - 1)
        if any(cells) and not is_comment(cells) and not _is_header(cells, header)
    )
    return header, separator, rows


def _opening(table: Table, separator: str) -> Iterator[Line]:
    """The first lines, however many comments come before them."""
    texts = enumerate(table.texts())
    start = next((index for index, text in texts if text.strip()[:1] not in ("", "#")), 0)
    lines = table.split(separator, start, start + MAX_TITLE_LINES)
    return ((line, cells) for line, cells in lines if not is_comment(cells))


def _is_faulty_row(cells: list[str]) -> bool:
    """Not to be passed over as a title."""
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
    has_image = len(cells) <= 3 and any(cell.lower().endswith(IMAGE_SUFFIXES) for cell in cells)
    return has_image or 2 * numbers > len(cells)


def _is_header(cells: list[str], header: list[str]) -> bool:
    return not NUMBER.fullmatch(cells[0]) and _column_names(cells) == header


def _column_names(cells: list[str]) -> list[str]:
    """`Time (s)` gives stamp, `x` and `pos_x` give tx, and `q_x` and `orientation.x` give qx."""
    names = []
    for cell in trimmed(cells[1:] if cells[:1] == ["#"] else cells):
        name = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell[:80].lower())
        if TIME_COLUMN.search(name):
            name = "stamp"
        elif name.endswith(tuple("xyzw")) and name != "index":
            name = ("q" if re.search("^[qr]|quat|ori|rot", name) else "t") + name[-1]
        names.append(name)
    return names


def _lists_an_image(cells: list[str]) -> bool:
    return any(map(NUMBER.fullmatch, cells)) and any(map(_is_name, cells))


def _lists_a_pose(cells: list[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= len(POSE_COLUMNS)


def _is_name(cell: str) -> bool:
    return bool(IMAGE_NAME.fullmatch(cell))


def _stamp(cell: str) -> int | None:
    seconds = Decimal(cell.replace(",", "."))
    return int(seconds * SECOND) if seconds.is_finite() and 0 <= seconds < 10**30 else None
