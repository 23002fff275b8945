"""Settings of the input and output."""

from dataclasses import dataclass

from .schema import Group, setting


@dataclass(frozen=True)
class InputSettings(Group):
    prefix = "input."

    queue: str = setting(
        "latest",
        "`latest` skips frames to bound the latency; `all` keeps a backlog, for replay.",
        choices=("latest", "all"),
    )
    reliability: str = setting(
        "auto",
        "QoS of the depth subscription; `auto` follows the publisher.",
        choices=("auto", "reliable", "best_effort"),
    )
    timeout: float = setting(
        1.0,
        "Silence after which the camera is reported and the target is lost.",
        unit="s",
        low=0.25,
        high=3600,
        live=True,
    )
    replay_rate: float = setting(
        0.0,
        "Speed of a replay, whose pauses are not reported as silence; 0 for a camera.",
        low=0,
        high=1000,
    )
    history: float = setting(
        2.0, "How old a frame a stamped box may belong to.", unit="s", low=0, high=10, live=True
    )
    depth_scale: float = setting(
        0.0,
        "Units of depth in a metre; 0 means 1000 for 16-bit images and 1 for float ones.",
        low=0,
        high=1e9,
    )
    check_disparity: bool = setting(
        True, "Refuse raw 11-bit Kinect disparity that is labelled as millimetres.", live=True
    )


@dataclass(frozen=True)
class OutputSettings(Group):
    prefix = "output."

    autoware: bool = setting(False, "Also publish Autoware's `DetectedObjects` on `~/objects`.")
    autoware_rate: float = setting(
        10.0,
        "Most messages on `~/objects`, since each one ages Autoware's other tracks.",
        unit="Hz",
        low=1,
        high=1000,
    )
    follow_distance: float = setting(
        1.5,
        "`~/follow_pose` is never nearer than this to `base_frame`.",
        unit="m",
        low=0,
        high=100,
        live=True,
    )
    base_frame: str = setting("base_link", "The TF frame of the robot that follows.", live=True)
    tf: bool = setting(False, "Also publish a TF frame for each target that is measured.")
