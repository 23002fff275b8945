"""The camera's poses, from every source to every output."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from depth_tracker_ros import Result, State
from depth_tracker_ros.core.result import Estimate
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.messages.rows import COLUMNS, result_rows
from depth_tracker_ros.messages.transforms import tf_message
from depth_tracker_ros.sources import TfEntry, open_source
from depth_tracker_ros.sources.bags.bag import Bag
from depth_tracker_ros.sources.bags.types import deserialise, new_message
from depth_tracker_ros.sources.scenes import SCENES
from support import recordings as make
from support import wall
from support.recordings import DEPTH, INFO

BOX = "--box 280,180,80,120"
START = 100 * SECOND
MOUNT = Transform("base_link", "optical", 0, (0, 0, 1), (-0.5, 0.5, -0.5, 0.5), True)
SPEED = 0.6  # m/s, at which the cart keeps pace with the target


def rows(name="out.csv"):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def record(form="sqlite3", lag=0.02, until=10, space="", frames=9, in_order=True):
    """Images at 30 Hz, and odometry at 10 Hz that is recorded `lag` seconds after its stamp."""
    timed = [(f"{space}/tf_static", tf_message(new_message, [MOUNT]), START - SECOND)]
    timed.append((space + INFO, make.info(wall.CAMERA), START - SECOND))
    for n in range(-2, until):
        stamp = START + n * SECOND // 10
        odometry = Transform("odom", "base_link", stamp, (SPEED * n / 10, 0, 0), (0, 0, 0, 1))
        timed.append(
            (f"{space}/tf", tf_message(new_message, [odometry]), stamp + int(lag * SECOND))
        )
    timed += [
        (space + DEPTH, make.raw(wall.image(), n), START + n * SECOND // 30) for n in range(frames)
    ]
    return make.write(Path("bag"), sorted(timed, key=lambda m: m[2]) if in_order else timed, form)


def travel(source):
    return [None if f.pose is None else round(f.pose[0, 3] / SPEED * 30, 3) for f in source]


@pytest.mark.parametrize("form", ["sqlite3", "mcap storage", "ros1"])
@pytest.mark.parametrize("in_order", [True, False], ids=["recorded", "written topic by topic"])
def test_each_image_waits_for_its_pose(command, form, in_order):
    assert travel(open_source(record(form, in_order=in_order))) == list(range(9))


def test_the_transforms_in_the_camera_s_namespace_are_found(command):
    assert travel(open_source(record(space="/cart"))) == list(range(9))


def test_the_estimate_is_in_the_world(command):
    run = command(f"track {BOX} --csv out.csv", record(frames=28))
    last = rows()[-1]
    assert run.err == "" and "in odom for 28 of 28 frames; the camera travels 0.5 m" in run.out
    assert (last["world_frame"], float(last["unseen"]), float(last["pos_z"])) == ("odom", 0, 1.5)
    position = [float(last[f"world_{axis}"]) for axis in "xyz"]
    assert position == pytest.approx([1.5 + 0.9 * SPEED, 0, 1], abs=0.05)
    velocity = [float(last[f"vel_{axis}"]) for axis in "xyz"]
    assert velocity == pytest.approx([SPEED, 0, 0], abs=0.15)


@pytest.mark.parametrize(
    ("options", "layout", "said"),
    [
        ("--set world_frame=", {}, "ignored"),
        ("--set world_frame=map", {}, "none in map"),
        ("", {"until": -2}, "only which way is up"),
        ("", {"lag": 0.17}, "is late or has stopped"),
    ],
)
def test_without_a_pose_the_estimate_is_in_the_optical_frame(command, options, layout, said):
    run = command(f"track {BOX} --csv out.csv {options}", record(**layout))
    assert run.status == 0 and said in run.out + run.err and run.err.count("\n") <= 1
    assert {row["world_frame"] for row in rows()} == {""}
    assert float(rows()[-1]["world_z"]) == pytest.approx(1.5, abs=0.05)


def test_odometry_that_stops_is_named_once_and_tracking_goes_on(command):
    run = command(f"track {BOX} --csv out.csv", record(until=2))
    assert [row["world_frame"] for row in rows()] == ["odom"] * 4 + [""] * 5
    assert {row["state"] for row in rows()} == {"tracking"}
    assert run.err.startswith("note: frame 4: the transform from odom") and run.err.count("\n") == 1


def test_a_later_start_keeps_the_static_transforms(command):
    command(f"track {BOX} --csv out.csv --start 0.15", record())
    assert {row["world_frame"] for row in rows()} == {"odom"}


def test_info_tells_about_poses(command):
    assert "in odom for 9 of 9 frames" in command("info", record()).out
    assert "none in map" in command("info bag --world-frame map").out
    plain = make.write(Path("plain"), [(DEPTH, make.raw(wall.image()))])
    assert "relative to the camera" in command("info", plain).out


def test_a_converted_bag_has_the_same_transforms_with_the_static_ones_latched(command):
    assert "and their poses" in command("convert", record("ros1"), "out").out
    before, after = (
        [item for item in open_source(name).recording() if isinstance(item, TfEntry)]
        for name in ("bag.bag", "out")
    )
    assert before == after and len(after) == 13
    metadata = yaml.safe_load(Path("out/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    listed = [topic["topic_metadata"] for topic in metadata["topics_with_message_count"]]
    (offered,) = (topic["offered_qos_profiles"] for topic in listed if "static" in topic["name"])
    assert yaml.safe_load(offered)[0]["durability"] == 1  # transient local, as Humble spells it


def test_the_bag_of_results_has_odometry_and_the_transforms(command):
    command(f"track {BOX} --bag out --set output.tf=true", record())
    bag = Bag(Path("out"), [])
    messages = {topic.name: [*map(deserialise, bag.scan([topic]))] for topic in bag.counts}
    assert [m.header.frame_id for m in messages["/depth_tracker/odometry"]] == ["odom"] * 9
    children = [each.child_frame_id for m in messages["/tf"] for each in m.transforms]
    assert (children.count("base_link"), children.count("depth_tracker/target_1")) == (12, 9)
    assert len(messages["/tf_static"]) == 1


@pytest.fixture
def cart(monkeypatch):
    monkeypatch.setitem(SCENES, "short", replace(SCENES["cart"], duration=1.5, rate=6))
    return SCENES["short"]


def test_a_scene_its_folder_and_its_bag_give_the_same_estimates(command, cart):
    assert command("convert short folder --format ptb").status == 0
    assert command("convert folder bag").status == 0
    tracks = []
    for source in ("short", "folder", f"bag --box {cart.first_box}"):
        assert command(f"track {source} --csv out.csv --force").status == 0
        tracks.append([row | {"stamp": ""} for row in rows()])
    assert tracks[0] == tracks[1] == tracks[2]
    assert [row["world_frame"] for row in tracks[0]] == ["odom"] * len(cart)


def test_a_mirrored_sequence_is_of_a_mirrored_world(cart):
    def seen(sample, column):
        point = sample.frame.camera.back_project(np.array([[column, 100]]), np.array([2.0]))
        return (sample.frame.pose @ [*point[0], 1])[:3]

    *_, plain = Sequence("short").samples()
    *_, mirrored = Sequence("short", mirrored=True).samples()
    assert seen(mirrored, cart.width - 51) == pytest.approx(seen(plain, 50) * (-1, 1, 1))


def test_each_target_has_a_row_and_a_frame_with_none_has_one():
    estimate = Estimate((1, 2, 3), (-1e-9, 0, 0), np.eye(6), 0.5, True, (0, 0, 0), (4, 4, 4))
    results = [Result(State.LOST, track_id=name, estimate=estimate) for name in "12"]
    first, second = (dict(zip(COLUMNS, r, strict=True)) for r in result_rows(0, 0, results, "=a"))
    assert first | {"track_id": "2"} == second
    assert (first["vel_x"], first["unseen"], first["world_frame"]) == ("0.0000", "0.500", "'=a")
    assert [row[2] for row in result_rows(0, 0, [], "odom")] == ["idle"]


def test_the_real_crowd_has_a_pose_for_each_image(real_data):
    source = open_source(real_data / "crowd")
    poses = np.loadtxt(real_data / "crowd/groundtruth.txt")
    placed = [entry.placement.pose[:3, 3] for entry in source.placed()]
    assert np.allclose(placed, poses[:, 1:4])


def with_tf(*timed):
    """Nine images, and the given (topic, message, seconds after the first)."""
    messages = [(INFO, make.info(wall.CAMERA), START - SECOND)]
    messages += [(topic, message, START + int(time * SECOND)) for topic, message, time in timed]
    messages += [(DEPTH, make.raw(wall.image(), n), START + n * SECOND // 30) for n in range(9)]
    return make.write(Path("bag"), sorted(messages, key=lambda message: message[2]))


def poses(parent="odom", x=0.0, mount=MOUNT):
    times = np.arange(-0.5, 0.5, 0.05) + x / 100
    moving = (
        Transform(parent, "base_link", START + int(time * SECOND), (x, 0, 0), (0, 0, 0, 1))
        for time in times
    )
    timed = [("/tf", tf_message(new_message, [t]), (t.stamp - START) / SECOND) for t in moving]
    return [("/tf_static", tf_message(new_message, [mount]), -1), *timed]


@pytest.mark.parametrize(
    ("timed", "said"),
    [
        (poses("map"), "set world_frame to map"),
        (poses() + poses(x=0.3), "two publishers"),
        (
            [("/tf", new_message("std_msgs/msg/String", data="x"), -1)],
            "carries std_msgs/msg/String",
        ),
    ],
)
def test_what_is_wrong_with_tf_is_the_reason_and_a_note(command, timed, said):
    run = command(f"track {BOX} --csv out.csv", with_tf(*timed))
    assert said in run.err and said in command("info bag").err
    assert all(said in row["reason"] and row["pos_z"] and not row["world_frame"] for row in rows())


def test_transforms_that_cannot_be_decoded_are_named(command):
    with closing(sqlite3.connect(make.storage_file(with_tf(*poses())))) as database, database:
        tf = "SELECT id FROM topics WHERE name = '/tf'"
        database.execute(f"UPDATE messages SET data = substr(data, 1, 30) WHERE topic_id = ({tf})")
    assert "/tf carries a message that cannot be decoded" in command(f"track bag {BOX}").err


def test_a_jump_is_noted(command):
    before, after = poses()[:13], poses(x=9.0)[12:]
    assert "jumped" in command(f"track {BOX}", with_tf(*before, *after)).err
