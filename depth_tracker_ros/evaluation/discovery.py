"""Which folders and bags are sequences for the benchmark, and which of them have labels."""

from __future__ import annotations

from pathlib import Path

from ..core.errors import SourceError
from ..sources.bags import BAG_SUFFIXES
from ..sources.folders import files_in
from ..sources.images import IMAGE_SUFFIXES
from ..sources.lists import IMAGE_LIST
from ..sources.ptb import INDEX
from ..sources.scenes import SCENES
from ..sources.tables import find_file
from .labels import NO_LABELS, find_labels


def find_sequences(place: str) -> tuple[list[Path | str], list[Path]]:
    """The labelled sequences that `place` is or holds, and the recordings that have no labels."""
    if place in SCENES:
        return [place], []
    path = Path(place).expanduser()
    if path.is_file() and path.name.lower().endswith(BAG_SUFFIXES):
        return ([path], []) if find_labels(path) else ([], [path])
    if not path.is_dir():
        raise SourceError(
            f"{path} is not a folder or a bag; give a folder of sequences or a scene: "
            + ", ".join(SCENES)
        )
    if find_labels(path):
        return [path], []
    inner = sorted(each for each in path.iterdir() if each.is_dir() and each.name[0] != ".")
    labelled = [each for each in inner if not lacks_labels(each)]
    if not labelled and _is_recording(path):
        return [], [path]
    unlabelled = [each for each in inner if each not in labelled and _is_recording(each)]
    if not (labelled or unlabelled):
        raise SourceError(
            f"neither {path} nor a folder in it has labels or a recording; {NO_LABELS}"
        )
    return [*labelled], unlabelled


def lacks_labels(place: Path) -> bool:
    try:
        return find_labels(place) is None
    except (OSError, SourceError):  # its run will report this, and the others go on
        return False


def images_of(place: Path) -> Path:
    """What to open: VOT keeps a sequence's images in a folder below its labels."""
    is_vot = (place / "depth").is_dir() and not _is_described(place)
    return place / "depth" if is_vot else place


def _is_described(folder: Path) -> bool:
    return bool(find_file(folder, INDEX, IMAGE_LIST) or files_in(folder, BAG_SUFFIXES))


def _is_recording(folder: Path) -> bool:
    """A picture or two beside the sequences is none."""
    has_images = (folder / "depth").is_dir() or len(files_in(folder, IMAGE_SUFFIXES)) > 2
    return has_images or _is_described(folder)
