"""Depth images and their calibration, from and to `sensor_msgs`."""

from __future__ import annotations

import re
import struct
import zlib
from array import array
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..core.camera import Camera
from ..core.errors import FrameError
from ..core.frame import MAX_PIXELS, check_size
from .header import Builder
from .lossless import DAMAGED, decode_lossless
from .rvl import decode_rvl

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

PIXEL_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
ENCODINGS = {"uint16": "16UC1", "float32": "32FC1", "uint8": "bgr8"}
MAX_CAMERAS = 16
QUANTISATION = struct.Struct("<4xff")  # opens a compressedDepth payload: metres = A / (q - B)
ZSTD_HEAD = struct.Struct("<IIBII")  # height, width, is_bigendian, step, the encoding's length
TRANSPORT = re.compile(r"/(compressed|compressedDepth|zstd)$")


def decode_depth(message: Any) -> np.ndarray:
    """uint16 millimetres or float32 metres from an `Image` or a `CompressedImage`."""
    data = memoryview(message.data)
    if hasattr(message, "encoding"):
        return _view_raw(message, data)
    if "compressedDepth" in message.format:
        return _decode_compressed_depth(message.format, data)
    if message.format == "zstd":
        return _decode_zstd(data)
    return decode_lossless(data)


def _pixel_type(encoding: str) -> np.dtype:
    if encoding not in PIXEL_TYPES:
        raise FrameError(
            f"the encoding {encoding[:40]!r} is not depth; use a topic with 16UC1, mono16 or 32FC1"
        )
    return np.dtype(PIXEL_TYPES[encoding])


def _view_raw(image: Any, data: memoryview) -> np.ndarray:
    pixel = _pixel_type(image.encoding).newbyteorder(">" if image.is_bigendian else "<")
    width, height, step = image.width, image.height, image.step
    check_size(width, height)
    row = width * pixel.itemsize
    if step < row or len(data) < step * (height - 1) + row:
        raise FrameError(
            f"the buffer is too short: {len(data)} bytes in rows of {step} cannot hold a "
            f"{width}x{height} {image.encoding} image; check the publisher"
        )
    view = np.ndarray((height, width), pixel, data, strides=(step, pixel.itemsize))
    return np.require(view, requirements=["ALIGNED"])  # OpenCV cannot step by half a pixel


def _decode_zstd(data: memoryview) -> np.ndarray:
    """Whatever its name says, this transport wraps a raw image in gzip."""
    if len(data) < ZSTD_HEAD.size:
        raise FrameError(DAMAGED)
    height, width, is_bigendian, step, length = ZSTD_HEAD.unpack_from(data)
    start = ZSTD_HEAD.size + length
    encoding = bytes(data[ZSTD_HEAD.size : start]).decode(errors="replace")
    most = min(height * step, MAX_PIXELS * _pixel_type(encoding).itemsize)  # bytes
    check_size(width, height)
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a gzip or a zlib header
    try:
        pixels = stream.decompress(data[start:], most + 1)
    except zlib.error:
        raise FrameError(DAMAGED) from None
    if not stream.eof:
        raise FrameError(DAMAGED)
    layout = SimpleNamespace(
        height=height, width=width, is_bigendian=is_bigendian, step=step, encoding=encoding
    )
    return _view_raw(layout, memoryview(pixels))


def _decode_compressed_depth(form: str, data: memoryview) -> np.ndarray:
    encoding, _, codec = form.partition(";")
    is_inverse_depth = _pixel_type(encoding.strip()).kind == "f"
    decode = decode_rvl if "rvl" in codec else decode_lossless
    levels = decode(data[QUANTISATION.size :])
    if not is_inverse_depth:
        return levels
    a, b = QUANTISATION.unpack_from(data)
    with np.errstate(all="ignore"):  # whatever is not finite is no reading
        metres = np.float32(a) / (levels.astype(np.float32) - np.float32(b))
    metres[levels == 0] = np.nan
    return metres


def decode_camera(info: Any, depth_topic: str = "") -> Camera:
    """The intrinsics of the published image, after any binning and region of interest.

    One `CameraInfo` serves the raw image, by K and D, and the one named `…_rect`, by P alone.
    """
    is_rectified = re.search(r"_rect(_|ified|/|$)", depth_topic) and info.p[0]
    matrix = np.reshape(info.p if is_rectified else info.k, (3, -1))
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
    bin_x, bin_y = max(info.binning_x, 1), max(info.binning_y, 1)
    roi = info.roi
    crop = roi.x_offset // bin_x, roi.y_offset // bin_y, info.width // bin_x, info.height // bin_y
    return Camera(
        (roi.width or info.width) // bin_x,
        (roi.height or info.height) // bin_y,
        fx / bin_x,
        fy / bin_y,
        (cx - roi.x_offset) / bin_x,
        (cy - roi.y_offset) / bin_y,
        tuple(map(float, info.d)) if any(info.d) and not is_rectified else (),
        info.distortion_model or "plumb_bob",
        crop if roi.width and roi.height else None,
    )


class Calibrations:
    """The newest `CameraInfo` for each frame, since two cameras may share a topic."""

    def __init__(self, depth_topic: str = "") -> None:
        self._depth_topic = depth_topic
        self._cameras: dict[str, Camera] = {}  # the newest last

    def add(self, info: Any) -> None:
        frame_id = info.header.frame_id.lstrip("/")
        self._cameras.pop(frame_id, None)
        self._cameras[frame_id] = decode_camera(info, self._depth_topic)
        if len(self._cameras) > MAX_CAMERAS:
            del self._cameras[next(iter(self._cameras))]

    def of(self, frame_id: str) -> Camera | None:
        """Or else the newest of all: some drivers name another frame there, or none."""
        newest = next(reversed(self._cameras.values()), None)
        return self._cameras.get(frame_id.lstrip("/"), newest)


def image_type(depth_topic: str) -> str:
    return COMPRESSED_IMAGE if TRANSPORT.search(depth_topic) else IMAGE


def camera_info_topic_for(depth_topic: str) -> str:
    """`camera_info` beside the image topic, less any transport suffix."""
    image_topic = TRANSPORT.sub("", depth_topic)
    namespace, slash, _ = image_topic.rpartition("/")
    return f"{namespace}{slash}camera_info"


def image_message(new: Builder, header: Any, pixels: np.ndarray) -> Any:
    """An `Image` of uint16 millimetres, float32 metres or 8-bit BGR."""
    data = array("B", pixels.astype(pixels.dtype.newbyteorder("<"), copy=False).tobytes())
    height, width = pixels.shape[:2]
    return new(
        IMAGE,
        header=header,
        height=height,
        width=width,
        encoding=ENCODINGS[pixels.dtype.name],
        is_bigendian=0,
        step=len(data) // height,
        data=data,
    )


def camera_info_message(new: Builder, header: Any, camera: Camera) -> Any:
    x, y, width, height = camera.crop or (0, 0, camera.width, camera.height)
    k = np.array([[camera.fx, 0, camera.cx + x], [0, camera.fy, camera.cy + y], [0, 0, 1.0]])
    roi_width, roi_height = (camera.width, camera.height) if camera.crop else (0, 0)
    roi = {"x_offset": x, "y_offset": y, "height": roi_height, "width": roi_width}
    return new(
        CAMERA_INFO,
        header=header,
        height=height,
        width=width,
        distortion_model=camera.distortion_model,
        d=array("d", camera.distortion or [0.0] * 5),
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([k, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=new("sensor_msgs/msg/RegionOfInterest", **roi, do_rectify=False),
    )
