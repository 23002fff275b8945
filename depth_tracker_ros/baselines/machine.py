"""The long-term state machine (the paper's Figure 1)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.result import State
from ..core.settings import Settings
from ..tracking.protocol import BLACKOUT, Fix, Hint, Match, Method, Outcome, Recovery, Verdict
from ..tracking.view import View

SURE = 0.6  # confidence above which even a hidden target needs no search
VOUCHING = Verdict.CONTINUED, Verdict.SAME


class StateMachine:
    def __init__(self, method: Method, recovery: Recovery | None, settings: Settings) -> None:
        self.method = method
        self.recovery = recovery
        self.settings = settings
        self.state = State.TRACKING

    def step(self, frame: DepthFrame, elapsed: float, vouched: Sequence[Box] = ()) -> Match | None:
        """Advance by one frame. The match is a measurement only if `state` is not lost."""
        if elapsed > BLACKOUT:
            self.state = State.LOST
        match = self.method.follow(frame, elapsed)
        self.state = judge(match, self.state, self.settings)

        located = match and match.confidence > SURE
        if self.state is State.LOST and not located:
            boxes = np.reshape([tuple(box) for box in vouched], (-1, 4))
            if self.recovery and not len(boxes):
                boxes = self.recovery.propose(frame)
            found = self.method.verify(frame, boxes) if len(boxes) else None
            if (state := judge(found, self.state, self.settings)) is not State.LOST:
                match, self.state = found, state

        if match and self.state is not State.LOST:
            occluded = self.state is State.PARTLY_OCCLUDED
            self.method.accept(frame, match, occluded)
            if self.recovery:
                self.recovery.learn(frame, match, elapsed, occluded)
        return match


class Separately:
    """Follows each target with a state machine of its own."""

    def __init__(
        self, method: type[Method], recovery: type[Recovery] | None, settings: Settings
    ) -> None:
        self._method, self._recovery, self.settings = method, recovery, settings

    def add(self, view: View, box: Box) -> StateMachine:
        start = view.frame, box, self.settings, np.random.default_rng(self.settings.seed)
        method = self._method(*start)
        recovery = self._recovery(*start) if self._recovery else None
        return StateMachine(method, recovery, self.settings)

    def remove(self, target: StateMachine) -> None:
        """The others know nothing of it."""

    def step(
        self, view: View, targets: Mapping[StateMachine, Sequence[Hint | Fix]]
    ) -> list[Outcome]:
        outcomes = []
        for machine, hints in targets.items():
            machine.settings = self.settings
            vouched = [h.box for h in hints if isinstance(h, Hint) and h.verdict in VOUCHING]
            match = machine.step(view.frame, view.elapsed, vouched)
            outcomes.append(Outcome(machine.state, match))
        return outcomes


def judge(match: Match | None, state: State, settings: Settings) -> State:
    """Equation 4, and a test of trust that is harder to pass again once it has failed."""
    confidence, occlusion = settings.confidence, settings.occlusion
    needed = confidence.regain if state is State.LOST else confidence.keep
    if match is None or match.confidence < needed:
        return State.LOST
    if match.eta is None or match.eta < occlusion.partial:
        return State.TRACKING
    return State.PARTLY_OCCLUDED if match.eta <= occlusion.lost else State.LOST
