"""The one rule that pairs an image with its pose, so that a bag gives what the node gave."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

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
        self._is_first = True

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def deadline(self) -> int | None:
        """After which the first image that waits is ready, with or without its pose."""
        return self._waiting[0][1].deadline if self._waiting else None

    def add_transforms(self, transforms: Iterable[Transform]) -> None:
        for transform in transforms:
            self.tree.add(transform)

    def add_image(self, image: Image, frame_id: str, stamp: int, now: int) -> None:
        self._waiting.append((image, _Waiting(frame_id, stamp, now + MAX_WAIT, self._is_first)))
        self._is_first = False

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
            yield image, placement
