"""Each box is weighed on the frame of its own stamp, for the track that it is on."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.detections import Candidate, Detection, Detections
from ...core.errors import TargetError
from ...core.frame import DepthFrame
from ...core.result import State
from ...core.transforms import TransformTree
from ...tracking.protocol import Verdict
from ...tracking.solver import assignment
from ..first_box import check_area
from ..history import History
from ..overlap import are_joined, are_same
from ..roster import Role, Roster
from ..target import Target
from .repeats import Repeats
from .reprojection import Reprojection

ALIKE, CONTINUED, SAME, OTHER = Verdict
MOST_BOXES = 64  # of one message; the best are kept
MOST_NAMED, NAME_LENGTH = 8, 32  # classes in a reason, and characters of each
MATCH = 0.25  # IoU
MISS = (
    "if the detector's boxes miss because they are in its network's pixels, "
    "set detector.image_size and detector.fit"
)


class Detector:
    def __init__(self, roster: Roster, history: History) -> None:
        self._roster, self._history = roster, history
        self._repeats = Repeats()

    def forget(self) -> None:
        """Drop the boxes that have not led to anything yet."""
        self._repeats = Repeats()

    def weigh(self, message: Detections, depth_frame: str, tf: TransformTree) -> None:
        """A `TargetError` says why a box was refused."""
        frames = self._history.since(message.stamp)
        candidates = self._candidates(message, frames[0], depth_frame, tf)
        self._explain_idleness(message)
        matches, strays = self._match(frames[0], candidates)
        for target, candidate in matches.items():
            if self._is_like(target, candidate):
                self._meet(target, candidate, frames[0])
        strays = self._hint(frames[0], candidates, strays)
        if message.is_target:
            self._choose_primary(frames, [*matches.values(), *strays])
        elif self._starts_tracks:
            self._start_repeated(frames, strays)

    @property
    def _starts_tracks(self) -> bool:
        """Not where people are paired by a sign, which a box cannot show."""
        settings = self._roster.settings
        awaits_sign = settings.target.nearest and settings.pairs_by_sign
        return bool(settings.detector.classes) and not awaits_sign

    def _explain_idleness(self, message: Detections) -> None:
        """A detector may call its classes by other names, or by numbers."""
        if not (self._starts_tracks and message.boxes):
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
            boxes, tracked = list(filter(_has_area, boxes)), self._history.boxes_on(frame).values()
            if not self._needs_strays:
                boxes = [box for box in boxes if reproject.may_touch(box, tracked)]
            return list(filter(None, map(reproject, boxes)))
        check_area(boxes[0].box)
        if not (candidate := reproject(boxes[0])):
            raise TargetError(
                f"the box {boxes[0].box} holds no depth reading; "
                f"put it on an object within the depth camera's view and range, and {MISS}"
            )
        return [candidate]

    @property
    def _needs_strays(self) -> bool:
        """Whether a box that is on no track could start one, or show where a target really is."""
        roster = self._roster
        is_anyone_lost = len(roster.targets.boxes) < len(roster.targets)
        return roster.has_room or is_anyone_lost or roster.settings.detector.trust_ids

    def _counts(self, detection: Detection) -> bool:
        settings = self._roster.settings.detector
        classes = [name.casefold() for name in settings.classes]
        is_listed = not classes or detection.class_id.casefold() in classes
        return is_listed and detection.score >= settings.min_score

    def _match(
        self, frame: DepthFrame, candidates: list[Candidate]
    ) -> tuple[dict[Target, Candidate], list[Candidate]]:
        """The best box for each target that was seen, and the boxes that are on none."""
        tracked = {self._roster.targets[k]: box for k, box in self._history.boxes_on(frame).items()}
        scores = np.zeros((len(tracked), len(candidates)))
        for i, (target, own) in enumerate(tracked.items()):
            for j, candidate in enumerate(candidates):
                if are_same(frame, box := candidate.completed_by(own), own, MATCH):
                    scores[i, j] = self._is_like(target, candidate) + box.iou(own)
        rows, targets = assignment(scores), list(tracked)
        matches = {targets[i]: candidates[j] for j, i in rows.items()}
        rest = [candidate for j, candidate in enumerate(candidates) if j not in rows]
        boxes = tracked.values()
        return matches, [c for c in rest if not any(are_joined(frame, c.box, b) for b in boxes)]

    def _is_like(self, target: Target, candidate: Candidate) -> bool:
        return target.acquaintance.is_like(candidate, self._roster.settings)

    def _meet(self, target: Target, candidate: Candidate, frame: DepthFrame) -> None:
        target.meet(candidate, frame.stamp)
        if own := self._history.boxes_on(frame).get(target.id):
            target.hindsight.correct(frame, candidate.completed_by(own))

    def _hint(
        self, frame: DepthFrame, candidates: list[Candidate], strays: list[Candidate]
    ) -> list[Candidate]:
        """Tell targets of the boxes that bear on them. Returns the strays of no known id."""
        unnamed, settings = list(strays), self._roster.settings
        for target in self._roster.targets.values():
            known, verdicts = target.acquaintance, {}
            if settings.detector.trust_ids and known.name:
                named = (c for c in candidates if c.detection.name)
                verdicts = {c: SAME if c.detection.name == known.name else OTHER for c in named}
            elif target.result.state is State.LOST:
                alike = [c for c in strays if self._is_like(target, c)]
                knows = partial(
                    known.recognises, time=frame.stamp, max_speed=settings.target.max_speed
                )
                if same := next((c for c in alike if c in unnamed and knows(c)), None):
                    target.meet(same, frame.stamp)
                verdicts = {same: CONTINUED} if same else dict.fromkeys(alike, ALIKE)
            target.hindsight.hint(frame, verdicts)
            unnamed = [c for c in unnamed if verdicts.get(c) not in (SAME, CONTINUED)]
        return unnamed

    def _choose_primary(self, frames: list[DepthFrame], candidates: list[Candidate]) -> None:
        for candidate in candidates if self._roster.lacks_primary else ():
            try:
                self._start(frames, candidate, Role.NOMINATED)
            except TargetError as error:
                raise TargetError(f"{error}, and {MISS}") from None

    def _start_repeated(self, frames: list[DepthFrame], strays: list[Candidate]) -> None:
        for candidate in self._repeats.confirmed(strays, frames[0].stamp):
            if self._roster.has_room:
                self._repeats.forget(candidate)  # a start is dear, so one that fails must wait
                with contextlib.suppress(TargetError):  # nobody asked for this very box
                    self._start(frames, candidate, Role.AUTOMATIC)

    def _start(self, frames: list[DepthFrame], candidate: Candidate, role: Role) -> None:
        followed = set(self._roster.targets)
        target = self._roster.start(frames, candidate.box, role)
        if target and (target.id not in followed or self._is_like(target, candidate)):
            self._meet(target, candidate, frames[0])


def _has_area(detection: Detection) -> bool:
    try:
        check_area(detection.box)
    except TargetError:
        return False
    return True
