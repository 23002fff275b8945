import csv
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from depth_tracker_ros import Box
from depth_tracker_ros.messages.results import TOPICS
from support import recordings as make
from support import wall
from support.recordings import DEPTH, INFO

BOX = "--box 280,180,80,120"


def record(images, name="bag", form="sqlite3"):
    return make.write(
        Path(name), [(INFO, make.info(wall.CAMERA)), *((DEPTH, m) for m in images)], form
    )


def sliding(count=8, **layout):
    return [make.raw(wall.image(wall.moved(2 * n)), n, **layout) for n in range(count)]


def rows(name="out.csv"):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def boxes(name="out.csv"):
    return [Box(*(float(row[key]) for key in "xywh")) if row["x"] else None for row in rows(name)]


def test_every_encoding_gives_the_same_boxes_and_depth(command):
    layouts = [
        {},
        {"encoding": "mono16"},
        {"encoding": "32FC1"},
        {"padding": 3},
        {"big_endian": True},
    ]
    streams = [sliding(4, **layout) for layout in layouts]
    for codec in ("png", "rvl"):
        streams.append(
            [make.compressed_depth(wall.image(wall.moved(2 * n)), n, codec) for n in range(4)]
        )
    for number, images in enumerate(streams):
        assert (
            command(f"track {BOX} --csv {number}.csv", record(images, f"bag{number}")).status == 0
        )
        assert rows(f"{number}.csv") == rows("0.csv")
    assert boxes("0.csv")[-1].iou(wall.moved(6)) > 0.5
    assert {float(row["pos_z"]) for row in rows("0.csv")} == {1.5}


def test_unusable_frames_are_skipped_and_counted_and_the_track_survives(command):
    images = sliding(9)
    images[2], images[3] = make.colour(2), make.colour(3)
    images[5] = replace(images[5], data=images[5].data[:100])
    with closing(sqlite3.connect(make.storage_file(record(images)))) as database, database:
        database.execute("UPDATE messages SET data = substr(data, 1, 500) WHERE id = 8")
    run = command(f"track bag {BOX} --csv out.csv")
    assert run.status == 0
    assert [box is None for box in boxes()] == [n in (2, 3, 5, 6) for n in range(9)]
    assert {row["track_id"] for row in rows()} == {"1"}
    assert run.out.split("skipped")[1].split("\n")[0].endswith(" 4 frames")
    notes = run.err.splitlines()
    assert len(notes) == 3 and "rgb8" in notes[0] and "short" in notes[1] and "cut off" in notes[2]


def test_a_jpeg_and_a_cut_payload_among_compressed_frames(command):
    images = [make.compressed_depth(wall.image(), n) for n in range(4)]
    images[1] = make.compressed("jpeg", make.encoded(np.zeros((8, 8), np.uint8), ".jpg"), 1)
    images[2] = replace(images[2], data=images[2].data[:-40])
    assert command(f"track {BOX} --csv out.csv", record(images)).status == 0
    assert [row["state"] for row in rows()] == ["tracking", "lost", "lost", "tracking"]
    assert "JPEG" in rows()[1]["reason"] and "cut off" in rows()[2]["reason"]


@pytest.mark.parametrize(
    "target", ["--point 300,200", "--nearest", "--region 0.3,0,0.7,1", "--band 1.2,2.5"]
)
def test_other_ways_to_choose_the_target(command, target):
    nearer = [(wall.OTHER, 900)] if target.startswith(("--region", "--band")) else []
    record([make.raw(wall.image(wall.TARGET, *nearer), n) for n in range(2)])
    assert command(f"track bag {target} --csv out.csv").status == 0
    assert boxes()[0].iou(wall.TARGET) > 0.85


def test_a_span_keeps_the_source_s_frame_numbers(command):
    command("track --box 286,180,80,120 --start 0.1 --end 0.2 --csv out.csv", record(sliding()))
    assert [row["frame"] for row in rows()] == ["3", "4", "5", "6"]
    assert boxes()[0] == wall.moved(6)


def test_options_override_the_node_s_file_and_the_run_can_be_repeated(command):
    values = {"seed": 5, "recovery": "tld", "target": {"box": [280, 180, 80, 120]}}
    Path("my.yaml").write_text(yaml.dump({"depth_tracker": {"ros__parameters": values}}))
    command("track --config my.yaml --set recovery=none --seed 7 --csv out.csv", record(sliding(4)))
    assert boxes()[0] == wall.TARGET
    text = Path("out.csv.settings.yaml").read_text()
    recorded = yaml.safe_load(text)["/**"]["ros__parameters"]
    assert (recorded["seed"], recorded["recovery"]) == (7, "none")
    assert "target.box" not in recorded and "# first box: 280,180,80,120 on frame 0" in text
    command(f"track bag {BOX} --config out.csv.settings.yaml --csv again.csv")
    assert rows("again.csv") == rows()


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_the_video_has_every_frame_at_the_source_s_rate(command, name):
    assert command(f"track {BOX} --video {name}", record(sliding(4))).status == 0
    video = cv2.VideoCapture(name)
    assert video.get(cv2.CAP_PROP_FPS) == pytest.approx(30, abs=0.1)
    assert [video.read()[0] for _ in range(5)] == [True] * 4 + [False]


def test_the_bag_has_the_node_s_topics_in_a_form_that_humble_reads(command):
    command(f"track {BOX} --csv out.csv --bag out", record(sliding(3)))
    with AnyReader([Path("out")]) as reader:
        assert set(reader.topics) == {f"/depth_tracker/{name}" for name in (*TOPICS, "events")}
        counts = {name.rpartition("/")[2]: topic.msgcount for name, topic in reader.topics.items()}
        assert counts == dict.fromkeys(TOPICS, 3) | {"events": 1}
        recorded = reader.messages(reader.topics["/depth_tracker/detection"].connections)
        detections = [reader.deserialize(data, topic.msgtype) for topic, _, data in recorded]
    for number, (detection, box) in enumerate(zip(detections, boxes(), strict=True)):
        assert detection.header.stamp.nanosec == make.header(number).stamp.nanosec
        assert detection.header.frame_id == "optical"
        assert detection.bbox.center.position.x == pytest.approx(box.centre[0], abs=0.01)
    metadata = yaml.safe_load(Path("out/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (metadata["version"], metadata["storage_identifier"]) == (8, "sqlite3")
    for topic in metadata["topics_with_message_count"]:
        assert isinstance(topic["topic_metadata"]["offered_qos_profiles"], str)


def hiding():
    """The target is covered on frames 3 to 5."""
    cover = [(wall.TARGET.scaled(2), 800)]
    return [make.raw(wall.image(wall.TARGET, *cover * (3 <= n < 6)), n) for n in range(20)]


def test_the_events_are_the_changes_in_the_rows(command):
    assert command(f"track {BOX} --csv out.csv --events events.csv", record(hiding())).status == 0
    back = next(n for n, box in enumerate(boxes()) if box and n > 3)
    events = rows("events.csv")
    found = [(int(row["frame"]), row["track_id"], row["kind"]) for row in events]
    assert found == [(0, "1", "started"), (3, "1", "lost"), (back, "1", "retaken")]
    assert float(events[2]["unseen"]) == pytest.approx((back - 2) / 30, abs=0.001)
    assert float(events[2]["distance"]) < 0.05
    assert events[2]["probability"] == rows()[back]["confidence"]
    assert events[1]["reason"] == rows()[3]["reason"] != ""


def test_an_mcap_file_is_decoded_by_its_own_definitions_alone(command):
    run = command(f"track {BOX} --set output.tf=true --bag out#1.mcap", record(hiding()))
    assert run.status == 0
    assert {path.name for path in Path().iterdir()} == {
        "bag",
        "out#1.mcap",
        "out#1.mcap.settings.yaml",
    }
    heard = defaultdict(list)
    with Path("out#1.mcap").open("rb") as file:
        reader, stores = make_reader(file, validate_crcs=True), {}
        for schema in reader.get_summary().schemas.values():
            stores[schema.id] = get_typestore(Stores.EMPTY)
            stores[schema.id].register(get_types_from_msg(schema.data.decode(), schema.name))
        for schema, channel, message in reader.iter_messages():
            decoded = stores[schema.id].deserialize_cdr(message.data, schema.name)
            heard[channel.topic.rpartition("/")[2]].append(decoded)
    assert heard.keys() == {*TOPICS, "events", "markers", "compressed", "tf"}
    assert [event.kind for event in heard["events"]] == ["started", "lost", "retaken"]
    assert heard["markers"][0].markers[0].pose.position.z == pytest.approx(1.5)
    pictures = [cv2.imdecode(image.data, cv2.IMREAD_COLOR) for image in heard["compressed"]]
    assert [picture.shape for picture in pictures] == [(480, 640, 3)] * 20


@pytest.mark.parametrize("form", ["sqlite3", "mcap", "ros1"])
def test_a_cut_off_recording_keeps_its_rows_and_fails(command, form):
    bag = record(sliding(20), form=form)
    make.cut(make.storage_file(bag), 0.63)
    run = command(f"track {BOX} --csv out.csv", bag)
    assert len(rows()) == 12 and all(boxes())
    assert run.status == 1
    assert run.err.count("\n") == 1 and "is cut off after frame 11 (0.37 s)" in run.err


def test_a_real_folder_and_its_bag_give_identical_rows(command, real_data):
    folder = real_data / "ptb/bear_front"
    command("convert", folder, "bag")
    command("track --end 4 --csv folder.csv", folder)
    command("track --end 4 --csv bag.csv bag --box 186,176,104,144")
    assert len(rows("bag.csv")) > 70
    for first, second in zip(rows("folder.csv"), rows("bag.csv"), strict=True):
        assert float(second.pop("stamp")) == pytest.approx(float(first.pop("stamp")) + 1)
        assert first == second
