"""Depth images from bags, folders and the built-in scenes."""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..core.errors import GET_BAG_READERS, SourceError
from ..core.settings import Settings
from .bags import BAG_METADATA, BAG_SUFFIXES
from .entries import DamageError, Entry, TfEntry
from .folders import files_in, open_plain_folder, open_tum_folder
from .images import IMAGE_SUFFIXES
from .lists import IMAGE_LIST
from .ptb import INDEX, PtbFolder
from .scenes import SCENES
from .source import Intrinsics, Reading, Source
from .synthetic import SceneSource
from .tables import find_file

__all__ = ["DamageError", "Entry", "Source", "TfEntry", "open_source", "source_details"]


def open_source(
    name_or_path: str | Path,
    topic: str | None = None,
    *,
    camera_info_topic: str | None = None,
    scale: float | None = None,
    depth_scale: float = 0.0,
    rate: float | None = None,
    intrinsics: Intrinsics | None = None,
) -> Source:
    """A built-in scene by its name, the bag or folder at a path, or images such as `run/a_*.png`.

    The topics apply to bags. `scale` is the units in a metre, and `depth_scale` the setting that
    stands in for it unless the recording states its own. `rate` (Hz) gives a folder's images their
    stamps, and `intrinsics` (fx, fy, cx, cy) replace the calibration of a bag or folder.
    """
    reading = Reading(scale, depth_scale, rate, intrinsics)
    if isinstance(name_or_path, str) and name_or_path in SCENES:
        return _open_scene(name_or_path, reading)
    path = Path(name_or_path).expanduser()
    try:
        if not path.exists():
            if "*" in path.name and path.parent.is_dir():
                return _open_images(path.parent, reading, path.name)
            raise SourceError(
                f"{path} does not exist; give a bag, a folder of images or a scene: "
                + ", ".join(SCENES)
            )
        if path.name.lower() in (INDEX, IMAGE_LIST, BAG_METADATA):
            path = path.parent
        if path.is_file() or files_in(path, BAG_SUFFIXES):
            return _open_bag(path, topic, camera_info_topic, reading)
        if (path / INDEX).exists():
            return PtbFolder(path, reading)
        if listing := find_file(path, IMAGE_LIST):
            return open_tum_folder(listing, reading)
        return _open_images(path, reading)
    except OSError as error:
        cause = f"{error.filename or path} cannot be read: {error.strerror}"
        raise SourceError(f"{cause}; check the file and its permissions") from None


def source_details(settings: Settings) -> dict[str, Any]:
    """The arguments of `open_source` that the settings give. A default topic is no choice."""
    is_chosen = settings.depth_topic != Settings().depth_topic
    return {
        "topic": settings.depth_topic if is_chosen else None,
        "camera_info_topic": settings.camera_info_topic,
        "depth_scale": settings.input.depth_scale,
    }


def _open_scene(name: str, reading: Reading) -> Source:
    if reading.intrinsics:
        raise SourceError(f"{name} has its own exact calibration; leave out --intrinsics")
    if Path(name).is_dir() and files_in(Path(name), (*BAG_SUFFIXES, INDEX, IMAGE_LIST)):
        raise SourceError(
            f"{name} is both a built-in scene and a recording here; "
            f"write ./{name} for the recording, or run from another folder for the scene"
        )
    return SceneSource(name, reading)


def _open_bag(
    path: Path, topic: str | None, camera_info_topic: str | None, reading: Reading
) -> Source:
    try:
        from .bags.source import BagSource
    except ModuleNotFoundError as error:
        raise SourceError(
            f"reading a bag needs {error.name}, which ROS does not install; run: {GET_BAG_READERS}"
        ) from None
    files = [path] if path.is_file() else files_in(path, BAG_SUFFIXES)
    return BagSource(path, files, topic, camera_info_topic, reading)


def _open_images(folder: Path, reading: Reading, pattern: str = "") -> Source:
    parent = folder.resolve().parent
    if folder.resolve().name == "depth" and (parent / INDEX).exists():
        raise SourceError(f"{folder} holds PTB's bit-rotated images; give {parent} instead")
    wanted = pattern.lower().replace("[", "[[]") or "*"
    paths = [path for path in files_in(folder) if fnmatchcase(path.name.lower(), wanted)]
    if not any(path.name.lower().endswith(IMAGE_SUFFIXES) for path in paths):
        if (below := folder / "depth").is_dir() and files_in(below, IMAGE_SUFFIXES):
            raise SourceError(f"the images of {folder} are in a subfolder; give {below / pattern}")
        raise SourceError(
            f"{folder / pattern} holds no recording; give the folder that has the .db3, .mcap, "
            f".png, .tiff or .npy files, {INDEX} or {IMAGE_LIST}"
        )
    return open_plain_folder(folder, paths, pattern, reading)
