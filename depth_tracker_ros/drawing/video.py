"""Video files, in the two formats that OpenCV's own builds can write."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from ..core.errors import OutputError

CODECS = {".webm": "VP80", ".mp4": "mp4v"}  # browsers play the first; the second is far quicker


class VideoWriter:
    """A context manager that takes BGR images. The first one sets the video's size."""

    def __init__(self, path: Path, rate: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise OutputError(
                f"cannot write a {path.suffix or 'nameless'} video; "
                f"end its name with {' or '.join(CODECS)}"
            )
        self._path, self._rate = path, rate
        self._writer = cv2.VideoWriter()
        self._size = (0, 0)
        self._written = 0

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._writer.release()
        # OpenCV raises nothing when the disk is full.
        if error_type is None and self._written and _count_frames(self._path) < self._written:
            raise OutputError(f"{self._path.name} was cut short; check the disk's free space")

    def write(self, image: np.ndarray) -> None:
        if not self._writer.isOpened():
            self._open(image.shape[1], image.shape[0])
        if image.shape[1::-1] != self._size:  # OpenCV would drop it without a word
            image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        self._writer.write(image)
        self._written += 1

    def _open(self, width: int, height: int) -> None:
        self._size = (width + width % 2, height + height % 2)  # the codecs need even sides
        codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
        with _muted_stderr():
            self._writer.open(str(self._path), cv2.CAP_FFMPEG, codec, self._rate, self._size)
        if not self._writer.isOpened():
            raise OutputError(
                f"cannot write a video in {self._path.parent}; check that the folder is "
                "writable and that OpenCV was built with FFmpeg"
            )


def _count_frames(path: Path) -> int:
    with _muted_stderr():
        undecoded = [cv2.CAP_PROP_FORMAT, -1]
        packets = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, undecoded)
        return sum(iter(packets.grab, False))


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """OpenCV prints past its own log: that VP8 "is not supported", say, before it writes it."""
    with os.fdopen(os.dup(2), "wb") as original, Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)
