"""`result.head`, and all that is made of it."""

import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Alert, Attention, Head, Result, Settings, State, Tracker
from depth_tracker_ros.core.rigid import matrix_of
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.drawing.overlay import draw
from depth_tracker_ros.messages.estimates import UNTURNED, target_transforms
from depth_tracker_ros.messages.header import header_message
from depth_tracker_ros.messages.markers import ADD, DELETE, Markers
from depth_tracker_ros.messages.results import result_messages
from depth_tracker_ros.messages.rows import COLUMNS, result_rows
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.bags.types import new_message as new
from depth_tracker_ros.sources.scenes import SCENES, Viewpoint
from support.drives import Act, Drive, degrees_between, true_rotation

HEADS = Settings().with_values({"target.kind": "head"})
SCENE = replace(SCENES["driver"], width=320, height=240)
HEADER = header_message(new, 0, "optical")


def started(settings=HEADS, **changes):
    return Tracker(settings).start(replace(SCENE.frame(0), **changes), SCENE.first_box)


def test_the_scene_s_truth_has_the_face_s_axes_from_its_first_frame():
    assert SCENE.truth(0).rotation == pytest.approx(true_rotation(SCENE, 0))
    forward, left, up = SCENE.truth(0).rotation.T
    assert forward[2] < -0.9 and left[0] > 0.9 and up[1] < -0.9


def test_only_a_head_has_a_head_and_it_always_has():
    assert started(Settings()).head is None
    assert degrees_between(started().head.rotation, SCENE.truth(0).rotation) < 6
    assert started(camera=None).head == Head()
    assert Tracker(HEADS).update(SCENE.frame(0)).head == Session(HEADS).result.head == Head()


def test_silence_takes_the_pose_away():
    session = Session(HEADS.with_values({"target.box": tuple(SCENE.first_box)}))
    assert session.process(SCENE.frame(0)).head.rotation is not None
    assert session.results_after(2.0, "silence")[0].head.rotation is None
    assert Head(yaw=1.0, attention=Attention.AWAY, away_for=2).unseen() == Head(attention="covered")
    assert Head(warnings=tuple(Alert)).unseen().warnings == ("many_looks", "nods")


@pytest.mark.parametrize(("kind", "attention"), [("hide", "ahead"), ("leave", "unknown")])
def test_a_new_track_is_a_new_driver_only_if_the_seat_was_empty(kind, attention):
    session = Session(load_settings(PRESETS["driver_face"]))
    scene = Drive((Act(kind, 6, 10),)).scene(12)
    larger = replace(scene, width=320, height=240)  # no tracker takes a target back across this
    results = [session.process((scene if n < 60 else larger).frame(n)) for n in range(len(scene))]
    assert results[59].head.attention == "ahead" and results[-1].track_id != results[59].track_id
    assert results[-1].head.attention == attention


def test_the_message_has_the_face_s_pose_and_the_pose_topic_stays_upright():
    result = started()
    messages, plain = (
        result_messages(new, HEADER, [r], "") for r in (result, replace(result, head=None))
    )
    turn = messages["head"].pose.orientation
    assert matrix_of((0, 0, 0), (turn.x, turn.y, turn.z, turn.w))[:3, :3] == pytest.approx(
        result.head.rotation
    )
    assert math.isnan(messages["head"].yaw) and messages["head"].attention == "unknown"
    assert messages["pose"] == plain["pose"] and "head" not in plain
    doubtful = result_messages(new, HEADER, [replace(result, head=Head())], "")["head"].pose
    assert math.isnan(doubtful.position.x) and math.isnan(doubtful.orientation.w)


@pytest.mark.parametrize("pose", [None, Viewpoint(yaw=1.0).pose])
def test_the_target_s_frame_has_the_face_s_axes(pose):
    result, world = started(pose=pose), "" if pose is None else "odom"
    posed, doubtful = target_transforms(HEADER, [result, replace(result, head=Head())], world, "")
    turn = np.eye(3) if pose is None else pose[:3, :3]
    assert posed.matrix[:3, :3] == pytest.approx(turn @ result.head.rotation)
    assert doubtful.rotation == UNTURNED


def test_the_marker_points_out_of_the_face_and_is_taken_away():
    result, markers = started(), Markers(new)
    arrow, removal = (markers.array(HEADER, each, "", "").markers[-1] for each in ([result], []))
    assert (arrow.ns, arrow.action, removal.ns, removal.action) == ("head", ADD, "head", DELETE)
    tail, tip = (np.array([point.x, point.y, point.z]) for point in arrow.points)
    assert (tip - tail) / math.dist(tip, tail) == pytest.approx(result.head.rotation[:, 0])


def test_the_overlay_shows_the_axes_and_the_attention():
    frame, result = SCENE.frame(0), started()
    heads = Head(), result.head, Head(attention=Attention.AWAY)
    plain, posed, away = (draw(frame, replace(result, head=head)) for head in heads)
    rows, columns = np.nonzero((plain != posed).any(axis=2))
    assert math.dist((columns.mean(), rows.mean()), result.box.centre) < result.box.w / 2
    assert (plain != away).any()


def test_the_csv_has_the_same():
    head = Head(None, None, None, 0.5, -0.25, 0, Attention.AWAY, 3.5, 11, 2, tuple(Alert)[:2])
    (row,) = result_rows(0, 0.0, [Result(State.TRACKING, head=head)], "")
    assert dict(list(zip(COLUMNS, row, strict=True))[-8:]) == {
        **{"yaw": "0.5000", "pitch": "-0.2500", "roll": "0.0000", "attention": "away"},
        **{"away_for": "3.500", "away_in_30s": "11.000", "nods_in_60s": "2"},
        "warnings": "long_look many_looks",
    }
