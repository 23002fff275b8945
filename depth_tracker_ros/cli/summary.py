"""What `track` says when it has finished."""

from __future__ import annotations

import time
from collections import Counter
from statistics import median

from ..core.frame import DepthFrame
from ..core.result import State
from ..core.settings import Settings
from ..core.units import SECOND
from ..sources import Source
from .poses import PoseCount
from .sinks import Step
from .terminal import Notes


def reading_facts(source: Source) -> dict[str, str]:
    """How the source was understood, since a wrong unit, order or rate spoils all in silence."""
    facts = {"unit": source.unit, "order": source.order, "rate": f"{source.rate:.1f} Hz"}
    return {name: value for name, value in facts.items() if value}


def frame_fault(frame: DepthFrame, unit_fault: str) -> str:
    """Why a frame that has a calibration gives no 3D positions, or its unit cannot be right."""
    return unit_fault or (frame.camera.fault(frame.width, frame.height) if frame.camera else "")


class Summary:
    def __init__(self, source: Source, settings: Settings, has_tag: bool = False) -> None:
        self._has_tag, self._target = has_tag, settings.automatic
        self._reading = reading_facts(source)
        self.poses = PoseCount(source, settings.world_frame)
        self.frames: Counter[str] = Counter()
        self.notes = Notes()
        self.tag_distances: list[float] = []  # m from each of its positions to the target
        self.first_box = self._first_reason = ""
        self._seconds: Counter[str] = Counter()
        self._track_ids: set[str] = set()
        self._timed_ids: set[str] = set()  # of the tracks whose states were counted
        self._last: Step | None = None
        self._began = time.perf_counter()

    def add(self, step: Step) -> None:
        result = step.result
        if self._last:  # a state lasts until the next frame
            self._seconds[_state(self._last)] += max(step.entry.time - self._last.entry.time, 0)
        self.frames[_state(step)] += 1
        self.poses.add(step.entry.placement, is_trusted=step.in_world or not step.frame)
        self._first_reason = self._first_reason or result.reason
        self._last = step
        self._track_ids.update(each.track_id for each in step.results if each.track_id)
        self._timed_ids.update(filter(None, [result.track_id]))
        if result.box and not self.first_box:
            self.first_box = f"{result.box.rounded()} on frame {step.number}"
        was_dropped = self.first_box and result.state is State.IDLE
        if was_dropped or not step.frame:
            self.notes.add(step.number, result.reason)

    def why_no_track(self) -> str:
        if self.frames["skipped"] == self.frames.total():
            return f"every frame was {self._first_reason}"
        reason = self._last.result.reason if self._last else ""
        if self._target.nearest and (guess := self._target.kind_guess):
            reason += f" ({guess})"
        return f"no track started: {reason}; `info --snapshot` shows what the camera saw"

    def facts(self) -> dict[str, str]:
        total, wall = self.frames.total(), time.perf_counter() - self._began
        duration = self._seconds.total() / SECOND
        facts = {
            "frames": f"{total} over {duration:.1f} s",
            **self._reading,
            **self.poses.facts(),
            "speed": f"{total / wall:.0f} frames a second, with reading and writing",
        }
        if self._target.search:
            facts["looks for"] = self._target.search
        facts["first box"] = self.first_box
        if distances := self.tag_distances:
            facts["tag"] = f"{len(distances)} positions, a median of {median(distances):.2f} m off"
        elif self._has_tag:
            facts["tag"] = "no usable position came while a primary target was in view"
        if len(self._track_ids) > 1:
            whose = "the primary at each moment, or else the oldest"
            if len(self._timed_ids) == 1:
                whose = f"track {min(self._timed_ids)}"
            facts["tracks"] = f"{len(self._track_ids)}; the times below are of {whose}"
        for state in (*map(str, State), "skipped"):
            if count := self.frames[state]:
                seconds = self._seconds[state] / SECOND
                facts[state] = f"{seconds:6.1f} s {count / total:5.0%} {count:6} frames"
        return facts


def _state(step: Step) -> str:
    return step.result.state.value if step.frame else "skipped"
