"""Results and labels in arrays, since objects would take ten times the memory and the time."""

from __future__ import annotations

import math
from abc import abstractmethod
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..core.box import Box
from ..core.result import Result, State
from .records import FrameLabels, Label, Labels, Row, Track

NO_BOX = (math.nan,) * 4
NO_TRACK = Result(State.IDLE)

Item = TypeVar("Item")
Numbers = Sequence[float]
Record = tuple[int, str, Numbers]  # a frame, an id, and numbers of which x, y, w, h come first


class Columns(NamedTuple):
    """Each array has a row for each record."""

    frame: np.ndarray
    id_index: np.ndarray
    numbers: np.ndarray
    ids: list[str]

    @classmethod
    def of(cls, records: Iterable[Record]) -> Columns:
        frames, id_indices, numbers = array("q"), array("i"), array("d")
        ids: dict[str, int] = {}
        for frame, name, row in records:
            frames.append(frame)
            id_indices.append(ids.setdefault(name, len(ids)))
            numbers.fromlist([*row])  # twice as fast as `extend`
        table = np.asarray(numbers).reshape(len(frames), -1) if frames else np.empty((0, 4))
        return cls(np.asarray(frames), np.asarray(id_indices), table, list(ids))

    @property
    def box(self) -> np.ndarray:
        return self.numbers[:, :4]

    def only(self, rows: np.ndarray) -> Columns:
        return Columns(self.frame[rows], self.id_index[rows], self.numbers[rows], self.ids)

    def shifted(self, frames: int) -> Columns:
        return self._replace(frame=self.frame + frames)

    def is_of(self, name: str) -> np.ndarray:
        return self.id_index == (self.ids.index(name) if name in self.ids else -1)


class ByFrame(Mapping[int, Item]):
    """Builds a frame's item when asked. The columns are in order of frame."""

    def __init__(self, columns: Columns, frames: np.ndarray | None = None) -> None:
        """`frames` are the keys, in order, if some of them have no row."""
        self.columns = columns
        self.frames = distinct(columns.frame) if frames is None else frames
        self._keys, self._row_frames = self.frames.data, columns.frame.data  # these give plain ints

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __contains__(self, frame: object) -> bool:
        return isinstance(frame, int) and bool(_places(self._keys, frame))

    def __getitem__(self, frame: int) -> Item:
        if not (rows := self.rows_of(frame)) and frame not in self:
            raise KeyError(frame)
        _, id_index, numbers, ids = self.columns
        return self._item([(ids[id_index[row]], numbers[row].tolist()) for row in rows])

    def rows_of(self, frame: int) -> range:
        return _places(self._row_frames, frame)

    @abstractmethod
    def _item(self, rows: list[tuple[str, Numbers]]) -> Item:
        """From the id and the numbers of each of a frame's rows."""


class PackedTrack(ByFrame[Row]):
    """After its box, a row has the stamp, the confidence, and whether the tracker is idle."""

    @classmethod
    def of(cls, track: Track) -> PackedTrack:
        if isinstance(track, cls):
            return track
        records = (
            (frame, r.track_id, (*(r.box or NO_BOX), stamp, r.confidence, r.state is State.IDLE))
            for frame, (stamp, results) in sorted(track.items())
            for r in results or [NO_TRACK]
        )
        return cls(Columns.of(records))

    @property
    def stamp(self) -> np.ndarray:
        return self.columns.numbers[:, 4]

    @property
    def confidence(self) -> np.ndarray:
        return self.columns.numbers[:, 5]

    @property
    def is_idle(self) -> np.ndarray:
        return self.columns.numbers[:, 6] > 0

    @property
    def is_crowded(self) -> bool:
        """Whether some frame has several rows."""
        return len(self.frames) < len(self.columns.frame)

    def _item(self, rows: list[tuple[str, Numbers]]) -> Row:
        results = []
        for track_id, (x, y, w, h, _, confidence, is_idle) in rows:
            box = _box(x, y, w, h)
            state = State.TRACKING if box else State.IDLE if is_idle else State.LOST
            results.append(Result(state, box, None, confidence, track_id=track_id))
        return Row(rows[0][1][4], results)


class PackedLabels(ByFrame[FrameLabels]):
    """After its box, a row may have the flags of a `Label`."""

    @classmethod
    def of(cls, labels: Labels) -> PackedLabels:
        if isinstance(labels, cls):
            return labels
        frames = sorted(labels)
        records = (
            (frame, name, (*(box or NO_BOX), *flags))
            for frame in frames
            for name, (box, *flags) in labels[frame].items()
        )
        return cls(Columns.of(records), np.array(frames, np.int64))

    @property
    def is_scored(self) -> np.ndarray:
        return np.all(self.columns.numbers[:, 4:5], axis=1)  # true where there are no flags

    def _item(self, rows: list[tuple[str, Numbers]]) -> FrameLabels:
        """Sorted, so that the order of a file's lines does not matter."""
        rows = sorted(rows, key=lambda row: row[0].casefold())
        return {name: Label(_box(*row[:4]), *map(bool, row[4:])) for name, row in rows}


def distinct(frames: np.ndarray) -> np.ndarray:
    """Of frames that are in order, on which `np.unique` is many times slower."""
    return frames[np.diff(frames, prepend=-1) > 0]


def _places(frames: Sequence[int], frame: int) -> range:
    first = bisect_left(frames, frame)
    return range(first, bisect_right(frames, frame, first))


def _box(x: float, y: float, w: float, h: float) -> Box | None:
    return None if math.isnan(x) else Box(x, y, w, h)
