from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Camera
from support.wall import CAMERA


@pytest.mark.parametrize(
    "camera",
    [
        Camera(640, 480, 277, 277, 160, 120),  # for half the size
        Camera(320, 240, 525, 525, 319.5, 239.5),  # for twice the size
        Camera(848, 480, 385, 385, 322, 238),  # for another mode
        Camera(512, 424, 1081, 1081, 959.5, 539.5),  # the colour camera's
        Camera(600, 400, 277, 277, 150, 100),
        replace(CAMERA, fx=1e300),
        replace(CAMERA, fy=1e-300),
        replace(CAMERA, fx=3.6, fy=3.6),  # millimetres
        replace(CAMERA, cx=0, cy=0),
        replace(CAMERA, cx=1e300),
        replace(CAMERA, cy=float("nan")),
        replace(CAMERA, distortion=(1e300, 0, 0, 0, 0)),
    ],
)
def test_intrinsics_that_cannot_be_right_name_the_setting(camera):
    assert "camera_info_topic" in camera.fault(camera.width, camera.height)


@pytest.mark.parametrize(
    "camera",
    [
        Camera(640, 480, 85, 85, 319.5, 239.5),  # 150° wide
        Camera(1024, 1024, 504, 504, 520, 503, (5.1, 3.2, 0, 0, 0.16, 5.4, 4.9, 0.9)),
        Camera(640, 480, 594, 591, 339, 267),  # a lens that is well off the middle
        Camera(640, 120, 525, 131, 319.5, 59.5),  # binned on one axis
        Camera(640, 240, 525, 525, 319.5, -0.5),  # the lower half
        Camera(400, 300, 525, 525, 119.5, 139.5),  # cropped, without saying so
        Camera(480, 360, 525, 525, 159.5, 119.5),
        Camera(640, 480, 910, 910, 40, 160),
        Camera(640, 480, 1050, 1050, 160, 120, crop=(480, 360, 1280, 960)),
    ],
)
def test_a_wide_lens_a_crop_or_binning_is_no_fault(camera):
    assert not camera.fault(camera.width, camera.height)


@pytest.mark.parametrize(
    "camera",
    [
        CAMERA,
        replace(CAMERA, distortion=(0.1, -0.05, 0.001, 0.002, 0.0)),
        replace(CAMERA, distortion=(0.05, -0.01, 0.0, 0.0), distortion_model="equidistant"),
    ],
)
def test_projecting_undoes_back_projecting(camera):
    random = np.random.default_rng(0)
    pixels, depth = random.uniform(0, (640, 480), (50, 2)), random.uniform(0.5, 8, 50)
    assert camera.project(camera.back_project(pixels, depth)) == pytest.approx(pixels, abs=0.01)
