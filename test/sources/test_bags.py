import shutil
import sqlite3
import struct
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from rosbags import rosbag1

from depth_tracker_ros.core.errors import FrameError, SourceError
from depth_tracker_ros.sources import DamageError, open_source
from depth_tracker_ros.sources.bags import rescue
from depth_tracker_ros.sources.bags.types import new_message
from support import recordings as make
from support import wall
from support.recordings import DEPTH, FORMS, INFO

CAMERA = replace(wall.CAMERA, width=320, height=240, cx=159.5, cy=119.5)
IMAGES = np.random.default_rng(0).integers(500, 4000, (24, 240, 320), np.uint16)  # 3.7 MB


def messages(numbers=range(len(IMAGES))):  # noqa: B008
    for number in numbers:
        yield DEPTH, make.raw(IMAGES[number], number)
        yield INFO, make.info(CAMERA, number)


def read(path):
    """The number of each frame that is given, all of which must be exact, and the damage."""
    numbers = []
    try:
        for frame in open_source(path):
            numbers.append(round((frame.stamp - 100) * 30))
            assert np.array_equal(frame.depth, IMAGES[numbers[-1]])
    except DamageError as error:
        return numbers, str(error)
    return numbers, None


WHOLE = (list(range(len(IMAGES))), None)


@pytest.mark.parametrize("form", FORMS)
def test_every_format_as_a_folder_a_bare_file_and_without_metadata(tmp_path, form):
    bag = make.write(tmp_path / "bag", messages(), form)
    source = open_source(bag)
    assert (len(source), source.topic, round(source.rate)) == (len(IMAGES), DEPTH, 30)
    assert next(iter(source)).calibration == CAMERA  # though it was recorded after the image
    assert read(bag) == read(make.storage_file(bag)) == WHOLE
    if bag.is_dir():
        (bag / "metadata.yaml").write_text("rosbag2_bagfile_information: [")
        assert read(bag) == WHOLE
        (bag / "metadata.yaml").unlink()
        assert read(bag) == WHOLE


@pytest.fixture(params=["sqlite3", "mcap file", "ros1"])
def splits(request, tmp_path):
    (tmp_path / "run").mkdir()
    for part in range(12):
        bag = make.write(
            tmp_path / f"run_{part}", messages([2 * part, 2 * part + 1]), request.param
        )
        shutil.move(make.storage_file(bag), tmp_path / "run")
    return tmp_path / "run"


def test_splits_are_read_in_order_and_a_missing_one_is_reported(splits):
    assert read(splits) == WHOLE
    next(splits.glob("run_3.*")).unlink()
    numbers, damage = read(splits)
    assert numbers == [number for number in WHOLE[0] if number not in (6, 7)]
    assert "run_3" in damage and "is missing after frame 5" in damage


def test_unrelated_recordings_are_not_joined(tmp_path):
    for name in ("monday", "tuesday"):
        make.write(tmp_path / name, messages([0]), "ros1")
    with pytest.raises(SourceError, match=r"several recordings \(monday.bag, tuesday.bag\)"):
        open_source(tmp_path)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.5, 0.83])
def test_a_cut_off_file_gives_its_whole_frames_and_says_where_they_end(tmp_path, form, share):
    file = make.storage_file(make.write(tmp_path / "bag", messages(), form))
    make.cut(file, share)
    numbers, damage = read(file)
    block = 6 if form.endswith("bz2") else 1  # frames that one compressed block can take with it
    assert numbers == list(range(len(numbers)))
    assert len(numbers) >= int(share * len(IMAGES)) - block
    assert f"is cut off after frame {numbers[-1]} " in damage


def test_a_database_cut_within_a_frame_s_last_page_gives_no_altered_frame(tmp_path):
    file = make.storage_file(make.write(tmp_path / "bag", messages()))
    data = file.read_bytes()
    file.write_bytes(data[: data.rindex(IMAGES[20].tobytes()[-64:])])
    assert read(file)[0] == list(range(20))


# Many frames to a page, where the schema is a large share of the file; one; and several pages each.
@pytest.mark.parametrize(("shape", "least"), [((2, 2), 300), ((40, 40), 490), ((50, 60), 490)])
def test_a_long_database_that_lost_its_upper_pages_gives_its_first_rows(tmp_path, shape, least):
    images = (np.full(shape, 1000 + number, np.uint16) for number in range(2000))
    recorded = ((DEPTH, make.raw(image, number)) for number, image in enumerate(images))
    file = make.storage_file(make.write(tmp_path / "bag", recorded))
    make.cut(file, 0.25)
    frames = []
    with pytest.raises(DamageError, match="cut off"):
        frames.extend(open_source(file))
    assert len(frames) >= least
    assert all((frame.depth == 1000 + number).all() for number, frame in enumerate(frames))


@pytest.mark.parametrize("form", ["mcap", "ros1"])
def test_a_lost_index_loses_nothing(tmp_path, form):
    file = make.storage_file(make.write(tmp_path / "bag", messages(), form))
    file.write_bytes(file.read_bytes()[:-50])
    assert read(file) == WHOLE


def test_a_cut_after_the_last_image_is_still_reported(tmp_path):
    bag = make.write(tmp_path / "bag", messages(), "mcap")
    data = make.storage_file(bag).read_bytes()
    make.storage_file(bag).write_bytes(data[: data.rindex(IMAGES[-1].tobytes()[-64:]) + 100])
    numbers, damage = read(bag)
    assert numbers == WHOLE[0] and "cut off after frame 23" in damage


def test_a_ros1_bag_whose_recorder_died_within_a_chunk(tmp_path):
    bag = make.write(tmp_path / "bag", messages(), "ros1")
    data = bytearray(bag.read_bytes())
    del data[data.index(IMAGES[23].tobytes()[:64]) :]
    # These are filled in only on closing the bag, and the chunk.
    index, size = data.index(b"index_pos=") + 10, data.rindex(b"\x09\0\0\0size=") + 9
    data[index : index + 8] = bytes(8)
    data[size : size + 8] = bytes(8)  # with the data's length, which follows
    active = tmp_path / "run.bag.active"
    active.write_bytes(data)
    numbers, damage = read(active)
    assert numbers == WHOLE[0][:23] and "cut off" in damage


def test_reading_goes_on_after_a_damaged_chunk(tmp_path):
    file = make.storage_file(make.write(tmp_path / "bag", messages(), "mcap storage"))
    data = file.read_bytes()
    start = data.index(b"\x28\xb5\x2f\xfd", len(data) // 5)
    file.write_bytes(data[:start] + b"junk" + data[start + 4 :])
    numbers, damage = read(file)
    assert numbers[0] == 0 and numbers[-1] == 23 and len(numbers) < 24
    assert "has a damaged chunk after frame" in damage
    assert f"only {len(numbers)} of 24 frames" in damage


def test_metadata_that_disagrees_on_qos_loses_nothing(tmp_path):
    bag = make.write(tmp_path / "bag", messages())
    with closing(sqlite3.connect(make.storage_file(bag))) as database, database:
        database.execute("UPDATE topics SET offered_qos_profiles = '- history: 3'")
    assert read(bag) == WHOLE


def test_fewer_frames_than_the_metadata_states_are_reported(tmp_path):
    bag = make.write(tmp_path / "bag", messages())
    with closing(sqlite3.connect(make.storage_file(bag))) as database, database:
        database.execute("DELETE FROM messages WHERE id > 20")
    assert "only 10 of 24 frames" in read(bag)[1]


def test_frames_in_the_log_of_a_crashed_recorder_are_read_and_the_files_untouched(tmp_path):
    bag = make.write(tmp_path / "bag", messages())
    (bag / "metadata.yaml").unlink()
    with closing(sqlite3.connect(make.storage_file(bag), isolation_level=None)) as database:
        late = database.execute("SELECT * FROM messages WHERE id > 20").fetchall()
        database.execute("DELETE FROM messages WHERE id > 20")
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("PRAGMA wal_autocheckpoint=0")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        crashed = shutil.copytree(bag, tmp_path / "what? #1 100%")
    before = {path: path.read_bytes() for path in crashed.iterdir()}
    assert read(crashed) == WHOLE
    assert {path: path.read_bytes() for path in crashed.iterdir()} == before


@pytest.mark.parametrize("form", FORMS)
def test_a_mutated_file_is_read_or_refused(tmp_path, form):
    small = [(DEPTH, make.raw(image[:6, :8], number)) for number, image in enumerate(IMAGES[:4])]
    file = make.storage_file(
        make.write(tmp_path / "bag", [(INFO, make.info(CAMERA)), *small], form)
    )
    whole = np.frombuffer(file.read_bytes(), np.uint8)
    meaningful = np.flatnonzero((whole != 0) & (whole != ord(" ")))
    random, counts = np.random.default_rng(1), set()
    for _ in range(60):
        data = whole.copy()
        data[random.choice(meaningful, 3)] = random.integers(0, 256, 3)
        file.write_bytes(data[: random.choice([len(data), random.integers(len(data))])].tobytes())
        count = 0
        with suppress(SourceError):
            for entry in open_source(file).entries():
                with suppress(FrameError):
                    count += entry.read().width > 0
        counts.add(count)
    assert 0 in counts and max(counts) <= 4


def test_depth_is_found_among_colour_and_its_calibration_among_others(tmp_path):
    other = replace(CAMERA, fx=1.0)
    recorded = [
        ("/color/image", make.colour()),
        ("/color/camera_info", make.info(other, frame_id="color")),
        ("/calibration", make.info(CAMERA)),
        ("/depth/image/compressedDepth", make.compressed_depth(IMAGES[0])),
    ]
    (frame,) = open_source(make.write(tmp_path / "one", recorded))
    assert frame.calibration == CAMERA

    bag = make.write(tmp_path / "two", [*recorded, ("/another", make.info(other))])
    assert next(iter(open_source(bag))).camera is None
    assert "--camera-info: /another, /calibration" in open_source(bag).notes[0]
    assert next(iter(open_source(bag, camera_info_topic="/another"))).camera == other
    assert next(iter(open_source(bag, intrinsics=(300, 300, 160, 120)))).calibration.fx == 300
    with pytest.raises(SourceError, match="no CameraInfo on /typo"):
        open_source(bag, camera_info_topic="/typo")


def test_a_calibration_that_changes_is_followed(tmp_path):
    zoomed = replace(CAMERA, fx=900.0)
    recorded = [*messages([0]), (INFO, make.info(zoomed, 1)), *messages([1])]
    assert [frame.camera for frame in open_source(make.write(tmp_path / "b", recorded))] == [
        CAMERA,
        zoomed,
    ]


def test_a_topic_is_chosen_with_or_without_its_slash(tmp_path):
    bag = make.write(tmp_path / "bag", [("/a", make.raw(IMAGES[0])), ("/b", make.raw(IMAGES[1]))])
    for name in ("/b", "b"):
        assert np.array_equal(next(iter(open_source(bag, name))).depth, IMAGES[1])


def test_the_real_raw_and_compressed_bags_hold_the_same_pixels(real_data):
    (raw,) = open_source(real_data / "bags/ctu_raw.bag")
    (compressed,) = open_source(real_data / "bags/ctu_compressedDepth.bag")
    assert raw.depth.shape == (240, 424) and raw.depth.any()
    assert np.array_equal(raw.depth, compressed.depth)


@pytest.mark.parametrize("form", ["mcap", "sqlite3"])
def test_bags_that_rosbag2_recorded(real_data, form):
    frames = list(open_source(real_data / f"bags/five_{form}"))
    assert len(frames) == 5 and all(frame.has_readings for frame in frames)


@pytest.mark.parametrize("form", FORMS)
def test_a_healthy_bag_needs_no_rescue(tmp_path, monkeypatch, form):
    for module in (rescue.mcap, rescue.ros1, rescue.sqlite):
        monkeypatch.delattr(module, "scan")
    assert read(make.write(tmp_path / "bag", messages(), form)) == WHOLE


@pytest.mark.parametrize("form", ["sqlite3", "mcap", "mcap storage", "ros1"])
def test_images_keep_their_order_when_the_recorder_s_clock_is_set_back(tmp_path, form):
    order = [*range(10, 14), *range(8, 12)]
    assert read(make.write(tmp_path / "bag", messages(order), form)) == (order, None)


@pytest.mark.parametrize(
    "name",
    [
        "rosbag2_2026_01_31-12_00_00_{n}.mcap",
        "{n}_run_2_2026_10_25-02_{minute:02}_00.mcap",  # local time, which may go back
        "{n}_rosbag2_2026_10_25-02_{minute:02}_00.db3.zstd",
        "run_2026-10-25-02-{minute:02}-00_{n}.bag",
    ],
)
def test_splits_under_every_naming_scheme(tmp_path, name):
    form = {"mcap": "mcap", "zstd": "sqlite3 file", "bag": "ros1"}[name.rpartition(".")[2]]
    (folder := tmp_path / "run").mkdir()
    files = [folder / name.format(n=n, minute=(50 + n) % 60) for n in range(12)]
    for n, file in enumerate(files):
        bag = make.write(tmp_path / f"part{n}", messages([2 * n, 2 * n + 1]), form)
        make.storage_file(bag).rename(file)
    assert read(folder) == WHOLE
    files[3].unlink()
    assert "is missing after frame 5" in read(folder)[1]
    shutil.copy(files[0], folder / files[0].name.replace("2026", "2027"))
    with pytest.raises(SourceError, match="several recordings"):
        open_source(folder)


def test_the_libraries_alone_lose_whole_frames_of_a_cut_off_file(tmp_path):
    """Why `rescue` opens MCAP's chunks, ROS 1's records and SQLite's pages itself."""
    files = {
        form: make.storage_file(make.write(tmp_path / form, messages(), form))
        for form in ("mcap", "ros1")
    }
    small = ((DEPTH, make.raw(IMAGES[0, :40, :40], number)) for number in range(2000))
    files["sqlite3"] = make.storage_file(make.write(tmp_path / "long", small))
    for form, file in files.items():
        make.cut(file, 0.25 if form == "sqlite3" else 0.5)

    found = []
    with files["mcap"].open("rb") as file, suppress(McapError):
        found.extend(NonSeekingReader(file).iter_messages([DEPTH], log_time_order=False))
    assert 0 < len(found) < len(read(files["mcap"])[0])
    with pytest.raises(rosbag1.ReaderError):
        rosbag1.Reader(files["ros1"]).open()
    with closing(sqlite3.connect(f"{files['sqlite3'].as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")
        with pytest.raises(sqlite3.DatabaseError, match="malformed"):
            database.execute("SELECT data FROM messages").fetchone()


def realsense(path, units, tail=b""):
    """As the SDK's recorder lays it out: a unit for each frame, and colour of the same size."""
    sensor = "/device_0/sensor_0"
    recorded = [
        (f"{sensor}/Depth_0/info/camera_info", make.info(CAMERA)),
        ("/device_0/sensor_1/Color_0/info/camera_info", make.info(replace(CAMERA, fx=1.0))),
    ]
    for number, unit in enumerate(units):
        option = new_message("std_msgs/msg/Float32", data=unit)
        image = make.raw(np.full((240, 320), round(1.5 / unit), np.uint16), number, "mono16")
        recorded.append((f"{sensor}/option/Depth Units/value", option, 10**9 * number + 1))
        recorded.append((f"{sensor}/Depth_0/image/data", image, 10**9 * number + 2))
    return make.write(path, recorded, "ros1", image_tail=tail)


@pytest.mark.parametrize("tail", [b"", struct.pack("<f", 1e-4)], ids=["older SDK", "newer SDK"])
def test_a_realsense_bag_states_its_unit(tmp_path, tail):
    source = open_source(realsense(tmp_path / "bag", [1e-4, 1e-3, 2.5e-4], tail))
    assert [(f.metres()[0, 0], f.calibration) for f in source] == [(1.5, CAMERA)] * 3
    assert source.unit == "10000 to a metre, by the recording"


def test_a_stated_unit_yields_to_the_scale_but_not_to_the_setting(tmp_path):
    bag = realsense(tmp_path / "bag", [1e-4])
    assert next(iter(open_source(bag, scale=5000))).metres()[0, 0] == 3
    source = open_source(bag, depth_scale=5000)
    assert next(iter(source)).metres()[0, 0] == 1.5 and "input.depth_scale" in source.notes[0]
