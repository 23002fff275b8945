"""Giving each image of a recording the pose that the node would have given it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..core.frame import DepthFrame
from ..core.pairing import Pairing
from ..core.transforms import Placement
from .entries import DamageError, Entry, TfEntry


def place(
    recording: Iterable[Entry | TfEntry], world_frame: str, expects_tf: bool
) -> Iterator[Entry]:
    """The images, each waiting for its transforms by the times at which they were recorded."""
    pairing: Pairing[Entry] = Pairing(world_frame, expects_tf)

    def ready(now: int | None) -> Iterator[Entry]:
        for entry, placement in pairing.ready(now):
            yield replace(entry, read=partial(_read, entry.read, placement), placement=placement)

    try:
        for item in recording:
            yield from ready(item.time)  # first, since a transform that is too late must not count
            if isinstance(item, TfEntry) and item.fault:
                pairing.add_fault(item.fault)
            elif isinstance(item, TfEntry):
                pairing.add_transforms(item.transforms)
            else:
                pairing.add_image(item, item.frame_id, item.stamp, item.time)
            yield from ready(item.time)
    except DamageError:
        yield from ready(None)
        raise
    yield from ready(None)


def tap_transforms(
    recording: Iterable[Entry | TfEntry], listener: Callable[[TfEntry], object]
) -> Iterator[Entry | TfEntry]:
    """The recording as it is, with its transforms also given to `listener` as they pass."""
    for item in recording:
        if isinstance(item, TfEntry) and not item.fault:
            listener(item)
        yield item


def _read(read: Callable[[], DepthFrame], placement: Placement) -> DepthFrame:
    return replace(read(), pose=placement.pose, up=placement.up)
