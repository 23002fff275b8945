"""Who is followed: the targets under their ids, which is the primary, and when each one ends."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from itertools import combinations

from ..core.box import Box
from ..core.errors import TargetError
from ..core.frame import DepthFrame
from ..core.result import Result, State
from ..core.settings import Settings
from ..driver.monitor import Monitor
from .history import History
from .overlap import are_joined, are_same
from .tracker import NO_TARGET, MultiTracker, idle

NO_PRIMARY = "no target is the primary one; choose it with select_target, set_target or a click"
ROUGHLY = 0.35  # IoU from which a user's box would start on the same body as a track


class Role(Enum):
    PRIMARY = auto()  # a user's choice, in place of the primary target
    FURTHER = auto()  # a user's choice, beside the others
    AUTOMATIC = auto()


@dataclass(eq=False)
class _Target:
    id: str
    tracker: MultiTracker
    own: Result  # the newest, under the tracker's own id
    is_automatic: bool
    is_chosen: bool = False  # by a user, so that it never expires
    class_id: str = ""
    lost_for: float = 0.0  # s

    @property
    def monitor(self) -> Monitor | None:
        return self.tracker.monitor_of(self.own.track_id)

    @property
    def result(self) -> Result:
        return replace(self.own, track_id=self.id, class_id=self.class_id)


class Roster:
    """All targets share the oldest one's tracker, so that they explain each other's occlusions.

    A tracker cannot go back to the frame of a late box. So a new target catches up in a tracker
    of its own, and moves over as soon as it is in the clear.
    """

    def __init__(self, settings: Settings, ids: Iterator[int], history: History) -> None:
        self._ids, self._history = ids, history
        self._targets: dict[str, _Target] = {}  # the oldest first
        self._primary: _Target | None = None
        self.idle_reason = NO_TARGET
        self.apply(settings)

    def apply(self, settings: Settings) -> None:
        for tracker in self._trackers or [MultiTracker()]:  # which refuses an unknown method
            tracker.apply(settings)
        self.settings = settings

    @property
    def results(self) -> list[Result]:
        """The primary target's, or an idle one if there is none, and then the others' by age."""
        others = [target.result for target in self._targets.values() if target is not self._primary]
        if self._primary:
            return [self._primary.result, *others]
        return [idle(self.settings, NO_PRIMARY if others else self.idle_reason), *others]

    @property
    def boxes(self) -> dict[str, Box]:
        return {target.id: target.own.box for target in self._targets.values() if target.own.box}

    @property
    def pose_jumps(self) -> int:
        return self._trackers[0].pose_jumps if self._targets else 0

    @property
    def has_room(self) -> bool:
        """For an automatic start."""
        return len(self._targets) < self.settings.target.count or self._is_primary_overdue

    @property
    def lacks_primary(self) -> bool:
        return not self._primary or self._is_primary_overdue

    def result_of(self, track_id: str) -> Result:
        return self._named(track_id).result

    def step(self, frame: DepthFrame, elapsed: float) -> None:
        results = {(t, r.track_id): r for t in self._trackers for r in t.update(frame)}
        for target in self._targets.values():
            target.own = results[target.tracker, target.own.track_id]
            target.lost_for = target.lost_for + elapsed if target.own.state is State.LOST else 0.0
        for target in self._expired(frame):
            self._end(target)
        self._gather(frame)
        self._history.note_boxes(frame, self.boxes)

    def start(self, frames: list[DepthFrame], box: Box, role: Role) -> str:
        """Follow what is in `box` on the first of the frames, of which the last is the newest.

        Returns its id, or "" for an automatic start that would add nothing. A thing that has a
        track keeps it, unless it is the primary and is set anew. A `TargetError` changes nothing.
        """
        tracker, newest = MultiTracker(self.settings), frames[-1]
        # Whether a lost driver's successor is someone new is for their monitor to say.
        lost = self._primary if role is Role.AUTOMATIC and self._is_primary_overdue else None
        trail = [tracker.add(frames[0], box, lost.monitor if lost else None)]
        trail += [tracker.update(frame)[0] for frame in frames[1:]]
        is_automatic, box_now = role is Role.AUTOMATIC, trail[-1].box
        is_on = are_joined if is_automatic else partial(are_same, least=ROUGHLY)
        twins = [key for key, box in self.boxes.items() if box_now and is_on(newest, box_now, box)]
        if is_automatic and (twins or not box_now):
            return ""

        is_alone = not self._targets and self.settings.target.count == 1
        leads = role is Role.PRIMARY or is_alone or (is_automatic and self._is_primary_overdue)
        target = self._targets[twins[0]] if twins else None
        if not target or (leads and target is self._primary):
            old, track_id = self._primary, ""
            if role is Role.PRIMARY and old and old.own.awaits_confirmation:
                self._end(old)  # the user says that this is the one, so it keeps its id
                track_id = old.id
            track_id = track_id or str(next(self._ids))
            target = _Target(track_id, tracker, trail[-1], is_automatic)
            for frame, result in zip(frames, trail, strict=True):
                self._history.note_boxes(frame, {target.id: result.box} if result.box else {})
        if leads:
            self._depose(is_renewed=any(self._targets[key] is self._primary for key in twins))
            self._primary = target
        target.is_chosen = not is_automatic
        self._targets[target.id] = target
        self._gather(newest)
        return target.id

    def select(self, track_id: str) -> None:
        self._primary = self._named(track_id)
        self._primary.is_chosen = True

    def remove(self, track_id: str) -> None:
        self._end(self._named(track_id))
        self.idle_reason = NO_TARGET
        left = list(self._targets.values())
        if self.settings.target.count == len(left) == 1 and left[0].is_chosen:
            self._primary = left[0]

    def clear(self, reason: str) -> None:
        self._history.forget_boxes(*self._targets)
        self._targets.clear()
        self._primary, self.idle_reason = None, reason

    def classify(self, track_id: str, class_id: str) -> None:
        self._targets[track_id].class_id = class_id

    def correct(self, track_id: str, frame: DepthFrame, box: Box) -> None:
        target = self._targets[track_id]
        target.tracker.correct(target.own.track_id, frame, box)

    def hint(self, track_id: str, frame: DepthFrame, box: Box, is_vouched: bool) -> None:
        target = self._targets[track_id]
        target.tracker.hint(target.own.track_id, frame, box, is_vouched)

    @property
    def _trackers(self) -> list[MultiTracker]:
        return list(dict.fromkeys(target.tracker for target in self._targets.values()))

    @property
    def _is_primary_overdue(self) -> bool:
        patience = self.settings.target.restart_after or math.inf
        return bool(self._primary and self._primary.lost_for >= patience)

    def _named(self, track_id: str) -> _Target:
        if track_id not in self._targets:
            known = ", ".join(self._targets) or "none"
            raise TargetError(f"there is no track {track_id!r}; the tracks are: {known}")
        return self._targets[track_id]

    def _expired(self, frame: DepthFrame) -> list[_Target]:
        """Of those that nobody chose: who is lost for too long, or is on another's body."""
        spare = [t for t in self._targets.values() if not t.is_chosen and t is not self._primary]
        expired = {t for t in spare if t.lost_for >= self.settings.target.expire_after}
        for older, younger in combinations(self._targets.values(), 2) if spare else ():
            if (
                older.own.box
                and younger.own.box
                and are_same(frame, older.own.box, younger.own.box)
            ):
                expired.add(younger if younger in spare else older)
        return [target for target in spare if target in expired]

    def _depose(self, is_renewed: bool) -> None:
        """One of a crowd that is followed anyway goes back into it."""
        if not (old := self._primary):
            return
        if old.is_automatic and self.settings.target.count > 1 and not is_renewed:
            old.is_chosen = False
        else:
            self._end(old)

    def _end(self, target: _Target) -> None:
        target.tracker.remove(target.own.track_id)
        self._history.forget_boxes(target.id)
        del self._targets[target.id]
        if target is self._primary:
            self._primary = None

    def _gather(self, frame: DepthFrame) -> None:
        for target in self._targets.values():
            shared, own = self._trackers[0], target.own
            if target.tracker is shared or not own.box or own.state is not State.TRACKING:
                continue
            taken = [t.own.box for t in self._targets.values() if t.tracker is shared and t.own.box]
            if not any(are_same(frame, own.box, box) for box in taken):
                with contextlib.suppress(TargetError):  # it may be easier to take on a later frame
                    target.own = shared.add(frame, own.box, target.monitor)
                    target.tracker.remove(own.track_id)
                    target.tracker = shared
