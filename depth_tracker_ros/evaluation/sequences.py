"""Labelled sequences for the benchmark, as they are or slightly changed."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.box import Box
from ..core.errors import SourceError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..sources import open_source
from ..sources.entries import WORLD_FRAME, of_one_camera
from ..sources.lists import IMAGE_LIST
from ..sources.ptb import INDEX
from ..sources.scenes import SCENES
from ..sources.tables import find_file
from .labels import check_numbering, find_labels, read_labels

MIRROR = np.diag([-1.0, 1, 1, 1])  # of x, in the optical frame and in the world alike
NO_LABELS = "add labels.csv, groundtruth.txt or PTB's NAME.txt"


class Sample(NamedTuple):
    number: int
    frame: DepthFrame
    truth: Box | None  # in the first sample, the box from which to start
    is_labelled: bool


@dataclass(frozen=True)
class Sequence:
    """A folder with a recording and its labels, or a built-in scene by its name."""

    place: Path | str
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for `open_source`
    mirrored: bool = False
    shift: float = 0.0  # px by which the first box is moved, both right and down

    @property
    def name(self) -> str:
        name = self.place if isinstance(self.place, str) else self.place.resolve().name
        return name + " mirrored" * self.mirrored + f" {self.shift:+g}px" * bool(self.shift)

    def samples(self, settings: Settings | None = None) -> Iterator[Sample]:
        """The settings say how to read it: in which unit and world frame."""
        place, settings = self.place, settings or Settings()
        samples = (
            _scene(place, settings) if isinstance(place, str) else self._folder(place, settings)
        )
        for count, sample in enumerate(map(_mirror, samples) if self.mirrored else samples):
            if count == 0 and (box := sample.truth):
                moved = replace(box, x=box.x + self.shift, y=box.y + self.shift)
                sample = sample._replace(truth=moved)
            yield sample

    def _folder(self, folder: Path, settings: Settings) -> Iterator[Sample]:
        if not (label_file := find_labels(folder)):
            raise SourceError(f"{folder} has no labels; {NO_LABELS}")
        labels = read_labels(label_file)
        is_listed = (folder / INDEX).exists() or find_file(folder, IMAGE_LIST)
        is_vot = (folder / "depth").is_dir() and not is_listed
        place = folder / "depth" if is_vot else folder
        source = open_source(place, depth_scale=settings.input.depth_scale, **self.options)
        check_numbering(labels, len(source))
        if source.first_box:
            labels = ChainMap({0: source.first_box}, labels)  # type: ignore[arg-type]
        start = min((number for number, box in labels.items() if box), default=len(source))
        if start >= len(source):
            raise SourceError(f"{label_file} has no box from which to start; label a frame")
        for number, entry in islice(
            enumerate(of_one_camera(source.placed(settings.world_frame))), start, None
        ):
            yield Sample(number, entry.read(), labels.get(number), number in labels)


def find_sequences(place: str) -> tuple[list[Path | str], list[Path]]:
    """The sequences that `place` is or holds, and the folders left out for having no labels."""
    if place in SCENES:
        return [place], []
    folder = Path(place).expanduser()
    if not folder.is_dir():
        raise SourceError(
            f"{folder} is not a folder; give a folder of sequences or a scene: {', '.join(SCENES)}"
        )
    if find_labels(folder):
        return [folder], []
    inner = sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")
    unlabelled = [path for path in inner if _lacks_labels(path)]
    if unlabelled == inner:
        raise SourceError(f"neither {folder} nor a folder in it has labels; {NO_LABELS}")
    return [path for path in inner if path not in unlabelled], unlabelled


def _lacks_labels(folder: Path) -> bool:
    try:
        return find_labels(folder) is None
    except (OSError, SourceError):  # its run will report this, and the others go on
        return False


def _scene(name: str, settings: Settings) -> Iterator[Sample]:
    for number, (frame, label) in enumerate(SCENES[name].labelled()):
        is_placed = settings.world_frame.lstrip("/") == WORLD_FRAME
        yield Sample(number, frame if is_placed else _unplaced(frame, settings), label.box, True)


def _unplaced(frame: DepthFrame, settings: Settings) -> DepthFrame:
    """TF that does not reach the world frame still tells which way is up."""
    return replace(frame, pose=None, up=frame.up if settings.world_frame else None)


def _mirror(sample: Sample) -> Sample:
    frame, box = sample.frame, sample.truth
    camera = frame.camera and replace(frame.camera, cx=frame.width - 1 - frame.camera.cx)
    pose = None if frame.pose is None else MIRROR @ frame.pose @ MIRROR
    up = None if frame.up is None else MIRROR[:3, :3] @ frame.up
    return sample._replace(
        frame=DepthFrame(cv2.flip(frame.depth, 1), frame.stamp, camera, pose, up),
        truth=box and replace(box, x=frame.width - box.x - box.w),
    )
