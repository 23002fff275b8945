"""Each box is weighed on the frame of its own stamp, for the track that it is on."""

from __future__ import annotations

import contextlib
from collections import defaultdict, deque
from dataclasses import replace
from typing import NamedTuple

from ...core.detections import Detection, Detections
from ...core.errors import TargetError
from ...core.frame import DepthFrame
from ...core.result import State
from ...core.transforms import TransformTree
from ..history import MAX_LEAD, History
from ..overlap import are_joined, are_same
from ..roster import Role, Roster
from ..tracker import check_area
from .acquaintance import Acquaintance
from .repeats import Repeats
from .reprojection import Candidate, Reprojection

MOST_WAITING = 1024  # messages, which wait as long as a backlog of images does
MOST_BOXES = 64  # of one message; the best are kept
MOST_NAMED, NAME_LENGTH = 8, 32  # classes in a reason, and characters of each
MATCH = 0.25  # IoU
MISS = (
    "if the detector's boxes miss because they are in its network's pixels, "
    "set detector.image_size and detector.fit"
)


class _Waiting(NamedTuple):
    message: Detections
    tf: TransformTree
    arrival: float | None


class Detector:
    def __init__(self, roster: Roster, history: History) -> None:
        self._roster, self._history = roster, history
        self._waiting: deque[_Waiting] = deque(maxlen=MOST_WAITING)
        self._known: dict[str, Acquaintance] = defaultdict(Acquaintance)  # by track id
        self._repeats = Repeats()

    def offer(self, message: Detections, tf: TransformTree, arrival: float | None) -> None:
        self._waiting.append(_Waiting(message, tf, arrival))

    def forget(self) -> None:
        """Drop the boxes that have not led to anything yet."""
        self._waiting.clear()
        self._repeats = Repeats()

    def work(self, depth_frame: str, now: float | None) -> list[str]:
        """Weigh what had come by `now` and has its frame. Returns why any box was refused."""
        refusals, history = [], self._history
        if not (self._waiting and history.has_reached(0) and history.since(0)[0].has_readings):
            return []
        for _ in range(len(self._waiting)):
            message, tf, arrival = waiting = self._waiting.popleft()
            age = 0.0 if now is None or arrival is None else now - arrival
            if age < 0 or not history.has_reached(message.stamp):
                self._waiting.append(waiting)
            elif not self._has_missed(message.stamp, is_old=age > MAX_LEAD):
                try:
                    self._weigh(message, depth_frame, tf)
                except TargetError as error:
                    refusals.append(f"a box was refused: {error}")
        return refusals

    def _has_missed(self, stamp: float, is_old: bool) -> bool:
        """Whether its frame never came, which is no fault of the detector's."""
        if not stamp:
            return is_old and bool(self._waiting)
        is_recent = 0 <= self._history.newest_stamp - stamp <= self._roster.settings.input.history
        return (is_old or is_recent) and not self._history.holds(stamp)

    def _weigh(self, message: Detections, depth_frame: str, tf: TransformTree) -> None:
        frames = self._history.since(message.stamp)
        candidates = self._candidates(message, frames[0], depth_frame, tf)
        self._explain_idleness(message)
        matches, strays = self._match(frames[0], candidates)
        for track_id, candidate in matches.items():
            if self._is_like(track_id, candidate):
                self._meet(track_id, candidate, frames[0])
        strays = self._hint(frames[0], strays)
        if message.is_target:
            self._choose_primary(frames, matches, strays)
        elif self._roster.settings.detector.classes:
            self._start_repeated(frames, strays)
        for ended in self._known.keys() - {result.track_id for result in self._roster.results}:
            del self._known[ended]

    def _explain_idleness(self, message: Detections) -> None:
        """A detector may call its classes by other names, or by numbers."""
        if not (self._roster.settings.detector.classes and message.boxes):
            return
        heard = sorted({box.class_id[:NAME_LENGTH] for box in message.boxes})[:MOST_NAMED]
        self._roster.idle_reason = (
            f"waiting for a box that keeps coming on an object in the depth; {MISS}"
            if any(map(self._counts, message.boxes))
            else "waiting for the detector's boxes of detector.classes and detector.min_score; "
            f"its classes are: {', '.join(heard)}"
        )

    def _candidates(
        self, message: Detections, frame: DepthFrame, depth_frame: str, tf: TransformTree
    ) -> list[Candidate]:
        boxes = sorted(filter(self._counts, message.boxes), key=lambda box: -box.score)[:MOST_BOXES]
        if not boxes:
            return []
        stamp = message.stamp or self._history.newest_stamp
        settings = self._roster.settings.detector
        reproject = Reprojection(replace(message, stamp=stamp), frame, depth_frame, tf, settings)
        if not message.is_target:
            return list(filter(None, map(reproject, filter(_has_area, boxes))))
        check_area(boxes[0].box)
        if not (candidate := reproject(boxes[0])):
            raise TargetError(
                f"the box {boxes[0].box} holds no depth reading; "
                f"put it on an object within the depth camera's view and range, and {MISS}"
            )
        return [candidate]

    def _counts(self, detection: Detection) -> bool:
        settings = self._roster.settings.detector
        classes = [name.casefold() for name in settings.classes]
        is_listed = not classes or detection.class_id.casefold() in classes
        return is_listed and detection.score >= settings.min_score

    def _match(
        self, frame: DepthFrame, candidates: list[Candidate]
    ) -> tuple[dict[str, Candidate], list[Candidate]]:
        """The best box for each track that was seen, and the boxes that are on none."""
        tracked, matches = self._history.boxes_on(frame), {}
        pairs = [(c, key, c.completed_by(box)) for c in candidates for key, box in tracked.items()]
        rest = list(candidates)
        pairs.sort(key=lambda p: (not self._is_like(p[1], p[0]), -p[2].iou(tracked[p[1]])))
        for candidate, key, box in pairs:
            is_open = key not in matches and candidate in rest
            if is_open and are_same(frame, box, tracked[key], MATCH):
                matches[key] = candidate
                rest.remove(candidate)
        boxes = tracked.values()
        return matches, [c for c in rest if not any(are_joined(frame, c.box, b) for b in boxes)]

    def _is_like(self, track_id: str, candidate: Candidate) -> bool:
        return self._known[track_id].is_like(candidate, self._roster.settings)

    def _meet(self, track_id: str, candidate: Candidate, frame: DepthFrame) -> None:
        known = self._known[track_id]
        known.meet(candidate, frame.stamp)
        self._roster.classify(track_id, known.class_id)
        if own := self._history.boxes_on(frame).get(track_id):
            self._roster.correct(track_id, frame, candidate.completed_by(own))

    def _hint(self, frame: DepthFrame, strays: list[Candidate]) -> list[Candidate]:
        """Tell each lost track of the boxes that may be on it. Returns those of no known id."""
        unnamed, speed = list(strays), self._roster.settings.target.max_speed
        for lost in (r.track_id for r in self._roster.results if r.state is State.LOST):
            known, alike = self._known[lost], [c for c in strays if self._is_like(lost, c)]
            named = (c for c in alike if c in unnamed and known.recognises(c, frame.stamp, speed))
            if same := next(named, None):
                known.meet(same, frame.stamp)
                unnamed.remove(same)
            for candidate in [same] if same else alike:
                self._roster.hint(lost, frame, candidate.box, is_vouched=bool(same))
        return unnamed

    def _choose_primary(
        self, frames: list[DepthFrame], matches: dict[str, Candidate], strays: list[Candidate]
    ) -> None:
        if self._roster.lacks_primary:
            for candidate in [*matches.values(), *strays]:
                try:
                    self._start(frames, candidate, Role.PRIMARY)
                except TargetError as error:
                    raise TargetError(f"{error}, and {MISS}") from None

    def _start_repeated(self, frames: list[DepthFrame], strays: list[Candidate]) -> None:
        for candidate in self._repeats.confirmed(strays, frames[0].stamp):
            if self._roster.has_room:
                self._repeats.forget(candidate)  # a start is dear, so one that fails must wait
                with contextlib.suppress(TargetError):  # nobody asked for this very box
                    self._start(frames, candidate, Role.AUTOMATIC)

    def _start(self, frames: list[DepthFrame], candidate: Candidate, role: Role) -> None:
        followed = {result.track_id for result in self._roster.results}
        track_id = self._roster.start(frames, candidate.box, role)
        if track_id and (track_id not in followed or self._is_like(track_id, candidate)):
            self._meet(track_id, candidate, frames[0])


def _has_area(detection: Detection) -> bool:
    try:
        check_area(detection.box)
    except TargetError:
        return False
    return True
