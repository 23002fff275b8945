"""Whom each detection was on, as it turned out.

A track's mask may stray for a frame or two and come back. Its identity has not changed, so odds
that were fitted to each frame's own truth would doubt far too much.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from depth_tracker_ros.tracking.sparse.detection import Detection
from depth_tracker_ros.tracking.sparse.window import MASK_CELLS

from .figures import PARTS
from .film import Film, Shot, Subject
from .truth import sampled

OWNED, COVERED = 0.4, 0.35  # shares: of a mask that is its subject's, and of a thing that it holds
LAPSE = 0.5  # s for which a track may stray


@dataclass(eq=False)
class Label:
    time: float
    seen: Subject | None  # in its own frame
    subject: Subject | None  # in hindsight


def label_of(found: Detection, film: Film, shot: Shot) -> Label:
    tags = sampled(shot.tags, found.look.window.box, MASK_CELLS, MASK_CELLS)
    mask = found.look.mask
    owner = np.bincount(tags.ravel() // PARTS, mask.ravel()).argmax()
    kind = "person" if found.is_person else "head" if owner in film.traits else "thing"
    shows = (subject := Subject(owner, kind)).shown_in(tags)
    shared = mask[shows].sum()
    is_whole = owner in film.traits if found.is_person else shared > COVERED * shows.sum()
    seen = subject if owner and is_whole and shared > OWNED * mask.sum() else None
    return Label(found.view.time, seen, seen)


def forgive_lapses(labels: Sequence[Label]) -> None:
    """Of one track, in order: what lies between two close sightings of a subject is that one's."""
    runs = [list(run) for _, run in groupby(labels, lambda label: label.seen)]
    for index, run in enumerate(runs):
        subject, later = run[-1].subject, runs[index + 1 :]
        for count, again in enumerate(later):
            if not subject or again[0].time - run[-1].time > LAPSE:
                break
            if again[0].seen == subject:
                for label in (label for between in later[:count] for label in between):
                    label.subject = subject
                break
