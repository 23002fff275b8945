"""`depth-tracker info`: what a source holds, and a frame to read a box from."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
import cv2
import numpy as np

from ..core.errors import FrameError, OutputError, SourceError
from ..core.frame import DepthFrame
from ..drawing.grid import with_grid
from ..drawing.overlay import colourise, outline
from ..drawing.pen import WHITE
from ..messages.depth import MAX_CAMERAS
from ..pipeline.mounting import MountCheck
from ..pipeline.readings import unit_fault
from ..sources import DamageError, Source
from ..sources.entries import WORLD_FRAME
from ..sources.source import SeveralTopicsError, between, timed
from .options import PATH, force_option, opener_options, time_option
from .outputs import Outputs
from .poses import PoseCount
from .summary import frame_fault
from .terminal import Notes, print_facts, progress

MOUNT_FRAMES = 30  # that are decoded to check TF against the floor


@click.command()
@click.option("--snapshot", type=PATH, metavar="FILE.png", help="Save a frame with a pixel grid.")
@time_option("--start", 0.0, "Show the frame on which `track --start` would begin.")
@click.option("--world-frame", default=WORLD_FRAME, metavar="NAME", help="By default, odom.")
@force_option
@opener_options
def info(
    opener: Callable[..., Source],
    snapshot: Path | None,
    start: float,
    world_frame: str,
    force: bool,
) -> None:
    """Describe SOURCE: its depth topics, size, encoding, unit, rate and poses."""
    if snapshot and snapshot.suffix.lower() != ".png":
        raise OutputError(f"the snapshot is a PNG; end the name {snapshot} with .png")
    try:
        sources = [opener()]
    except SeveralTopicsError as several:
        if snapshot:
            raise
        sources = [opener(topic=topic) for topic in several.names]

    damage = None
    for source in sources:
        with Outputs(source.files, force) as outputs:
            picture = outputs.add(snapshot) if snapshot else None
            number, frame = _first_frame(source, start)
            poses = PoseCount(source, world_frame)
            timing = _measure_timing(source, poses)
            facts = _describe(source, timing, poses, number, frame)
            if picture:
                image = with_grid(colourise(frame))
                if source.first_box and not number:
                    outline(image, source.first_box, WHITE)
                picture.write_bytes(cv2.imencode(".png", image)[1].tobytes())
                facts["wrote"] = str(snapshot)
        if source is not sources[0]:
            click.echo()
        timing.notes.add(number, frame_fault(frame, unit_fault(frame, bool(source.stated_scale))))
        timing.notes.print()
        print_facts(facts)
        damage = damage or timing.damage
    if damage:
        raise damage


def _first_frame(source: Source, start: float) -> tuple[int, DepthFrame]:
    """The first with any reading, which is the one that a box is applied to."""
    refusal = "no frame has a single reading; check the camera"
    for number, entry in between(source.entries(), start, math.inf):
        try:
            if (frame := entry.read()).metres().any():
                return number, frame
            refusal = unit_fault(frame) or refusal
        except FrameError as error:
            refusal = str(error)
    raise SourceError(refusal)


@dataclass
class _Timing:
    frames: int = 0
    duration: float = 0.0  # s
    longest_gap: float = 0.0  # s
    cameras: set[str] = field(default_factory=set)  # by frame_id
    notes: Notes = field(default_factory=Notes)
    damage: DamageError | None = None


def _measure_timing(source: Source, poses: PoseCount) -> _Timing:
    timing, mount = _Timing(), MountCheck()
    try:
        with progress(source.placed(poses.world_frame), len(source), "reading") as entries:
            for elapsed, entry in timed(entries):
                if entry.placement.up is not None and timing.frames < MOUNT_FRAMES:
                    with suppress(FrameError):
                        mount.check(entry.read(), entry.frame_id, elapsed - timing.duration)
                poses.add(entry.placement, is_trusted=not mount.fault)
                timing.notes.add(timing.frames, mount.fault or entry.placement.fault)
                if entry.stamp and len(timing.cameras) < MAX_CAMERAS:
                    timing.cameras.add(entry.frame_id.lstrip("/"))
                timing.frames += 1
                timing.longest_gap = max(timing.longest_gap, elapsed - timing.duration)
                timing.duration = elapsed
    except DamageError as error:
        timing.damage = error
    return timing


def _describe(
    source: Source, timing: _Timing, poses: PoseCount, number: int, frame: DepthFrame
) -> dict[str, str]:
    metres = frame.metres()
    near, middle, far = np.percentile(metres[metres > 0], [1, 50, 99])
    rate = ""
    if timing.duration:
        hertz = (timing.frames - 1) / timing.duration
        rate = f"{hertz:.1f} Hz; the longest gap is {timing.longest_gap:.3f} s"
    facts = {
        "source": f"{source.name} ({source.kind})",
        "topic": source.topic,
        "frame_id": ", ".join(sorted(timing.cameras)),
        "encoding": source.encoding,
        "unit": source.unit,
        "order": source.order,
        "size": f"{frame.width}x{frame.height}",
        "frames": f"{timing.frames} over {timing.duration:.2f} s",
        "rate": rate,
        "calibration": _calibration(source, frame),
        "poses": "none, so estimates are relative to the camera",
        **poses.facts(),
        f"frame {number}": f"{near:.2f} to {far:.2f} m, median {middle:.2f} m; "
        f"no reading in {np.mean(metres == 0):.0%} of its pixels",
        "first box": str(source.first_box or ""),
    }
    return {name: value for name, value in facts.items() if value}


def _calibration(source: Source, frame: DepthFrame) -> str:
    origin = f" on {source.camera_info_topic}" if source.camera_info_topic else ""
    if camera := frame.calibration:
        values = (f"{name} {getattr(camera, name):.1f}" for name in ("fx", "fy", "cx", "cy"))
        return ", ".join(values) + origin
    cause = f"unusable{origin}" if frame.camera else "none"
    return f"{cause}, so boxes only and no 3D positions"
