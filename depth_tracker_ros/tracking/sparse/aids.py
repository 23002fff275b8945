"""Evidence of who is who from outside the depth: a detector's boxes and ids, and a radio tag."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..protocol import Fix, Hint, Verdict
from ..solver import assignment
from .identity import Identity
from .track import Track
from .upright import Upright

# Likelihood ratios of a box of the target's class, and of one that continues the detector's track.
RATIOS = {Verdict.ALIKE: 2.0, Verdict.CONTINUED: 300.0}
NAMED = 12.0  # nats of a trusted id
LEAST_OVERLAP = 0.3  # IoU of a box with the track that it is on
SILENCE = 2.0  # s after which an id, or a tag's last fix, says nothing
FIXES, FEWEST_FIXES, FIX_PERIOD = 7, 4, 0.09  # in a median; s between two that count
WORN_ASIDE, OTHERS_ASIDE = 0.12, 2.0  # m along an axis from a tag: to its wearer, and to others


class Aids:
    def __init__(self, identity: Identity) -> None:
        self._expected_until = -math.inf
        self._identity = identity
        self._names: dict[Track, tuple[float, float]] = {}  # when it was last named, and the nats
        self._fixes: dict[Track, deque[tuple[Fix, np.ndarray]]] = {}  # each less the track's place

    def hear(self, hints: Sequence[Hint | Fix], tracks: Sequence[Track]) -> None:
        """A hint may be given again in later frames, for tracks that have begun since."""
        kept = {track for track in tracks if not track.is_missed}  # or it may go on as another
        self._names = {t: named for t, named in self._names.items() if t in kept}
        self._fixes = {t: fixes for t, fixes in self._fixes.items() if t in kept}
        for hint, track in _matched([hint for hint in hints if isinstance(hint, Hint)], tracks):
            if hint.verdict in RATIOS:
                self._identity.heed(track, RATIOS[hint.verdict])
            elif hint.view.time > track.missed:
                self._names[track] = hint.view.time, NAMED * (-1) ** (hint.verdict is Verdict.OTHER)
                self._expected_until = math.inf
        for fix in (hint for hint in hints if isinstance(hint, Fix)):
            self._expected_until = max(self._expected_until, fix.time + SILENCE)
            for track in (t for t in tracks if t.is_seen and fix.time > max(t.since, t.missed)):
                fixes = self._fixes.setdefault(track, deque(maxlen=FIXES))
                if fixes and fix.time - fixes[-1][0].time > SILENCE:
                    fixes.clear()
                if not fixes or fix.time - fixes[-1][0].time > FIX_PERIOD:
                    fixes.append((fix, np.subtract(fix.point, track.position_at(fix.time))))

    def are_expected(self, time: float) -> bool:
        """Whether they will soon speak of a new track. Ids come only while someone is in view."""
        return time < self._expected_until

    def nats(self, track: Track) -> float:
        """The log likelihood ratio of its being the target; 0 while nothing is known of it."""
        named, nats = self._names.get(track, (-math.inf, 0.0))
        return nats * (track.view.time - named < SILENCE) + self._nearness(track)

    def _nearness(self, track: Track) -> float:
        """log N(m; 0, S) − log N(m; 0, S + σ²I), for the tag's median offset m from the track.

        A median ignores outliers, at π/2 times the variance of a mean.
        """
        fixes = self._fixes.get(track, deque())
        if len(fixes) < FEWEST_FIXES or track.view.time - fixes[-1][0].time > SILENCE:
            return 0.0
        offset = np.median([offset for _, offset in fixes], axis=0)
        error = np.mean([fix.covariance for fix, _ in fixes], axis=0) * math.pi / 2 / len(fixes)
        level = np.linalg.svd([track.view.vertical])[2][1:]  # a tag's height is seldom any good
        own, others = (
            _log_normal(level @ offset, level @ error @ level.T + aside**2 * np.eye(2))
            for aside in (WORN_ASIDE, OTHERS_ASIDE)
        )
        # The wearer may be hidden right behind someone who is known to be another.
        return min(own - others, 0 if self._identity.is_another(track) else math.inf)


def _matched(hints: Sequence[Hint], tracks: Sequence[Track]) -> Iterator[tuple[Hint, Track]]:
    """Each box with the track that it was on, in the image of its own time."""
    for view, group in groupby(hints, lambda hint: hint.view):
        upright, together = Upright(view), list(group)
        boxes = [track.box_in(upright.view) for track in tracks]
        overlaps = [[upright.box(hint.box).iou(box) for box in boxes] for hint in together]
        for column, row in assignment(np.array(overlaps), LEAST_OVERLAP).items():
            yield together[row], tracks[column]


def _log_normal(x: np.ndarray, covariance: np.ndarray) -> float:
    """Less its constant."""
    return -float(x @ np.linalg.solve(covariance, x) + np.linalg.slogdet(covariance)[1]) / 2
