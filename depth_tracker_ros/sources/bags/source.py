"""A bag's depth topic as a source."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ...core.camera import Camera
from ...core.errors import FrameError
from ...core.frame import DepthFrame
from ...core.units import SECOND, rescale, usual_scale
from ...messages.depth import Calibrations, decode_depth
from ...messages.header import nanoseconds, seconds
from ...messages.transforms import TF_MESSAGE, decode_transforms, unreadable
from ..entries import DamageError, Entry, TfEntry
from ..source import Reading, Source, camera_for
from . import BAG_METADATA
from .bag import Bag
from .realsense import as_camera_info, stated_scale
from .records import Damage, Record, Topic
from .topics import find_calibrations, find_depth, find_transforms, find_unit
from .types import deserialise

Listener = Callable[[Record], object]


class BagSource(Source):
    def __init__(
        self,
        path: Path,
        files: list[Path],
        topic: str | None,
        camera_info_topic: str | None,
        reading: Reading,
    ) -> None:
        self._bag = Bag(path, files)
        self._depth, image = find_depth(self._bag, topic)
        encoding = image.encoding if hasattr(image, "encoding") else image.format
        kind = "ROS 1 bag" if ".bag" in files[0].suffixes else "ROS 2 bag"
        super().__init__(path.resolve().name, kind, encoding or "compressed")
        self.topic = self._depth.name
        self.files = [
            *files,
            *(Path(f"{file}-wal") for file in files),
            files[0].with_name(BAG_METADATA),
        ]
        if len(self._bag.files) > 1:
            self.order = ", ".join(file.name for file in self._bag.files[:2]) + " and so on"

        self._topics = {self._depth}
        self._is_static = find_transforms(self._bag, self._depth)  # by TF topic
        self.has_tf = bool(self._is_static)
        self.has_moving_tf = not all(self._is_static.values())

        pixels = decode_depth(image)
        self._unit_topic, stated = find_unit(self._bag, self._depth)
        self.settle_scale(reading, stated, usual_scale(pixels))
        self._first_scale = self.scale if reading.scale or stated or reading.depth_scale else 0.0
        if self._unit_topic and not reading.scale:
            self._topics.add(self._unit_topic)

        self._first_info = None
        self._given_camera = camera_for(pixels, reading.intrinsics) if reading.intrinsics else None
        if not self._given_camera:
            self._choose_calibration(image, camera_info_topic)

    def _choose_calibration(self, image: Any, name: str | None) -> None:
        calibrations = find_calibrations(self._bag, self._depth, image, name)
        if len(calibrations) == 1:
            calibration, self._first_info = calibrations.popitem()
            self._topics.add(calibration)
            self.camera_info_topic = calibration.name
        elif calibrations:
            self.notes.append(
                "there are no 3D positions, since several calibrations could be meant; choose with "
                f"--camera-info: {', '.join(sorted(topic.name for topic in calibrations))}"
            )

    @property
    def topics(self) -> list[Topic]:
        return list(self._bag.counts)

    def __len__(self) -> int:
        return self._bag.counts[self._depth]

    def entries(self) -> Iterator[Entry]:
        return (item for item in self._scan(self._topics) if isinstance(item, Entry))

    def recording(self) -> Iterator[Entry | TfEntry]:
        return self._scan(self._topics | self._is_static.keys())

    def recording_with(self, listeners: Mapping[Topic, Listener]) -> Iterator[Entry | TfEntry]:
        """The recording, while the records of further topics go to their listeners as they pass."""
        return self._scan(self._topics | self._is_static.keys(), listeners)

    def _scan(
        self, topics: Set[Topic], listeners: Mapping[Topic, Listener] | None = None
    ) -> Iterator[Entry | TfEntry]:
        calibrations, scale = Calibrations(self.topic), self._first_scale
        if self._first_info:  # it may have been recorded after the first image
            calibrations.add(self._first_info)
        given, first_time, elapsed = 0, 0, 0.0
        damage, listeners = "", listeners or {}
        for item in self._bag.scan({*topics, *listeners}):
            if isinstance(item, Record) and item.topic in listeners:
                listeners[item.topic](item)
            if isinstance(item, Damage):
                place = f"after frame {given - 1} ({elapsed:.2f} s)" if given else "before frame 0"
                damage = damage or f"{item.cause} {place}"
            elif item.topic == self._depth:
                first_time = first_time if given else item.time
                given, elapsed = given + 1, (item.time - first_time) / SECOND
                yield self._entry(item, calibrations, scale)
            elif item.topic in topics and item.topic in self._is_static:
                yield _tf_entry(item, self._is_static[item.topic])
            elif item.topic in topics:
                with suppress(FrameError):  # the last whole message stands
                    if item.topic == self._unit_topic:
                        scale = stated_scale(deserialise(item)) or scale
                    else:
                        calibrations.add(as_camera_info(deserialise(item)))

        stated = max(len(self), self._bag.stated.get(self.topic, 0))
        if damage and given == self._bag.stated.get(self.topic) == stated:
            raise DamageError(f"{damage}: no image is lost, but poses may be; copy it again")
        if damage or given < stated:
            cause = damage or f"{self.name} lacks frames that it lists, and ends at {elapsed:.2f} s"
            share = f"{given} of {stated}" if given < stated else given
            raise DamageError(
                f"{cause}, so only {share} frames could be read; "
                "copy or record it again for the rest"
            )

    def _entry(self, record: Record, calibrations: Calibrations, scale: float) -> Entry:
        try:
            image = deserialise(record)
        except FrameError as error:
            return Entry(0, record.time, partial(_refuse, error))
        header = image.header
        read = partial(
            _decode, image, self._given_camera or calibrations.of(header.frame_id), scale
        )
        return Entry(nanoseconds(header.stamp), record.time, read, header.frame_id)


def _tf_entry(record: Record, is_static: bool) -> TfEntry:
    with suppress(FrameError):
        if record.topic.type == TF_MESSAGE:
            transforms = tuple(decode_transforms(deserialise(record), is_static))
            return TfEntry(record.time, transforms, is_static)
    return TfEntry(record.time, (), is_static, unreadable(*record.topic))


def _decode(image: Any, camera: Camera | None, scale: float) -> DepthFrame:
    return DepthFrame(rescale(decode_depth(image), scale), seconds(image.header.stamp), camera)


def _refuse(error: FrameError) -> DepthFrame:
    raise error
