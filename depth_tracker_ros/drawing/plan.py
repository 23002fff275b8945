"""The view from above: what stands around the camera, and where each target is believed to be."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from ..core.camera import Camera
from ..core.frame import DepthFrame
from ..core.result import Result
from .estimates import LEAST_SPEED, LOOK_AHEAD, Belief
from .pen import STATE_COLOURS, Colour, Pen

GROUND: Colour = (38, 26, 24)
GRID: Colour = (54, 40, 36)
IN_VIEW: Colour = (74, 52, 40)
SEEN_NOW: Colour = (225, 205, 150)
SEEN_BEFORE: Colour = (140, 104, 62)
CAMERA: Colour = (240, 215, 232)

SAMPLES = 160  # across the depth image
CELL = 0.07  # m on the ground
UPRIGHT = 0.3  # m that the points in a cell must span, which a floor's do not
RANGE = 6.0  # m, beyond which readings are too rough to map
SEEN_THROUGH = 0.3  # m; a reading no nearer than this before a remembered point replaces it


class PlanView:
    """A map of `size` pixels, on which the first frame's camera is at `origin`, and looks up.

    With poses it stays fixed to the ground, and keeps what has left the view. Without, it moves
    with the camera. Its grid is of metres.
    """

    def __init__(
        self,
        size: tuple[int, int] = (360, 360),
        origin: tuple[float, float] = (180, 330),
        pixels_per_metre: float = 50.0,
    ) -> None:
        self._origin, self._scale = np.array(origin), pixels_per_metre
        self._blank = np.full((*size[::-1], 3), GROUND, np.uint8)
        for axis, lines in enumerate((self._blank.swapaxes(0, 1), self._blank)):
            lines[np.arange(origin[axis] % self._scale, len(lines), self._scale).astype(int)] = GRID
        self._world_to_map: np.ndarray | None = None
        self._remembered = np.empty((0, 3))  # metres right of, behind and below the origin

    def draw(self, frame: DepthFrame, results: Sequence[Result]) -> np.ndarray:
        """BGR uint8. As on the overlay, a target that is seen has its state's colour."""
        camera = frame.calibration or Camera.like_kinect(frame.width, frame.height)
        to_map = self._placement(frame)
        seen = _upright(_transformed(_points(frame, camera), to_map))
        before = self._remembered
        before = before[_is_hidden(_transformed(before, np.linalg.inv(to_map)), frame, camera)]
        self._remembered = self._kept(np.concatenate([seen, before]))

        pen = Pen(self._blank.copy())
        corners = np.array([(x, y) for x in (0, frame.width) for y in (0, frame.height)])
        cone = np.vstack([camera.back_project(corners, np.full(4, RANGE)), np.zeros(3)])
        wedge = cv2.convexHull(self._pixels(_transformed(cone, to_map)).astype(np.int32))
        cv2.fillConvexPoly(pen.image, wedge, IN_VIEW)
        self._plot(pen.image, before, SEEN_BEFORE)
        self._plot(pen.image, seen, SEEN_NOW)
        pen.dot(self._pixels(to_map[:3, 3]), 4, CAMERA)
        for result in results:
            if belief := Belief.of(result.estimate, frame):
                self._mark(pen, result, belief, to_map)
        return pen.image

    def _placement(self, frame: DepthFrame) -> np.ndarray:
        """(4, 4), from the optical frame to the map. The map starts anew as poses come or go."""
        if frame.pose is not None and self._world_to_map is not None:
            return self._world_to_map @ frame.pose
        to_map = levelled(frame.up)
        self._world_to_map = None if frame.pose is None else to_map @ np.linalg.inv(frame.pose)
        self._remembered = np.empty((0, 3))
        return to_map

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        return self._origin + self._scale * points[..., :2]

    def _kept(self, points: np.ndarray) -> np.ndarray:
        """The first in each cell of the map, so that memory is bounded."""
        pixels = self._pixels(points)
        points = points[((pixels >= 0) & (pixels < self._blank.shape[1::-1])).all(axis=1)]
        return points[np.unique(_cells(points), return_index=True)[1]]

    def _plot(self, image: np.ndarray, points: np.ndarray, colour: Colour) -> None:
        side = int(np.ceil(CELL * self._scale))
        for x, y in self._pixels(points // CELL * CELL).round().astype(int).tolist():
            cv2.rectangle(image, (x, y, side, side), colour, cv2.FILLED)

    def _mark(self, pen: Pen, result: Result, belief: Belief, to_map: np.ndarray) -> None:
        ends = belief.position + np.outer((0, LOOK_AHEAD), belief.velocity)
        centre, tip = self._pixels(_transformed(ends, to_map))
        if belief.speed >= LEAST_SPEED:
            pen.arrow(centre, tip)
        if result.box:
            pen.dot(centre, 5, STATE_COLOURS[result.state])
        else:
            pen.dotted(self._pixels(_transformed(belief.ellipse(to_map[:2, :3]), to_map)))


def levelled(up: np.ndarray | None) -> np.ndarray:
    """(4, 4), from the optical frame to axes that are right, back and down."""
    down = np.array([0.0, 1, 0]) if up is None else -up
    right = np.cross(down, (0, -1e-3, 1))  # the image's top is ahead of a camera that looks down
    right /= np.linalg.norm(right)
    transform = np.eye(4)
    transform[:3, :3] = right, np.cross(down, right), down
    return transform


def _transformed(points: np.ndarray, transform: np.ndarray) -> np.ndarray:
    return points @ transform[:3, :3].T + transform[:3, 3]


def _points(frame: DepthFrame, camera: Camera) -> np.ndarray:
    step = max(frame.width // SAMPLES, 1)
    depth = frame.metres()[::step, ::step]
    rows, columns = np.nonzero((depth > 0) & (depth < RANGE))
    if not len(rows):
        return np.empty((0, 3))
    return camera.back_project(step * np.column_stack([columns, rows]), depth[rows, columns])


def _cells(points: np.ndarray) -> np.ndarray:
    return points[:, 0] // CELL + 1j * (points[:, 1] // CELL)


def _upright(points: np.ndarray) -> np.ndarray:
    """One point, at mid-height, for each cell that holds something upright."""
    points = points[np.argsort(points[:, 2])]
    highest, lowest = (
        p[np.unique(_cells(p), return_index=True)[1]] for p in (points, points[::-1])
    )
    return ((highest + lowest) / 2)[lowest[:, 2] - highest[:, 2] > UPRIGHT]


def _is_hidden(points: np.ndarray, frame: DepthFrame, camera: Camera) -> np.ndarray:
    """Whether each point of the optical frame is out of view, or behind something."""
    depth = points[:, 2]
    pixels = points[:, :2] / depth.clip(CELL)[:, None] * (camera.fx, camera.fy)
    pixels += camera.cx, camera.cy
    is_in_view = (depth > 0) & ((pixels >= 0) & (pixels < (frame.width, frame.height))).all(axis=1)
    columns, rows = pixels[is_in_view].astype(int).T
    readings = frame.metres()[rows, columns]
    is_hidden = ~is_in_view
    is_hidden[is_in_view] = (readings > 0) & (readings < depth[is_in_view] - SEEN_THROUGH)
    return is_hidden
