"""`track` with several targets, and with a bag's detector."""

import csv

import pytest

pytest.importorskip("rosbags")

from depth_tracker_ros import Box
from depth_tracker_ros.sources.bags.bag import Bag
from depth_tracker_ros.sources.bags.types import deserialise
from support import detector, wall

COLOUR = "--set detector.camera_info_topic=/colour/camera_info"


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    folder = tmp_path_factory.mktemp("film") / "bag"
    detector.write_film(folder)
    return folder


def last_boxes(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    last = [row for row in rows if row["frame"] == rows[-1]["frame"]]
    return {row["track_id"]: Box(*(float(row[key]) for key in "xywh")) for row in last}


def test_a_repeated_box_is_in_the_table_and_in_every_array(command, film, tmp_path):
    run = command(f"track --box {wall.TARGET} --box {wall.OTHER} --csv a.csv --bag out", film)
    assert run.status == 0 and "2; the times below are of track 1" in run.out
    boxes = last_boxes(tmp_path / "a.csv")
    assert boxes["1"].iou(wall.moved(105)) > 0.8 and boxes["2"].iou(wall.OTHER) > 0.8
    bag = Bag(tmp_path / "out", list((tmp_path / "out").glob("*.db3")))
    last = {r.topic.name.rpartition("/")[2]: deserialise(r) for r in bag.scan(bag.counts)}
    assert [each.id for each in last["detections_3d"].detections] == ["1", "2"]
    assert [each.id for each in last["tracks"].tracks] == ["1", "2"]
    assert last["detection"].id == last["status"].track_id == "1"


def test_a_bags_arrays_start_tracks_with_no_idle_row_beside_them(command, film, tmp_path):
    assert command(f"track {detector.REPLAY} --csv a.csv --video a.mp4", film).status == 0
    boxes = last_boxes(tmp_path / "a.csv")
    assert boxes["1"].iou(wall.moved(105)) > 0.75 and boxes["2"].iou(wall.OTHER) > 0.8
    assert "[person]" in (tmp_path / "a.csv.settings.yaml").read_text()


def test_a_bags_single_box_is_the_target(command, film, tmp_path):
    assert command(f"track --detections box {COLOUR} --csv a.csv", film).status == 0
    assert last_boxes(tmp_path / "a.csv")["1"].iou(wall.moved(105)) > 0.75


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--detections /yolo", "choose with --detections: /box, /boxes"),
        ("--detections /boxes", "detector.classes"),
        ("--detections /box", "set detector.camera_info_topic"),
        ("--detections /box --set detector.camera_info_topic=/rgb", "/colour/camera_info"),
        (f"--detections /boxes {COLOUR} --set detector.classes=0", "its classes are: person"),
        (f"--box {wall.TARGET} --box 1,2,3", "--box cannot be '1,2,3'"),
        (f"--box {wall.TARGET} --box 900,900,50,50", "900,900,50,50"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, film, tmp_path, options, cause):
    run = command(f"track {options} --csv a.csv", film)
    assert run.status == 1 and cause in run.err
    assert not (tmp_path / "a.csv").exists()


def test_only_a_bag_has_detections(command):
    assert "is for a bag" in command("track demo --detections /boxes").err


def test_the_help_speaks_of_several_targets(command):
    assert "Follow objects" in command("--help").out
