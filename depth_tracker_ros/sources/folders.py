"""Folders of depth images: plain ones, and the TUM RGB-D layout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from ..core.errors import FrameError, SourceError
from ..core.frame import DepthFrame
from ..core.transforms import Transform
from ..core.units import METRES, SECOND, rescale
from .entries import DamageError, Entry, TfEntry
from .images import MAX_IMAGES, read_image
from .lists import IMAGE_LIST, POSE_LIST, holds_poses, read_images, read_poses
from .series import depth_series
from .source import Reading, Source, camera_for
from .tables import find_file

TUM_SCALE = 5000.0  # units in a metre
NUMBER = re.compile(r"([0-9]+)")


class ImageFolder(Source):
    """Image files, each with its stamp in nanoseconds."""

    def __init__(
        self, folder: Path, kind: str, images: list[tuple[int, Path]], reading: Reading
    ) -> None:
        if not images:
            raise SourceError(f"{folder} lists no images; check that it was copied whole")
        super().__init__(folder.resolve().name, kind, "16-bit images")
        self.files = [path for _, path in images]
        self._images = images
        self._intrinsics = reading.intrinsics
        self._poses: list[Transform] = []

    def __len__(self) -> int:
        return len(self._images)

    def entries(self) -> Iterator[Entry]:
        for stamp, path in self._images:
            yield Entry(stamp, stamp, partial(self._read, stamp, path))
        if missing := [index for index, (_, path) in enumerate(self._images) if not path.exists()]:
            raise DamageError(
                f"{self.name} lacks {len(missing)} of its {len(self)} images, the first at frame "
                f"{missing[0]} ({self._images[missing[0]][1].name}); copy it again for the rest"
            )

    def transforms(self) -> Iterator[TfEntry]:
        return (TfEntry(pose.stamp, (pose,)) for pose in self._poses)

    def add_poses(self, folder: Path) -> None:
        """From the folder's `groundtruth.txt`, unless that holds labels."""
        if not (path := find_file(folder, POSE_LIST)):
            return
        self.files.append(path)
        if holds_poses(path):
            self._poses = read_poses(path, self._images[0][0], self._images[-1][0])
            self.has_tf = self.has_moving_tf = bool(self._poses)
            if not self._poses:
                self.notes.append(
                    f"{path} has no pose near the images' times; give both in seconds on one clock"
                )
        elif find_file(folder, IMAGE_LIST):  # in that layout, the name promises poses
            self.notes.append(
                f"{path} is taken for labels; for poses, give each row a time in seconds, "
                "tx ty tz and a unit quaternion qx qy qz qw"
            )

    def first_image(self) -> np.ndarray:
        """The first that can be read."""
        refusal = None
        for _, path in self._images:
            try:
                return read_image(path)
            except FrameError as error:
                refusal = refusal or error
        raise SourceError(f"no image can be read; the first is {refusal}")

    def _read(self, stamp: int, path: Path) -> DepthFrame:
        depth = rescale(self._decode(path), self.scale)
        camera = camera_for(depth, self._intrinsics) if self._intrinsics else None
        return DepthFrame(depth, stamp / SECOND, camera)

    def _decode(self, path: Path) -> np.ndarray:
        return read_image(path)


def files_in(folder: Path, suffixes: tuple[str, ...] = ("",)) -> list[Path]:
    """The folder's visible files of these types, with 2 before 10."""
    with os.scandir(folder) as listing:
        names = [entry.name for entry in islice(listing, MAX_IMAGES + 1)]
    if len(names) > MAX_IMAGES:
        raise SourceError(f"{folder} holds over {MAX_IMAGES:,} files; split it")
    visible = (folder / name for name in names if not name.startswith("."))
    matches = (path for path in visible if path.name.lower().endswith(suffixes) and path.is_file())
    return sorted(matches, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    parts = NUMBER.split(path.name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def open_plain_folder(folder: Path, paths: list[Path], pattern: str, reading: Reading) -> Source:
    paths = depth_series(folder, paths, pattern)
    source = ImageFolder(folder, "folder of images", _paced(paths, reading.rate or 1), reading)
    _settle_unit(source, reading, 0.0)
    if not (reading.rate and source.scale):
        raise SourceError(
            f"the images in {folder} state neither their unit nor their rate; give both, as in "
            f"--scale {source.scale or 1000:g} --rate 30 for that many units in a metre at 30 Hz"
        )
    source.order = f"by the numbers in the names: {_span(paths)}"
    source.takes_rate = True
    return source


def open_tum_folder(listing: Path, reading: Reading) -> Source:
    images = read_images(listing, needs_stamps=not reading.rate)
    paths = [path for _, path in images]
    if reading.rate:
        images = _paced(paths, reading.rate)
    source = ImageFolder(listing.parent, "TUM RGB-D folder", images, reading)
    _settle_unit(source, reading, TUM_SCALE)
    if not reading.rate:
        source.add_poses(listing.parent)
    elif (poses := find_file(listing.parent, POSE_LIST)) and holds_poses(poses):
        source.notes.append(f"{poses} is not used, since --rate replaces the images' times")
    source.files.append(listing)
    source.order = f"as in {listing.name}: {_span(paths)}"
    source.takes_rate = True
    return source


def _settle_unit(source: ImageFolder, reading: Reading, integer_scale: float) -> None:
    pixel = source.first_image().dtype
    source.encoding = f"{8 * pixel.itemsize}-bit {'float ' * (pixel.kind == 'f')}images"
    source.settle_scale(reading, usual=METRES if pixel.kind == "f" else integer_scale)


def _paced(paths: list[Path], rate: float) -> list[tuple[int, Path]]:
    return [(round(index / rate * 1e6) * 1000, path) for index, path in enumerate(paths)]


def _span(paths: list[Path]) -> str:
    names = [path.name for path in paths]
    return ", ".join(names if len(names) <= 3 else [*names[:2], "...", names[-1]])
