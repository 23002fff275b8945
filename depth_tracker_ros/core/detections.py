"""What a detector says about one of its images."""

from __future__ import annotations

from dataclasses import dataclass

from .box import Box
from .camera import Camera

UNCUT: tuple[bool, ...] = (False,) * 4  # left, top, right, bottom


@dataclass(frozen=True)
class Detection:
    box: Box  # in the pixels of the detector's camera
    class_id: str = ""
    score: float = 1.0
    name: str = ""  # the detector's own id for the thing, if it tracks
    is_doubtful: bool = False  # that id may only count the boxes, or repeat the class


@dataclass(frozen=True)
class Detections:
    boxes: tuple[Detection, ...]
    stamp: float = 0.0  # s; zero means the newest depth image
    frame_id: str = ""
    camera: Camera | None = None  # from `detector.camera_info_topic`,
    camera_frame: str = ""  # and the frame that is named there
    is_target: bool = False  # its one box is meant as the primary target


@dataclass(frozen=True, eq=False)
class Candidate:
    """A detection in the depth camera."""

    detection: Detection
    box: Box
    position: tuple[float, ...]  # m, in the optical frame
    size: float  # m, the geometric mean of its sides
    is_cut: tuple[bool, ...] = UNCUT  # by the edge of the detector's view

    def completed_by(self, other: Box) -> Box:
        """Where the detector's view ends, the thing may go on as far as `other` does."""
        edges = (
            outermost(own, theirs) if is_cut else own
            for own, theirs, is_cut, outermost in zip(
                self.box.edges, other.edges, self.is_cut, (min, min, max, max), strict=True
            )
        )
        return Box.from_edges(*edges)
