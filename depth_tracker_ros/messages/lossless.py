"""PNG and TIFF images of depth, whose size is checked before any pixel is allocated."""

from __future__ import annotations

import warnings
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from ..core.errors import FrameError
from ..core.frame import MAX_PIXELS, check_size

LAST_CHECKSUM = 4  # bytes at a PNG's end, which `verify` does not miss if they are cut off

DAMAGED = (
    "the compressed image is cut off, damaged or of 64-bit pixels; "
    "check the publisher or the recording"
)
NOT_DEPTH = "{} cannot hold depth; use one 16-bit channel, raw or as PNG, TIFF or compressedDepth"


class ColourError(FrameError):
    """The image is whole, and a picture."""


def decode_lossless(data: bytes | memoryview) -> np.ndarray:
    """The pixels of a one-channel file: uint16, or from a TIFF also wider integers or floats."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of metadata, and of sizes that are refused anyway
            return _decode(data)
    except FrameError:
        raise
    except Image.DecompressionBombError:
        raise FrameError(
            f"the image is over the limit of {MAX_PIXELS // 10**6} megapixels; "
            "check the camera's resolution"
        ) from None
    except Exception:  # Pillow raises errors of every kind on a damaged file
        raise FrameError(DAMAGED) from None


def _decode(data: bytes | memoryview) -> np.ndarray:
    image = Image.open(BytesIO(data), formats=["PNG", "JPEG", "TIFF"])  # reads only the header
    check_size(*image.size)
    if not image.mode.startswith(("I", "F")):
        kind = "a JPEG" if image.format == "JPEG" else "a colour or 8-bit image"
        raise ColourError(NOT_DEPTH.format(kind))
    if getattr(image, "is_animated", False):
        raise FrameError("the file holds several images; save each frame by itself")
    if image.format == "TIFF":  # OpenCV 4.5 would take 32-bit integers for floats
        return np.asarray(image)
    # OpenCV is up to twice as quick on a camera's PNG, but complains of damage on the terminal.
    Image.open(BytesIO(data[:-LAST_CHECKSUM]), formats=["PNG"]).verify()
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise FrameError(DAMAGED)
    return pixels
