"""What a detector says about one of its images."""

from __future__ import annotations

from dataclasses import dataclass

from .box import Box
from .camera import Camera


@dataclass(frozen=True)
class Detection:
    box: Box  # in the pixels of the detector's camera
    class_id: str = ""
    score: float = 1.0
    name: str = ""  # the detector's own id for the thing, if it tracks


@dataclass(frozen=True)
class Detections:
    boxes: tuple[Detection, ...]
    stamp: float = 0.0  # s; zero means the newest depth image
    frame_id: str = ""
    camera: Camera | None = None  # from `detector.camera_info_topic`,
    camera_frame: str = ""  # and the frame that is named there
    is_target: bool = False  # its one box is meant as the primary target
