"""What a recording is made of: images and transforms, and perhaps damage at its end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..core.errors import SourceError
from ..core.frame import DepthFrame
from ..core.transforms import Placement, Transform

OPTICAL_FRAME, WORLD_FRAME = "camera_depth_optical_frame", "odom"  # for sources that name none


class DamageError(SourceError):
    """Part of a recording is missing. Raised after everything that is whole has been given."""


@dataclass(frozen=True)
class Entry:
    """One image, which is decoded only when it is read."""

    stamp: int  # ns, from its header; may repeat or be unfilled
    time: int  # ns, when it was recorded
    read: Callable[[], DepthFrame]  # raises FrameError if this image is unusable
    frame_id: str = OPTICAL_FRAME
    placement: Placement = field(default_factory=Placement)  # filled by `Source.placed`

    def delayed(self, delay: int) -> Entry:
        return replace(self, stamp=self.stamp + delay, time=self.time + delay)


@dataclass(frozen=True)
class TfEntry:
    """One message of `/tf` or `/tf_static`."""

    time: int  # ns, when it was recorded
    transforms: tuple[Transform, ...]
    is_static: bool = False
    fault: str = ""  # why it could not be read

    def delayed(self, delay: int) -> TfEntry:
        later = tuple(each._replace(stamp=each.stamp + delay) for each in self.transforms)
        return replace(self, time=self.time + delay, transforms=later)


def of_one_camera(entries: Iterable[Entry]) -> Iterator[Entry]:
    """For a consumer that keeps no `frame_id`, and would mix two cameras' images."""
    names = set()
    for entry in entries:
        if entry.stamp:  # a message that cannot be read has no header
            names.add(entry.frame_id.lstrip("/"))
        if len(names) > 1:
            raise SourceError(
                f"two cameras share the topic ({', '.join(sorted(names))}); "
                "record each on a topic of its own"
            )
        yield entry
