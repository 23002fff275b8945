"""How each kind of tracker is started and fed during a benchmark."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from ..core.box import Box
from ..core.errors import FrameError, TargetError
from ..core.frame import DepthFrame
from ..core.result import Result, State, of_targets
from ..core.settings import Settings
from ..pipeline.readings import UnitCheck, refuse_raw_disparity
from ..pipeline.session import SKIPPED, Session
from ..pipeline.tracker import MultiTracker
from .contenders import Contender, starts_by_itself
from .peers import Peer
from .records import UNNAMED
from .sequences import Sample

Work = Callable[[], list[Result]]


class Driver(Protocol):
    def prepare(self, sample: Sample) -> Work:
        """The work on this frame that is to be timed."""


def driver_for(contender: Contender, first: Sample, is_mirrored: bool) -> Driver:
    if (settings := contender.settings) is None:
        return _Peers(contender.name)
    # No late box will come, and the unit may have been stated in other ways than by the setting.
    settings = settings.with_values({"input.history": 0, "input.depth_scale": first.stated_scale})
    if starts_by_itself(settings):
        return _Pipeline(_mirrored(settings, first.frame.width) if is_mirrored else settings)
    if box := first.starts.get(UNNAMED):
        return _FromLabel(settings, box)
    return _Several(settings)


class _Pipeline:
    """The session of the node and of `track`, which finds its target in the settings."""

    def __init__(self, settings: Settings) -> None:
        self._session = Session(settings)

    def prepare(self, sample: Sample) -> Work:
        return partial(self._process, sample)

    def _process(self, sample: Sample) -> list[Result]:
        try:
            if sample.fault:
                raise sample.fault
            self._session.process(sample.frame, sample.frame_id, sample.arrival)
        except FrameError as fault:
            return of_targets(self._session.results_on_skipping(fault, sample.arrival))
        return of_targets(self._session.results)


class _FromLabel(_Pipeline):
    """It starts at the first of the target's labels on which a track can."""

    def __init__(self, settings: Settings, box: Box) -> None:
        super().__init__(settings.with_values({"target.box": tuple(box)}))
        self._is_refused = False

    def _process(self, sample: Sample) -> list[Result]:
        try:
            results = super()._process(sample)
            if self._is_refused and not sample.fault and (box := sample.starts.get(UNNAMED)):
                self._is_refused = not self._session.set_target(box)
                return of_targets(self._session.results)
        except TargetError as error:
            self._is_refused = True
            return [Result(State.IDLE, reason=str(error))]
        return results


class _Several:
    """Each target is added at the first of its labels on which a track can start."""

    def __init__(self, settings: Settings) -> None:
        self._tracker = MultiTracker(settings)
        self._unit = UnitCheck()
        self._followed: set[str] = set()

    def prepare(self, sample: Sample) -> Work:
        return partial(self._process, sample)

    def _process(self, sample: Sample) -> list[Result]:
        """With the checks that a session makes."""
        frame, settings = sample.frame, self._tracker.settings.input
        try:
            if sample.fault:
                raise sample.fault
            if settings.check_disparity:
                refuse_raw_disparity(frame)
        except FrameError as fault:
            blank = replace(frame, depth=np.zeros_like(frame.depth))
            return _skipped(self._follow(blank, {}), fault)
        if doubt := self._unit.fault(frame, is_stated=bool(settings.depth_scale)):
            results = self._follow(replace(frame, camera=None), sample.starts)
            return [replace(result, reason=doubt) for result in results]
        return self._follow(frame, sample.starts)

    def _follow(self, frame: DepthFrame, starts: Mapping[str, Box]) -> list[Result]:
        results, refusal = self._tracker.update(frame), ""
        for target, box in starts.items():
            if target not in self._followed:
                try:
                    results.append(self._tracker.add(frame, box))
                    self._followed.add(target)
                except TargetError as error:
                    refusal = str(error)
        return results or [Result(State.IDLE, reason=refusal)]


class _Peers:
    """One of OpenCV's trackers for each target."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._peers: dict[str, Peer] = {}

    def prepare(self, sample: Sample) -> Work:
        if sample.fault:
            lost = [Result(State.LOST, track_id=str(n + 1)) for n in range(len(self._peers))]
            return partial(_skipped, lost or [Result(State.IDLE)], sample.fault)
        for target, box in sample.starts.items():
            if target not in self._peers:
                self._peers[target] = Peer(self._name, sample.frame, box)
        pictures = [(peer, peer.prepare(sample.frame)) for peer in self._peers.values()]
        return lambda: [
            replace(peer.process(picture), track_id=str(number))
            for number, (peer, picture) in enumerate(pictures, 1)
        ]


def _skipped(results: list[Result], fault: FrameError) -> list[Result]:
    return [replace(result, reason=f"{SKIPPED}{fault}") for result in results]


def _mirrored(settings: Settings, width: int) -> Settings:
    """Looking for its target where the mirror has put it."""
    target = settings.target
    x, y, w, h = target.region
    values: dict[str, tuple[float, ...]] = {
        "target.region": (max(1 - x - w, 0), y, min(w, 1 - x), h)
    }
    if target.box:
        values["target.box"] = (width - target.box[0] - target.box[2], *target.box[1:])
    if target.point:
        values["target.point"] = (width - 1 - target.point[0], target.point[1])
    return settings.with_values(values)
