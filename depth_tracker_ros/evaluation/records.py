"""What is compared: a tracker's results and the labels, each by frame."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..core.box import Box
from ..core.result import Result

UNNAMED = ""  # the one target of labels that have no ids


class Row(NamedTuple):
    stamp: float
    results: list[Result]  # one for each track


class Label(NamedTuple):
    box: Box | None  # None where the target is absent
    is_scored: bool = True
    is_distractor: bool = False  # MOTChallenge's kind of unscored label, such as a reflection


OUT_OF_VIEW = Label(None)
FrameLabels = Mapping[str, Label]  # by target; one that is not listed is out of view
Labels = Mapping[int, FrameLabels]
Track = Mapping[int, Row]


def has_ids(labels: Labels) -> bool:
    return UNNAMED not in next(iter(labels.values()), [UNNAMED])


def lone_target(labels: Labels) -> str | None:
    """The name of the only target that ever has a box, or None if there are several."""
    if not has_ids(labels):
        return UNNAMED
    names: set[str] = set()
    for shown in labels.values():
        names.update(name for name, label in shown.items() if label.box)
        if len(names) > 1:
            return None
    return min(names, default=UNNAMED)


def best_overlap(box: Box, labels: FrameLabels) -> tuple[float, str]:
    """The box's greatest IoU with a label, and whose that is."""
    overlaps = ((box.iou(label.box), name) for name, label in labels.items() if label.box)
    return max(overlaps, default=(0.0, UNNAMED))
