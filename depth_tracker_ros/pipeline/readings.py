"""Readings that cannot be what their encoding says."""

import numpy as np

from ..core.errors import FrameError
from ..core.frame import MAX_RANGE, DepthFrame, to_metres
from ..core.units import usual_scale

NO_READING = 2047
COMMON = 0.005  # of the image; a Kinect's eight blind columns alone are 1.25%
STRIDE = 8

UNIT_STRIDE = 16
MIN_RANGE = 0.05  # m; no depth camera sees a whole scene nearer than this
FAR = 25.0  # m; where most of a scene is out of range, the ground is still nearer than this
# Where a scene in millimetres seems to begin, and its median, if it is a room in tenths of one.
TENTHS_NEAREST, TENTHS_MIDDLE = 8.0, 15.0  # m
STRAY_SHARE = 0.01  # of the readings
# What ends that doubt. In tenths it would be within half a metre, where most cameras see little.
SURELY_NEAR = 5.0  # m
SURE_FRAMES = 3  # in a row
OFFLINE = "(offline, --scale does so for one recording)"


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


class UnitCheck:
    """`unit_fault` for one camera's stream, whose unit does not change from frame to frame.

    In tenths of a millimetre, whoever passes close by makes the scene look possible for a moment.
    So it takes something much nearer to end that doubt than to prevent it.
    """

    def __init__(self) -> None:
        self._doubt = ""
        self._near_frames = 0

    def fault(self, frame: DepthFrame, is_stated: bool) -> str:
        fault = unit_fault(frame, is_stated)
        if is_stated or frame.depth.dtype != np.uint16:
            return fault
        if fault or self._doubt:
            metres = to_metres(frame.depth[::UNIT_STRIDE, ::UNIT_STRIDE])
            readings = metres[metres > 0]
            is_near = np.count_nonzero(readings < SURELY_NEAR) > STRAY_SHARE * readings.size
            self._near_frames = self._near_frames + 1 if is_near else 0
            if fault and not is_near:
                self._doubt = fault
            elif not fault and self._near_frames >= SURE_FRAMES:
                self._doubt = ""
        return fault or self._doubt


def unit_fault(frame: DepthFrame, is_stated: bool = False) -> str:
    """Why the readings cannot be in their unit, or "" if they can.

    A room in tenths of a millimetre looks just like a view from a mast, so millimetres that are all
    far away are believed only if their unit `is_stated`.
    """
    sample = frame.depth[::UNIT_STRIDE, ::UNIT_STRIDE]
    is_float, scale = sample.dtype.kind == "f", usual_scale(sample)
    may_be_tenths = not (is_float or is_stated)
    nearest, middle = (TENTHS_NEAREST, TENTHS_MIDDLE) if may_be_tenths else (FAR, MAX_RANGE)
    if MIN_RANGE < sample.max() / scale <= middle:
        return ""  # the usual case, and a quick one
    ceiling = np.inf if is_float else np.iinfo(np.uint16).max
    metres = np.sort(sample[(sample > 0) & (sample < ceiling)]) / scale
    if not metres.size:
        return ""
    # A simulator writes its far plane for the sky, and some drivers a huge number for no reading.
    surfaces = metres[metres < metres[-1]]
    if metres[-1] <= MIN_RANGE:
        extent = f"within {metres[-1]:.3g} m"
    elif (
        surfaces.size
        and (start := _quantile(surfaces, STRAY_SHARE)) > nearest
        and _quantile(surfaces if is_float else metres, 0.5) > middle
    ):
        extent = f"beyond {start:.4g} m"
    else:
        return ""
    if may_be_tenths and metres[-1] > MIN_RANGE:
        return (
            f"the whole scene is {extent}, as if the depth were in tenths of a millimetre; set "
            f"input.depth_scale to 10000 if it is, or to 1000 if the scene is that far {OFFLINE}"
        )
    return (
        f"the whole scene is {extent}, so the depth is in another unit; set input.depth_scale to "
        f"its units in a metre, such as 1000 for millimetres {OFFLINE}"
    )


def _quantile(ordered: np.ndarray, share: float) -> float:
    return float(ordered[int(share * len(ordered))])
