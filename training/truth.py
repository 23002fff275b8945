"""Where a subject really is in a shot, and how much of it shows."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.core.frame import on_grid
from depth_tracker_ros.tracking.sparse.window import Place, Size

from .film import Film, Shot, Subject
from .meshes import draw

CELLS = 64  # along a side of the picture of a subject alone
NEAREST = 0.3  # m; a subject that is nearer is not in the picture
PLAIN, FEWEST_PIXELS = (
    0.7,
    12,
)  # the share that shows of a subject in plain view, and its least side


class Truth(NamedTuple):
    subject: Subject
    box: Box  # that `whole` and `shows` span
    whole: np.ndarray  # its outline with nothing in front, also beyond the image
    shows: np.ndarray  # the cells in which it shows and has a reading
    place: Place  # the centre of the whole
    size: Size
    shown: float  # the share that shows, of what is level with the image

    @property
    def is_plain(self) -> bool:
        """A user could choose it."""
        return self.shown > PLAIN and min(self.box.w, self.box.h) > FEWEST_PIXELS

    @property
    def visible_box(self) -> Box:
        x, y, w, h = cv2.boundingRect(self.shows.view(np.uint8))
        across, down = self.box.w / CELLS, self.box.h / CELLS
        return Box(self.box.x + x * across, self.box.y + y * down, w * across, h * down)

    def pixel(self, rng: np.random.Generator) -> tuple[float, float]:
        """Any at which it shows."""
        row, column = divmod(rng.choice(np.flatnonzero(self.shows)), CELLS)
        x, y, w, h = self.box
        return x + (column + 0.5) * w / CELLS, y + (row + 0.5) * h / CELLS


def sampled(image: np.ndarray, box: Box, columns: int, rows: int) -> np.ndarray:
    return on_grid(image, (box.x, box.y), (box.w / columns, box.h / rows), (columns, rows))


def truth_of(film: Film, shot: Shot, subject: Subject) -> Truth | None:
    """None if it is gone, or is far out of view."""
    if not (mesh := shot.moment.movers.get(subject.owner) or film.fixtures.get(subject.owner)):
        return None
    mesh, frame = subject.part_of(mesh), shot.frame
    corners = mesh.vertices[mesh.faces[:: len(mesh.faces) // 150 + 1].ravel()]
    u, v, z = shot.projection[:, :3] @ corners.T + shot.projection[:, 3:]
    if z.mean() < NEAREST:
        return None
    u, v = u / np.maximum(z, NEAREST / 2), v / np.maximum(z, NEAREST / 2)
    box = Box.from_edges(u.min(), v.min(), u.max() + 1, v.max() + 1).scaled(1.15)
    box = box.intersection(frame.bounds.scaled(7))
    if not box.scaled(2).intersection(frame.bounds).area:
        return None

    across, down = CELLS / box.w, CELLS / box.h
    zoom = np.array(
        [
            [across, 0, (0.5 - box.x) * across - 0.5],
            [0, down, (0.5 - box.y) * down - 0.5],
            [0, 0, 1],
        ]
    )
    inverse = np.zeros((CELLS, CELLS), np.float32)
    draw(mesh, zoom @ shot.projection, inverse, np.zeros((CELLS, CELLS), np.uint16))
    whole = (inverse > 0).astype(np.float32)
    moments = cv2.moments(whole)
    if (area := moments["m00"]) < CELLS:
        return None
    depth = 1 / float(np.partition(inverse[inverse > 0], int(area / 2))[int(area / 2)])
    centre = (
        box.x + (moments["m10"] / area + 0.5) / across,
        box.y + (moments["m01"] / area + 0.5) / down,
    )
    w, h = (
        math.sqrt(12 * moments[name] / area + 1) * depth / frame.lens.fx
        for name in ("mu20", "mu02")
    )

    shows = subject.shown_in(sampled(shot.tags, box, CELLS, CELLS))
    shows &= cv2.dilate(sampled(frame.depth, box, CELLS, CELLS), np.ones((2, 2), np.uint8)) > 0
    rows = slice(max(round(-box.y * down), 0), max(round((frame.height - box.y) * down), 0))
    level = max(whole[rows].sum(), area / 4) if subject.kind == "person" else area
    shown = min(np.count_nonzero(shows) / level, 1)
    return Truth(subject, box, whole, shows, (*centre, depth), (w / across, h / down), shown)
