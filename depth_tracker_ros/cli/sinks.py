"""Where `track` puts each frame's result: tables, first labels, a video or a bag."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2

from ..core.events import TrackEvent
from ..core.frame import DepthFrame
from ..core.result import Result, of_targets
from ..core.settings import Settings
from ..core.settings.files import NODE_NAME
from ..core.units import SECOND
from ..drawing.overlay import draw
from ..drawing.video import VideoWriter
from ..evaluation import mot
from ..messages.depth import COMPRESSED_IMAGE
from ..messages.estimates import target_transforms
from ..messages.head import HEAD_STATE
from ..messages.header import header_message
from ..messages.markers import MARKER_ARRAY, Markers
from ..messages.results import TOPICS, TRACK_EVENT, event_message, result_messages
from ..messages.rows import COLUMNS, EVENT_COLUMNS, event_row, result_rows
from ..sources import Entry, Source, TfEntry
from ..sources.tables import csv_writer

if TYPE_CHECKING:
    from ..sources.bags.writer import Write

OVERLAY = "debug_image/compressed"  # as image_transport would name it
OVERLAY_QUALITY = cv2.IMWRITE_JPEG_QUALITY, 75


class Step(NamedTuple):
    number: int  # of the frame in its source
    entry: Entry
    frame: DepthFrame | None  # None if it was unusable
    results: list[Result]  # one for each target, after the primary's or an idle one
    in_world: bool = False  # whether the estimates are
    is_repeat: bool = False  # of an image that was tracked already, whose results these are
    events: Sequence[TrackEvent] = ()

    @property
    def stamp(self) -> float:
        return self.entry.stamp / SECOND

    @property
    def result(self) -> Result:
        """The primary target's, or else the oldest one's, or else idle."""
        return of_targets(self.results)[0]


Sink = Callable[[Step], object]
TfSink = Callable[[TfEntry], object]


@contextmanager
def csv_sink(path: Path, world_frame: str) -> Iterator[Sink]:
    with csv_writer(path) as write:
        write([COLUMNS])
        yield lambda step: write(result_rows(step.number, step.stamp, step.results, world_frame))


@contextmanager
def event_sink(path: Path) -> Iterator[Sink]:
    with csv_writer(path) as write:
        write([EVENT_COLUMNS])
        yield lambda step: write(event_row(step.number, step.stamp, each) for each in step.events)


@contextmanager
def mot_sink(path: Path, source: Source) -> Iterator[Sink]:
    """Its frames count from 1 at the first one, as do the pictures that `convert` writes."""
    frames: list[int] = []
    rows: list[str] = []

    def add(step: Step) -> None:
        frames.append(step.number)
        picture = step.number - frames[0] + 1
        rows.extend(mot.row(picture, each.track_id, each.box) for each in step.results if each.box)

    yield add
    if mot.is_zip(path):
        mot.write_zip(path, mot.truth_files(rows, mot.Span(frames[0], frames[-1], len(source))))
    else:
        path.write_text("".join(rows))


@contextmanager
def video_sink(path: Path, source: Source) -> Iterator[Sink]:
    rate = min(max(round(source.rate, 2), 1), 240)  # what the codecs and players take
    with VideoWriter(path, rate) as video:

        def add(step: Step) -> None:
            if step.frame:
                video.write(draw(step.frame, step.results))

        yield add


def is_mcap(path: Path) -> bool:
    return path.suffix.lower() == ".mcap"


def bag_writer(path: Path, topics: Mapping[str, str]) -> AbstractContextManager[Write]:
    """An MCAP file or a folder, as the name says."""
    from ..sources.bags.writer import write_bag, write_mcap

    return (write_mcap if is_mcap(path) else write_bag)(path, topics)


@contextmanager
def bag_sink(path: Path, source: Source, settings: Settings) -> Iterator[tuple[Sink, TfSink]]:
    """The results go with the camera's transforms, without which a viewer cannot place them.

    An MCAP file is for looking at, so it has the markers and the overlay too.
    """
    from ..sources.bags.types import new_message as new
    from ..sources.bags.writer import tf_writer

    types = TOPICS | {"events": TRACK_EVENT}
    if settings.target.sought == "head":
        types["head"] = HEAD_STATE
    if is_mcap(path):
        types |= {"markers": MARKER_ARRAY, OVERLAY: COMPRESSED_IMAGE}
    topics = {f"/{NODE_NAME}/{name}": kind for name, kind in types.items()}
    # The results must line up with the images: a bag's own, or those that `convert` writes.
    delay = 0 if source.topic else source.ros_delay
    markers, class_id = Markers(new), settings.target.class_id
    with bag_writer(path, topics) as write:
        write_tf = tf_writer(write)

        def add(step: Step) -> None:
            if not step.frame or step.is_repeat:  # the node publishes nothing for these
                return
            header = header_message(new, step.entry.stamp + delay, step.entry.frame_id)
            world_frame = settings.world_frame if step.in_world else ""
            messages = result_messages(new, header, step.results, class_id, world_frame)
            framed, time = messages["tracks"].header, step.entry.time + delay
            if settings.output.tf and (
                frames := target_transforms(framed, step.results, world_frame, NODE_NAME)
            ):
                write_tf(TfEntry(time, tuple(frames)))
            if is_mcap(path):
                messages["markers"] = markers.array(header, step.results, class_id, world_frame)
                jpeg = cv2.imencode(".jpg", draw(step.frame, step.results), OVERLAY_QUALITY)[1]
                messages[OVERLAY] = new(
                    COMPRESSED_IMAGE, header=header, format="jpeg", data=jpeg.ravel()
                )
            events = [("events", event_message(new, header, event)) for event in step.events]
            for name, message in [*messages.items(), *events]:
                write(f"/{NODE_NAME}/{name}", time, message)

        yield add, lambda entry: write_tf(entry.delayed(delay))
