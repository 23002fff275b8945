"""The spans of a run in which a track had no box, or a box on the wrong thing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from ..core.result import State
from .cases import WRONG_IOU
from .metrics import Comparison
from .records import OUT_OF_VIEW, UNNAMED, Labels, Track, best_overlap, has_ids


class Kind(Enum):
    WRONG = "wrong"
    LOST = "lost"
    IDLE = "no target"


class Still(NamedTuple):
    """A moment worth a picture."""

    frame: int
    track_id: str
    verdict: str


class Stretch(NamedTuple):
    kind: Kind
    first: int  # frame
    last: int
    still: Still  # its verdict is the reason
    labelled: int = 0  # frames of a loss on which the labels speak of the target
    in_view: int = 0  # those on which it has a box


def find_stretches(track: Track, labels: Labels, comparison: Comparison | None) -> list[Stretch]:
    """In order of time. Losses are the tracker's own word, so they need no labels."""
    wrong = _wrong_stretches(track, labels, comparison) if comparison else ()
    return sorted([*_losses(track, labels, comparison), *wrong], key=lambda each: each.first)


def verdict(track: Track, labels: Labels, comparison: Comparison, case: int) -> Still:
    """What is amiss in one case of a comparison, in words."""
    frame, track_id = int(comparison.frame[case]), comparison.track_id[case]
    target, is_present = comparison.target[case], comparison.present[case]
    if not comparison.reported[case]:
        track_id = {name: own for own, name in comparison.owners().items()}.get(target, track_id)
        return Still(frame, track_id, f"no box on {target or 'the target'}")
    if (overlap := comparison.overlap[case]) >= WRONG_IOU:
        return Still(frame, track_id, f"IoU {overlap:.2f}" + f" with {target}" * bool(target))
    if not has_ids(labels):
        words = "on something else" if is_present else "a box, but the target is absent"
        return Still(frame, track_id, words)
    box = next(r.box for r in track[frame].results if r.box and r.track_id == track_id)
    overlap, other = best_overlap(box, labels[frame])
    words = f"on {other}" if overlap >= WRONG_IOU else "on something else"
    if target:
        words += f", not on {target}" + ", who is absent" * (not is_present)
    elif overlap >= WRONG_IOU:
        words += ", as a second box"
    return Still(frame, track_id, words)


def _losses(track: Track, labels: Labels, comparison: Comparison | None) -> Iterator[Stretch]:
    reasons: dict[tuple[str, State], dict[int, str]] = defaultdict(dict)  # then by frame
    for frame, (_, results) in track.items():
        for result in results:
            if not result.box:
                reasons[result.track_id, result.state][frame] = result.reason
    owners = comparison.owners() if comparison else {}
    for (track_id, state), by_frame in reasons.items():
        kind, target = (
            Kind.IDLE if state is State.IDLE else Kind.LOST,
            owners.get(track_id, UNNAMED),
        )
        unlisted = OUT_OF_VIEW if target else None
        for frames in _consecutive(by_frame, {frame: frame for frame in by_frame}):
            known = {n: labels[n].get(target, unlisted) for n in frames if n in labels}
            scored = {n: label.box for n, label in known.items() if label and label.is_scored}
            in_view = [frame for frame, box in scored.items() if box]
            # A loss in plain view is the fault, so that is what the picture shows.
            shown = in_view[len(in_view) // 2] if in_view else frames[0]
            usual = Counter(by_frame[frame] for frame in frames).most_common(1)[0][0]
            reason = ", then ".join(dict.fromkeys(filter(None, (by_frame[frames[0]], usual))))
            still = Still(shown, track_id, reason or "the tracker gave no box")
            yield Stretch(kind, frames[0], frames[-1], still, len(scored), len(in_view))


def _wrong_stretches(track: Track, labels: Labels, comparison: Comparison) -> Iterator[Stretch]:
    places = {frame: place for place, frame in enumerate(sorted(labels))}
    cases: dict[str, dict[int, int]] = defaultdict(dict)  # by track id, then by frame
    for case in comparison.is_wrong.nonzero()[0].tolist():
        cases[comparison.track_id[case]][int(comparison.frame[case])] = case
    for by_frame in cases.values():
        for frames in _consecutive(sorted(by_frame), places):
            still = verdict(track, labels, comparison, by_frame[frames[len(frames) // 2]])
            yield Stretch(Kind.WRONG, frames[0], frames[-1], still)


def _consecutive(frames: Iterable[int], places: dict[int, int]) -> Iterator[list[int]]:
    """The frames, split wherever their places skip one."""
    for _, group in groupby(enumerate(frames), lambda pair: places[pair[1]] - pair[0]):
        yield [frame for _, frame in group]
