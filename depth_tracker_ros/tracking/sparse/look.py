"""One look: the network is shown a window and a memory, and says what it sees there."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from ...core.box import Box
from ..cells import FRAME_EDGE
from ..surface import layer_radius
from .network import SCALARS, TRAITS, Network, look_input, setting_of, unfolded
from .window import CELLS, MASK_CELLS, PERSON, Place, Size, Window, centre_and_size

LEAST_MASK = 2.0  # cells
FAINT, CROWN = 0.15, 0.3  # of the mask, from which a cell counts, and may hold the top of a head
BODY_DEPTH = 0.5  # scales from a thing's middle, beyond which a reading is not on it


class Look:
    def __init__(self, network: Network, window: Window, memory: np.ndarray) -> None:
        self.window, self.depth = window, window.depth()
        codes, setting = window.encode(self.depth), np.array([setting_of(window)], np.float32)
        masks, scalars = network(look_input(codes[None], memory[None], setting))
        self._folded_masks = masks
        # Log odds: that it is the remembered thing, a person, a head, and wearing each of `WORN`.
        # Then the scales from its surface to its middle.
        named, traits = scalars[: len(SCALARS), 0, 0], scalars[len(SCALARS) :, 0, 0]
        self.same, self.person, self.head, *self.worn, self._behind = named.tolist()
        self.traits, self.log_errors = traits[: len(TRAITS)], traits[len(TRAITS) :]

    @cached_property
    def _masks(self) -> np.ndarray:
        return _one_body(unfolded(self._folded_masks))

    @cached_property
    def mask(self) -> np.ndarray:
        """The share of each cell in which the thing shows."""
        return self._masks[0]

    @cached_property
    def whole(self) -> np.ndarray:
        """The share that it would fill with nothing in front."""
        return self._masks[1]

    @property
    def log_odds(self) -> float:
        """That it is a person, or else that it is the remembered thing."""
        return self.person if self.window.size == PERSON else self.same

    @property
    def has_found(self) -> bool:
        return bool(self.mask.sum() > LEAST_MASK and self.surface and self.whole.any())

    @cached_property
    def surface(self) -> float:
        """The depth of what shows, or 0 if none of it has a reading."""
        return surface_of(self.depth, self.mask)

    @cached_property
    def extent(self) -> tuple[Place, Size]:
        """The centre and size of the whole."""
        z = max(self.surface + self._behind * self.window.scale, self.surface / 2)
        return centre_and_size(self.whole, self.window, z)

    @cached_property
    def visible_extent(self) -> tuple[Place, Size]:
        return centre_and_size(self.mask, self.window, self.surface)

    @cached_property
    def crispness(self) -> float:
        """1 where the network is sure of every cell of the mask."""
        return float(np.vdot(self.mask, self.mask) / self.mask.sum())

    def outline_layer(self, box: Box, z: float) -> None:
        """Overrule the network: the thing is what lies in the box at about that depth."""
        window = self.window
        is_level = np.abs(window.depth(MASK_CELLS) - z) < layer_radius(window.scale, z)
        self.mask = self.whole = window.redraw(np.ones((1, 1), np.float32), box) * is_level
        self._behind, self.surface = 0.0, z
        for derived in "extent", "visible_extent", "shown", "crispness":
            vars(self).pop(derived, None)

    @cached_property
    def shown(self) -> float:
        """The share of the whole that shows."""
        whole = float(self.whole.sum())
        if self.window.size == PERSON:  # someone close is taller than the image, and is not hidden
            in_image = (self.depth[::2] != np.float32(FRAME_EDGE)).any(axis=1)
            whole = max(float(self.whole[in_image].sum()), whole / 4)
        return min(float(self.mask.sum()) / max(whole, 1), 1)


def _one_body(masks: np.ndarray) -> np.ndarray:
    """Less faint cells, and any piece of a neighbour. They would drag the centre."""
    is_counted = masks > FAINT
    masks = masks * is_counted
    count, pieces = cv2.connectedComponents((is_counted[0] | is_counted[1]).view(np.uint8))
    if count > 2:
        masks *= pieces == np.bincount(pieces.ravel(), masks.sum(axis=0).ravel()).argmax()
    return masks


def surface_of(depth: np.ndarray, mask: np.ndarray) -> float:
    readings = depth[(_enlarged(mask) > 1 / 2) & (depth > 2 * FRAME_EDGE)]
    return (
        float(np.partition(readings, len(readings) // 2)[len(readings) // 2])
        if len(readings)
        else 0.0
    )


def top_of(
    window: Window, depth: np.ndarray, mask: np.ndarray, z: float, floor: np.ndarray
) -> float:
    """Metres from a plane (4,) of the optical frame up to the mask's highest reading."""
    is_own = (_enlarged(mask) > CROWN) & (np.abs(depth - z) < BODY_DEPTH * window.scale)
    rows, columns = np.divmod(cells := np.flatnonzero(is_own), CELLS)
    if not len(cells):
        return 0.0
    (x, y, w, h), lens, (a, b, c, d) = window.box, window.frame.lens, floor.tolist()
    across, down = a / lens.fx, b / lens.fy
    corner = c + across * (x + w / CELLS / 2 - lens.cx) + down * (y + h / CELLS / 2 - lens.cy)
    rise = columns * (across * w / CELLS) + rows * (down * h / CELLS) + corner  # m for a m of depth
    return float((rise * depth.take(cells)).max()) + d


def _enlarged(mask: np.ndarray) -> np.ndarray:
    return cv2.resize(mask, (CELLS, CELLS), interpolation=cv2.INTER_LINEAR)
