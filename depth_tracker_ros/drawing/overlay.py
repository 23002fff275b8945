"""A depth image in colour, with the tracker's result drawn on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from ..core.box import Box
from ..core.frame import DepthFrame
from ..core.result import Occlusion, Result, State
from .estimates import draw_estimate
from .head import attention_caption, draw_head
from .pen import DARK, FONT, STATE_COLOURS, WHITE, Colour, Pen

OCCLUDED: Colour = (70, 60, 255)
STATUS_HEIGHT = 30  # px of the layout
NAME_LENGTH = 8  # characters of a track's id, which tell several targets apart

# One fixed scale, so that a surface keeps its colour from frame to frame. It is cool and quiet,
# which leaves green, amber and red to the result.
SHADES: dict[float, Colour] = {  # by depth in metres
    0.35: (255, 255, 255),
    0.6: (240, 215, 232),
    0.9: (215, 140, 165),
    1.4: (205, 135, 110),
    2.2: (225, 205, 150),
    3.2: (205, 165, 70),
    4.5: (170, 105, 45),
    6.0: (100, 55, 38),
    8.0: (72, 40, 44),
    30.0: (48, 30, 40),
}


def draw(frame: DepthFrame, results: Result | Sequence[Result]) -> np.ndarray:
    """BGR uint8 of the frame's size: each target, and a line of status for the first.

    Boxes and covered pixels are measured. What is white is estimated.
    """
    targets = [results] if isinstance(results, Result) else results
    image = colourise(frame)
    pen = Pen(image, unit=min(frame.width / 640, frame.height / 300))
    for target in targets:
        if target.occlusion is not None:
            _tint(image, target.occlusion)
    pen.taken.append(Box(0, 0, frame.width, round(STATUS_HEIGHT * pen.unit)))
    names, captions = [], []
    for target in reversed(targets):
        name = target.track_id[:NAME_LENGTH] if len(targets) > 1 else ""
        if box := target.box:
            outline(image, box, STATE_COLOURS[target.state])
            names.append((name, (box.centre[0], box.y - 12 * pen.unit), target.state))
        if target.head:
            draw_head(pen, frame, target.head)
        captions.append(draw_estimate(pen, frame, target, name))
    if targets and (head := targets[0].head):
        text, colour = attention_caption(head)
        pen.caption(text, (0, (STATUS_HEIGHT + 14) * pen.unit), colour)
    for name, place, state in names:
        pen.caption(name, place, STATE_COLOURS[state])
    for caption in captions:
        pen.caption(*caption)
    _status(image, targets[0] if targets else Result(State.IDLE), len(targets) - 1, pen.unit)
    return image


def colourise(frame: DepthFrame) -> np.ndarray:
    """BGR uint8: near is pale, far is dark, and no reading is black."""
    depth = frame.depth if frame.depth.dtype == np.uint16 else frame.metres() * 1000
    packed = _palette().take(depth.astype(np.uint16, copy=False))
    return cv2.cvtColor(packed.view(np.uint8).reshape(*packed.shape, 4), cv2.COLOR_BGRA2BGR)


def outline(image: np.ndarray, box: Box, colour: Colour) -> None:
    """Draw a box with a dark rim, which shows on any background."""
    thickness = math.ceil(image.shape[0] / 240)
    corners = (round(box.x), round(box.y)), (round(box.x + box.w) - 1, round(box.y + box.h) - 1)
    cv2.rectangle(image, *corners, DARK, thickness + 2)
    cv2.rectangle(image, *corners, colour, thickness)


@lru_cache(maxsize=1)
def _palette() -> np.ndarray:
    """A colour for each millimetre, packed in 32 bits so that a pixel takes one look-up."""
    log_depth = np.log(np.arange(2**16).clip(1) / 1000)
    colours = np.zeros((2**16, 4), np.uint8)
    for channel, levels in enumerate(zip(*SHADES.values(), strict=True)):
        colours[:, channel] = np.interp(log_depth, np.log(list(SHADES)), levels)
    colours[[0, -1]] = 0
    return colours.view(np.uint32).ravel()


def _tint(image: np.ndarray, occlusion: Occlusion) -> None:
    box, (rows, columns) = occlusion.box, occlusion.mask.shape
    x, y, w, h = map(round, box.intersection(Box(0, 0, image.shape[1], image.shape[0])))
    patch = image[y : y + h, x : x + w]
    if not (patch.size and occlusion.mask.any()):
        return
    row = ((y + 0.5 + np.arange(patch.shape[0]) - box.y) * rows / box.h).astype(int)
    column = ((x + 0.5 + np.arange(patch.shape[1]) - box.x) * columns / box.w).astype(int)
    covered = occlusion.mask.take(row, 0, mode="clip").take(column, 1, mode="clip")
    blend = np.column_stack([np.eye(3) / 2, np.divide(OCCLUDED, 2)])
    patch[:] = cv2.copyTo(cv2.transform(patch, blend), covered.astype(np.uint8), patch.copy())


def _status(image: np.ndarray, result: Result, others: int, unit: float) -> None:
    """A strip along the top: the state, a gauge of η, the confidence and the distance."""
    colour = STATE_COLOURS[result.state]

    def at(x: float, y: float) -> tuple[int, int]:
        return round(x * unit), round(y * unit)

    def write(text: str, x: float, colour: Colour = WHITE) -> None:
        thickness = max(round(unit), 1)
        cv2.putText(image, text, at(x, 21), FONT, 0.55 * unit, colour, thickness, cv2.LINE_AA)

    image[: round(STATUS_HEIGHT * unit)] //= 4
    cv2.circle(image, at(16, 15), round(6 * unit), colour, cv2.FILLED, cv2.LINE_AA)
    if result.state is State.IDLE and others > 0:
        write(f"{others} followed, and no primary target", 30, colour)
    elif result.awaits_confirmation:
        write(f"track {result.track_id[:NAME_LENGTH]} waits to be confirmed", 30, colour)
    else:
        write(result.state.value.replace("_", " "), 30, colour)
    if result.eta is not None and not result.awaits_confirmation:
        write(f"eta {result.eta:.2f}", 190)  # OpenCV's fonts have no Greek
        cv2.rectangle(image, at(274, 11), at(364, 19), (90, 90, 90), cv2.FILLED)
        cv2.rectangle(image, at(274, 11), at(274 + 90 * result.eta, 19), colour, cv2.FILLED)
    if result.box is not None or result.confidence:
        write(f"confidence {result.confidence:.2f}", 392)
    if result.position is not None:
        write(f"{result.position[2]:.2f} m", 560)
