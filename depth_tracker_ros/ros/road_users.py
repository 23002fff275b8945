"""Which of Autoware's classes a track is."""

from __future__ import annotations

from ..core.settings import Settings
from ..core.settings.kinds import YOLO_PERSON

PEDESTRIAN, UNKNOWN = "PEDESTRIAN", "UNKNOWN"
ROAD_USERS = (PEDESTRIAN, "BICYCLE", "MOTORCYCLE", "CAR", "TRUCK", "BUS", "TRAILER")


def road_user(detected: str, settings: Settings) -> str:
    """A name in `ObjectClassification`, for a track that a detector calls `detected`, if any does.

    A class that says nothing here, such as a number, leaves the track what the settings make it.
    But they describe one kind of target, so they cannot speak for each of several listed classes.
    """
    if named := _named(detected):
        return named
    target = settings.target
    configured = _named(target.class_id) or (PEDESTRIAN if target.sought == "person" else UNKNOWN)
    is_one_of_several = detected and len(settings.detector.classes) > 1
    if is_one_of_several and (detected, configured) != (YOLO_PERSON, PEDESTRIAN):
        return UNKNOWN
    return configured


def _named(class_id: str) -> str:
    name = class_id.strip().upper()
    return PEDESTRIAN if name == "PERSON" else name if name in ROAD_USERS else ""
