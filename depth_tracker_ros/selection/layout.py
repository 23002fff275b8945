"""Splitting a depth image into objects, on a coarse grid of cells."""

from __future__ import annotations

import cv2
import numpy as np

from ..core.box import Box
from ..tracking.view import View
from .walls import find_structure

NECK = 0.75  # a link is a neck where it is thinner than this share of the body
BULK = 0.25  # of the fullest row or column, for another to be inside the box
SHADOW = 0.09  # of the image; wider than the blank margin of a registered one
FREE_IF_CLICKED, FREE_IF_FOUND = 0.4, 0.52  # least share of the outline that stands free
MAX_COVERED = 0.1  # of the outline; a model should not start on half an object


class Layout:
    """An upright view's cells. `loose` marks the readings that are on no floor or wall."""

    def __init__(self, view: View) -> None:
        self._cells = cells = view.cells
        # With its small holes left open, as they are often all that parts two things.
        depth = view.frame.sample(view.frame.bounds, *cells.depth.shape[::-1])
        floor = None if view.ground is None else view.ground @ view.pose
        self.focal, self.depth = view.focal[1] / cells.size[1], depth
        self.loose = (depth > 0) & ~find_structure(depth, cells.rays, floor, view.up)

    def inside(self, region: Box) -> np.ndarray:
        """The cells whose centres are in a box of pixels."""
        (rows, columns), (left, top, right, bottom) = (
            np.indices(self.depth.shape) + 0.5,
            region.edges,
        )
        x, y = columns * self._cells.size[0], rows * self._cells.size[1]
        return (left <= x) & (x <= right) & (top <= y) & (y <= bottom)

    def reading_near(self, x: float, y: float, reach: float = 3) -> tuple[int, int] | None:
        """The cell with a reading that is closest to a pixel; a click may land on a small hole."""
        (rows, columns), (across, down) = np.indices(self.depth.shape) + 0.5, self._cells.size
        gaps = np.where(self.depth > 0, np.hypot(columns - x / across, rows - y / down), np.inf)
        return divmod(int(gaps.argmin()), gaps.shape[1]) if gaps.min() <= reach else None

    def distance(self, body: np.ndarray) -> float:
        return float(np.median(self.depth[body]))

    def extent(self, body: np.ndarray) -> float:
        """The longest side in metres, counting depth."""
        _, _, w, h = cv2.boundingRect(body.astype(np.uint8))
        near, far = np.percentile(self.depth[body], [5, 95])
        return max(max(w, h) * self.distance(body) / self.focal, far - near)

    def stands_out(self, body: np.ndarray) -> bool:
        """Whether its outline is an object's. A piece of wall runs on, or out of the image."""
        free, covered = np.hstack(self._sides_and_top(body)).mean(axis=1)
        return free >= FREE_IF_CLICKED * (1 - covered)

    def stands_free(self, body: np.ndarray) -> bool:
        """The stricter test, when nobody has pointed at it: no pillar, and no patch of floor."""
        left, right, top = self._sides_and_top(body)
        free, covered = np.hstack([left, right, top]).mean(axis=1)
        near, far = np.percentile(self.depth[body], [10, 90])
        lies_flat = far - near > 1.2 * left.shape[1] * near / self.focal
        # A low camera cuts off a person's top too, but their sides are not straight.
        is_pillar = top[0].mean() < 0.5 and _is_straight(body) and _is_straight(np.fliplr(body))
        return free >= FREE_IF_FOUND and covered <= MAX_COVERED and not (lies_flat or is_pillar)

    def _sides_and_top(self, body: np.ndarray) -> list[np.ndarray]:
        views = (np.asarray, np.fliplr, np.transpose)
        return [_left_edge(view(body), view(self.depth)) for view in views]

    def box(self, body: np.ndarray, top: float) -> Box:
        """Around the bulk: an outstretched arm would fill the box with background."""
        if top:
            end = body.any(axis=1).argmax() + max(round(top * self.focal / self.distance(body)), 1)
            body = body & (np.arange(len(body)) < end)[:, None]
        (left, right), (upper, lower) = (
            np.flatnonzero(counts >= BULK * counts.max())[[0, -1]].tolist()
            for counts in (body.sum(axis=0), body.sum(axis=1))
        )
        across, down = self._cells.size
        return Box(
            left * across, upper * down, (right + 1 - left) * across, (lower + 1 - upper) * down
        )


def _step(depth: np.ndarray) -> np.ndarray:
    """Metres by which neighbouring cells of one surface may differ: slope, then sensor noise."""
    return 0.01 + 0.025 * depth + 0.003 * depth**2


def _left_edge(body: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """(2, rows): whether the scene falls away behind the edge, and whether something covers it."""
    rows = np.flatnonzero(body.any(axis=1))
    edge = body[rows].argmax(axis=1)
    # The next reading outwards, across the shadow that an edge casts.
    outwards = edge[:, None] - np.arange(2, round(SHADOW * body.shape[1]) + 3)
    beyond = np.where(outwards >= 0, depth[rows[:, None], outwards.clip(0)], 0)
    outside = beyond[np.arange(len(rows)), (beyond > 0).argmax(axis=1)]
    inside = depth[rows, edge]
    is_void = (outside == 0) & (outwards[:, -1] >= 0)
    free = is_void | (outside > inside + _step(inside))
    return np.array([free, (outside > 0) & (outside < inside - _step(inside))])


def _is_straight(body: np.ndarray) -> bool:
    """Whether most of the left edge is within a cell of one line."""
    rows = np.flatnonzero(body.any(axis=1))
    edge = body[rows].argmax(axis=1)
    line = np.column_stack([rows, np.ones_like(rows)])
    return np.percentile(np.abs(line @ np.linalg.lstsq(line, edge, rcond=None)[0] - edge), 75) < 1


def surfaces(depth: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A label for each connected surface in `mask`, and 0 elsewhere."""
    # Cells sit at the even places of a doubled grid, and the links between them at the odd ones.
    graph = np.zeros((2 * depth.shape[0] - 1, 2 * depth.shape[1] - 1), np.uint8)
    step = _step(depth)
    graph[::2, ::2] = mask
    graph[::2, 1::2] = np.abs(np.diff(depth, axis=1)) < step[:, 1:]
    graph[1::2, ::2] = np.abs(np.diff(depth, axis=0)) < step[1:]
    return cv2.connectedComponents(graph, connectivity=4)[1][::2, ::2]


def thickness_of(surface: np.ndarray) -> np.ndarray:
    """Each cell's distance to the outline. Small holes are no outline."""
    solid = cv2.morphologyEx(surface.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]


def body_around(surface: np.ndarray, cell: tuple[int, int]) -> np.ndarray:
    """The part of `surface` around `cell`, cut off where a neck leads to another body as thick.

    That parts a cup from the person who holds it, and leaves a person their head and limbs.
    """
    thickness = thickness_of(surface)
    rows, columns = np.indices(surface.shape)
    while True:  # climb to the middle of the body: the largest inscribed disc that holds the cell
        holds = np.hypot(rows - cell[0], columns - cell[1]) <= thickness + 1
        if (thickness * holds).max() <= thickness[cell]:
            break
        cell = divmod(int((thickness * holds).argmax()), surface.shape[1])

    def core(level: float) -> np.ndarray:
        labels = cv2.connectedComponents((thickness > level).astype(np.uint8))[1]
        return labels == labels[cell]

    level = NECK * thickness[cell]
    rivals = (thickness >= 0.9 * thickness[cell]) & ~core(level)
    if not rivals.any():
        return surface
    while level > 0.5 and not (core(level - 0.5) & rivals).any():
        level -= 0.5
    return surface & (
        cv2.distanceTransform((~core(level)).astype(np.uint8), cv2.DIST_L2, 5) <= level + 1
    )
