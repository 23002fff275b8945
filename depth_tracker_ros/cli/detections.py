"""`--detections` and `--beacon`: messages reach the session as they reached the node, by time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..core.errors import FrameError, SourceError
from ..core.settings import Settings
from ..core.transforms import TransformTree
from ..core.units import SECOND
from ..messages.beacon import BEACON, decode_beacon
from ..messages.depth import CAMERA_INFO
from ..messages.detections import ARRAYS, DETECTION, decode_detections
from ..pipeline.session import Session
from ..sources import Entry, Source, TfEntry

if TYPE_CHECKING:
    from ..sources.bags.records import Record, Topic


class SideReplay:
    """An array is taken as `~/candidates`, and a single box as `~/target`."""

    def __init__(
        self, source: Source, boxes: str | None, tag: str | None, settings: Settings
    ) -> None:
        if not source.topic:
            option = "--detections" if boxes else "--beacon"
            raise SourceError(f"a {source.kind} has no topics; {option} is for a bag")
        from ..sources.bags.source import BagSource  # it needs packages that a folder does not

        assert isinstance(source, BagSource)
        self._source = source
        self._boxes = [self._find(boxes, "--detections", DETECTION, *ARRAYS)] if boxes else []
        self._tags = [self._find(tag, "--beacon", BEACON)] if tag else []
        self._infos: list[Topic] = []
        if boxes and (name := settings.detector.camera_info_topic):
            self._infos.append(self._find(name, "detector.camera_info_topic", CAMERA_INFO))
        self.starts_tracks = any(
            t.type == DETECTION or settings.detector.classes for t in self._boxes
        )

    def recording(self, session: Session) -> Iterator[Entry | TfEntry]:
        from ..sources.bags.types import deserialise

        tf, info = TransformTree(), None

        def on_info(record: Record) -> None:
            nonlocal info
            with suppress(FrameError):  # the last whole message stands
                info = deserialise(record)

        def on_boxes(record: Record) -> None:
            try:
                message: Any = deserialise(record)
            except FrameError:
                raise SourceError(
                    f"a message on {record.topic.name} is damaged, or of an older "
                    f"{record.topic.type}; record the detector with ROS 2 Humble or later"
                ) from None
            session.offer(decode_detections(message, info), tf, record.time / SECOND)

        def on_tag(record: Record) -> None:
            with suppress(FrameError):  # a damaged one is as good as silence
                session.offer(decode_beacon(deserialise(record)), tf, record.time / SECOND)

        listeners = dict.fromkeys(self._boxes, on_boxes) | dict.fromkeys(self._infos, on_info)
        listeners |= dict.fromkeys(self._tags, on_tag)
        for item in self._source.recording_with(listeners):
            for transform in item.transforms if isinstance(item, TfEntry) else ():
                tf.add(transform)
            yield item

    def _find(self, name: str, option: str, *types: str) -> Topic:
        topics = [topic for topic in self._source.topics if topic.type in types]
        for topic in topics:
            if topic.name.strip("/") == name.strip().strip("/"):
                return topic
        kinds = " or ".join(type_name.rpartition("/")[2] for type_name in types)
        if not topics:
            raise SourceError(
                f"the bag has no {kinds} on {name} or any other topic; "
                f"record one, or leave out {option}"
            )
        others = ", ".join(sorted(topic.name for topic in topics))
        raise SourceError(f"the bag has no {kinds} on {name}; choose with {option}: {others}")
