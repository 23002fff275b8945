"""What the state machine asks of a tracking method and of a recovery strategy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.result import Occlusion, State, Vector
from ..core.settings import Settings
from .view import View


@dataclass(frozen=True, eq=False)
class Match:
    """A method's best guess in one frame. A subclass carries what the method needs to learn it."""

    box: Box  # the visible part
    depth: float  # m
    confidence: float  # 0 to 1, judged against `confidence.keep` and `confidence.regain`
    eta: float | None = None
    occlusion: Occlusion | None = None
    to_whole: Vector = (0.0, 0.0, 0.0)  # m from the centre of what shows to that of the whole
    is_still: bool = False  # its surface is seen to be where it was


class Outcome(NamedTuple):
    state: State
    match: Match | None  # a measurement only if the state is not lost
    reason: str = ""  # why it is lost, if the method can tell
    awaits_confirmation: bool = False


class Verdict(Enum):
    """What a detector says of the thing in a box."""

    ALIKE = auto()  # it is of the target's class
    CONTINUED = auto()  # its own tracker takes it for the target
    SAME = auto()  # by a trusted id, it is the target,
    OTHER = auto()  # or it is not


class Hint(NamedTuple):
    """A detector's box, in a past view."""

    view: View
    box: Box
    point: list[float]  # in the world
    verdict: Verdict


class Fix(NamedTuple):
    """Where the target's radio tag was, in the world."""

    time: float  # as views count it
    point: np.ndarray
    covariance: np.ndarray  # (3, 3)


T = TypeVar("T")


class Follower(Protocol[T]):
    """Follows any number of targets. A `T` is what it knows of one, which its caller keeps."""

    settings: Settings

    def add(self, view: View, box: Box) -> T:
        """On the first view, or on that of the last step."""

    def remove(self, target: T) -> None: ...

    def step(self, view: View, targets: Mapping[T, Sequence[Hint | Fix]]) -> list[Outcome]: ...


BLACKOUT = 0.5  # s between frames, in which things may have changed places unseen
M = TypeVar("M", bound=Match)


class Method(Protocol[M]):
    """A short-term tracker. It moves and learns only in `accept`."""

    has_eta: ClassVar[bool]

    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None: ...

    def follow(self, frame: DepthFrame, elapsed: float) -> M | None:
        """The best match near the last accepted one, `elapsed` seconds after the last frame."""

    def verify(self, frame: DepthFrame, boxes: np.ndarray) -> M | None:
        """The best match at one of the places (n, 4) that recovery proposes; n is 1 or more."""

    def accept(self, frame: DepthFrame, match: M, occluded: bool) -> None:
        """Move to a trusted match and learn from it, only partly if it is `occluded`."""


class Recovery(Protocol):
    """Suggests where a lost target may be. The method has the last word."""

    def __init__(
        self, frame: DepthFrame, box: Box, settings: Settings, rng: np.random.Generator
    ) -> None: ...

    def propose(self, frame: DepthFrame) -> np.ndarray:
        """Boxes (n, 4) as x, y, w, h; there may be none."""

    def learn(self, frame: DepthFrame, match: Match, elapsed: float, occluded: bool) -> None:
        """Take note of a trusted match."""
