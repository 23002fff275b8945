import pytest

from depth_tracker_ros import Settings
from depth_tracker_ros.ros.road_users import road_user

PERSON = {"target.class_id": "person"}


@pytest.mark.parametrize(
    ("detected", "values", "expected"),
    [
        ("", {}, "UNKNOWN"),
        ("", PERSON, "PEDESTRIAN"),
        ("", {"target.kind": "person"}, "PEDESTRIAN"),
        ("Person", {}, "PEDESTRIAN"),
        ("car", PERSON, "CAR"),
        ("0", PERSON, "PEDESTRIAN"),
        ("0", {"detector.classes": "0"}, "UNKNOWN"),  # not every detector counts as YOLO does
        ("worker", {**PERSON, "detector.classes": "worker"}, "PEDESTRIAN"),
        ("2", {"target.class_id": "car", "detector.classes": "2"}, "CAR"),
        ("", {**PERSON, "detector.classes": "0,2"}, "PEDESTRIAN"),
        ("0", {**PERSON, "detector.classes": "0,2"}, "PEDESTRIAN"),
        ("2", {**PERSON, "detector.classes": "0,2"}, "UNKNOWN"),
        ("0", {"target.class_id": "car", "detector.classes": "0,2"}, "UNKNOWN"),
    ],
)
def test_a_class_that_autoware_lacks_leaves_the_configured_one(detected, values, expected):
    assert road_user(detected, Settings().with_values(values)) == expected
