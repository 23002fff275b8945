"""A scene with the rules that the tracker must keep in it, and the table of them all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from depth_tracker_ros import Box
from depth_tracker_ros.sources.scenes import (
    Scene,
)

from ..rules import (
    always_followed,
    box_fits,
    followed_when_shown,
    never_wrong,
    taken_back,
)

THROUGHOUT = (never_wrong, always_followed, box_fits)
TAKEN_BACK = (never_wrong, taken_back)
STAYS_LOST = (never_wrong, followed_when_shown)

SCENARIOS = {}


@dataclass(frozen=True)
class Scenario:
    scene: Scene
    rules: tuple
    is_delivered: Callable = lambda time: True
    alter: Callable = lambda frame: frame
    first_box: Box | None = None  # if it is not the true one
    is_refused: bool = False


def scenario(build=None, /, **variants):
    """Register a function of a `Setup` under its name, or once for each variant's arguments."""
    if build is None:
        return partial(scenario, **variants)
    for name, arguments in (variants or {build.__name__: {}}).items():
        SCENARIOS[name] = partial(build, **arguments)
    return build
