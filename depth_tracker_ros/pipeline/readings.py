"""Readings that cannot be what their encoding says."""

import numpy as np

from ..core.errors import FrameError
from ..core.frame import MAX_RANGE, DepthFrame

NO_READING = 2047
COMMON = 0.005  # of the image; a Kinect's eight blind columns alone are 1.25%
STRIDE = 8

UNIT_STRIDE = 16
MIN_RANGE = 0.05  # m; no depth camera sees a whole scene nearer than this
FAR = 25.0  # m; where most of a scene is out of range, the ground is still nearer than this
STRAY_SHARE = 0.01  # of the readings


def refuse_raw_disparity(frame: DepthFrame) -> None:
    """Some Kinect drivers publish the sensor's 11-bit disparity under the label of millimetres.

    Then nothing is above 2047, and 2047 is common. A real wall's noise goes above it.
    """
    sample = frame.depth[::STRIDE, ::STRIDE]
    if (
        sample.dtype == np.uint16
        and np.count_nonzero(sample == NO_READING) > COMMON * sample.size
        and frame.depth.max() == NO_READING
    ):
        raise FrameError(
            "the image is raw 11-bit Kinect disparity, not millimetres (nothing is above 2047, and "
            "2047 is common); use the driver's metric topic, such as /camera/depth/image_meters, "
            "or set input.check_disparity to false"
        )


def unit_fault(frame: DepthFrame) -> str:
    """Why the readings cannot be in their unit, or "" if they can."""
    sample = frame.depth[::UNIT_STRIDE, ::UNIT_STRIDE]
    is_float = sample.dtype.kind == "f"
    if MIN_RANGE < sample.max() / (1 if is_float else 1000) <= MAX_RANGE:
        return ""  # the usual case, and a quick one
    metres = sample[(sample > 0) & np.isfinite(sample)] / (1 if is_float else 1000)
    if not metres.size:
        return ""
    if metres.max() <= MIN_RANGE:
        extent = f"within {metres.max():.3g} m"
    elif is_float and metres.max() > MAX_RANGE and (beyond := _out_of_range(metres)):
        extent = f"beyond {beyond:.4g} m"
    else:
        return ""
    return (
        f"the whole scene is {extent}, so the depth is in another unit; set input.depth_scale to "
        "its units in a metre, such as 1000 for millimetres"
    )


def _out_of_range(metres: np.ndarray) -> float:
    """Where the scene begins, if it is out of range, and otherwise 0."""
    # A simulator writes its far plane for the sky, and some drivers a huge number for no reading.
    surfaces = metres[metres < metres.max()]
    if not surfaces.size:
        return 0.0
    nearest, middle = np.quantile(surfaces, [STRAY_SHARE, 0.5])
    return float(nearest) if nearest > FAR and middle > MAX_RANGE else 0.0
