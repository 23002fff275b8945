"""The one rule that pairs an image with its pose, so that a bag gives what the node gave."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from .edges import MAX_GAP, lateness
from .transforms import Placement, Transform, TransformTree
from .units import SECOND

MAX_WAIT = 150 * SECOND // 1000  # ns; odometry may come at only 10 Hz
MAX_WAITING = 64  # images, in case their times of arrival stand still

Image = TypeVar("Image")


class _Waiting(NamedTuple):
    frame_id: str
    stamp: int
    deadline: int
    is_first: bool


class Pairing(Generic[Image]):
    """Holds each image, in order, until its pose has come, cannot come, or is `MAX_WAIT` late.

    Times are nanoseconds. `now` is the time of arrival: the steady clock in the node, and the time
    of recording in a bag.
    """

    def __init__(self, world_frame: str, expects_tf: bool = False) -> None:
        """`expects_tf`: `/tf` has a publisher, so the first image waits for its first message."""
        self.expects_tf = expects_tf
        self._world_frame = world_frame
        self.tree = TransformTree()
        self._waiting: deque[tuple[Image, _Waiting]] = deque()
        self._last: tuple[str, int] | None = None  # the frame and stamp of the last image
        self._latest: tuple[int, int] | None = (
            None  # TF's stamp for an unstamped one, and since when
        )
        self._unreadable = ""

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def deadline(self) -> int | None:
        """After which the first image that waits is ready, with or without its pose."""
        return self._waiting[0][1].deadline if self._waiting else None

    def add_transforms(self, transforms: Iterable[Transform]) -> None:
        for transform in transforms:
            self.tree.add(transform)

    def add_fault(self, fault: str) -> None:
        """Why transforms could not be read. It is told until an image has its pose again."""
        self._unreadable = fault if self._world_frame else ""

    def add_image(self, image: Image, frame_id: str, stamp: int, now: int) -> None:
        """A stamp that is stuck says as little as zero does, so it too gets the latest pose."""
        wanted = 0 if (frame_id, stamp) == self._last else stamp
        self._waiting.append((image, _Waiting(frame_id, wanted, now + MAX_WAIT, not self._last)))
        self._last = frame_id, stamp

    def ready(self, now: int | None = None) -> Iterator[tuple[Image, Placement]]:
        """The images that wait no longer. With no `now` the recording is over, so that is all."""
        while self._waiting:
            image, (frame_id, stamp, deadline, is_first) = self._waiting[0]
            placement = self.tree.place(frame_id, stamp, self._world_frame)
            may_join = is_first and self.expects_tf and not placement.is_joined
            has_time = now is not None and now <= deadline and len(self) <= MAX_WAITING
            if has_time and self._world_frame and (placement.may_come or may_join):
                return
            self._waiting.popleft()
            yield image, self._with_faults(placement, deadline)

    def _with_faults(self, placement: Placement, time: int) -> Placement:
        if latest := placement.latest:
            if not self._latest or self._latest[0] != latest.stamp:
                self._latest = latest.stamp, time
            if (age := time - self._latest[1]) > MAX_GAP:
                placement = replace(
                    placement, pose=None, fault=lateness(latest, latest.stamp + age)
                )
        if fault := self._unreadable:
            self._unreadable = fault if placement.pose is None else ""
            return replace(placement, fault=fault)
        return placement
