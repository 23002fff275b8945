"""One depth image in a file."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..core.errors import FrameError
from ..core.frame import MAX_PIXELS, check_size
from ..messages.lossless import ColourError, decode_lossless

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".npy")
MAX_IMAGES = 1_000_000  # in a folder: nine hours at 30 Hz
MAX_FILE_SIZE = 8 * MAX_PIXELS + 2**20  # bytes: the largest frame, as doubles


def read_image(path: Path) -> np.ndarray:
    """Integers of 16 bits or more, or floats, in the file's own unit."""
    try:
        if path.stat().st_size > MAX_FILE_SIZE:
            raise FrameError(f"it is over {MAX_FILE_SIZE // 10**6} MB; save each frame by itself")
        if path.suffix.lower() not in IMAGE_SUFFIXES:
            raise FrameError("this kind of file is not read; save depth as PNG, TIFF or .npy")
        is_array = path.suffix.lower() == ".npy"
        return _read_array(path) if is_array else decode_lossless(path.read_bytes())
    except OSError as error:
        raise FrameError(f"{path}: {error.strerror}; check that it was copied whole") from None
    except FrameError as error:
        raise type(error)(f"{path}: {error}") from None


def _read_array(path: Path) -> np.ndarray:
    try:
        array = np.lib.format.open_memmap(path, "r")  # allocates nothing, and runs no pickle
    except OSError:
        raise
    except Exception:  # NumPy parses the header as Python, and fails in as many ways
        raise FrameError("it is cut off or not an array of numbers; save it again") from None
    pixels = array.squeeze() if array.ndim > 2 else array
    if pixels.ndim != 2 or pixels.dtype.kind not in "uif" or pixels.itemsize < 2:
        raise ColourError(
            f"an array of {array.dtype} with shape {array.shape} is not one depth image; "
            "save each frame as rows and columns of uint16 or floats"
        )
    check_size(pixels.shape[1], pixels.shape[0])
    return np.array(pixels, order="C")
