"""Exact inverse-depth images of solids, seen from a viewpoint."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.camera import Camera
from .solids import Rays, Solid, rotation

TO_WORLD = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # scene to x ahead, y left and z up
NEAR_PLANE = 0.02  # m; what is nearer than this need not be drawn


@dataclass(frozen=True)
class Viewpoint:
    """Where the camera is. By default the scene's axes are its optical frame."""

    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    yaw: float = 0.0  # rad, to the right
    pitch: float = 0.0  # rad, upwards
    roll: float = 0.0  # rad, clockwise from behind: π/2 is on its side, and π upside down

    @property
    def axes(self) -> np.ndarray:
        return rotation(self.yaw, self.pitch, self.roll)

    @property
    def pose(self) -> np.ndarray:
        """(4, 4), from the optical frame to the world, where the scene's y = 0 is at z = 0."""
        pose = np.eye(4)
        pose[:3] = TO_WORLD @ np.column_stack([self.axes, self.position])
        return pose


class Renderer:
    """Casts rays only inside each solid's bounds, so the cost follows what is in view."""

    def __init__(self, camera: Camera, viewpoint: Viewpoint) -> None:
        self._origin = np.array(viewpoint.position, float)
        self._axes = viewpoint.axes
        intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        self._projection = self._axes @ intrinsics.T
        self._u = ((np.arange(camera.width) - camera.cx) / camera.fx).astype(np.float32)
        self._v = ((np.arange(camera.height) - camera.cy) / camera.fy).astype(np.float32)

    def render(self, solids: Iterable[Solid], over: np.ndarray | None = None) -> np.ndarray:
        """Inverse depth (height, width), 0 where there is nothing, drawn into `over` if given."""
        image = np.zeros((len(self._v), len(self._u)), np.float32) if over is None else over
        with np.errstate(invalid="ignore", divide="ignore"):  # a ray that misses gives NaN
            for solid in solids:
                rows, columns = self._window(solid)
                if (patch := image[rows, columns]).size:
                    rays = Rays(self._origin, self._axes, self._u[columns], self._v[rows])
                    np.fmax(patch, solid.inverse_depth(rays), out=patch)
        return image

    def _window(self, solid: Solid) -> tuple[slice, slice]:
        if not len(solid.hull):
            return slice(None), slice(None)
        corners = (solid.hull - self._origin) @ self._projection
        depths = corners[:, 2].tolist()
        if max(depths) <= NEAR_PLANE:
            return slice(0), slice(0)
        if min(depths) < NEAR_PLANE:
            corners = _clipped(corners)
        columns, rows = (corners[:, :2] / corners[:, 2:]).T.tolist()
        return _span(rows), _span(columns)


def _clipped(corners: np.ndarray) -> np.ndarray:
    """Corners (n, 3) of the part of their convex hull that is beyond the near plane."""
    is_ahead = corners[:, 2] > NEAR_PLANE
    ahead, behind = corners[is_ahead], corners[~is_ahead, None]
    share = (ahead[:, 2:] - NEAR_PLANE) / (ahead[:, 2:] - behind[..., 2:])
    return np.concatenate([ahead, (ahead + share * (behind - ahead)).reshape(-1, 3)])


def _span(pixels: list[float]) -> slice:
    return slice(max(math.floor(min(pixels)), 0), max(math.ceil(max(pixels)) + 1, 0))
