"""Where `track` puts each frame's result: a CSV file, a video or a bag."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..core.frame import DepthFrame
from ..core.result import Result, of_targets
from ..core.settings import Settings
from ..core.settings.files import NODE_NAME
from ..core.units import SECOND
from ..drawing.overlay import draw
from ..drawing.video import VideoWriter
from ..messages.estimates import target_transforms
from ..messages.header import header_message
from ..messages.results import TOPICS, result_messages
from ..messages.rows import COLUMNS, result_rows
from ..sources import Entry, Source, TfEntry


class Step(NamedTuple):
    number: int  # of the frame in its source
    entry: Entry
    frame: DepthFrame | None  # None if it was unusable
    results: list[Result]  # one for each target, after the primary's or an idle one
    in_world: bool = False  # whether the estimates are
    is_repeat: bool = False  # of an image that was tracked already, whose results these are

    @property
    def result(self) -> Result:
        """The primary target's, or else the oldest one's, or else idle."""
        return of_targets(self.results)[0]


Sink = Callable[[Step], object]
TfSink = Callable[[TfEntry], object]


@contextmanager
def csv_sink(path: Path, world_frame: str) -> Iterator[Sink]:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(COLUMNS)
        yield lambda s: table.writerows(
            result_rows(s.number, s.entry.stamp / SECOND, s.results, world_frame)
        )


@contextmanager
def video_sink(path: Path, source: Source) -> Iterator[Sink]:
    rate = min(max(round(source.rate, 2), 1), 240)  # what the codecs and players take
    with VideoWriter(path, rate) as video:

        def add(step: Step) -> None:
            if step.frame:
                video.write(draw(step.frame, step.results))

        yield add


@contextmanager
def bag_sink(path: Path, source: Source, settings: Settings) -> Iterator[tuple[Sink, TfSink]]:
    """The results go with the camera's transforms, without which a viewer cannot place them."""
    from ..sources.bags.types import new_message
    from ..sources.bags.writer import tf_writer, write_bag

    # The results must line up with the images: a bag's own, or those that `convert` writes.
    delay = 0 if source.topic else source.ros_delay
    with write_bag(path, {f"/{NODE_NAME}/{name}": kind for name, kind in TOPICS.items()}) as write:
        write_tf = tf_writer(write)

        def add(step: Step) -> None:
            if not step.frame or step.is_repeat:  # the node publishes nothing for these
                return
            header = header_message(new_message, step.entry.stamp + delay, step.entry.frame_id)
            world_frame = settings.world_frame if step.in_world else ""
            class_id = settings.target.class_id
            messages = result_messages(new_message, header, step.results, class_id, world_frame)
            framed, time = messages["tracks"].header, step.entry.time + delay
            if settings.output.tf and (
                frames := target_transforms(framed, step.results, world_frame, NODE_NAME)
            ):
                write_tf(TfEntry(time, tuple(frames)))
            for name, message in messages.items():
                write(f"/{NODE_NAME}/{name}", time, message)

        yield add, lambda entry: write_tf(entry.delayed(delay))
