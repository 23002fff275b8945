"""Folders of the Princeton Tracking Benchmark (Song and Xiao, ICCV 2013)."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..core.box import Box
from ..core.errors import FrameError, SettingError, SourceError
from ..core.frame import DepthFrame
from ..core.settings import DECLARATIONS
from ..core.units import MILLIMETRES
from .folders import ImageFolder
from .images import read_image
from .lists import POSE_LIST, write_poses
from .source import Reading

INDEX, FIRST_BOX, LABELS = "frames.json", "init.txt", "labels.csv"
MAX_INDEX = 50_000_000  # bytes: a million frames, with colour
ROTATION = 3  # bits by which a PNG's millimetres are rotated to the left


class PtbFolder(ImageFolder):
    def __init__(self, folder: Path, reading: Reading) -> None:
        if (folder / INDEX).stat().st_size > MAX_INDEX:
            raise SourceError(f"{folder / INDEX} is over {MAX_INDEX // 10**6} MB; split the folder")
        try:
            index = json.loads((folder / INDEX).read_bytes())
            # The list, not the folder, gives the frames: a file may be used twice.
            listed = zip(index["depthTimestamp"], index["depthFrameID"], strict=True)
            images = [(int(us) * 1000, _image_path(folder, int(us), int(n))) for us, n in listed]
            if reading.intrinsics is None and "K" in index:
                (fx, _, cx), (_, fy, cy), _ = index["K"]
                reading = replace(reading, intrinsics=tuple(map(float, (fx, fy, cx, cy))))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise SourceError(
                f"{folder / INDEX} is not a PTB frame list ({type(error).__name__}: {error}); "
                "check that it was copied whole"
            ) from None
        super().__init__(folder, "PTB folder", images, reading)
        self.settle_scale(reading, stated=MILLIMETRES)
        self.order = f"as in {INDEX}"
        self.add_poses(folder)
        self.files += [folder / name for name in (INDEX, FIRST_BOX, LABELS, f"{self.name}.txt")]
        if (folder / FIRST_BOX).exists():
            self._read_first_box(folder / FIRST_BOX)

    def _read_first_box(self, path: Path) -> None:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(200).strip()
        try:
            numbers = DECLARATIONS["target.box"].checked(str(path), text)
            self.first_box = Box(*numbers) if numbers else None
        except SettingError as error:
            self.notes.append(str(error))

    def _decode(self, path: Path) -> np.ndarray:
        units = read_image(path)
        if units.dtype != np.uint16:
            raise FrameError(f"{path} is not a 16-bit PNG, as PTB's are; copy it again")
        return (units >> ROTATION) | (units << 16 - ROTATION)


def write_ptb(folder: Path, frames: Iterable[DepthFrame]) -> None:
    """Write the images, their list and any poses, with stamps counted from the first."""
    (folder / "depth").mkdir(parents=True)
    index: dict[str, object] = {}
    stamps: list[int] = []
    poses = []
    for frame in frames:
        if not stamps:
            start = frame.stamp
            if camera := frame.calibration:
                index["K"] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
        stamps.append(round((frame.stamp - start) * 1e6))
        if frame.pose is not None:
            poses.append((stamps[-1] / 1e6, frame.pose))
        millimetres = np.rint(frame.metres() * MILLIMETRES).astype(np.uint16)
        rotated = (millimetres << ROTATION) | (millimetres >> 16 - ROTATION)
        png = cv2.imencode(".png", rotated)[1]
        _image_path(folder, stamps[-1], len(stamps)).write_bytes(png.tobytes())
    numbers = list(range(1, len(stamps) + 1))
    index |= {"length": len(stamps), "depthTimestamp": stamps, "depthFrameID": numbers}
    (folder / INDEX).write_text(json.dumps(index))
    if poses:
        write_poses(folder / POSE_LIST, poses)


def write_labels(folder: Path, labels: Sequence[Box | None]) -> None:
    """Write the first box, and a row for each frame with empty cells where the target is hidden."""
    (folder / FIRST_BOX).write_text(f"{labels[0]}\n")
    rows = (f"{index},{box or ',,,'}\n" for index, box in enumerate(labels))
    (folder / LABELS).write_text("frame,x,y,w,h\n" + "".join(rows))


def _image_path(folder: Path, microseconds: int, number: int) -> Path:
    return folder / "depth" / f"d-{microseconds}-{number}.png"
