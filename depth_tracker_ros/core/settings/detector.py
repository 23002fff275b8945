"""Settings of a detector that runs beside the tracker."""

from dataclasses import dataclass

from .schema import Group, setting


@dataclass(frozen=True)
class DetectorSettings(Group):
    prefix = "detector."

    classes: tuple[str, ...] = setting(
        (),
        "The classes whose boxes count and may start a track. With none, every box counts, and "
        "none on `~/candidates` starts one.",
        live=True,
    )
    min_score: float = setting(
        0.3, "A box with a lower score is ignored.", low=0, high=1, live=True
    )
    trust_ids: bool = setting(
        False,
        "The boxes' ids name individuals. The target's id then restores it at any time, and "
        "another id vetoes.",
        live=True,
    )
    camera_info_topic: str = setting(
        "", "The calibration of the detector's camera; empty if its boxes are in depth pixels."
    )
    image_size: tuple[float, ...] = setting(
        (),
        "Width and height of the image that boxes are measured in, if it is not the camera's.",
        unit="px",
        length=2,
        low=1,
        high=32_000,
        live=True,
    )
    fit: str = setting(
        "stretch",
        "How the camera's image was brought to `image_size`, about its centre.",
        choices=("stretch", "letterbox", "crop"),
        live=True,
    )
