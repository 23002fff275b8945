"""From a box in the detector's camera to the thing's box and place in the depth camera."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...core.box import Box
from ...core.camera import Camera
from ...core.detections import UNCUT, Candidate, Detection, Detections
from ...core.errors import TargetError
from ...core.frame import DepthFrame
from ...core.settings.detector import DetectorSettings
from ...core.transforms import TransformTree
from ...core.units import SECOND
from ...tracking.surface import AGAINST, LAYERS, SURROUND, layer_radius, surface_depth
from .fitting import Fitting

RANGE = 0.3, 20.0  # m from the detector's camera, within which the thing is sought
SAMPLES = 48  # along each side of the depth pixels that may be in the box
MIDDLE = 0.6  # of the box's sides; readings there count double
AT_EDGE = 0.01  # of the detector's image


class Reprojection:
    """For one message and the depth frame of its moment. A `TargetError` says why there is none."""

    def __init__(
        self,
        message: Detections,
        frame: DepthFrame,
        depth_frame: str,
        tf: TransformTree,
        settings: DetectorSettings,
    ) -> None:
        self._frame, self._camera = frame, None
        self._fit = Fitting(settings, frame.bounds)
        source = message.frame_id or message.camera_frame or depth_frame
        camera = message.camera if message.camera_frame in (source, "") else None
        if source == depth_frame and not (camera and message.camera_frame):
            return
        where = f"it is in {source!r}, and the depth in {depth_frame!r}"
        if not camera:
            raise TargetError(
                f"{where}, but no camera_info has come for the former; "
                "set detector.camera_info_topic to that of the detector's camera"
            )
        if fault := camera.fault(camera.width, camera.height):
            raise TargetError(f"the detector's {fault.partition(';')[0]}; calibrate its camera")
        if not frame.calibration:
            raise TargetError(f"{where}, which has no usable camera_info; set camera_info_topic")
        self._camera, self._to_depth = camera, np.eye(4)
        self._fit = Fitting(settings, Box(0, 0, camera.width, camera.height))
        if source != depth_frame:
            placement = tf.place(source, round(message.stamp * SECOND), depth_frame)
            if placement.pose is None:
                remedy = "TF does not join the two; publish the transform between them"
                raise TargetError(f"{where}, and {placement.fault or remedy}")
            self._to_depth = placement.pose

    def __call__(self, detection: Detection) -> Candidate | None:
        """None if the depth camera has no reading of it."""
        box = self._fit(detection.box)
        is_cut = self._cut_edges(box) if self._fit.view != self._frame.bounds else UNCUT
        if not self._camera:
            depth = surface_depth(self._frame, box) if self._shows(box) else 0.0
        elif found := self._reprojected(self._camera, box):
            box, depth, is_cut = found
        else:
            return None
        if not (depth and self._shows(box)):
            return None
        lens = self._frame.lens
        position = lens.back_project(np.array([box.centre]) - 0.5, np.array([depth]))[0].tolist()
        size = math.sqrt(box.area) * depth / lens.fy
        return Candidate(detection, box, tuple(position), size, is_cut)

    def may_touch(self, detection: Detection, others: Iterable[Box]) -> bool:
        """At any depth. This is far cheaper than finding its own."""
        box = self._fit(detection.box)
        region = self._region(self._rays(self._camera, box)) if self._camera else box
        return any(region.intersection(other).area for other in others)

    def _shows(self, box: Box) -> bool:
        return box.intersection(self._frame.bounds).area >= 1

    def _cut_edges(self, box: Box) -> tuple[bool, ...]:
        view = self._fit.view
        inside = np.subtract(box.edges, view.edges) * (1, 1, -1, -1)
        return tuple((inside < AT_EDGE * np.tile((view.w, view.h), 2)).tolist())

    def _rays(self, camera: Camera, box: Box) -> np.ndarray:
        """(4, 3): through the middles of the edges of what the network saw of it."""
        box = box.intersection(self._fit.view)
        (left, top, right, bottom), (x, y) = box.edges, box.centre
        middles = np.array([(left, y), (x, top), (right, y), (x, bottom)])
        return camera.back_project(middles - 0.5, np.ones(4))

    def _reprojected(self, camera: Camera, box: Box) -> tuple[Box, float, tuple[bool, ...]] | None:
        """The box is a pyramid of rays. The thing's own depth says where to cut it."""
        box, rays = box.intersection(self._fit.view), self._rays(camera, box)
        if min(box.w, box.h) < 1 or not (distance := self._distance(rays)):
            return None
        points = self._in_depth_frame(rays * distance)
        if points[:, 2].min() <= 0:
            return None
        pixels = self._frame.lens.project(points) + 0.5
        outermost = [*pixels.argmin(axis=0), *pixels.argmax(axis=0)]  # a camera may be on its side
        is_cut = self._cut_edges(box)
        return _around(pixels), float(points[:, 2].mean()), tuple(is_cut[i] for i in outermost)

    def _distance(self, rays: np.ndarray) -> float:
        """Of the surface that fills the box and ends there, as the detector's camera sees it."""
        low, high = rays[:, :2].min(axis=0), rays[:, :2].max(axis=0)
        points = self._points_near(rays)
        reach = np.abs((2 * points[:, :2] / points[:, 2:] - low - high) / (high - low)).max(axis=1)
        z, reach = points[reach < SURROUND, 2], reach[reach < SURROUND]
        if not (is_inside := reach < 1).any():
            return 0.0
        votes = is_inside * (1.0 + (reach < MIDDLE))
        votes = votes / votes.sum() - AGAINST * ~is_inside / max(np.count_nonzero(~is_inside), 1)
        layers = np.sort(z[is_inside])[(LAYERS * np.count_nonzero(is_inside)).astype(int)]
        radii = [layer_radius(math.sqrt((high - low).prod()) * d, d) for d in layers.tolist()]
        members = np.abs(z - layers[:, None]) < np.c_[radii]
        return float(np.median(z[members[(members @ votes).argmax()] & is_inside]))

    def _region(self, rays: np.ndarray) -> Box:
        """The depth pixels that may be in the box or around it."""
        frame, middle = self._frame, rays.mean(axis=0)
        wider = middle + SURROUND * (rays - middle)
        ends = self._in_depth_frame(np.vstack([wider * distance for distance in RANGE]))
        if ends[:, 2].min() <= 0:
            return frame.bounds
        pinhole = replace(frame.lens, distortion=())  # which would fold back outside the image
        return _around(pinhole.project(ends)).intersection(frame.bounds)

    def _points_near(self, rays: np.ndarray) -> np.ndarray:
        """Their readings (n, 3), in the detector's frame."""
        frame, region = self._frame, self._region(rays)
        depth = frame.sample(region, SAMPLES, SAMPLES) * bool(region.area)
        rows, columns = np.nonzero(depth)
        if not len(rows):
            return np.empty((0, 3))
        cells = (np.column_stack([columns, rows]) + 0.5) / SAMPLES
        pixels = cells * (region.w, region.h) + (region.x - 0.5, region.y - 0.5)
        points = frame.lens.back_project(pixels, depth[rows, columns])
        points = (points - self._to_depth[:3, 3]) @ self._to_depth[:3, :3]
        return points[points[:, 2] > 0]

    def _in_depth_frame(self, points: np.ndarray) -> np.ndarray:
        return points @ self._to_depth[:3, :3].T + self._to_depth[:3, 3]


def _around(pixels: np.ndarray) -> Box:
    return Box.from_edges(*pixels.min(axis=0), *pixels.max(axis=0))
