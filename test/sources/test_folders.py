import json

import numpy as np
import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.core.errors import FrameError, SourceError
from depth_tracker_ros.sources import DamageError, open_source
from depth_tracker_ros.sources.ptb import write_labels, write_ptb
from support import wall
from support.recordings import encoded


def save(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encoded(np.full((6, 8), value, np.uint16)))


def depths(source):
    return [round(float(frame.metres()[0, 0]), 4) for frame in source]


@pytest.mark.parametrize(
    "names", [("f1.png", "f2.PNG", "f10.png"), ("7.05.png", "7.125.png", "7.2.png")]
)
def test_images_come_in_natural_order_with_the_stated_scale_and_rate(tmp_path, names):
    for number, name in enumerate(names, 1):
        save(tmp_path / name, 2500 * number)
    (tmp_path / f"._{names[0]}").write_text("left by macOS")
    source = open_source(tmp_path, scale=5000, rate=4, intrinsics=(9, 9, 4, 3))
    assert depths(source) == [0.5, 1, 1.5]
    assert [frame.stamp for frame in source] == [0, 0.25, 0.5]
    assert next(iter(source)).calibration.fx == 9


def test_the_scale_and_rate_are_never_guessed(tmp_path):
    save(tmp_path / "1.png", 1000)
    with pytest.raises(SourceError, match="--scale 1000 --rate 30"):
        open_source(tmp_path)


def test_colour_images_among_the_depth_are_left_out_and_two_depth_series_refused(tmp_path):
    for number in (1, 2):
        save(tmp_path / f"{number}.depth.png", 1000 * number)
        (tmp_path / f"{number}.color.png").write_bytes(encoded(np.zeros((6, 8, 3), np.uint8)))
    assert depths(open_source(tmp_path, scale=1000, rate=30)) == [1, 2]
    save(tmp_path / "1.ir.png", 5)
    with pytest.raises(SourceError, match="mixes several series"):
        open_source(tmp_path, scale=1000, rate=30)


@pytest.mark.parametrize(
    "listing",
    [
        "# depth maps\n1305031102.160407 depth/a.png\n1305031102.2 depth/b.png\n",
        "\ufeff1305031102.160407\tdepth\\a.png \r\n\r\n1305031102.2,depth\\b.png",
    ],
)
def test_tum_layout(tmp_path, listing):
    save(tmp_path / "depth/a.png", 5000)
    save(tmp_path / "depth/b.png", 7500)
    (tmp_path / "depth.txt").write_text(listing, "utf-8")
    source = open_source(tmp_path)
    assert depths(source) == [1, 1.5]
    assert next(source.entries()).stamp == 1305031102_160407000


def test_a_bad_tum_line_is_named(tmp_path):
    (tmp_path / "depth.txt").write_text("1.0 a.png\n1,5 b.png\n")
    with pytest.raises(SourceError, match="line 2"):
        open_source(tmp_path)


@pytest.fixture
def ptb(tmp_path):
    write_ptb(tmp_path / "ptb", [wall.frame(n, wall.image(wall=9000 + n)) for n in range(3)])
    write_labels(tmp_path / "ptb", [wall.TARGET, None, wall.TARGET])
    return tmp_path / "ptb"


def test_ptb_round_trip(ptb):
    source = open_source(ptb)
    assert depths(source) == [9, 9.001, 9.002]
    assert (source.first_box, next(iter(source)).camera) == (wall.TARGET, wall.CAMERA)
    assert [entry.stamp for entry in source.recording_for_ros()] == [10**9, 1033333000, 1066667000]
    assert (ptb / "labels.csv").read_text().splitlines()[1:3] == ["0,280,180,80,120", "1,,,,"]


def test_ptb_follows_its_list_not_its_folder(ptb):
    (ptb / "frames.json").write_text(json.dumps({"depthTimestamp": [0, 0], "depthFrameID": [1, 1]}))
    assert depths(open_source(ptb)) == [9, 9]


def test_ptb_s_rotated_images_are_not_read_as_plain_ones(ptb):
    with pytest.raises(SourceError, match="bit-rotated"):
        open_source(ptb / "depth", scale=1000, rate=30)


def test_a_missing_image_keeps_its_place_and_is_reported(ptb):
    (ptb / "depth/d-33333-2.png").unlink()
    entries = open_source(ptb).entries()
    _, missing, last = next(entries), next(entries), next(entries)
    assert last.read().depth[0, 0] == 9002
    with pytest.raises(FrameError, match="d-33333-2"):
        missing.read()
    with pytest.raises(DamageError, match="lacks 1 of its 3 images, the first at frame 1"):
        next(entries)


def test_a_bad_first_box_is_only_a_note(ptb):
    (ptb / "init.txt").write_text("1,2,3")
    source = open_source(ptb)
    assert source.first_box is None and "init.txt" in source.notes[0]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"depthTimestamp": [1], "depthFrameID": []}'])
def test_a_bad_ptb_list_is_named(ptb, text):
    (ptb / "frames.json").write_text(text)
    with pytest.raises(SourceError, match="is not a PTB frame list"):
        open_source(ptb)


def test_a_real_ptb_sequence(real_data):
    source = open_source(real_data / "ptb/bear_front")
    assert (len(source), source.first_box) == (295, Box(186, 176, 104, 144))
    assert 0.55 < np.median(next(iter(source)).sample(source.first_box, 9, 9)) < 0.75


@pytest.mark.parametrize(
    ("name", "limit"), [("frames.json", "50 MB"), ("groundtruth.txt", "200 MB")]
)
def test_a_list_past_its_limit_is_refused(ptb, name, limit):
    with (ptb / name).open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(SourceError, match=f"over {limit}"):
        open_source(ptb)
