"""The presets on real recordings, started at many moments."""

import csv
from dataclasses import replace
from functools import cache

import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.sources import open_source

from .starts import FACE, ON_IT, PERSON, first_start

BONN = 542.82, 542.58, 315.59, 237.76  # fx, fy, cx and cy
LABELLED = 4  # every so many frames
CLEAR = 0.1  # most IoU with anyone else
MARGIN = 10  # px from the image's sides

AT_A_DESK = replace(FACE, band=(1.0, 1.6))
# Model-labelled, in `two_book`: where the head stays, and when no book hides or touches it.
HEAD = Box(285, 30, 110, 135)
UNCOVERED = range(42, 49), range(98, 104), range(161, 173)


@cache
def ptb(folder, name):
    return list(open_source(folder / "ptb" / name))


@cache
def crowd(folder):
    """The frames, and for the labelled ones the box of each person who shows, by name."""
    people = {}
    with (folder / "crowd/people.csv").open() as file:
        for row in csv.DictReader(file):
            boxes = people.setdefault(int(row["frame"]), {})
            if row["x"]:
                boxes[row["person"]] = Box(*(float(row[key]) for key in "xywh"))
    return list(open_source(folder / "crowd", scale=5000, intrinsics=BONN)), people


def in_the_clear(frame, boxes, target):
    """Who is apart from the others, in view from side to side, and where the target is sought."""
    (left, _, width, _), (near, far) = target.region, target.band
    return {
        name
        for name, box in boxes.items()
        if box.x > MARGIN
        and box.x + box.w < frame.width - MARGIN
        and left < box.centre[0] / frame.width < left + width
        and near < np.median(frame.sample(box.scaled(0.4), 8, 8)) < far
        and all(box.iou(other) < CLEAR for other in boxes.values() if other is not box)
    }


def person_in_the_crowd(folder, first, has_pose=True):
    """The verdict, and the seconds from someone's being in the clear. None if nobody is."""
    frames, people = crowd(folder)
    later = (frame if has_pose else replace(frame, pose=None, up=None) for frame in frames[first:])
    clear = [i for i in people if i >= first and in_the_clear(frames[i], people[i], PERSON)]
    if not (start := first_start(later, PERSON)):
        return ("missed", None) if len(clear) > 1 else None  # a start takes several looks
    index = first + start.index
    around = [boxes for i, boxes in people.items() if abs(i - index) < LABELLED]
    is_right = any(start.box.iou(box) > ON_IT for boxes in around for box in boxes.values())
    due = frames[min([*clear, index])].stamp
    return "right" if is_right else "wrong", frames[index].stamp - due


def head_at_the_desk(folder, first):
    """The verdict, and the seconds from the head's first showing uncovered."""
    frames = ptb(folder, "two_book")
    if not (start := first_start(frames[first:], AT_A_DESK)):
        return "missed", None
    index = first + start.index
    due = min(index, *(i for stretch in UNCOVERED for i in stretch if i >= first))
    verdict = "right" if start.box.iou(HEAD) > ON_IT else "wrong"
    return verdict, frames[index].stamp - frames[due].stamp
