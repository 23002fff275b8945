"""A long file's rows in arrays, since objects would take ten times the memory."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Numbers = Sequence[float]
Rows = list[tuple[str, Numbers]]  # of one frame, each under its id


class ByFrame(Mapping[int, Item]):
    """Builds a frame's item from its rows when asked. The rows are in order of frame."""

    def __init__(
        self,
        frames: np.ndarray,
        id_indices: np.ndarray,
        numbers: np.ndarray,
        ids: list[str],
        build: Callable[[Rows], Item],
    ) -> None:
        self._frames, self._id_indices = frames.data, id_indices.data  # these index as plain ints
        self._span = range(0)
        self._distinct: Sequence[int] = frames[np.diff(frames, prepend=-1) > 0].data
        self._numbers, self._build = numbers, build
        self.ids = ids
        self.is_crowded = len(self._distinct) < len(frames)  # some frame has several rows

    def built_by(self, build: Callable[[Rows], Item]) -> ByFrame[Item]:
        other = copy(self)
        other._build = build
        return other

    def shifted(self, frames: int) -> ByFrame[Item]:
        columns = np.asarray(self._frames) + frames, np.asarray(self._id_indices), self._numbers
        return ByFrame(*columns, self.ids, self._build)

    def spanning(self, frames: range) -> ByFrame[Item]:
        """With an item for each of these frames, built from no rows where it has none."""
        other = copy(self)
        other._distinct = other._span = frames
        return other

    def __len__(self) -> int:
        return len(self._distinct)

    def __iter__(self) -> Iterator[int]:
        return iter(self._distinct)

    def __contains__(self, frame: object) -> bool:
        return isinstance(frame, int) and (frame in self._span or bool(self._places(frame)))

    def __getitem__(self, frame: int) -> Item:
        if not (places := self._places(frame)) and frame not in self._span:
            raise KeyError(frame)
        ids, indices = self.ids, self._id_indices
        return self._build([(ids[indices[at]], self._numbers[at].tolist()) for at in places])

    def _places(self, frame: int) -> range:
        first = bisect_left(self._frames, frame)
        return range(first, bisect_right(self._frames, frame, first))
