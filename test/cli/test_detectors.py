"""The messages of yolo_ros and ultralytics_ros, from bags."""

import math
from pathlib import Path

import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.messages.detections import ARRAYS, decode_detections
from depth_tracker_ros.sources.bags.types import new_message, typestore
from support import detector


@pytest.mark.parametrize(
    ("type_name", "digest"),
    [
        (ARRAYS[1], "719290b4e201b2b6f9aa59f01215bc15b774e7b822f7f6d931d68e5ba6354a6a"),
        (ARRAYS[2], "f62ccdb1202b4a0a47d9acd72b6eb496f6d734af6bfff7992a4b98c85572946a"),
    ],
)
def test_the_declarations_have_the_hashes_of_the_detectors_own(type_name, digest):
    assert typestore().hash_rihs01(type_name) == f"RIHS01_{digest}"


@pytest.mark.parametrize("array", [detector.yolo_array, detector.yolo_result])
def test_each_gives_what_vision_msgs_gives(command, array):
    for name, kind in ("usual", detector.detections), ("own", array):
        detector.write_film(Path(name), kind)
        assert command(f"track {name} {detector.REPLAY} --csv {name}.csv").status == 0
    assert Path("own.csv").read_text() == Path("usual.csv").read_text()


def test_a_turned_box_is_taken_by_the_upright_one_around_it():
    message = detector.yolo_array(new_message, [Box(0, 0, 100, 40)], 1.0)
    message.detections[0].bbox.center.theta = math.pi / 2
    assert tuple(decode_detections(message, None).boxes[0].box) == pytest.approx((30, -30, 40, 100))
