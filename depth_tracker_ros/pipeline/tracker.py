"""The Python interface: give it a box, then frames."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.head import Head
from ..core.result import Result, State
from ..core.settings import Settings
from .first_box import checked
from .methods import method_of
from .overlap import are_same
from .run import Run
from .target import Target
from .targets import Targets
from .timeline import Event, Timeline

NO_TARGET = "no target has been chosen"


class MultiTracker:
    """Follows any number of objects. The same frames, boxes and seed give the same results."""

    def __init__(self, settings: Settings | None = None, ids: Iterator[str] | None = None) -> None:
        """`ids` name the targets in turn; by default they count from 1."""
        self._targets, self._timeline = Targets(), Timeline()
        self._ids = ids or map(str, itertools.count(1))
        self.apply(settings or Settings())

    def apply(self, settings: Settings) -> None:
        """Live settings take effect at once, and the others when there is no target."""
        method_of(settings)
        self.settings = settings

    @property
    def pose_jumps(self) -> int:
        """How often the camera's pose has jumped since the start, as when odometry is reset."""
        return self._targets.pose_jumps

    def add(self, frame: DepthFrame, box: Box) -> Result:
        """Follow the object in `box` too, on the frame last given or on a first frame.

        The box may reach outside the image. An object that has a track keeps it.
        A `TargetError` changes nothing.
        """
        box = checked(frame, Box(*map(float, box)))
        if not self._targets:
            run, self._timeline = Run(frame, self.settings), Timeline()
            self._timeline.advance(frame, arrival=frame.stamp)
        elif fault := (run := self._targets.run).fault(frame):
            raise TargetError(fault)
        elif frame.stamp != run.view.frame.stamp:
            self.update(frame)
        for known in self._results:
            if known.box and are_same(frame, box, known.box):
                return known
        run.take_on(target := Target(), frame, box, self.settings)
        self._targets.enter(target, next(self._ids))
        return target.result

    def remove(self, track_id: str) -> None:
        self._targets.end(self._targets.named(track_id))

    def update(self, frame: DepthFrame) -> list[Result]:
        """One result for each target, in the order in which they were added."""
        if self._targets:
            event, elapsed = self._timeline.advance(frame, arrival=frame.stamp)
            if event is not Event.REPEAT:
                self._targets.step(frame, elapsed, self.settings)
        return self._results

    @property
    def _results(self) -> list[Result]:
        results = [target.result for target in self._targets.values()]
        if self._timeline.is_guessing:
            return [replace(result, estimate=None) for result in results]
        return results


class Tracker:
    """Follows one object."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._tracker = MultiTracker(settings)

    @property
    def settings(self) -> Settings:
        return self._tracker.settings

    @property
    def pose_jumps(self) -> int:
        return self._tracker.pose_jumps

    def apply(self, settings: Settings) -> None:
        """Live settings take effect at once, and the others at the next `start`."""
        self._tracker.apply(settings)

    def start(self, frame: DepthFrame, box: Box) -> Result:
        """Follow the object in `box`, which may reach outside. A `TargetError` changes nothing."""
        tracker = MultiTracker(self.settings, ids=iter([""]))
        result = tracker.add(frame, box)
        self._tracker = tracker
        return result

    def update(self, frame: DepthFrame) -> Result:
        results = self._tracker.update(frame)
        return results[0] if results else idle(self.settings, NO_TARGET)

    def reset(self) -> None:
        self._tracker = MultiTracker(self.settings)


def idle(settings: Settings, reason: str) -> Result:
    head = Head() if settings.target.sought == "head" else None
    return Result(State.IDLE, reason=reason, head=head)
