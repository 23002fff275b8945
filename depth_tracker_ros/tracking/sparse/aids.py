"""Evidence of who is who from outside the depth: a detector's boxes and ids, and a radio tag."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..protocol import Fix, Hint, Verdict
from .identity import Identity
from .tag import Tag
from .track import Track
from .upright import Upright

# Likelihood ratios of a box of the target's class, and of one that continues the detector's track.
RATIOS = {Verdict.ALIKE: 2.0, Verdict.CONTINUED: 300.0}
LEAST_OVERLAP = 0.3  # IoU of a box with the track that it is on
SILENCE = 2.0  # s after which an id, or a tag's last fix, says nothing
VERDICT_WAIT = 1.0  # s that a track waits in view for an id
FIX_PERIOD, FEWEST_FIXES = 0.09, 3  # s between two that count; how many can vouch for a track
CROWDING = 0.1  # others in a square metre, about a wearer who is not yet in view
DECISIVE = 4.0  # nats


@dataclass
class _Testimony:
    """What an aid has said of a track since it was last missed."""

    time: float = -math.inf  # when it last did
    nats: float = 0.0  # up to `DECISIVE` either way
    fixes: int = 0


class Aids:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._named = self._fixed = -math.inf  # the times of the last id, and of the last fix
        self._tag: Tag | None = None
        self._said: dict[Track, _Testimony] = {}

    def hear(self, hints: Sequence[Hint | Fix], tracks: Sequence[Track]) -> None:
        """A hint may be given again in later frames, for tracks that have begun since."""
        self._said = {t: self._said.get(t, _Testimony()) for t in tracks if not t.is_missed}
        for hint, track in _matched([hint for hint in hints if isinstance(hint, Hint)], tracks):
            if hint.verdict in RATIOS:
                self._identity.heed(track, RATIOS[hint.verdict])
            elif track in self._said and hint.view.time > max(self._said[track].time, track.missed):
                self._name(track, hint)
        for fix in hints if tracks else ():
            if isinstance(fix, Fix) and fix.time > self._fixed + FIX_PERIOD:
                self._locate(fix, tracks[0].view.vertical)

    def are_live(self, time: float) -> bool:
        return time - max(self._named, self._fixed) < SILENCE

    def are_due(self, track: Track) -> bool:
        """Whether they will soon speak of a track that has come into view during a loss."""
        now, followed = track.view.time, self._identity.followed
        back = max(track.since, track.missed)
        # Ids come only while someone is in view, so their silence says nothing.
        are_expected = self.are_live(now) or self._named > -math.inf
        return are_expected and now - back < min(VERDICT_WAIT, 3 * (back - followed))

    def vouch_for(self, track: Track) -> bool:
        said = self._testimony(track)
        return said.nats >= DECISIVE or (said.fixes >= FEWEST_FIXES and said.nats > 0)

    def veto(self, track: Track) -> bool:
        return self._testimony(track).nats <= -DECISIVE

    def _testimony(self, track: Track) -> _Testimony:
        said = self._said.get(track)
        return said if said and track.view.time - said.time < SILENCE else _Testimony()

    def _name(self, track: Track, hint: Hint) -> None:
        is_same, self._named = hint.verdict is Verdict.SAME, max(self._named, hint.view.time)
        self._said[track] = _Testimony(hint.view.time, DECISIVE if is_same else -DECISIVE)
        (self._identity.confirm if is_same else self._identity.reject)(track)

    def _locate(self, fix: Fix, vertical: Sequence[float]) -> None:
        identity, self._fixed = self._identity, fix.time
        if not self._tag or fix.time - self._tag.time > SILENCE / 2:
            self._tag = Tag(fix, vertical)
            return
        for track, (density, ratio) in self._tag.weigh(fix, list(self._said)).items():
            said = self._said[track]
            if said.nats < 0:  # it may have changed hands since
                said.nats *= math.exp((said.time - fix.time) / SILENCE)
            identity.place(track, density / CROWDING * math.exp(min(said.nats, 0)))
            identity.scale(track, ratio)
            said.time, said.fixes = fix.time, said.fixes + 1
            said.nats = min(said.nats + math.log(ratio), DECISIVE)
            if said.nats <= -DECISIVE:
                identity.reject(track)


def _matched(hints: Sequence[Hint], tracks: Sequence[Track]) -> Iterator[tuple[Hint, Track]]:
    """Each box with the track that it was on, in the image of its own time.

    Where two boxes or two tracks overlap, nobody can tell whose a box is, so it is left out.
    """
    for view, group in groupby(hints, lambda hint: hint.view):
        upright, together = Upright(view), list(group)
        boxes = [track.box_in(upright.view) for track in tracks]
        overlaps = [[upright.box(hint.box).iou(box) for box in boxes] for hint in together]
        is_on = np.array(overlaps) > LEAST_OVERLAP
        is_sole = is_on & (is_on.sum(axis=0) == 1) & (is_on.sum(axis=1, keepdims=True) == 1)
        for row, column in np.argwhere(is_sole).tolist():
            yield together[row], tracks[column]
