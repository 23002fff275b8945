"""The pinhole camera and its lens."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType

import cv2
import numpy as np

KINECT_FOCAL_LENGTH = 575.8 / 480  # in image heights: a vertical field of view of 45°
FOCAL_LENGTHS = 0.05, 100  # in the image's longer sides: fields of view from 169° to 0.6°
MAX_PIXEL_ASPECT = 8
MAX_COEFFICIENT = 1e4  # the rational model's reach some hundreds
# The modes of depth cameras and of the colour cameras beside them.
MODES = [
    *((160 * n, 120 * n) for n in (1, 2, 4, 5, 8)),
    *((160 * n, 90 * n) for n in (2, 3, 4, 6, 8, 12, 24)),
    *((424, 240), (848, 480), (512, 424), (320, 288), (640, 576), (640, 400), (1280, 800)),
    *((1024, 768), (512, 512), (1024, 1024), (1280, 1024), (2048, 1536)),
]
OFF_CENTRE, ON_CENTRE = 0.08, 0.04  # of a side; a lens is within some hundredths of the middle
REMEDY = "calibrate the camera, or set camera_info_topic to the depth camera's own"


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, as in `sensor_msgs/CameraInfo`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    distortion_model: str = "plumb_bob"  # or rational_polynomial, or equidistant
    # If the image is a region of interest: its x and y, and the whole image's width and height.
    crop: tuple[int, int, int, int] | None = field(default=None, compare=False)

    @classmethod
    def like_kinect(cls, width: int, height: int) -> Camera:
        focal = KINECT_FOCAL_LENGTH * height
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> np.ndarray:
        """K, (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def fault(self, width: int, height: int) -> str:
        """Why these values cannot measure an image of this size, or "" if they can."""
        if not (self.fx > 0 and self.fy > 0 and math.isfinite(self.fx + self.fy)):
            return f"camera_info has no focal length; {REMEDY}"
        if (self.width, self.height) != (width, height):
            return (
                f"camera_info is for {self.width}x{self.height} and the image is {width}x{height}; "
                "set camera_info_topic to the depth camera's own"
            )
        return self._implausibility

    @cached_property
    def _implausibility(self) -> str:
        x, y, width, height = self.crop or (0, 0, self.width, self.height)
        shortest, longest = (share * max(width, height) for share in FOCAL_LENGTHS)
        low, high = sorted((self.fx, self.fy))
        if not shortest <= high <= longest or high > MAX_PIXEL_ASPECT * low:
            return (
                f"camera_info has the focal lengths {self.fx:.4g} and {self.fy:.4g} px, which no "
                f"{width}x{height} camera has; {REMEDY}"
            )
        counts = (4,) if self.distortion_model == "equidistant" else (4, 5, 8, 12, 14)
        fits_model = len(self.distortion) in counts or not any(self.distortion)
        if not (fits_model and all(abs(term) < MAX_COEFFICIENT for term in self.distortion)):
            return f"camera_info has an unusable distortion; {REMEDY}"
        cx, cy = self.cx + x, self.cy + y
        centre = f"camera_info has its centre at ({cx:.4g}, {cy:.4g})"
        if not (abs(cx) < 4 * width and abs(cy) < 4 * height) or cx == cy == 0:
            return f"{centre}, which no {width}x{height} camera has; {REMEDY}"
        if mode := _other_mode(width, height, cx, cy):
            return f"{centre}, as for {mode[0]}x{mode[1]} and not {width}x{height}; {REMEDY}"
        return ""

    def back_project(self, pixels: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Points (n, 3) in the optical frame, from pixel indices (n, 2) and their depths (n,)."""
        if any(self.distortion):
            distorted = pixels.astype(np.float64).reshape(-1, 1, 2)
            rays = self._model.undistortPoints(distorted, self.matrix, np.array(self.distortion))
            x, y = rays.reshape(-1, 2).T
        else:
            x, y = (pixels[:, 0] - self.cx) / self.fx, (pixels[:, 1] - self.cy) / self.fy
        return np.array([x * depth, y * depth, depth]).T

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixel indices (n, 2), from points (n, 3) before the camera in the optical frame."""
        if not any(self.distortion):
            return points[:, :2] / points[:, 2:] * (self.fx, self.fy) + (self.cx, self.cy)
        still, distortion = np.zeros(3), np.array(self.distortion)
        pixels, _ = self._model.projectPoints(
            points[:, None], still, still, self.matrix, distortion
        )
        return pixels.reshape(-1, 2)

    @property
    def _model(self) -> ModuleType:
        return cv2.fisheye if self.distortion_model == "equidistant" else cv2


def _other_mode(width: int, height: int, cx: float, cy: float) -> tuple[int, int] | None:
    """The size for which a camera seems to have been calibrated, if it is not this one.

    A crop moves the centre too, but hardly from the middle of one mode to that of another.
    """

    def offset(size: tuple[int, int]) -> float:
        return max(abs(cx / size[0] - 0.5), abs(cy / size[1] - 0.5))

    if offset((width, height)) < OFF_CENTRE:
        return None
    scaled = [(width // n, height // n) for n in (2, 4)] + [(width * n, height * n) for n in (2, 4)]
    nearest = min(filter(all, MODES if (width, height) in MODES else scaled), key=offset)
    return nearest if offset(nearest) < ON_CENTRE else None
