"""The truth about an object: what shows of it in the image, and where the whole of it is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...core.box import Box
from ...core.camera import Camera
from ...core.result import Vector
from .render import NEAR_PLANE, TO_WORLD, Renderer, Viewpoint
from .solids import Solid

PORTRAIT = (64, 128)  # px across and down, of the picture in which a whole object is measured


@dataclass(frozen=True)
class Label:
    """The truth about one object in one frame, before the sensor's faults."""

    box: Box | None  # of the visible part; None when hidden or out of view, or nearly so
    covered: float  # share of its pixels in the image that something nearer hides
    position: Vector | None  # mean of the visible surface, in the optical frame
    shown: float = 0.0  # share of it that is both in the image and uncovered


@dataclass(frozen=True, eq=False)
class Truth:
    """What an `Estimate` should say, whether the object shows or not."""

    position: np.ndarray  # (3,) m; centre of the whole surface that faces the camera
    velocity: np.ndarray  # (3,) m/s
    rotation: np.ndarray | None = None  # (3, 3) of a face, in the optical frame as a `Head` has it

    def transformed(self, transform: np.ndarray) -> Truth:
        turn, shift = transform[:3, :3], transform[:3, 3]
        return replace(self, position=turn @ self.position + shift, velocity=turn @ self.velocity)


def label(
    solids: Sequence[Solid],
    alone: np.ndarray,
    image: np.ndarray,
    camera: Camera,
    viewpoint: Viewpoint,
) -> Label:
    """From the inverse depth of these solids `alone`, and that of the whole `image`."""
    x, y, w, h = cv2.boundingRect((alone > 0).view(np.uint8))
    alone, image = alone[y : y + h, x : x + w], image[y : y + h, x : x + w]
    rows, columns = np.nonzero((alone > 0) & (alone >= image))
    seen = len(rows) / np.count_nonzero(alone) if w else 1.0
    if not len(rows):
        return Label(None, float(1 - seen), None)
    is_cut = not (0 < x < camera.width - w and 0 < y < camera.height - h)
    in_view = _share_in_view(solids, camera, viewpoint) if is_cut else 1.0
    box = (x + columns.min(), y + rows[0], np.ptp(columns) + 1, np.ptp(rows) + 1)
    position = _mean_point(x + columns, y + rows, alone[rows, columns], camera)
    return Label(Box(*map(float, box)), float(1 - seen), position, float(seen * in_view))


def facing_centre(solids: Sequence[Solid], viewpoint: Viewpoint) -> np.ndarray:
    """The mean, in the world, of what a level camera there would see if it took in all of them."""
    hull = np.concatenate([solid.hull for solid in solids]) - viewpoint.position
    right, _, ahead = hull.mean(axis=0)
    facing = Viewpoint(viewpoint.position, yaw=math.atan2(right, ahead))
    corners = hull @ facing.axes
    rays = corners[:, :2] / corners[:, 2:].clip(NEAR_PLANE)
    focal = PORTRAIT / np.ptp(rays, axis=0)
    camera = Camera(*PORTRAIT, *focal.tolist(), *(-focal * rays.min(axis=0)).tolist())
    image = Renderer(camera, facing).render(solids)
    rows, columns = np.nonzero(image)
    centre = _mean_point(columns, rows, image[rows, columns], camera)
    return TO_WORLD @ (facing.axes @ centre + facing.position)


def _mean_point(
    columns: np.ndarray, rows: np.ndarray, inverse_depth: np.ndarray, camera: Camera
) -> Vector:
    z = 1 / inverse_depth.astype(float)
    return (
        float(np.mean((columns - camera.cx) * z) / camera.fx),
        float(np.mean((rows - camera.cy) * z) / camera.fy),
        float(z.mean()),
    )


def _share_in_view(solids: Sequence[Solid], camera: Camera, viewpoint: Viewpoint) -> float:
    """From a picture of the same size that takes in three times the width and height."""
    wide = replace(camera, fx=camera.fx / 3, fy=camera.fy / 3)
    outline = Renderer(wide, viewpoint).render(solids) > 0
    rows, columns = camera.height // 3, camera.width // 3
    return np.count_nonzero(outline[rows:-rows, columns:-columns]) / max(outline.sum(), 1)
