"""What every recording, folder and scene offers."""

from __future__ import annotations

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from ..core.box import Box
from ..core.camera import Camera
from ..core.errors import SourceError
from ..core.frame import DepthFrame
from ..core.units import SECOND
from .entries import WORLD_FRAME, DamageError, Entry, TfEntry
from .placing import place

USUAL_RATE = 30.0  # Hz

Intrinsics = tuple[float, ...]  # fx, fy, cx, cy in pixels


class SeveralTopicsError(SourceError):
    """A bag has more than one depth topic, and none was chosen."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names)
        self.names = names

    def __str__(self) -> str:
        return f"the bag has several depth topics; choose with --topic: {', '.join(self.names)}"


@dataclass(frozen=True)
class Reading:
    """What the user says of a recording; see `open_source`."""

    scale: float | None = None
    depth_scale: float = 0.0
    rate: float | None = None
    intrinsics: Intrinsics | None = None


class Source(ABC):
    """A stream of depth images and any transforms, which can be read any number of times."""

    topic = ""  # these two only in a bag
    camera_info_topic = ""
    first_box: Box | None = None
    scale = 0.0  # units in a metre, as recorded; the frames come in the usual ones
    stated_scale = 0.0  # the same, unless it is only the encoding's convention
    unit = ""  # these two in words, for the user to check
    order = ""
    takes_rate = False
    has_tf = False
    has_moving_tf = False

    def __init__(self, name: str, kind: str, encoding: str = "") -> None:
        self.name = name
        self.kind = kind
        self.encoding = encoding
        self.files: list[Path] = []  # all that it reads, so that no output replaces one
        self.notes: list[str] = []  # what the user should know, though reading goes on

    @abstractmethod
    def __len__(self) -> int:
        """The number of images; a damaged recording may give fewer."""

    @abstractmethod
    def entries(self) -> Iterator[Entry]:
        """Every image in recorded order, usable or not, and then DamageError if any is missing."""

    def transforms(self) -> Iterator[TfEntry]:
        """Those that are kept apart from the images, in order of time."""
        return iter(())

    def recording(self) -> Iterator[Entry | TfEntry]:
        """The images and the transforms together, in recorded order."""
        streams: list[Iterator[Entry | TfEntry]] = [self.transforms(), self.entries()]
        return heapq.merge(*streams, key=lambda item: item.time)

    def recording_for_ros(self) -> Iterator[Entry | TfEntry]:
        """The recording, made later by `ros_delay`."""
        delay = self.ros_delay
        return (item.delayed(delay) for item in self.recording())

    def placed(self, world_frame: str = WORLD_FRAME) -> Iterator[Entry]:
        """The entries, whose frames have their poses in `world_frame` where those are known."""
        return place(self.recording(), world_frame, self.has_moving_tf)

    def __iter__(self) -> Iterator[DepthFrame]:
        """Every frame, stopping with an error at the first that is unusable."""
        return (entry.read() for entry in self.placed())

    def settle_scale(self, reading: Reading, stated: float = 0.0, usual: float = 0.0) -> None:
        """The user's word on this recording comes first, then its own, and then the setting."""
        origins = {
            "--scale": reading.scale,
            "the recording": stated,
            "input.depth_scale": reading.depth_scale,
            "convention": usual,
        }
        origin, self.scale = next(((name, n) for name, n in origins.items() if n), ("", 0.0))
        self.stated_scale = 0.0 if origin == "convention" else self.scale
        self.unit = f"{self.scale:g} to a metre, by {origin}"
        if origin == "the recording" and reading.depth_scale not in (0, stated):
            self.notes.append(
                f"{self.name} states {stated:g} units in a metre, so input.depth_scale is not "
                "used; --scale overrides both"
            )

    @property
    def ros_delay(self) -> int:
        """A second if the stamps start at zero, which ROS reads as no stamp.

        Stamps that stay at zero are unfilled, and must still look so.
        """
        stamps = [stamp for stamp, _ in self._opening]
        return SECOND if stamps == [0] or (any(stamps) and stamps[0] == 0) else 0

    @property
    def rate(self) -> float:
        """Frames a second at the start of the recording."""
        times = [time for _, time in self._opening]
        span = sum(max(later - earlier, 0) for earlier, later in pairwise(times))
        return (len(times) - 1) * SECOND / span if span > 0 else USUAL_RATE

    @cached_property
    def _opening(self) -> list[tuple[int, int]]:
        opening: list[tuple[int, int]] = []
        with suppress(DamageError):  # it is raised again when the frames are read
            opening.extend((entry.stamp, entry.time) for entry in islice(self.entries(), 100))
        return opening


def camera_for(depth: np.ndarray, intrinsics: Intrinsics) -> Camera:
    fx, fy, cx, cy = intrinsics
    return Camera(depth.shape[1], depth.shape[0], fx, fy, cx, cy)


def timed(entries: Iterable[Entry]) -> Iterator[tuple[float, Entry]]:
    """Each entry with its seconds after the first. A clock that is set back takes no time."""
    elapsed, previous = 0, None  # ns
    for entry in entries:
        elapsed += 0 if previous is None else max(entry.time - previous, 0)
        previous = entry.time
        yield elapsed / SECOND, entry


def between(entries: Iterable[Entry], start: float, end: float) -> Iterator[tuple[int, Entry]]:
    """The entries from `start` to `end` seconds after the first, under their own frame numbers."""
    elapsed, is_empty = 0.0, True
    for index, (elapsed, entry) in enumerate(timed(entries)):
        if elapsed > end:
            break
        if elapsed >= start:
            is_empty = False
            yield index, entry
    if is_empty:
        cause = (
            f"the next is at {elapsed:g} s" if elapsed > end else f"the last is at {elapsed:g} s"
        )
        raise SourceError(f"no frame is in the span that starts at {start:g} s; {cause}")
