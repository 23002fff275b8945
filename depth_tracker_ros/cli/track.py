"""`depth-tracker track`: the node's pipeline on every frame of a source."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from .. import __version__
from ..core.box import Box
from ..core.errors import FrameError, TargetError
from ..core.settings import DECLARATIONS, Settings
from ..core.settings.files import dump_settings
from ..core.units import SECOND
from ..pipeline.events import Events
from ..pipeline.session import OtherCameraError, Session
from ..pipeline.timeline import Event
from ..sources import DamageError, Entry, Source
from ..sources.placing import place, tap_transforms
from ..sources.source import between
from .detections import SideReplay
from .options import (
    PATH,
    config_files,
    force_option,
    frames_until,
    given,
    settings_options,
    source_options,
    span_options,
)
from .outputs import Outputs
from .receipts import signed
from .sinks import Sink, Step, bag_sink, csv_sink, event_sink, is_mcap, mot_sink, video_sink
from .summary import Summary, frame_fault
from .terminal import note, print_facts, progress


@click.command(short_help="Follow objects through a recording.")
@click.option(
    "--box",
    "boxes",
    metavar="X,Y,W,H",
    multiple=True,
    help="A target in the first frame, in pixels. Repeat it for more.",
)
@click.option("--point", metavar="X,Y", help="Start on the object under this pixel.")
@click.option("--nearest", is_flag=True, help="Start on the nearest object.")
@click.option("--region", metavar="X,Y,W,H", help="Where --nearest looks, in shares of the image.")
@click.option("--band", metavar="NEAR,FAR", help="Metres between which --nearest looks.")
@click.option("--detections", metavar="TOPIC", help="A detector's boxes in the bag.")
@click.option("--beacon", metavar="TOPIC", help="Positions of the target's radio tag in the bag.")
@span_options
@click.option("--csv", type=PATH, metavar="FILE", help="Write a row for every target and frame.")
@click.option("--video", type=PATH, metavar="FILE", help="Write an overlay: .webm or .mp4.")
@click.option("--events", type=PATH, metavar="FILE", help="Write each start, loss and end as CSV.")
@click.option(
    "--bag",
    type=PATH,
    metavar="NAME",
    help="Write the node's topics as a ROS 2 bag. NAME.mcap also has the markers and the overlay.",
)
@click.option(
    "--mot",
    type=PATH,
    metavar="FILE",
    help="Write the boxes in MOTChallenge's layout. NAME.zip is for uploading to CVAT.",
)
@force_option
@settings_options
@source_options
def track(
    source: Source,
    settings: Settings,
    boxes: tuple[str, ...],
    detections: str | None,
    beacon: str | None,
    start: float,
    end: float,
    csv: Path | None,
    video: Path | None,
    events: Path | None,
    bag: Path | None,
    mot: Path | None,
    force: bool,
    **target: Any,
) -> None:
    """Follow objects through SOURCE: a bag, a folder, or a scene such as demo."""
    settings = _with_options(settings, box=next(iter(boxes), None), **target)
    replay = SideReplay(source, detections, beacon, settings) if detections or beacon else None
    if not (replay and replay.starts_tracks):
        settings = _with_target(settings, source, start)
    history = settings.input.history if replay else 0  # else nothing comes late
    reading = {"input.depth_scale": source.stated_scale, "input.history": history}
    session = Session(settings.with_values(reading))
    if settings.warning:
        note(settings.warning)
    for text in boxes[1:]:
        session.add_target(Box(*DECLARATIONS["target.box"].checked("--box", text) or (0,) * 4))
    written = [path for path in (csv, video, bag, events, mot) if path]
    summary, damage = Summary(source, settings, has_tag=bool(beacon)), None

    with Outputs(source.files + config_files(), force) as outputs, ExitStack() as stack:
        sinks: list[Sink] = [summary.add]
        recording = replay.recording(session) if replay else source.recording()
        if csv:
            sinks.append(stack.enter_context(csv_sink(outputs.add(csv), settings.world_frame)))
        if video:
            sinks.append(stack.enter_context(video_sink(outputs.add(video), source)))
        if events:
            sinks.append(stack.enter_context(event_sink(outputs.add(events))))
        if mot:
            sinks.append(stack.enter_context(mot_sink(outputs.add(mot), source)))
        if bag:
            staged = outputs.add(bag) if is_mcap(bag) else outputs.add_folder(bag, "track")
            sink, tf_sink = stack.enter_context(bag_sink(staged, source, settings))
            sinks.append(sink)
            recording = tap_transforms(recording, tf_sink)
        if written:
            written.append(Path(f"{written[0]}.settings.yaml"))
            record = outputs.add_companion(written[-1])

        placed = place(recording, settings.world_frame, source.has_moving_tf)
        entries = stack.enter_context(progress(placed, frames_until(source, end), "tracking"))
        try:
            for step in _run(session, between(entries, start, end), summary):
                for sink in sinks:
                    sink(step)
        except DamageError as error:
            damage = error  # the whole frames are kept
        if not summary.first_box:
            raise damage or TargetError(summary.why_no_track())
        if written:
            record.write_bytes(signed(_record(settings, source, summary)))

    summary.notes.print()
    print_facts(summary.facts() | ({"wrote": ", ".join(map(str, written))} if written else {}))
    if damage:
        raise damage


def _with_options(settings: Settings, nearest: bool, **options: str | None) -> Settings:
    """A target in the options replaces that of the settings."""
    values: dict[str, Any] = given(options)
    if nearest or values.keys() & {"region", "band"}:
        if values.keys() & {"box", "point"}:
            raise click.UsageError(
                "--box and --point cannot go with --nearest, --region or --band."
            )
        values["nearest"] = True
    if values:
        values = {"box": (), "point": ()} | values
        settings = settings.with_values({f"target.{name}": values[name] for name in values})
    return settings


def _with_target(settings: Settings, source: Source, start: float) -> Settings:
    """The source's own first box, unless the settings find a target."""
    if settings.target.has_start:
        return settings
    if source.first_box and not start:
        return settings.with_values({"target.box": tuple(source.first_box)})
    cause = "the source's box is for frame 0, not for --start" if source.first_box else "no target"
    raise TargetError(
        f"{cause}; give --box X,Y,W,H, --point X,Y, --nearest or --preset NAME, or "
        "detector.classes for --detections "
        "(`info --snapshot frame.png` saves a frame to read pixels from)"
    )


def _run(
    session: Session, entries: Iterable[tuple[int, Entry]], summary: Summary
) -> Iterator[Step]:
    """A step for each image, but for those of a second camera."""
    record, timeout = Events(), session.settings.input.timeout
    for number, entry in entries:
        try:
            frame = entry.read()
            session.process(frame, entry.frame_id, entry.time / SECOND, entry.placement.fault)
        except OtherCameraError as error:
            summary.notes.add(number, str(error))
        except FrameError as error:
            yield Step(number, entry, None, session.results_on_skipping(error, entry.time / SECOND))
        else:
            summary.notes.add(number, frame_fault(frame, session.unit_fault))
            summary.notes.add(number, session.tf_fault)
            for refusal in session.refusals:
                summary.notes.add(number, refusal)
            summary.tag_distances += session.tag_distances
            results, is_repeat = session.results, session.tick.event is Event.REPEAT
            elapsed, endings = session.tick.elapsed, session.endings
            events = [] if is_repeat else record.after(results, elapsed, timeout, endings)
            in_world = session.camera_pose is not None
            yield Step(number, entry, frame, results, in_world, is_repeat, events)


def _record(settings: Settings, source: Source, summary: Summary) -> str:
    """The run's settings as a parameter file, under comments on what was run.

    The box and `--scale` are only comments: they belong to this recording, not to the robot.
    """
    facts = {"version": __version__, "source": f"{source.name} {source.topic}"} | summary.facts()
    lines = "\n".join(f"{name}: {' '.join(value.split())}" for name, value in facts.items())
    reusable = replace(settings, target=replace(settings.target, box=(), point=()))
    return f"{textwrap.indent(lines, '# ')}\n{dump_settings(reusable)}"
