"""Folders of the Princeton Tracking Benchmark (Song and Xiao, ICCV 2013)."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..core.box import Box
from ..core.errors import SettingError, SourceError
from ..core.frame import DepthFrame
from ..core.settings import DECLARATIONS
from .folders import MILLIMETRES, ImageFolder
from .source import Intrinsics

INDEX, FIRST_BOX, LABELS = "frames.json", "init.txt", "labels.csv"
ROTATION = 3  # bits by which a PNG's millimetres are rotated to the left


class PtbFolder(ImageFolder):
    def __init__(self, folder: Path, intrinsics: Intrinsics | None = None) -> None:
        try:
            index = json.loads((folder / INDEX).read_bytes())
            # The list, not the folder, gives the frames: a file may be used twice.
            listed = zip(index["depthTimestamp"], index["depthFrameID"], strict=True)
            images = [(int(us) * 1000, _image_path(folder, int(us), int(n))) for us, n in listed]
            if intrinsics is None and "K" in index:
                (fx, _, cx), (_, fy, cy), _ = index["K"]
                intrinsics = tuple(map(float, (fx, fy, cx, cy)))
        except (ValueError, KeyError, TypeError, OverflowError) as error:
            raise SourceError(
                f"{folder / INDEX} is not a PTB frame list ({type(error).__name__}: {error}); "
                "check that it was copied whole"
            ) from None
        super().__init__(folder, "PTB folder", images, MILLIMETRES, intrinsics)
        self.files += [folder / name for name in (INDEX, FIRST_BOX, LABELS, f"{self.name}.txt")]
        if (folder / FIRST_BOX).exists():
            self._read_first_box(folder / FIRST_BOX)

    def _read_first_box(self, path: Path) -> None:
        text = path.read_text("utf-8-sig", errors="replace").strip()[:200]
        try:
            numbers = DECLARATIONS["target.box"].checked(str(path), text)
            self.first_box = Box(*numbers) if numbers else None
        except SettingError as error:
            self.notes.append(str(error))

    def _to_depth(self, units: np.ndarray) -> np.ndarray:
        return (units >> ROTATION) | (units << 16 - ROTATION)


def write_ptb(folder: Path, frames: Iterable[DepthFrame]) -> None:
    """Write the images and their list, with stamps counted from the first."""
    (folder / "depth").mkdir(parents=True)
    index: dict[str, object] = {}
    stamps: list[int] = []
    for frame in frames:
        if not stamps:
            start = frame.stamp
            if camera := frame.calibration:
                index["K"] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
        stamps.append(round((frame.stamp - start) * 1e6))
        millimetres = np.rint(frame.metres() * MILLIMETRES).astype(np.uint16)
        rotated = (millimetres << ROTATION) | (millimetres >> 16 - ROTATION)
        png = cv2.imencode(".png", rotated)[1]
        _image_path(folder, stamps[-1], len(stamps)).write_bytes(png.tobytes())
    numbers = list(range(1, len(stamps) + 1))
    index |= {"length": len(stamps), "depthTimestamp": stamps, "depthFrameID": numbers}
    (folder / INDEX).write_text(json.dumps(index))


def write_labels(folder: Path, labels: Sequence[Box | None]) -> None:
    """Write the first box, and a row for each frame with empty cells where the target is hidden."""
    (folder / FIRST_BOX).write_text(f"{labels[0]}\n")
    rows = (f"{index},{box or ',,,'}\n" for index, box in enumerate(labels))
    (folder / LABELS).write_text("frame,x,y,w,h\n" + "".join(rows))


def _image_path(folder: Path, microseconds: int, number: int) -> Path:
    return folder / "depth" / f"d-{microseconds}-{number}.png"
