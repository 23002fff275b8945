"""Who is followed: how targets begin, which is the primary, and when each one ends."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from itertools import combinations

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.result import Result
from ..core.settings import Settings
from .history import History
from .methods import method_of
from .overlap import are_joined, are_same
from .target import Target
from .targets import Targets, catch_up
from .tracker import NO_TARGET, idle

NO_PRIMARY = "no target is the primary one; choose it with select_target, set_target or a click"
EXPIRED, DUPLICATE = "it was lost for target.expire_after", "another track is on the same thing"
REPLACED = "a new primary target took its place"
ENDINGS = 256  # that are remembered: more tracks than can end between two frames
ROUGHLY = 0.35  # IoU from which a user's box would start on the same body as a track


class Role(Enum):
    PRIMARY = auto()  # a user's choice, in place of the primary target
    FURTHER = auto()  # a user's choice, beside the others
    NOMINATED = auto()  # a detector's, for a primary target that is missing or overdue
    AUTOMATIC = auto()


class Roster:
    def __init__(self, settings: Settings, ids: Iterator[int], history: History) -> None:
        self._ids, self._history = ids, history
        self.targets = Targets()
        self.primary: Target | None = None
        self.idle_reason = NO_TARGET
        self.endings: deque[tuple[str, str]] = deque(maxlen=ENDINGS)  # ids, and why they ended
        self.apply(settings)

    def apply(self, settings: Settings) -> None:
        method_of(settings)
        self.settings = settings

    @property
    def results(self) -> list[Result]:
        """The primary target's, or an idle one if there is none, and then the others' by age."""
        others = [target.result for target in self.targets.values() if target is not self.primary]
        if self.primary:
            return [self.primary.result, *others]
        return [idle(self.settings, NO_PRIMARY if others else self.idle_reason), *others]

    @property
    def has_room(self) -> bool:
        """For an automatic start."""
        return len(self.targets) < self.settings.target.count or self._is_primary_overdue

    @property
    def lacks_primary(self) -> bool:
        return not self.primary or self._is_primary_overdue

    def step(self, frame: DepthFrame, elapsed: float) -> None:
        self.targets.step(frame, elapsed, self.settings)
        for target, why in self._expired(frame).items():
            self._end(target, why)
        self.targets.gather(frame, self.settings)
        self._history.note_boxes(frame, self.targets.boxes)

    def start(self, frames: list[DepthFrame], box: Box, role: Role) -> Target | None:
        """Follow what is in `box` on the first of the frames, of which the last is the newest.

        Returns None for an automatic start that would add nothing. A thing that has a track keeps
        it, unless it is the primary and is set anew. A `TargetError` changes nothing.
        """
        is_automatic, old, newest = role is Role.AUTOMATIC, self.primary, frames[-1]
        succeeds = is_automatic and self._is_primary_overdue
        # Whether a lost driver's successor is someone new is for their monitor to say.
        target = Target(monitor=old.monitor if old and succeeds else None)
        trail = catch_up(target, frames, box, self.settings)
        is_on, now = are_joined if is_automatic else partial(are_same, least=ROUGHLY), trail[-1]
        boxes = self.targets.boxes
        twins = [self.targets[key] for key in boxes if now and is_on(newest, now, boxes[key])]
        if is_automatic and (twins or not now):
            return None

        is_alone = not self.targets and self.settings.target.count == 1
        leads = role in (Role.PRIMARY, Role.NOMINATED) or is_alone or succeeds
        if twins and not (leads and twins[0] is old):
            target = twins[0]
        else:
            is_confirmed = role is Role.PRIMARY and old and old.result.awaits_confirmation
            if old and is_confirmed:  # the user says that this is the one, so it keeps its id
                self._end(old, REPLACED)
            target.name(old.id if old and is_confirmed else str(next(self._ids)))
            target.is_automatic = is_automatic
            for frame, then in zip(frames, trail, strict=True):
                self._history.note_boxes(frame, {target.id: then} if then else {})
        if leads:
            self._depose(is_renewed=old in twins)
            self.primary = target
        target.is_chosen = not is_automatic
        self.targets.enter(target, target.id)
        self.targets.gather(newest, self.settings)
        return target

    def select(self, track_id: str) -> None:
        self.primary = self.targets.named(track_id)
        self.primary.is_chosen = True

    def remove(self, track_id: str) -> None:
        self._end(self.targets.named(track_id), "it was removed")
        self.idle_reason = NO_TARGET
        left = list(self.targets.values())
        if self.settings.target.count == len(left) == 1 and left[0].is_chosen:
            self.primary = left[0]

    def clear(self, reason: str, ending: str = "") -> None:
        """`reason` is for the idle state, and for the tracks unless they have an `ending`."""
        self.endings.extend((track_id, ending or reason) for track_id in self.targets)
        self._history.forget_boxes(*self.targets)
        self.targets.clear()
        self.primary, self.idle_reason = None, reason

    @property
    def _is_primary_overdue(self) -> bool:
        patience = self.settings.target.restart_after or math.inf
        return bool(self.primary and self.primary.lost_for >= patience)

    def _expired(self, frame: DepthFrame) -> dict[Target, str]:
        """Of those that nobody chose: who is lost for too long, or is on another's body."""
        spare = [t for t in self.targets.values() if not t.is_chosen and t is not self.primary]
        expired = {t: EXPIRED for t in spare if t.lost_for >= self.settings.target.expire_after}
        for older, younger in combinations(self.targets.values(), 2) if spare else ():
            first, second = older.result.box, younger.result.box
            if first and second and are_same(frame, first, second):
                expired[younger if younger in spare else older] = DUPLICATE
        return {target: expired[target] for target in spare if target in expired}

    def _depose(self, is_renewed: bool) -> None:
        """One of a crowd that is followed anyway goes back into it."""
        if not (old := self.primary):
            return
        if old.is_automatic and self.settings.target.count > 1 and not is_renewed:
            old.is_chosen = False
        else:
            self._end(old, REPLACED)

    def _end(self, target: Target, why: str) -> None:
        self.endings.append((target.id, why))
        self.targets.end(target)
        self._history.forget_boxes(target.id)
        if target is self.primary:
            self.primary = None
