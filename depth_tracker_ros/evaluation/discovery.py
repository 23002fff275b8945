"""Every recording under a folder, and anything there that should be one and is not."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.errors import FrameError, SourceError
from ..messages.lossless import ColourError
from ..sources.bags import BAG_METADATA, BAG_SUFFIXES
from ..sources.folders import files_in
from ..sources.images import IMAGE_SUFFIXES, read_image
from ..sources.lists import IMAGE_LIST
from ..sources.ptb import INDEX, LABELS
from ..sources.scenes import SCENES
from ..sources.tables import find_file
from . import mot
from .labels import NO_LABELS, find_labels, named_after, own_labels

IMAGE_FOLDERS = ("depth", mot.PICTURES)  # VOT's and MOTChallenge's
# Of labels whose bag is gone, archives, and recordings that cannot be read.
STRAY_SUFFIXES = (f".{LABELS}", ".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".svo", ".svo2", ".oni")
FEWEST_IMAGES = 3  # a picture or two beside the sequences is no recording


class Found(NamedTuple):
    place: Path | str
    site: str = ""  # the folders between the one that was searched and this, each ending in /


def find_sequences(place: str) -> list[Found]:
    """The scene or recording that `place` is, and those that it holds at any depth."""
    if place in SCENES:
        return [Found(place)]
    root = Path(place).expanduser()
    if root.is_file() and _is_bag(root):
        return [Found(root)]
    if not root.is_dir():
        raise SourceError(
            f"{root} is not a folder or a bag; give a folder of sequences or a scene: "
            + ", ".join(SCENES)
        )
    if not (paths := sorted(_search(root, set(), is_in_recording=False))):
        raise SourceError(
            f"neither {root} nor a folder in it has labels or a recording; {NO_LABELS}"
        )
    return [
        Found(path, "".join(f"{name}/" for name in path.relative_to(root).parts[:-1]))
        for path in paths
    ]


def lacks_labels(place: Path) -> bool:
    try:
        return find_labels(place) is None
    except (OSError, SourceError):  # its run will report this, and the others go on
        return False


def images_of(place: Path) -> Path:
    """What to open: some layouts keep a sequence's images in a folder below its labels."""
    if place.is_dir():
        if _is_listed(place) or files_in(place, BAG_SUFFIXES):
            return place
        folders = (place / name for name in IMAGE_FOLDERS)
        return next((each for each in folders if _has_depth_images(each, fewest=1)), place)
    if not place.exists():
        raise SourceError(f"{place} is a link to nothing; fetch what it points to, or remove it")
    if not _is_bag(place):
        raise SourceError(
            f"{place} is neither a recording that can be read nor the labels of one; "
            "unpack or convert it, name it after its bag, or move it away"
        )
    return place


def _search(folder: Path, above: set[Path], is_in_recording: bool) -> list[Path]:
    if folder.resolve() in above:  # a link that leads back up
        return []
    try:
        return list(_recordings(folder, above | {folder.resolve()}, is_in_recording))
    except (OSError, SourceError):  # its run will say why
        return [folder]


def _recordings(folder: Path, above: set[Path], is_in_recording: bool) -> Iterator[Path]:
    """What lies in a recording's folder is its own, unless it is plainly another recording."""
    own_bag, bare_bags = _sort_bags(folder)
    has_images = not is_in_recording and any(
        _has_depth_images(folder / name) for name in ("", *IMAGE_FOLDERS)
    )
    is_recording = bool(own_bag) or _is_listed(folder) or has_images
    # Only its neighbours tell whether such a file is the folder's bag, or one sequence of several.
    is_loose = len(own_bag) == 1 and not (folder / BAG_METADATA).exists() and lacks_labels(folder)
    is_inside = is_in_recording or (is_recording and not is_loose)

    others, claimed = [*bare_bags], {path for bag in bare_bags for path in named_after(bag)}
    for path in folder.iterdir():
        if path in claimed or path.name.startswith(".") or path.name.lower() == mot.TRUTH_FOLDER:
            continue
        if path.is_dir():
            others += [] if is_inside and mot.is_export(path) else _search(path, above, is_inside)
        elif not is_inside and (not path.exists() or path.name.lower().endswith(STRAY_SUFFIXES)):
            others.append(path)

    yield from others
    if is_loose and others:
        yield from own_bag
    elif is_recording or own_labels(folder):
        yield folder


def _sort_bags(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that are the folder's own bag, and those that are each a recording."""
    files = files_in(folder, BAG_SUFFIXES)
    if not (files or (folder / BAG_METADATA).exists()):
        return [], []
    from ..sources.bags.bag import one_recording, read_metadata

    files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
    listed = read_metadata(folder)[0]
    if not files:
        return listed, []  # which are missing
    names = {path.name.removesuffix(".zstd") for path in listed}
    own = [file for file in files if file.name.removesuffix(".zstd") in names]
    # take_1 and take_2, each with labels of its own, are not splits.
    if (not own or lacks_labels(folder)) and not all(map(lacks_labels, own or files)):
        return [], files
    try:
        own = own or (one_recording(files) and files)
    except SourceError:
        return [], files
    return own, [file for file in files if file not in own]


def _is_bag(path: Path) -> bool:
    return path.name.lower().endswith(BAG_SUFFIXES)


def _is_listed(folder: Path) -> bool:
    return bool(find_file(folder, INDEX, IMAGE_LIST))


def _has_depth_images(folder: Path, fewest: int = FEWEST_IMAGES) -> bool:
    images = files_in(folder, IMAGE_SUFFIXES) if folder.is_dir() else []
    return len(images) >= fewest and not all(map(_is_colour, images))


def _is_colour(image: Path) -> bool:
    try:
        read_image(image)
    except FrameError as error:
        return isinstance(error, ColourError)
    return False
