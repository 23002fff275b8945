"""MOTChallenge's files, which carry labels to an annotation tool and back.

Its frames count from 1 within a sequence, which may be only part of a recording. Of all that we
write, CVAT hands back only the name of the boxes' class. So that name says which part it is.
"""

from __future__ import annotations

import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ..core.box import Box
from ..core.errors import SourceError
from ..sources.tables import MAX_BYTES, find_file

PICTURES, PICTURE_SUFFIX, INFO = "img1", ".jpg", "seqinfo.ini"
TRUTH_FOLDER, TRUTH, CLASSES = "gt", "gt.txt", "labels.txt"
MEMBERS = {PICTURES, INFO, TRUTH_FOLDER, TRUTH, CLASSES, "det", "__macosx"}
OTHER_FORMATS = re.compile(r"annotation|label|obj_|imagesets")  # in the paths of CVAT's exports
EXPORT_AGAIN = "export the task again as MOT 1.1"
MAX_NOTE = 2**16  # bytes that are read of the classes and of INFO


class Span(NamedTuple):
    """The frames of a recording, counted from 0, that a sequence shows."""

    first: int
    last: int
    total: int  # of the recording

    def __str__(self) -> str:
        return f"frames_{self.first}-{self.last}_of_{self.total}"

    @classmethod
    def stated_in(cls, text: str) -> Span | None:
        if named := re.search(r"frames.(\d{1,9}).(\d{1,9}).of.(\d{1,9})", text, re.IGNORECASE):
            return cls(*map(int, named.groups()))
        length = re.search(r"seqlength\s*=\s*(\d{1,9})", text, re.IGNORECASE)
        return cls(0, int(length[1]) - 1, int(length[1])) if length else None

    @property
    def frames(self) -> range:
        return range(self.first, self.last + 1)


def row(picture: int, track_id: str, box: Box) -> str:
    """Flagged as scored, of the first class and visible, so it is both a result and a label."""
    return f"{picture},{track_id},{','.join(f'{value:.2f}' for value in box)},1,1,1\n"


def truth_files(rows: Iterable[str], span: Span) -> dict[str, str]:
    """Texts by their paths in a sequence."""
    return {f"{TRUTH_FOLDER}/{TRUTH}": "".join(rows), f"{TRUTH_FOLDER}/{CLASSES}": f"{span}\n"}


def info_file(name: str, span: Span, rate: float, size: Sequence[int]) -> dict[str, str]:
    """Datumaro takes exactly these keys, and only whole numbers."""
    values = {
        "name": re.sub(r"[^\w.-]", "_", f"{name}_{span}", flags=re.ASCII),
        "imDir": PICTURES,
        "frameRate": max(round(rate), 1),
        "seqLength": len(span.frames),
        "imWidth": size[0],
        "imHeight": size[1],
        "imExt": PICTURE_SUFFIX,
    }
    return {INFO: "[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in values.items())}


def write_zip(path: Path, texts: Mapping[str, str]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def is_export(folder: Path) -> bool:
    """Whether the folder holds nothing but a sequence's files."""
    names = {path.name.lower() for path in folder.iterdir() if not path.name.startswith(".")}
    return bool(names) and names <= MEMBERS


def truth_in(place: Path) -> Path | None:
    """The labels of an export: a zip file of any annotations, or the gt.txt of a folder."""
    if place.is_dir():
        below = (path for path in place.iterdir() if path.name.lower() == TRUTH_FOLDER)
        found = (find_file(folder, TRUTH) for folder in (place, *below) if folder.is_dir())
        # `convert` leaves an empty one, for the readers that know a sequence by it.
        return next((path for path in found if path and path.stat().st_size), None)
    if not is_zip(place):
        return None
    with _opened(place) as archive:
        is_foreign = OTHER_FORMATS.search(" ".join(archive.namelist()).lower())
        return place if is_foreign or _members(archive, TRUTH) else None


def span_of(path: Path) -> Span | None:
    """As the files around a gt.txt, or in a zip file, state it."""
    if is_zip(path):
        with _opened(path) as archive:
            notes = [archive.open(m).read(MAX_NOTE) for m in _members(archive, CLASSES, INFO)]
    elif path.name.lower() == TRUTH:
        folder = path.absolute().parent
        root = folder.parent if folder.name.lower() == TRUTH_FOLDER else folder
        files = filter(None, (find_file(folder, CLASSES), find_file(root, INFO)))
        notes = [file.read_bytes()[:MAX_NOTE] for file in files]
    else:
        return None
    return Span.stated_in(b"\n".join(notes).replace(b"\0", b"").decode(errors="replace"))


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """A zip file's gt.txt, for as long as the block lasts. Any other file is itself."""
    if not is_zip(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="depth-tracker-") as scratch:
        with _opened(path) as archive:
            if not (members := _members(archive, TRUTH)):
                some = ", ".join(name[:60] for name in archive.namelist()[:3]) or "nothing"
                raise SourceError(f"{path} has no {TRUTH}, but {some}; {EXPORT_AGAIN}")
            if len(members) > 1:
                raise SourceError(
                    f"{path} holds {len(members)} sequences; export each task by itself"
                )
            if members[0].file_size > MAX_BYTES:
                raise SourceError(f"{path}: its {TRUTH} is over {MAX_BYTES // 10**6} MB; split it")
            Path(scratch, TRUTH).write_bytes(archive.read(members[0]))
        yield Path(scratch, TRUTH)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise SourceError(
            f"{path} is cut off, damaged, locked or not a zip file; {EXPORT_AGAIN}"
        ) from None


def _members(archive: ZipFile, *names: str) -> list[ZipInfo]:
    def name_of(member: ZipInfo) -> str:
        return PurePosixPath(member.filename.replace("\\", "/")).name.lower()

    return [member for member in archive.infolist() if name_of(member) in names]
