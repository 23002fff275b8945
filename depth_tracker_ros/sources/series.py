"""Which of a folder's files are its one series of depth images, and in what order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise, product
from pathlib import Path
from statistics import median

from ..core.errors import FrameError, SourceError
from ..messages.lossless import ColourError
from .images import IMAGE_SUFFIXES, read_image
from .lists import IMAGE_LIST

OTHER_DEPTH_SUFFIXES = (".exr", ".pfm", ".pgm", ".npz", ".raw")
NOT_DEPTH = re.compile(
    r"infra(red)?|amplitude|intensity|confidence|disparity|thermal|label|mask|(?<![a-z])(n?ir|ab|amp|conf)"
    r"(?![a-z])"
)
DATE = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d\D?"
TIME_OF_DAY = r"[0-2]\d[-_.:]?[0-5]\d[-_.:]?[0-5]\d"
# A number in a name: a time with any parts of a second, or a count.
FIELD = re.compile(
    rf"(?P<whole>{DATE}{TIME_OF_DAY}(?!\d)|[0-2]\d(?:[-:][0-5]\d){{2}}(?!\d)|\d{{9,}}(?=[-_]\d)"
    r"|\d+(?=\.\d|_\d{9}(?!\d)))(?:[-_.](?P<parts>\d+))?|(?P<count>\d+)",
    re.ASCII,
)
LONG_AGO = 10**8  # a number above this is a time, which several images may share

Field = tuple[int, str]  # the whole number, and the digits after any point
Value = int | Decimal


def depth_series(folder: Path, paths: list[Path], chosen: str) -> list[Path]:
    """The depth images among `paths`, in order of time. `chosen` is the user's pattern."""
    series: dict[str, list[Path]] = {}
    for path in sorted(paths):
        if path.name.lower().endswith(IMAGE_SUFFIXES + OTHER_DEPTH_SUFFIXES):
            series.setdefault(FIELD.sub("*", path.name).lower(), []).append(path)
    if chosen.lower() in series:  # `*.png` then means 1.png, and not ir_1.png too
        series = {chosen.lower(): series[chosen.lower()]}
    refusals = {pattern: _refusal(members) for pattern, members in series.items()}
    readable = [pattern for pattern in series if not refusals[pattern]]
    if not readable:
        raise SourceError(min(map(str, refusals.values())))
    if len(readable) > 1:
        raise _mixed(folder, readable)
    (pattern,) = readable
    if not chosen and "depth" not in pattern:
        doubts = [
            f"{other} may be depth in a form that cannot be read"
            for other, refusal in refusals.items()
            if refusal and ("depth" in other or not isinstance(refusal, ColourError))
            if len(series[other]) >= len(series[pattern]) / 2
        ]
        if seems_not_depth(pattern) or NOT_DEPTH.fullmatch(folder.resolve().name.lower()):
            doubts.insert(0, "their name says infrared or another image")
        if doubts:
            raise SourceError(
                f"the images {pattern} in {folder} may not be depth, since {doubts[0]}; "
                f"if they are, give '{folder / pattern}' in quotes as the source"
            )
    return _in_order(folder, series[pattern])


def seems_not_depth(name: str) -> bool:
    """Infrared images have one 16-bit channel too, and only their name tells them apart."""
    return "depth" not in name.lower() and bool(NOT_DEPTH.search(name.lower()))


def _refusal(members: list[Path]) -> FrameError | None:
    """Why a series is not depth, by its ends and middle, since some images may be damaged."""
    for path in dict.fromkeys((members[0], members[-1], members[len(members) // 2])):
        try:
            read_image(path)
            return None
        except FrameError as error:
            refusal = error
    return refusal


def _mixed(folder: Path, patterns: Sequence[str]) -> SourceError:
    example = min(patterns, key=lambda pattern: "depth" not in pattern)
    return SourceError(
        f"{folder} mixes several series of images ({', '.join(patterns[:5])}); give one in quotes "
        f"as the source, such as '{folder / example}', or list the images in {IMAGE_LIST}"
    )


def _in_order(folder: Path, paths: list[Path]) -> list[Path]:
    """Every number that varies must tell the same order, and none may start again."""
    fields = zip(*(map(_field, FIELD.finditer(path.name)) for path in paths), strict=True)
    columns = [column for field in fields for column in _values(folder, field)]
    varying = [column for column in columns if len(set(column)) > 1]
    order = sorted(range(len(paths)), key=lambda index: [column[index] for column in varying])
    keys = [[column[index] for column in varying] for index in order]
    for (earlier, later), (first, second) in zip(pairwise(keys), pairwise(order), strict=True):
        goes_on = (a < b or a == b > LONG_AGO for a, b in zip(earlier, later, strict=True))
        if earlier == later or not all(goes_on):
            raise _disorder(folder, paths, paths[first], paths[second])
    return [paths[index] for index in order]


def _disorder(folder: Path, paths: list[Path], first: Path, second: Path) -> SourceError:
    """The number that takes the fewest values, if they repeat, counts cameras or takes."""
    names = [re.split(r"([0-9]+)", path.name) for path in paths]
    sizes = [len(set(column)) for column in zip(*names, strict=False)]
    varying = sorted((place for place, size in enumerate(sizes) if size > 1), key=sizes.__getitem__)
    if len(varying) > 1 and sizes[varying[0]] <= len(paths) / 2:
        for name, place in product(names, varying[1:]):
            name[place] = "*"
        return _mixed(folder, sorted({"".join(name) for name in names}))
    return SourceError(
        f"the names in {folder} give no one order ({first.name}, {second.name}); "
        f"list the images in {IMAGE_LIST}, each after its time in seconds"
    )


def _field(match: re.Match[str]) -> Field:
    return int(re.sub(r"\D", "", match["whole"] or match["count"])), match["parts"] or ""


def _values(folder: Path, field: Sequence[Field]) -> list[Sequence[Value]]:
    """One column if the field is a count or a time, and two if it is a pair of counts."""
    wholes, digits = zip(*field, strict=True)
    if not any(digits):
        return [wholes]
    width = max(map(len, digits))
    decimals = [Decimal(f"{whole}.{parts}") for whole, parts in field]
    unpadded = [Decimal(f"{whole}.{parts:0>{width}}") for whole, parts in field]
    # A decimal fraction may begin with 0 and never ends so, unless it is padded; a count of
    # nanoseconds is the other way round.
    is_decimal = any(re.match("0.", parts) for parts in digits)
    is_unpadded = any(re.search(".0$", parts) for parts in digits)
    times = unpadded if is_unpadded and not is_decimal else decimals
    ranks = [sorted(range(len(field)), key=way.__getitem__) for way in (decimals, unpadded)]
    if not (is_decimal or is_unpadded) and ranks[0] != ranks[1]:
        a, b = next(pair for pair in zip(*ranks, strict=True) if pair[0] != pair[1])
        raise SourceError(
            f"in {folder}, {decimals[a]} comes before {decimals[b]} as a decimal, and after it as "
            f"seconds and nanoseconds; pad the names to one length, or list them in {IMAGE_LIST}"
        )
    counts = [int(parts or 0) for parts in digits]
    return [times] if _is_clock(times, counts) else [wholes, counts]


def _is_clock(times: list[Decimal], counts: list[int]) -> bool:
    """Tells seconds and their parts from a camera's or take's number and a frame's."""
    if len({int(time) for time in times}) in (1, len(times)):
        return True  # either reading gives the same order
    in_order = [count for _, count in sorted(zip(times, counts, strict=True))]
    is_count = max(counts) >= 100 and median(b - a for a, b in pairwise(in_order)) == 1
    # With several images a second, a clock passes the half second before it reaches the next.
    return max(time % 1 for time in times) >= 0.5 and not is_count
