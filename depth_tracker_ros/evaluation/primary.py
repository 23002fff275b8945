"""The followed target's part of a result, and of labels of everyone."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.errors import SourceError
from ..core.result import State
from .cases import WRONG_IOU
from .records import OUT_OF_VIEW, Labels, Row, Track, best_overlap, lone_target


def primary_only(track: Track, labels: Labels) -> tuple[Track, Labels]:
    """The target is whoever the primary track is first on, so anyone else is a stranger."""
    ids = set(_primary_ids(track))
    followed = {
        frame: Row(stamp, [result for result in results if result.track_id in ids])
        for frame, (stamp, results) in track.items()
    }
    if lone_target(labels) is not None:
        return followed, labels
    boxes = ((frame, r.box) for frame, row in followed.items() for r in row.results if r.box)
    overlaps = (best_overlap(box, labels.get(frame, {})) for frame, box in boxes)
    if not (target := next((name for overlap, name in overlaps if overlap >= WRONG_IOU), None)):
        raise SourceError(
            "the primary track is never on anyone who is labelled; "
            "check its start, and that the labels belong to this recording"
        )
    return followed, {n: {target: shown.get(target, OUT_OF_VIEW)} for n, shown in labels.items()}


def _primary_ids(track: Track) -> Iterator[str]:
    """The first track, and after each one's end the next to start."""
    firsts: dict[str, int] = {}
    lasts: dict[str, int] = {}
    for frame, (_, results) in track.items():
        for result in results:
            if result.state is not State.IDLE:
                firsts.setdefault(result.track_id, frame)
                lasts[result.track_id] = frame
    end = -1
    for track_id, first in firsts.items():
        if first > end:
            end = lasts[track_id]
            yield track_id
