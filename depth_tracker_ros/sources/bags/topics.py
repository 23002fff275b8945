"""Finding the depth topic in a bag, and its calibration, unit and transforms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ...core.errors import FrameError, SourceError
from ...messages.depth import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    camera_info_topic_for,
    decode_camera,
    decode_depth,
)
from ...messages.transforms import TF, TF_MESSAGE, TF_STATIC
from ..series import seems_not_depth
from ..source import SeveralTopicsError
from . import realsense
from .bag import Bag
from .records import Record, Topic
from .types import deserialise

TRIES = 30  # unusable messages in a row, after which a topic is taken not to hold depth


def find_depth(bag: Bag, name: str | None) -> tuple[Topic, Any]:
    """The named or the only depth topic, and its first usable message."""
    images = [topic for topic in bag.counts if topic.type in (IMAGE, COMPRESSED_IMAGE)]
    if name and (found := _first_messages(bag, _named(images, name))[0]):
        return found.popitem()
    found, refusals = _first_messages(bag, images)
    names = sorted(topic.name for topic in found)
    if len(found) == 1 and not name:
        if seems_not_depth(names[0]):
            raise SourceError(
                f"the bag's only 16-bit images are {names[0]}, whose name says infrared or another "
                f"image; if they are depth, add --topic {names[0]}"
            )
        return found.popitem()
    if found and not name:
        raise SeveralTopicsError(names)
    if found and name:
        cause = "".join(f" ({_cause(refusals[topic])})" for topic in _named(refusals, name))
        raise SourceError(
            f"the bag has no depth on {name}{cause}; choose with --topic: {', '.join(names)}"
        )
    if not refusals and (damage := bag.first_damage()):
        raise SourceError(f"{damage} before any depth image; copy or record it again")
    others = [f"{topic.name} ({_cause(error)})" for topic, error in refusals.items()]
    raise SourceError(
        f"the bag has no depth images, only {', '.join(others or _names(bag.counts))}; "
        "record a 16UC1, mono16, 32FC1, compressedDepth or zstd topic"
    )


def find_calibrations(bag: Bag, depth: Topic, image: Any, name: str | None) -> dict[Topic, Any]:
    """The candidates with their first messages: the named topic, the one beside the depth topic,
    or else all that have the image's frame and size."""
    infos = [topic for topic in bag.counts if topic.type == CAMERA_INFO]
    texts = [topic for topic in bag.counts if topic.type == realsense.TEXT]
    own = realsense.names_beside(depth.name, realsense.CALIBRATIONS)
    for wanted in [name] if name else own or [camera_info_topic_for(depth.name)]:
        if chosen := _named(infos + texts if own else infos, wanted):
            return _first_messages(bag, chosen, realsense.as_camera_info)[0]
    if name:
        raise SourceError(
            f"the bag has no CameraInfo on {name}; "
            f"leave it out, or choose with --camera-info: {', '.join(_names(infos)) or 'none'}"
        )
    own_view = (image.header.frame_id, *decode_depth(image).shape)
    return {
        topic: info
        for topic, info in _first_messages(bag, infos)[0].items()
        if (info.header.frame_id, (camera := decode_camera(info)).height, camera.width) == own_view
    }


def find_unit(bag: Bag, depth: Topic) -> tuple[Topic | None, float]:
    """The topic that states the depth's unit, and its first word on the units in a metre."""
    units = [topic for topic in bag.counts if topic.type in realsense.UNIT_TYPES]
    for name in realsense.names_beside(depth.name, realsense.UNITS):
        for topic, scale in _first_messages(bag, _named(units, name), realsense.stated_scale)[
            0
        ].items():
            if scale:
                return topic, scale
    return None, 0.0


def find_transforms(bag: Bag, depth: Topic) -> dict[Topic, bool]:
    """Whether each is static: TF's own two topics, or else those in the camera's namespace."""
    found = {}
    for name in (TF, TF_STATIC):
        spaces = {
            full.removesuffix(name): topic
            for topic in sorted(bag.counts, key=lambda topic: topic.type == TF_MESSAGE)
            if (full := f"/{topic.name.lstrip('/')}").endswith(name)
        }
        around = [space for space in spaces if f"/{depth.name.lstrip('/')}".startswith(f"{space}/")]
        if around:
            found[spaces[min(around, key=len)]] = name == TF_STATIC
    return found


def _first_messages(
    bag: Bag, topics: Collection[Topic], convert: Callable[[Any], Any] = lambda message: message
) -> tuple[dict[Topic, Any], dict[Topic, FrameError]]:
    """Each topic's first usable message, and for the others why there is none."""
    found, refusals = {}, {}
    tries = Counter({topic: min(bag.counts[topic], TRIES) for topic in topics})
    for record in bag.scan(topics) if topics else ():
        if isinstance(record, Record) and tries[record.topic] > 0:
            tries[record.topic] -= 1
            try:
                message = convert(deserialise(record))
                if record.topic.type in (IMAGE, COMPRESSED_IMAGE):
                    decode_depth(message)
                found[record.topic], tries[record.topic] = message, 0
            except FrameError as error:
                refusals[record.topic] = error
        if not +tries:
            break
    return found, refusals


def _named(topics: Iterable[Topic], name: str) -> list[Topic]:
    return [topic for topic in topics if topic.name.strip("/") == name.strip().strip("/")]


def _names(topics: Iterable[Topic]) -> list[str]:
    return sorted(topic.name for topic in topics)


def _cause(error: FrameError) -> str:
    return str(error).partition(";")[0]
