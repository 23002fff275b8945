"""A head on the depth image: the axes of its face, and the driver's attention."""

from __future__ import annotations

import numpy as np

from ..core.frame import DepthFrame
from ..core.head import Attention, Head
from ..core.result import State
from .pen import STATE_COLOURS, WHITE, Colour, Pen

# Red, green and blue as in RViz, each with its length in metres. Forward is drawn last, on top.
AXES: dict[int, tuple[Colour, float]] = {
    2: ((255, 130, 40), 0.07),
    1: ((70, 200, 40), 0.07),
    0: ((50, 50, 255), 0.16),
}


def draw_head(pen: Pen, frame: DepthFrame, head: Head) -> None:
    if head.rotation is None or head.position is None:
        return
    for axis, (colour, length) in AXES.items():
        ends = head.position + np.outer((0, length), head.rotation[:, axis])
        if ends[1, 2] > 0:
            tail, tip = frame.lens.project(ends)
            pen.arrow(tail, tip, colour)


def attention_caption(head: Head) -> tuple[str, Colour]:
    if head.attention is Attention.UNKNOWN:
        return "", WHITE
    text = f"{head.attention} {head.away_for:.1f} s" if head.away_for else str(head.attention)
    if head.warnings:
        return f"{text}: {', '.join(head.warnings)}".replace("_", " "), STATE_COLOURS[State.LOST]
    return text, WHITE
