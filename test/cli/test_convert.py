from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.scenes import SCENES
from support import recordings as make
from support import wall
from support.recordings import DEPTH


@pytest.fixture
def scene(monkeypatch):
    monkeypatch.setitem(SCENES, "short", replace(SCENES["demo"], duration=0.3))
    return SCENES["short"]


def test_a_scene_its_ptb_folder_and_its_bag_give_the_same_track(command, scene):
    assert command("convert short folder --format ptb").status == 0
    assert str(scene.first_box) in command("convert folder bag").out
    tracks = []
    for source in ("short", "folder", f"bag --box {scene.first_box}"):
        assert command(f"track {source} --csv out.csv --force").status == 0
        tracks.append([row.split(",")[2:] for row in Path("out.csv").read_text().splitlines()])
    assert len(tracks[0]) == len(scene) + 1
    assert tracks[0] == tracks[1] == tracks[2]
    assert Path("folder/labels.csv").read_text().splitlines()[-1] == f"8,{scene.label(8).box}"


@pytest.mark.parametrize("name", ["bag", "walk.mcap"])
def test_the_bag_has_the_node_s_topics_and_no_zero_stamp(command, scene, name):
    command("convert short", name)
    assert Path(name).is_file() == name.endswith(".mcap")
    bag = open_source(name)
    assert (bag.topic, bag.camera_info_topic) == (DEPTH, make.INFO)
    for converted, original in zip(bag, scene, strict=True):
        assert converted.stamp == pytest.approx(original.stamp + 1, abs=1e-9)
        assert converted.camera == original.camera
        assert np.array_equal(converted.depth, original.depth)


def test_unfilled_stamps_stay_unfilled(command):
    images = [make.raw(wall.image(), n) for n in range(3)]
    blank = replace(make.header(), stamp=replace(make.header().stamp, sec=0))
    make.write(Path("in"), [(DEPTH, replace(image, header=blank)) for image in images])
    command("convert in out")
    assert [frame.stamp for frame in open_source("out")] == [0, 0, 0]


def test_frames_that_are_left_out_fail_the_command_and_the_rest_are_kept(command):
    images = [make.compressed_depth(wall.image(), n) for n in range(3)]
    images[1] = replace(images[1], data=images[1].data[:50])
    run = command("convert", make.write(Path("in"), [("/d", m) for m in images], "ros1"), "out")
    assert run.status == 1 and "1 left out, starting with frame 1" in run.err
    assert "no calibration" in run.err
    assert [entry.frame_id for entry in open_source("out").entries()] == ["optical"] * 2
