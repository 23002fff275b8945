"""The RealSense SDK's recorder has a layout of its own, and in a `.db3` it writes much as text."""

from __future__ import annotations

import re
from typing import Any

from ...core.camera import Camera
from ...core.errors import FrameError
from ...messages.depth import camera_info_message
from ...messages.header import header_message
from .types import new_message

TEXT = "std_msgs/msg/String"
IMAGE_TOPIC = re.compile(r"(?P<stream>(?P<sensor>.*/sensor_\d+)/\w+)/image/data(/compressedDepth)?")
# The best first: `.db3` from SDK 2.59 on, `.bag`, and the text of every `.db3`.
CALIBRATIONS = "{stream}/image/camera_info", "{stream}/info/camera_info", "{stream}/camera_info"
UNITS = (
    "{sensor}/option/Depth Units/value",
    "{sensor}/option/Depth_Units/value",
    "{stream}/image/metadata",  # a camera on Ethernet has no such option
)
UNIT_TYPES = "std_msgs/msg/Float32", TEXT


def names_beside(depth_topic: str, templates: tuple[str, ...]) -> list[str]:
    """None for another recorder's topic."""
    layout = IMAGE_TOPIC.fullmatch(depth_topic)
    return [template.format_map(layout.groupdict()) for template in templates] if layout else []


def stated_scale(unit: Any) -> float:
    """From the metres in a unit, less a float32's rounding; 0 if that cannot be right."""
    text = str(unit.data)
    try:  # the SDK writes numbers in the user's locale
        metres = float(_fields(text).get("depth_units", text).replace(",", "."))
    except ValueError:
        return 0.0
    return float(f"{1 / metres:.6g}") if 1e-7 < metres <= 1 else 0.0


def as_camera_info(message: Any) -> Any:
    """A `CameraInfo`, from one or from the SDK's text."""
    if message.__msgtype__ != TEXT:
        return message
    fields = _fields(message.data)
    try:
        width, height = int(fields["width"]), int(fields["height"])
        fx, fy, cx, cy = (float(fields[name]) for name in ("fx", "fy", "ppx", "ppy"))
        terms = tuple(map(float, fields["coeffs"].split(",")))
    except (KeyError, ValueError):
        raise FrameError("the calibration's text is damaged; give --intrinsics") from None
    camera = Camera(width, height, fx, fy, cx, cy, terms)
    if fields.get("model", "").startswith("Kannala"):
        camera = Camera(width, height, fx, fy, cx, cy, terms[:4], "equidistant")
    return camera_info_message(new_message, header_message(new_message, 0, ""), camera)


def _fields(text: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in text.split(";"))
