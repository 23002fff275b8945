"""The last frames, kept so that a box that arrives late can meet the frame it was drawn on."""

from __future__ import annotations

from collections import deque

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame

MAX_FRAMES = 600
MAX_BYTES = 256 * 2**20
SAME_MOMENT = 0.01  # s
MAX_LEAD = 2.0  # s by which a box may come before its frame
MAX_OFFSET = 0.1  # s; a detector's camera is not synchronous with ours, and we may skip frames


class History:
    """Frames in order of arrival, each with the boxes that the tracks had on it.

    A frame's own stamp is on a clock that only rises. It is found by its camera's stamp.
    """

    def __init__(self) -> None:
        self._boxes: dict[DepthFrame, dict[str, Box]] = {}
        self._frames: deque[DepthFrame] = deque()
        self._stamps: deque[float] = deque()

    @property
    def newest_stamp(self) -> float:
        return self._stamps[-1]

    def has_reached(self, stamp: float) -> bool:
        """Whether a box need wait no longer. One far ahead is on another clock, to be refused."""
        if not self._stamps:
            return False
        return not (stamp and SAME_MOMENT < stamp - self.newest_stamp <= MAX_LEAD)

    def holds(self, stamp: float) -> bool:
        return any(abs(kept - stamp) <= MAX_OFFSET for kept in self._stamps)

    def add(self, frame: DepthFrame, stamp: float, seconds: float) -> None:
        """Keep `frame` under its camera's `stamp`, and drop what is more than `seconds` older."""
        frames = self._frames
        frames.append(frame)
        self._stamps.append(stamp)
        capacity = min(MAX_FRAMES, MAX_BYTES // frame.depth.nbytes) if seconds else 1
        while len(frames) > 1 and (
            len(frames) > capacity
            or not self._stamps[0]  # nobody can ask for an unfilled stamp
            or frame.stamp - frames[0].stamp > seconds
        ):
            self._stamps.popleft()
            self._boxes.pop(frames.popleft(), None)

    def since(self, stamp: float) -> list[DepthFrame]:
        """The frame nearest to `stamp` and all that came after it; the newest for zero."""
        frames, stamps = list(self._frames), list(self._stamps)
        if not stamp:
            return frames[-1:]
        index = min(range(len(stamps)), key=lambda i: abs(stamps[i] - stamp))
        if abs(stamps[index] - stamp) > MAX_OFFSET:
            raise TargetError(
                f"no frame has the stamp {stamp:.3f}: those kept run from {stamps[0]:.3f} "
                f"to {stamps[-1]:.3f}; use the camera's clock, raise input.history, "
                "or leave the stamp at zero for the newest frame"
            )
        return frames[index:]

    def nearest(self, stamp: float) -> tuple[DepthFrame, float]:
        """That first frame alone, with its camera's stamp."""
        index = -len(self.since(stamp))
        return self._frames[index], self._stamps[index]

    def boxes_on(self, frame: DepthFrame) -> dict[str, Box]:
        """By track id."""
        return self._boxes.get(frame, {})

    def note_boxes(self, frame: DepthFrame, boxes: dict[str, Box]) -> None:
        self._boxes[frame] = self.boxes_on(frame) | boxes

    def forget_boxes(self, *track_ids: str) -> None:
        for boxes in self._boxes.values():
            for track_id in track_ids:
                boxes.pop(track_id, None)

    def clear(self) -> None:
        self._frames.clear()
        self._stamps.clear()
        self._boxes.clear()
