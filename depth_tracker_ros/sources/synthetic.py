"""A built-in scene as a source."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..core.frame import DepthFrame
from ..core.transforms import Transform
from ..core.units import MILLIMETRES, rescale
from .entries import OPTICAL_FRAME, WORLD_FRAME, Entry, TfEntry
from .scenes import SCENES
from .source import Reading, Source


class SceneSource(Source):
    def __init__(self, name: str, reading: Reading) -> None:
        super().__init__(name, "built-in scene", "16-bit images")
        self.scene = SCENES[name]
        self.first_box = self.scene.first_box
        self.has_tf = self.has_moving_tf = self.scene.pose(0) is not None
        self.settle_scale(reading, stated=MILLIMETRES)

    def __len__(self) -> int:
        return len(self.scene)

    def entries(self) -> Iterator[Entry]:
        for index in range(len(self)):
            yield Entry(self._stamp(index), self._stamp(index), partial(self._read, index))

    def transforms(self) -> Iterator[TfEntry]:
        for index in range(len(self) if self.has_tf else 0):
            if (pose := self.scene.pose(index)) is not None:
                stamp = self._stamp(index)
                transform = Transform.from_matrix(WORLD_FRAME, OPTICAL_FRAME, stamp, pose)
                yield TfEntry(stamp, (transform,))

    def _stamp(self, index: int) -> int:
        return round(round(index / self.scene.rate, 6) * 1e9)

    def _read(self, index: int) -> DepthFrame:
        frame = self.scene.frame(index)
        return replace(frame, depth=rescale(frame.depth, self.scale))
