"""image_transport's `zstd`, and the layouts of the RealSense recorder's `.db3`."""

import struct

import numpy as np
import pytest

from depth_tracker_ros import Box, Camera, Tracker
from depth_tracker_ros.core.errors import FrameError
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.messages.depth import decode_depth
from depth_tracker_ros.messages.transforms import tf_message
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.bags.types import new_message
from support import recordings as make
from support import wall

STREAM = "/device_0/sensor_1/Depth_0"
LENS = "width=640;height=480;fx=525;ppx=319.5;fy=525;ppy=239.5;model=Brown Conrady;coeffs=0,0,0,0,0"


@pytest.mark.parametrize("layout", [{}, {"encoding": "32FC1"}, {"padding": 3, "big_endian": True}])
def test_zstd_gives_the_raw_image(layout):
    raw = make.raw(wall.image(), **layout)
    assert np.array_equal(decode_depth(make.zstd(raw)), decode_depth(raw))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:10], "cut off"),
        (lambda data: data[:-5], "cut off"),
        (lambda data: data[:-8] + bytes(8), "damaged"),
        (lambda data: struct.pack("<I", 2) + data[4:], "damaged"),  # more than it says it holds
        (lambda data: struct.pack("<I", 10**6) + data[4:], "over the limit"),
        (lambda data: data.replace(b"16UC1", b"bgra8"), "'bgra8' is not depth"),
    ],
)
def test_a_bad_zstd_image_is_refused_with_the_cause(spoil, cause):
    payload = bytes(make.zstd(make.raw(wall.image())).data)
    with pytest.raises(FrameError, match=cause):
        decode_depth(make.compressed("zstd", spoil(payload)))


def text(data):
    return new_message("std_msgs/msg/String", data=data)


def recorded(path, opening, after_each=(), form="sqlite3"):
    messages = [(topic, message, 0) for topic, message in opening]
    for index in range(3):
        time = 1000 + index * 33_000_000
        messages.append(
            (f"{STREAM}/image/data", make.raw(wall.image() * 10, index, "mono16"), time)
        )
        messages += [(topic, message, time) for topic, message in after_each]
    return open_source(make.storage_file(make.write(path / "bag", messages, form)))


OPTION = "/device_0/sensor_1/option/Depth_Units/value"
AS_TEXT = f"{STREAM}/camera_info", text(LENS)
COLOUR = "/device_0/sensor_0/Color_0/camera_info", text(LENS.replace("525", "600"))
METADATA = f"{STREAM}/image/metadata", text("Frame number=7;depth_units=0.000100;Actual Fps=30;")
RIG = Transform("ref_1", "optical", 0, (0, 0, 0), (0, 0, 0, 1), True)


@pytest.mark.parametrize("form", ["sqlite3", "sqlite3 message"])
@pytest.mark.parametrize(
    ("opening", "after_each"),
    [
        ([COLOUR, AS_TEXT, (OPTION, text("0.000100"))], []),
        ([AS_TEXT, (OPTION, text("0,000100"))], []),
        ([AS_TEXT], [METADATA]),
        (
            [AS_TEXT, (OPTION, text("0.000100")), ("/tf_static", tf_message(new_message, [RIG]))],
            [METADATA, (f"{STREAM}/image/camera_info", make.info(wall.CAMERA))],
        ),
    ],
    ids=["2.58", "a decimal comma", "no option", "2.59"],
)
def test_a_realsense_db3_has_its_unit_and_calibration(tmp_path, opening, after_each, form):
    frames = list(recorded(tmp_path, opening, after_each, form))
    assert [(f.metres()[0, 0], f.calibration, f.up) for f in frames] == [(3, wall.CAMERA, None)] * 3


def test_so_has_one_whose_images_are_compressed(tmp_path):
    image = f"{STREAM}/image/data/compressedDepth", make.compressed_depth(wall.image() * 10), 1
    opening = [(*AS_TEXT, 0), (OPTION, text("0.000100"), 0)]
    (frame,) = open_source(make.write(tmp_path / "bag", [*opening, image]))
    assert (frame.metres()[0, 0], frame.calibration) == (3, wall.CAMERA)


def test_a_fisheyes_text_is_read_and_damaged_text_is_not(tmp_path):
    fisheye = LENS.replace("Brown Conrady;coeffs=0", "Kannala Brandt4;coeffs=0.1")
    expected = Camera(640, 480, 525, 525, 319.5, 239.5, (0.1, 0, 0, 0), "equidistant")
    for name, lens, camera in ("a", fisheye, expected), ("b", LENS[:30], None):
        (tmp_path / name).mkdir()
        source = recorded(tmp_path / name, [(AS_TEXT[0], text(lens)), (OPTION, text("?"))])
        assert next(iter(source)).camera == camera and "convention" in source.unit


@pytest.mark.parametrize("name", ["realsense_viewer.db3", "zstd_topic.db3"])
def test_the_plate_in_each_sample_is_at_its_distance(real_data, name):
    frame = next(iter(open_source(real_data / "bags" / name)))
    assert Tracker().start(frame, Box(70, 45, 20, 30)).position[2] == pytest.approx(1.5)
