"""Why there is no box, as the depth shows it where the target should be."""

from __future__ import annotations

import numpy as np

from ...core.settings import Settings
from ..view import View
from .track import Track
from .window import MASK_CELLS, Window

HIDDEN, OUT_OF_VIEW = "the target is hidden", "the target is out of view"
NO_DEPTH = "there is no depth where the target was"
GONE = "the target is not where it was, and nothing in view is like it"
UNSURE = "something like the target is in view, but it is not surely the target"
STEADY = 0.4  # s for which another reason must hold before it is given


def absence(view: View, track: Track) -> tuple[str, float]:
    """The reason, and η."""
    window, frame = Window(view.frame, view.place(track.filter.position), track.size), view.frame
    patch = track.patch
    if not (track.is_seen and track.view is view):
        patch = track.memory.explain(window, np.zeros((MASK_CELLS, MASK_CELLS), np.float32))
    middle = window.core.scaled(1 / 2)
    if not (inside := middle.intersection(frame.bounds)).area:
        return OUT_OF_VIEW, 1.0
    if inside.w < middle.w * 3 / 4:
        return OUT_OF_VIEW, patch.eta
    if max(patch.eta, patch.unread) < 1 / 3:
        return GONE, patch.eta
    return HIDDEN if patch.eta > patch.unread else NO_DEPTH, patch.eta


def how_to_confirm(settings: Settings, is_whole_person: bool) -> str:
    aids = "a raised hand, " * (settings.identity.takes_signs and is_whole_person)
    aids += "its id from the detector, " * settings.detector.trust_ids
    return (
        "the target was unseen for too long to be known by depth, and waits to be confirmed by "
        f"{aids}set_target or a click"
    )


class SteadyReason:
    """A reason that does not flicker."""

    def __init__(self) -> None:
        self._reason, self._held = "", 0.0  # and when it last held

    def __call__(self, reason: str, time: float) -> str:
        if not (reason and self._reason) or reason == self._reason or time - self._held > STEADY:
            self._reason, self._held = reason, time
        return self._reason
