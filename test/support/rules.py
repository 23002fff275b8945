"""What a run must show. A rule takes the steps, and yields a sentence for each fault."""

import math
from itertools import pairwise

import numpy as np

PLAIN_VIEW = 0.5  # share of the target that shows
GAP = 0.25  # s between frames, above which some are missing
FITS = 0.6  # overlap


def _when(steps):
    return f"in {len(steps)} frames from {steps[0].time:.2f} to {steps[-1].time:.2f} s"


def never_wrong(steps):
    for name in sorted({step.on for step in steps} - {None, "target"}):
        yield f"on the {name} {_when([step for step in steps if step.on == name])}"


def always_followed(steps):
    if missed := [step for step in steps if step.on != "target"]:
        yield f"not followed {_when(missed)}"


def followed_when_shown(steps, grace=0.5):
    """In every frame, once it has been in plain view for `grace` seconds of unbroken frames."""
    since, missed = -math.inf, []
    for last, step in pairwise(steps):
        if last.label.shown < PLAIN_VIEW or step.time - last.time > GAP:
            since = step.time
        is_due = step.label.shown >= PLAIN_VIEW and step.time - since >= grace
        if is_due and step.on != "target":
            missed.append(step)
    if missed:
        yield f"in plain view and not followed {_when(missed)}"


def taken_back(steps):
    """Within half a second of showing, each time."""
    yield from followed_when_shown(steps)
    if steps[-1].on != "target":
        yield "not followed at the end"


def never_missed_twice(steps):
    if missed := [b for a, b in pairwise(steps) if "target" not in (a.on, b.on)]:
        yield f"missed again {_when(missed)}"


def box_fits(steps):
    """In nine frames of ten."""
    if (share := np.mean([step.overlap >= FITS for step in steps])) < 0.9:
        yield f"the box fits in {share:.0%} of frames"


def box_is_whole_at_the_end(steps):
    if (overlap := np.mean([s.overlap for s in steps if s.time > steps[-1].time - 0.5])) < 0.7:
        yield f"the last boxes overlap the person by {overlap:.2f}"


def no_invented_speed(steps, fastest=2.2):
    """Nobody here walks at more than 1.5 m/s."""
    estimates = [(step, step.result.estimate) for step in steps]
    if fast := [s for s, e in estimates if e and e.in_world and math.hypot(*e.velocity) > fastest]:
        yield f"faster than {fastest} m/s {_when(fast)}"
