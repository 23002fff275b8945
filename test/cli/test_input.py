"""Untidy stamps, two cameras and wrong units, which the command judges as the node does."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.messages.header import header_message
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.bags.types import new_message
from support import recordings as make
from support import wall
from support.recordings import DEPTH, INFO

TRACK = "track bag --box 280,180,80,120 --csv out.csv"
START, PERIOD = 10_000 * SECOND, SECOND // 30


def column(name, table="out.csv"):
    with Path(table).open(newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def image(number, stamp, frame_id="optical", box=None):
    message = make.raw(wall.image(box or wall.moved(number)))
    return replace(message, header=header_message(new_message, stamp, frame_id))


def record(images, camera=wall.CAMERA, times=None):
    times = times or [START + number * PERIOD for number in range(len(images))]
    timed = [(DEPTH, *pair) for pair in zip(images, times, strict=True)]
    return make.write(Path("bag"), [(INFO, make.info(camera)), *timed])


def test_a_driver_that_repeats_one_image_is_no_input(command):
    record([image(0, START), *[image(1, START + PERIOD)] * 12])
    run = command(f"{TRACK} --bag out --set input.timeout=0.25")
    assert column("state") == ["tracking"] * 9 + ["lost"] * 4
    assert "repeats one image" in column("reason")[-1] and "repeats one image" in run.err
    assert float(column("unseen")[-1]) > 0
    with Reader(Path("out")) as results:
        assert results.topics["/depth_tracker/status"].msgcount == 2


@pytest.fixture
def two_cameras(command):
    other = replace(wall.CAMERA, fx=300.0, fy=300.0)
    recorded = []
    for number in range(5):
        stamp = START + number * PERIOD
        recorded.append((INFO, make.info(wall.CAMERA, frame_id="front"), stamp))
        recorded.append((INFO, make.info(other, frame_id="rear"), stamp + 1))
        recorded.append((DEPTH, image(number, stamp, "front"), stamp + 2))
        recorded.append((DEPTH, image(number, stamp, "rear", wall.OTHER), stamp + 3))
    make.write(Path("bag"), recorded)


def test_of_two_cameras_on_a_topic_one_is_followed_and_the_other_named(command, two_cameras):
    run = command(TRACK)
    assert (column("frame"), set(column("state"))) == (list("02468"), {"tracking"})
    assert run.err.count("\n") == 1 and "a second camera, 'rear'" in run.err
    assert [frame.camera.fx for frame in open_source("bag")] == [wall.CAMERA.fx, 300] * 5
    assert "front, rear" in command("info bag").out


def test_two_cameras_are_not_joined_in_a_folder(command, two_cameras):
    run = command("convert bag out --format ptb")
    assert run.status == 1 and "(front, rear)" in run.err and not Path("out").exists()


@pytest.mark.parametrize("step", [0.8, 71 * 60])
@pytest.mark.parametrize("recorder_too", [False, True])
def test_the_track_goes_on_when_a_clock_is_set_back(command, step, recorder_too):
    stamps = [START + n * PERIOD - (n >= 6) * round(step * SECOND) for n in range(40)]
    record([*map(image, range(40), stamps)], times=recorder_too and stamps)
    run = command(f"{TRACK} --end 1.2")
    assert set(zip(column("state"), column("track_id"), strict=True)) == {("tracking", "1")}
    count = 38 if recorder_too else 37  # the step itself takes no time
    assert column("stamp") == [f"{stamp / SECOND:.6f}" for stamp in stamps[:count]]
    assert run.err == ""


def test_each_lap_of_a_recorded_loop_gives_the_same_boxes(command):
    record([image(3 * n, START + n * PERIOD) for n in range(8)] * 2)
    command(TRACK)
    assert column("x")[:8] == column("x")[8:]


@pytest.mark.parametrize("change", [{"fx": 277, "fy": 277, "cx": 160, "cy": 120}, {"fx": 1e300}])
def test_intrinsics_that_cannot_be_right_withhold_3d(command, change):
    record([image(n, START + n * PERIOD) for n in range(2)], replace(wall.CAMERA, **change))
    run = command(TRACK)
    assert all(column("x")) and column("pos_z") == column("world_z") == ["", ""]
    assert "camera_info" in run.err and "camera_info" in command("info bag").err


def tenths():
    return [make.raw(wall.image() * 10, number) for number in range(2)]


def float_millimetres():
    return [make.raw(wall.image() * 1000.0, number, "32FC1") for number in range(2)]


def test_a_unit_that_cannot_be_right_is_named(command):
    record(float_millimetres())
    for line in (TRACK, "info bag", "convert bag copy"):
        run = command(line)
        assert "input.depth_scale" in run.err and run.err.count("\n") == 1
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(("images", "scale"), [(tenths, 10_000), (float_millimetres, 1000)])
def test_the_unit_is_set_for_the_robot_or_for_the_recording(command, images, scale):
    record(images())
    for option, saved in ((f"--set input.depth_scale={scale}", scale), (f"--scale {scale}", 0)):
        run = command(f"{TRACK} {option} --force")
        assert (run.err, column("pos_z")) == ("", ["1.5000"] * 2)
        assert f"{scale} to a metre" in run.out
        assert load_settings("out.csv.settings.yaml").input.depth_scale == saved
    assert f"# unit: {scale} to a metre, by --scale" in Path("out.csv.settings.yaml").read_text()


def test_tenths_give_no_position_until_a_unit_is_stated(command):
    record(tenths())
    assert "input.depth_scale" in command(TRACK).err and column("pos_z") == ["", ""]
    for line in (f"{TRACK} --force", "info bag", "convert bag copy"):
        assert command(f"{line} --scale 1000").err == ""
    assert column("pos_z") == ["15.0000"] * 2


@pytest.mark.parametrize(("option", "z"), [("", ""), ("--scale 1000", "15.0000")])
def test_bench_believes_a_stated_unit_too(command, option, z):
    (record(tenths()) / "labels.csv").write_text(f"frame,x,y,w,h\n0,{wall.TARGET}\n1,{wall.TARGET}")
    assert command(f"bench bag --no-peers {option}").status == 0
    assert column("pos_z", "out/bench/runs/sparse/bag.csv") == [z] * 2


def test_bench_fails_on_a_recording_whose_every_frame_is_skipped(command):
    record([make.raw(wall.raw_disparity(), number) for number in range(2)])
    run = command("bench bag --no-peers --set target.nearest=true")
    assert run.status == 1 and "every frame was skipped: the image is raw" in run.err


def label_with_ids(folder):
    (folder / "labels.csv").write_text(f"frame,id,x,y,w,h\n0,a,{wall.TARGET}\n1,a,{wall.TARGET}")


@pytest.mark.parametrize(("option", "z"), [("", ""), ("--scale 1000", "15.0000")])
def test_bench_checks_the_unit_when_labels_have_ids(command, option, z):
    label_with_ids(record(tenths()))
    assert command(f"bench bag --no-peers {option}").status == 0
    table = "out/bench/runs/sparse/bag.csv"
    assert all(column("x", table)) and column("pos_z", table) == [z] * 2
    assert ("input.depth_scale" in column("reason", table)[0]) == (not z)


def test_bench_refuses_disparity_when_labels_have_ids(command):
    label_with_ids(record([make.raw(wall.raw_disparity(), number) for number in range(2)]))
    run = command("bench bag --no-peers")
    assert run.status == 1 and "every frame was skipped: the image is raw" in run.err
    assert command("bench bag --no-peers --force --set input.check_disparity=false").status == 0


@pytest.mark.parametrize("start", ["--box 280,180,80,120", "--nearest"])
def test_float_millimetres_in_a_folder_name_the_option(command, start):
    np.save("0.npy", wall.image().astype(np.float32))
    run = command(f"track . --rate 30 {start}")
    assert run.status == 1 and "--scale" in run.err


def test_images_in_a_subfolder_are_pointed_to(command):
    Path("walk/depth").mkdir(parents=True)
    np.save("walk/depth/0.npy", wall.image() / 1000)
    assert "give walk/depth" in command("info walk").err


def test_a_bag_with_no_detector_says_so(command):
    record(tenths())
    assert "or any other topic" in command("track bag --detections /boxes").err


def test_floats_in_a_wrong_unit_are_not_erased_by_a_conversion(command):
    run = command("convert", record(float_millimetres()), "out", "--format", "ptb")
    assert run.status == 1 and "--scale" in run.err and not Path("out").exists()


def test_a_converted_bag_is_in_the_usual_units(command):
    command("convert", record(tenths()), "out", "--scale", 10_000)
    assert next(iter(open_source("out"))).metres().max() == 3


@pytest.mark.parametrize("source", ["demo", Path(__file__).parents[1] / "stored/0.1/ptb"])
def test_every_source_takes_a_scale(source):
    plain, halved = (next(iter(open_source(source, scale=n))).metres() for n in (None, 2000))
    assert np.allclose(halved, plain / 2) and plain.any()


def test_infrared_is_depth_only_if_it_is_asked_for(command):
    make.write(Path("bag"), [("/camera/ir/image_raw", make.raw(wall.image(), 0, "mono16"))])
    assert "says infrared" in command(TRACK).err
    assert command(f"{TRACK} --topic /camera/ir/image_raw").status == 0


def test_a_folder_s_unit_order_and_rate_are_printed(command):
    for name in ("2.npy", "10.npy"):
        np.save(name, wall.image() / 1000)
    printed = " ".join(command("track . --box 280,180,80,120 --rate 15").out.split())
    assert "unit 1 to a metre" in printed and "2.npy, 10.npy rate 15.0 Hz" in printed


@pytest.mark.parametrize("missing", [0, 1, 2])
def test_any_listed_split_that_is_missing_fails_the_command(command, missing):
    bag = record([image(0, START)])
    names = [f"bag_{number}.db3" for number in range(3)]
    for name in names[:missing] + names[missing + 1 :]:
        (bag / name).write_bytes((bag / "bag.db3").read_bytes())
    (bag / "bag.db3").unlink()
    metadata = bag / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - bag.db3", "  - " + "\n  - ".join(names)))
    run = command(TRACK)
    assert run.status == 1 and f"{names[missing]} is missing" in run.err and len(column("x")) == 2
