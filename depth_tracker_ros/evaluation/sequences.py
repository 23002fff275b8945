"""Recordings and their labels for the benchmark, as they are or slightly changed."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import cv2
import numpy as np

from ..core.box import Box
from ..core.errors import FrameError, SourceError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..core.units import MILLIMETRES, SECOND
from ..sources import Entry, Source, open_source, source_details
from ..sources.entries import OPTICAL_FRAME, WORLD_FRAME, of_one_camera
from ..sources.scenes import SCENES
from ..sources.scenes.scene import TARGET
from ..sources.source import timed
from .contenders import starts_by_itself
from .discovery import images_of, lacks_labels
from .labels import check_belonging, find_labels, read_labels
from .records import UNNAMED, FrameLabels, Label, Labels, lone_target

MIRROR = np.diag([-1.0, 1, 1, 1])  # of x, in the optical frame and in the world alike


class Sample(NamedTuple):
    number: int
    frame: DepthFrame
    labels: FrameLabels | None  # None if this frame has none
    starts: Mapping[str, Box]  # by target, a box from which a tracker may start here
    elapsed: float  # s after the recording's first frame
    arrival: float  # s, when it was recorded
    frame_id: str = OPTICAL_FRAME
    stated_scale: float = MILLIMETRES  # as in `Source`
    fault: FrameError | None = None  # why the image is unusable; `frame` is then a blank one


@dataclass(frozen=True)
class Sequence:
    """A recording and any labels that it has, or a built-in scene by its name."""

    place: Path | str
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for `open_source`
    mirrored: bool = False
    shift: float = 0.0  # px by which the first box is moved, both right and down
    site: str = ""  # the folders above it, as in `Found`
    primary: bool = False  # whether only the followed target is scored

    @property
    def name(self) -> str:
        place = Path(self.place)
        place = place.resolve() if isinstance(self.place, Path) and place.exists() else place
        name = normalize("NFC", self.site + place.name)
        return name + " mirrored" * self.mirrored + f" {self.shift:+g}px" * bool(self.shift)

    @property
    def has_labels(self) -> bool:
        return isinstance(self.place, str) or not lacks_labels(self.place)

    def samples(
        self,
        settings: Settings | None = None,
        reference: Labels | None = None,
        only: Collection[int] | None = None,
    ) -> Iterator[Sample]:
        """The frames that a tracker with these settings is given, or `only` some of them.

        The `reference` is a saved run of this sequence, which stands in for labels.
        """
        place, settings = self.place, settings or Settings()
        if isinstance(place, str):
            samples = _scene(place, settings, only)
        else:
            samples = self._recorded(place, settings, reference, only)
        target = self._target(reference) if reference else None
        for sample in map(_mirror, samples) if self.mirrored else samples:
            starts = {
                name: replace(box, x=box.x + self.shift, y=box.y + self.shift)
                for name, box in sample.starts.items()
            }
            if reference:  # which was mirrored and shifted in its day
                labels = reference.get(sample.number)
                yield sample._replace(labels=labels, starts=starts or _starts(labels, target))
            else:
                yield sample._replace(starts=starts)

    def _recorded(
        self,
        place: Path,
        settings: Settings,
        reference: Labels | None,
        only: Collection[int] | None,
    ) -> Iterator[Sample]:
        label_file = find_labels(place)
        source = open_source(images_of(place), **{**source_details(settings), **self.options})
        labels = read_labels(label_file, len(source)) if label_file else {}
        if label_file:
            check_belonging(label_file, labels, len(source))
        target = self._target(labels)
        if source.first_box and target is not None and lone_target(reference or labels) is not None:
            labels = ChainMap({0: {target: Label(source.first_box)}}, labels)  # type: ignore[arg-type]
        first = 0 if starts_by_itself(settings) else _first_start(labels or reference, source)

        blank, entries = _blank_frame(source), of_one_camera(source.placed(settings.world_frame))
        for number, (elapsed, entry) in enumerate(timed(entries)):
            if number >= first and (only is None or number in only):
                shown, (frame, fault) = labels.get(number), _read(entry, blank)
                yield Sample(
                    number=number,
                    frame=frame,
                    labels=shown if label_file else None,
                    starts=_starts(shown, target),
                    elapsed=elapsed,
                    arrival=entry.time / SECOND,
                    frame_id=entry.frame_id,
                    stated_scale=source.stated_scale,
                    fault=fault,
                )

    def _target(self, labels: Labels) -> str | None:
        """The one that a tracker is started on, or None for everyone."""
        if (target := lone_target(labels)) is not None or not self.primary:
            return target
        return next((name for shown in labels.values() for name in _starts(shown)), None)


def _blank_frame(source: Source) -> DepthFrame:
    """Of the size and calibration of the first usable one."""
    for entry in source.entries():
        with suppress(FrameError):
            frame = entry.read()
            return replace(frame, depth=np.zeros_like(frame.depth))
    raise SourceError(f"{source.name} has no usable frame; see `depth-tracker info`")


def _read(entry: Entry, blank: DepthFrame) -> tuple[DepthFrame, FrameError | None]:
    try:
        return entry.read(), None
    except FrameError as fault:
        pose, up = entry.placement.pose, entry.placement.up
        return replace(blank, stamp=entry.stamp / SECOND, pose=pose, up=up), fault


def _starts(labels: FrameLabels | None, target: str | None = None) -> dict[str, Box]:
    """Everyone's by name, or else that of `target` alone, which then needs none."""
    boxes = {name: at.box for name, at in (labels or {}).items() if at.box and at.is_scored}
    return boxes if target is None else {UNNAMED: boxes[target]} if target in boxes else {}


def _first_start(labels: Labels | None, source: Source) -> int:
    frames = (number for number in sorted(labels or ()) if labels and _starts(labels[number]))
    if (first := next(frames, len(source))) >= len(source):
        raise SourceError(
            f"{source.name} has no labelled box from which to start; "
            "label a frame in labels.csv, or let --preset or --config start the tracker"
        )
    return first


def _scene(name: str, settings: Settings, only: Collection[int] | None) -> Iterator[Sample]:
    scene, is_placed = SCENES[name], settings.world_frame.lstrip("/") == WORLD_FRAME
    for number in range(len(scene)) if only is None else sorted(only):
        frame, labels = scene.take(number, [TARGET])
        shown = {UNNAMED: Label(labels[TARGET].box)}
        frame = frame if is_placed else _unplaced(frame, settings)
        yield Sample(number, frame, shown, _starts(shown), frame.stamp, frame.stamp)


def _unplaced(frame: DepthFrame, settings: Settings) -> DepthFrame:
    """TF that does not reach the world frame still tells which way is up."""
    return replace(frame, pose=None, up=frame.up if settings.world_frame else None)


def _mirror(sample: Sample) -> Sample:
    frame = sample.frame
    camera = frame.camera and replace(frame.camera, cx=frame.width - 1 - frame.camera.cx)
    pose = None if frame.pose is None else MIRROR @ frame.pose @ MIRROR
    up = None if frame.up is None else MIRROR[:3, :3] @ frame.up

    def mirrored(box: Box) -> Box:
        return replace(box, x=frame.width - box.x - box.w)

    labels = sample.labels and {
        name: label._replace(box=label.box and mirrored(label.box))
        for name, label in sample.labels.items()
    }
    return sample._replace(
        frame=DepthFrame(cv2.flip(frame.depth, 1), frame.stamp, camera, pose, up),
        labels=labels,
        starts={name: mirrored(box) for name, box in sample.starts.items()},
    )
