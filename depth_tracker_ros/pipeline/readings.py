"""Readings that cannot be what their encoding says."""

from collections.abc import Sequence

import numpy as np

from ..core.errors import FrameError
from ..core.frame import MAX_RANGE, DepthFrame, to_metres
from ..core.result import Result
from ..core.settings.kinds import kind_of_class
from ..core.settings.target import TargetSettings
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
# A close scene in tenths seems to be this far, and its noise less than any camera's out there.
QUIET_NEAREST, QUIET_MIDDLE = 3.0, 5.5  # m
LEAST_NOISE = 1.1e-3  # 1/m; a Kinect shows 2.9e-3 and a RealSense D435 1.9e-3
ROUNDING = 2  # units by which a plane's readings bend, with no noise at all
NOISE_SPAN, NOISY_SHARE = 4, 0.2  # px between the readings that are compared, and of those
LARGEST = {"person": 3.5, "head": 1.2}  # m, with room for a loose box
QUIET = "the depth has too little noise"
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
    """The unit of one camera's stream, which does not change from frame to frame.

    In tenths of a millimetre, whoever passes close by makes the scene look possible for a moment.
    So it takes something much nearer to end that doubt than to prevent it.
    """

    def __init__(self) -> None:
        self._doubt, self._ends_within = "", SURELY_NEAR
        self._near_frames = 0
        self._is_assumed = False
        self._sizes: dict[str, str] = {}  # each track's fault

    def fault(self, frame: DepthFrame, is_stated: bool) -> str:
        fault = unit_fault(frame, is_stated)
        self._is_assumed = not is_stated and frame.depth.dtype == np.uint16
        if self._is_assumed and (fault or self._doubt):
            if fault and not self._doubt:
                self._ends_within = QUIET_NEAREST / 2 if fault.startswith(QUIET) else SURELY_NEAR
            metres = to_metres(frame.depth[::UNIT_STRIDE, ::UNIT_STRIDE])
            readings = metres[metres > 0]
            is_near = np.count_nonzero(readings < self._ends_within) > STRAY_SHARE * readings.size
            self._near_frames = self._near_frames + 1 if is_near else 0
            if fault and not is_near:
                self._doubt = fault
            elif not fault and self._near_frames >= SURE_FRAMES:
                self._doubt = ""
        return fault or self._doubt

    def size_fault(self, results: Sequence[Result], target: TargetSettings) -> str:
        """A person or a head is judged by its first size, as a later box may hold more or less."""
        sizes = {}
        for result in results if self._is_assumed else ():
            named = kind_of_class(result.class_id)
            kind = target.sought if named == "any" else named
            if result.track_id in self._sizes:
                sizes[result.track_id] = self._sizes[result.track_id]
            elif result.size and kind in LARGEST:
                extent = max(result.size[:2])
                cause = f"the {kind} is {extent:.1f} m in size"
                sizes[result.track_id] = _in_tenths(cause) if extent > LARGEST[kind] else ""
        self._sizes = sizes
        return next(iter(sizes.values())) if sizes and all(sizes.values()) else ""


def unit_fault(frame: DepthFrame, is_stated: bool = False) -> str:
    """Why the readings cannot be in their unit, or "" if they can.

    A room in tenths of a millimetre looks just like a view from a mast, so millimetres that are all
    far away are believed only if their unit `is_stated`.
    """
    may_be_tenths = not (is_stated or frame.depth.dtype.kind == "f")
    fault = _range_fault(frame.depth[::UNIT_STRIDE, ::UNIT_STRIDE], may_be_tenths)
    return fault or (_noise_fault(frame.depth) if may_be_tenths else "")


def _range_fault(sample: np.ndarray, may_be_tenths: bool) -> str:
    is_float, scale = sample.dtype.kind == "f", usual_scale(sample)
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
        return _in_tenths(f"the whole scene is {extent}")
    return (
        f"the whole scene is {extent}, so the depth is in another unit; set input.depth_scale to "
        f"its units in a metre, such as 1000 for millimetres {OFFLINE}"
    )


def _noise_fault(depth: np.ndarray) -> str:
    """Noise grows as z², so in inverse depth a scene in tenths has a tenth of its camera's."""
    sample = depth[::UNIT_STRIDE, ::UNIT_STRIDE]
    readings = np.count_nonzero(sample)
    within = [
        np.count_nonzero(sample < 1000 * z) + readings - sample.size
        for z in (QUIET_NEAREST, QUIET_MIDDLE)
    ]
    if within[0] > STRAY_SHARE * readings or within[1] >= readings / 2:
        return ""
    rows = to_metres(depth[::UNIT_STRIDE, ::NOISE_SPAN])
    left, middle, right = rows[:, :-2], rows[:, 1:-1], rows[:, 2:]
    is_read = left * middle * right > 0
    left, middle, right = left[is_read], middle[is_read], right[is_read]
    bends = np.abs(1 / left - 2 / middle + 1 / right)
    noisy = bends[bends * middle**2 > (ROUNDING + 1 / 2) / 1000]
    if len(noisy) <= NOISY_SHARE * len(bends) or np.median(noisy) > LEAST_NOISE:
        return ""
    return _in_tenths(f"{QUIET} for a scene {np.median(middle):.1f} m away")


def _in_tenths(sign: str) -> str:
    return (
        f"{sign}, as if the depth were in tenths of a millimetre; set input.depth_scale to 10000 "
        f"if it is, or to 1000 if the scene is that far {OFFLINE}"
    )


def _quantile(ordered: np.ndarray, share: float) -> float:
    return float(ordered[int(share * len(ordered))])
