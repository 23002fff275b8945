"""`depth-tracker convert`: any source as a ROS 2 bag, a PTB folder or pictures to label."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from ..core.errors import FrameError, SourceError
from ..core.frame import DepthFrame
from ..core.settings import Settings
from ..messages.depth import (
    CAMERA_INFO,
    IMAGE,
    camera_info_message,
    camera_info_topic_for,
    image_message,
)
from ..messages.header import header_message
from ..pipeline.readings import unit_fault
from ..sources import DamageError, Entry, Source
from ..sources.entries import of_one_camera
from ..sources.placing import tap_transforms
from ..sources.ptb import write_labels, write_ptb
from ..sources.synthetic import SceneSource
from .options import PATH, force_option, source_options, span_options
from .outputs import Outputs
from .pictures import convert_to_pictures
from .sinks import bag_writer, is_mcap
from .summary import frame_fault, reading_facts
from .terminal import Notes, note, print_facts, progress


@click.command(short_help="Write any source as a bag, a PTB folder or pictures.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["bag", "ptb", "mot"], case_sensitive=False),
    default="bag",
    help="A ROS 2 bag (the default); a PTB folder, which for a scene has its labels; or "
    "MOTChallenge's sequence of pictures, to label in CVAT.",
)
@span_options
@force_option
@source_options
@click.argument("out", type=PATH)
def convert(source: Source, out: Path, form: str, start: float, end: float, force: bool) -> None:
    """Write SOURCE as a bag on the node's topics: the folder OUT, or the file OUT.mcap."""
    if form == "mot":
        convert_to_pictures(source, out, start, end, force)
    elif start or end < math.inf:
        raise click.UsageError("--start and --end are for --format mot.")
    else:
        _convert_depth(source, out, form, force)


def _convert_depth(source: Source, out: Path, form: str, force: bool) -> None:
    with Outputs(source.files, force) as outputs:
        is_file = form == "bag" and is_mcap(out)
        staged = outputs.add(out) if is_file else outputs.add_folder(out, "convert")
        frames = _write_bag(staged, source) if form == "bag" else _write_folder(staged, source)
        if not frames.count:
            raise frames.fault or SourceError(f"{source.name} has no frames; check the path")
        if form == "ptb" and isinstance(source, SceneSource):
            with progress(range(len(source)), len(source), "labelling") as numbers:
                write_labels(staged, [source.scene.label(number).box for number in numbers])

    frames.notes.print()
    if not frames.are_calibrated:
        note("the source has no calibration, so there will be no 3D positions; see --intrinsics")
    box = f"; the first box is {source.first_box}" if source.first_box else ""
    print_facts(reading_facts(source))
    click.echo(f"wrote {frames.count} frames{' and their poses' * frames.have_poses} to {out}{box}")
    if frames.fault:
        raise frames.fault


class _UsableFrames:
    """The frames that can be read, and afterwards why any others are missing."""

    def __init__(self, entries: Iterable[Entry], source: Source) -> None:
        self._entries = entries
        self._is_unit_stated = bool(source.stated_scale)
        self.count = 0
        self.notes = Notes()
        self.are_calibrated = self.have_poses = False
        self.fault: SourceError | None = None

    def __iter__(self) -> Iterator[tuple[Entry, DepthFrame]]:
        first_skipped = ""
        try:
            for number, entry in enumerate(self._entries):
                try:
                    frame = entry.read()
                except FrameError as error:
                    first_skipped = first_skipped or f"frame {number}: {error}"
                    skipped = number + 1 - self.count
                    self.fault = SourceError(f"{skipped} left out, starting with {first_skipped}")
                    continue
                self.notes.add(number, frame_fault(frame, unit_fault(frame, self._is_unit_stated)))
                self.count += 1
                self.are_calibrated |= frame.calibration is not None
                self.have_poses |= frame.pose is not None
                yield entry, frame
        except DamageError as error:
            self.fault = SourceError(f"{error}; also {self.fault}") if self.fault else error


def _write_folder(folder: Path, source: Source) -> _UsableFrames:
    with progress(of_one_camera(source.placed()), len(source), "converting") as entries:
        frames = _UsableFrames(entries, source)
        write_ptb(folder, (_in_range(frame) for _, frame in frames))
    return frames


def _in_range(frame: DepthFrame) -> DepthFrame:
    """PTB keeps whole millimetres up to 65 m, so floats in a wrong unit would be erased."""
    if frame.depth.dtype.kind == "f" and (fault := unit_fault(frame)):
        raise SourceError(fault)
    return frame


def _write_bag(path: Path, source: Source) -> _UsableFrames:
    from ..sources.bags.types import new_message as new
    from ..sources.bags.writer import tf_writer

    depth_topic = Settings().depth_topic
    info_topic = camera_info_topic_for(depth_topic)
    with bag_writer(path, {depth_topic: IMAGE, info_topic: CAMERA_INFO}) as write:
        recording = tap_transforms(source.recording_for_ros(), tf_writer(write))
        images = (item for item in recording if isinstance(item, Entry))
        with progress(images, len(source), "converting") as entries:
            frames = _UsableFrames(entries, source)
            for entry, frame in frames:
                header = header_message(new, entry.stamp, entry.frame_id)
                if frame.camera:
                    write(info_topic, entry.time, camera_info_message(new, header, frame.camera))
                write(depth_topic, entry.time, image_message(new, header, frame.depth))
    frames.have_poses = source.has_tf
    return frames
