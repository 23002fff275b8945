"""Depth images, and the one rule for units and missing readings."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .box import Box
from .camera import Camera
from .errors import FrameError

MAX_PIXELS = 64_000_000
MAX_SIDE = 32_000  # OpenCV's warps hold coordinates in 16 bits
MAX_RANGE = 65.5  # m; some sensors write 65535 mm for "no reading"
MILLIMETRES = np.array(1000, np.float32)  # in a metre
WARP_UNIT = 1 / 512  # px
ROTATION_TOLERANCE = 0.02  # a matrix that was typed with two decimals passes
EXACT = 1e-14  # of a rotation in double precision


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or over the limit. Call it before allocating one."""
    if min(width, height) < 1 or max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise FrameError(
            f"a {width}x{height} image is empty or over the limit of {MAX_PIXELS // 10**6} "
            f"megapixels and {MAX_SIDE} pixels a side; check the camera's resolution"
        )


def to_metres(readings: np.ndarray) -> np.ndarray:
    """float32 metres, with 0 for no reading, from uint16 millimetres or float metres."""
    if readings.dtype.kind == "u":
        metres = readings.astype(np.float32)
        metres /= MILLIMETRES
        return cv2.threshold(metres, MAX_RANGE, 0, cv2.THRESH_TOZERO_INV)[1]
    return np.where((readings > 0) & (readings <= MAX_RANGE), readings, np.float32(0))


def on_grid(
    image: np.ndarray,
    corner: tuple[float, float],
    step: tuple[float, float],
    size: tuple[int, int],
    border: tuple[float] = (0,),
) -> np.ndarray:
    """The pixels nearest to the centres of `size` (columns, rows) cells, each `step` large."""
    # OpenCV 4 warps in fixed point and 5 in floats. These figures are exact in both, with no ties.
    across, down = round(step[0] / WARP_UNIT) * WARP_UNIT, round(step[1] / WARP_UNIT) * WARP_UNIT
    u = (round((corner[0] + (step[0] - 1) / 2) / WARP_UNIT) + 1 / 2) * WARP_UNIT
    v = (round((corner[1] + (step[1] - 1) / 2) / WARP_UNIT) + 1 / 2) * WARP_UNIT
    to_image = np.array([[across, 0, u], [0, down, v]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, size, flags=flags, borderValue=border)


def _checked_pose(given: np.ndarray | None) -> np.ndarray | None:
    if given is None or not math.isfinite(sum((pose := np.array(given, float)).ravel().tolist())):
        return None
    departure = _departure_from_rigid(pose) if pose.shape == (4, 4) else math.inf
    if departure > ROTATION_TOLERANCE:
        raise FrameError(
            "the pose is not a 4x4 rotation and translation; "
            "pass the matrix that takes the optical frame to a fixed frame with z up"
        )
    if departure > EXACT:  # far from the origin, a rounded rotation misplaces things by metres
        left, _, right = np.linalg.svd(pose[:3, :3])
        pose[:3, :3], pose[3] = left @ right, (0, 0, 0, 1)
    return pose


def _departure_from_rigid(pose: np.ndarray) -> float:
    """0 if two rows of its rotation are orthonormal and the third is their cross product."""
    (a, b, c, _), (d, e, f, _), third, last = pose.tolist()
    return max(
        abs(math.hypot(a, b, c) - 1),
        abs(math.hypot(d, e, f) - 1),
        abs(a * d + b * e + c * f),
        math.dist((b * f - c * e, c * d - a * f, a * e - b * d), third[:3]),
        math.dist(last, (0, 0, 0, 1)),
    )


def _checked_up(given: np.ndarray | None) -> np.ndarray | None:
    if given is None:
        return None
    up = np.asarray(given, float)
    if not math.isfinite(length := math.hypot(*up.ravel().tolist())):
        return None
    if up.shape != (3,) or not length:
        raise FrameError("up is not a direction; pass its x, y and z in the optical frame")
    return up / length


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """One image of uint16 millimetres or float metres, with its time in seconds.

    Pixels are converted only where they are read, so a large image costs no more than a small one.

    `pose` (4, 4) takes the optical frame to a fixed frame with z up. A mount with no odometry gives
    only `up` (3,), in the optical frame. Either counts as absent if it is not finite.
    """

    depth: np.ndarray
    stamp: float
    camera: Camera | None = None
    pose: np.ndarray | None = None
    up: np.ndarray | None = None

    def __post_init__(self) -> None:
        depth = np.asarray(self.depth)
        is_millimetres = depth.dtype.kind == "u" and depth.dtype.itemsize == 2
        if depth.ndim != 2 or not (is_millimetres or depth.dtype.kind == "f"):
            raise FrameError(
                f"an array of {depth.dtype} with shape {depth.shape} is not depth; "
                "pass one channel of uint16 millimetres or float metres"
            )
        check_size(depth.shape[1], depth.shape[0])
        if not math.isfinite(self.stamp):
            raise FrameError(f"the stamp is {self.stamp}; pass the image's time in seconds")
        native = depth.astype(np.uint16 if is_millimetres else np.float32, copy=False)
        object.__setattr__(self, "depth", native)
        object.__setattr__(self, "stamp", float(self.stamp))
        object.__setattr__(self, "pose", _checked_pose(self.pose))
        object.__setattr__(
            self, "up", _checked_up(self.up if self.pose is None else self.pose[2, :3])
        )

    @property
    def width(self) -> int:
        return self.depth.shape[1]

    @property
    def height(self) -> int:
        return self.depth.shape[0]

    @cached_property
    def bounds(self) -> Box:
        return Box(0.0, 0.0, float(self.width), float(self.height))

    @cached_property
    def calibration(self) -> Camera | None:
        """The camera, unless its values are unusable for this image."""
        return (
            self.camera if self.camera and not self.camera.fault(self.width, self.height) else None
        )

    @cached_property
    def lens(self) -> Camera:
        """The calibration, or a Kinect's if there is none. It serves to track, never to measure."""
        return self.calibration or Camera.like_kinect(self.width, self.height)

    @property
    def focal_length(self) -> float:
        """Pixels that one metre spans at one metre."""
        return self.lens.fy

    @cached_property
    def has_readings(self) -> bool:
        """Cameras send blank images while they warm up, or when they are covered or dazzled."""
        middle = self.depth.item(self.height // 2, self.width // 2)
        if 0 < middle <= self._reading(MAX_RANGE)[0]:
            return True
        strides = (max(self.height // rows, 1) for rows in (6, 120))
        return any(np.count_nonzero(to_metres(self.depth[::n, ::n])) for n in strides)

    def metres(self) -> np.ndarray:
        """The whole image in metres, with 0 for no reading."""
        return to_metres(self.depth)

    def sample(self, box: Box, columns: int, rows: int, outside: float = 0) -> np.ndarray:
        """Metres at the centres of a grid over `box`; 0 for no reading, `outside` off the image.

        Nearest neighbour: a blend of two surfaces, or of a surface and a hole, is on neither.
        """
        step, size = (box.w / columns, box.h / rows), (int(columns), int(rows))
        return to_metres(on_grid(self.depth, (box.x, box.y), step, size, self._reading(outside)))

    def sample_at(self, columns: np.ndarray, rows: np.ndarray, outside: float = 0) -> np.ndarray:
        """Like `sample`, at the pixel indices in two float32 arrays of one 2D shape."""
        border = self._reading(outside)
        return to_metres(
            cv2.remap(self.depth, columns, rows, cv2.INTER_NEAREST, borderValue=border)
        )

    def _reading(self, metres: float) -> tuple[float]:
        return (metres * 1000 if self.depth.dtype.kind == "u" else metres,)
