import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from depth_tracker_ros import Box, Result, State
from depth_tracker_ros.core.result import Estimate
from depth_tracker_ros.messages.markers import Markers
from depth_tracker_ros.messages.results import DEFINITIONS, TOPICS, result_messages
from depth_tracker_ros.messages.rows import COLUMNS, result_rows
from depth_tracker_ros.sources.bags.types import new_message, typestore
from support.recordings import header

ROOT = Path(__file__).parents[2]
BOX = Box(280, 180, 80, 120)
SEEN = Result(State.TRACKING, BOX, 0.25, 0.5, (0.1, 0.2, 1.5), (0.3, 0.4, 0.05), (1, 2, 3), "7")
COVARIANCE = np.diag([1.0, 2, 3, 4, 5, 6]) + 0.5
IN_WORLD = Estimate((4, 5, 1), (0.5, -1, 0), COVARIANCE, 0.0, True, (3, 4, 0), (5, 6, 2))


def sent(*results, world_frame=""):
    """The messages as a subscriber would get them."""
    store = typestore()
    messages = result_messages(new_message, header(), results, "person", world_frame)
    return {
        name: store.deserialize_cdr(store.serialize_cdr(message, TOPICS[name]), TOPICS[name])
        for name, message in messages.items()
    }


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("Detection2D", "0d12b69df5c593b3455b7346fac8205437a7d4bcb09b9e0e0b2dde787ded38ea"),
        ("Detection2DArray", "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"),
        ("Detection3DArray", "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018"),
    ],
)
def test_the_declaration_has_the_hashes_of_vision_msgs(name, digest):
    assert typestore().hash_rihs01(f"vision_msgs/msg/{name}") == f"RIHS01_{digest}"


@pytest.mark.parametrize("name", DEFINITIONS)
def test_our_types_in_bags_are_the_node_s(name):
    declared = get_types_from_msg((ROOT / "msg" / f"{Path(name).name}.msg").read_text(), name)
    assert typestore().fielddefs[name][1] == declared[name][1]


def test_a_measurement_reaches_every_topic():
    messages = sent(replace(SEEN, estimate=replace(IN_WORLD, in_world=False)))
    assert messages.keys() == TOPICS.keys()
    assert all(message.header == header() for message in messages.values())
    detection = messages["detection"]
    centre = detection.bbox.center.position
    assert (centre.x, centre.y, detection.bbox.size_x, detection.bbox.size_y) == (320, 240, 80, 120)
    assert detection.id == messages["status"].track_id == "7"
    (result,) = detection.results
    assert (result.hypothesis.class_id, result.hypothesis.score) == ("person", 0.5)
    assert result.pose.covariance.reshape(6, 6).diagonal()[:3].tolist() == [1, 4, 9]
    assert messages["pose"].pose.position.z == 1.5


def test_the_3d_box_has_x_forward_and_z_up():
    box = sent(SEEN)["detections_3d"].detections[0].bbox
    q = box.center.orientation
    axis = np.array([q.x, q.y, q.z])
    rotation = cv2.Rodrigues(axis / np.linalg.norm(axis) * 2 * math.acos(q.w))[0]
    assert np.allclose(rotation @ [1, 0, 0], [0, 0, 1])  # along the optical axis
    assert np.allclose(rotation @ [0, 0, 1], [0, -1, 0])  # up the image
    assert np.allclose(abs(rotation @ [box.size.x, box.size.y, box.size.z]), SEEN.size)


def test_no_calibration_gives_no_3d():
    messages = sent(Result(State.TRACKING, BOX))
    assert "pose" not in messages
    assert messages["detections_3d"].detections == []
    assert len(messages["detections"].detections[0].results) == 1


def test_a_loss_sends_empty_arrays_and_the_reason():
    messages = sent(Result(State.LOST, reason="hidden"))
    assert messages.keys() == {"detections", "detections_3d", "tracks", "status"}
    assert messages["detections"].detections == messages["detections_3d"].detections == []
    assert (messages["status"].state, messages["status"].reason) == ("lost", "hidden")
    assert math.isnan(messages["status"].eta)


def test_an_estimate_is_in_the_world_frame_and_a_measurement_stays_in_the_optical_one():
    messages = sent(replace(SEEN, estimate=IN_WORLD), world_frame="/odom")
    odometry, (track,) = messages["odometry"], messages["tracks"].tracks
    assert odometry.header.frame_id == messages["tracks"].header.frame_id == "odom"
    assert messages["pose"].header == header()
    assert odometry.child_frame_id == "depth_tracker/target_7"
    assert odometry.pose.pose.position == track.position
    assert odometry.twist.twist.linear == track.velocity
    assert (track.position.y, track.velocity.y, track.lower.y, track.upper.y) == (5, -1, 4, 6)
    assert (odometry.pose.covariance.reshape(6, 6)[:3, :3] == COVARIANCE[:3, :3]).all()
    assert (odometry.twist.covariance.reshape(6, 6)[:3, :3] == COVARIANCE[3:, 3:]).all()


@pytest.mark.parametrize(("in_world", "world_frame"), [(True, ""), (False, "odom")])
def test_an_estimate_is_never_sent_under_another_frame(in_world, world_frame):
    result = replace(SEEN, estimate=replace(IN_WORLD, in_world=in_world))
    messages = sent(result, world_frame=world_frame)
    assert "odometry" not in messages
    assert math.isnan(messages["tracks"].tracks[0].position.x)


def test_arrays_carry_every_target_and_the_other_topics_only_a_measured_primary():
    hidden = Result(State.LOST, track_id="3", estimate=replace(IN_WORLD, unseen=2.0))
    messages = sent(hidden, replace(SEEN, estimate=IN_WORLD), world_frame="odom")
    assert not messages.keys() & {"detection", "pose", "odometry"}
    assert [(t.id, t.unseen) for t in messages["tracks"].tracks] == [("3", 2), ("7", 0)]
    assert [detection.id for detection in messages["detections_3d"].detections] == ["7"]
    assert sent(Result(State.IDLE))["tracks"].tracks == []


def test_the_markers_name_whom_it_waits_for_and_how_sure_it_is():
    waiting = Result(State.LOST, confidence=0.4, track_id="7", estimate=IN_WORLD)
    waiting = replace(waiting, awaits_confirmation=True)
    markers = Markers(new_message).array(header(), [waiting], "person", "odom").markers
    assert [marker.text for marker in markers if marker.text] == [
        "person 7?\nunseen 0.0 s\nprobability 0.40\nwaits to be confirmed"
    ]


def test_rows():
    assert ",".join(COLUMNS).startswith(
        "frame,stamp,state,x,y,w,h,confidence,eta,pos_x,pos_y,pos_z,track_id,"
    )
    seen = dict(zip(COLUMNS, *result_rows(3, 1.5, [SEEN], ""), strict=True))
    assert [float(seen[name]) for name in ("frame", "w", "eta", "pos_z")] == [3, 80, 0.25, 1.5]
    lost = dict(zip(COLUMNS, *result_rows(4, 1.6, [Result(State.LOST)], ""), strict=True))
    assert {name for name in COLUMNS if lost[name]} == {"frame", "stamp", "state", "confidence"}


def test_what_the_node_and_player_import_needs_no_rosbags():
    modules = "messages.depth", "messages.results", "sources"
    imports = ", ".join(f"depth_tracker_ros.{name}" for name in modules)
    code = f"import sys, {imports}; sys.exit('rosbags' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
