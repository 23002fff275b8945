import struct
import tracemalloc
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from depth_tracker_ros import Camera, DepthFrame
from depth_tracker_ros.core.errors import FrameError
from depth_tracker_ros.messages import depth
from depth_tracker_ros.messages.header import seconds
from depth_tracker_ros.sources.bags.types import new_message
from support import recordings as make
from support import wall

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
levels = arrays(
    np.uint16,
    array_shapes(min_dims=2, max_dims=2, max_side=24),
    elements=st.just(0) | st.integers(0, 65535),
)
LOSSLESS = {
    "raw": make.raw,
    "compressedDepth": lambda image: make.compressed_depth(image, codec=""),
    "png": make.compressed_depth,
    "rvl": lambda image: make.compressed_depth(image, codec="rvl"),
    "plain png": lambda image: make.compressed("mono16; png compressed", make.encoded(image)),
    "plain tiff": lambda image: make.compressed("", make.encoded(image, ".tiff")),
}


def decode_frame(message):
    return DepthFrame(depth.decode_depth(message), seconds(message.header.stamp))


@pytest.mark.parametrize("encode", LOSSLESS.values(), ids=LOSSLESS)
@seeded
@given(image=levels)
def test_round_trip(encode, image):
    assert np.array_equal(depth.decode_depth(encode(image)), image)


@seeded
@given(levels, st.sampled_from(["16UC1", "mono16", "32FC1"]), st.integers(0, 9), st.booleans())
def test_raw_layouts_give_the_same_metres(image, encoding, padding, big_endian):
    frame = decode_frame(make.raw(image, 30, encoding, padding, big_endian))
    assert frame.stamp == 101
    assert np.allclose(frame.metres(), np.where(image < 65500, image / 1000, 0))


@pytest.mark.parametrize("codec", ["png", "rvl"])
def test_inverse_depth_is_undone(codec):
    a, b = 100 * 101, 1 - 100 * 101 / 10  # the transport's defaults: 100 m quantisation, 10 m range
    metres = np.linspace(0.4, 9, 48).reshape(6, 8)
    quantised = np.rint(a / metres + b).astype(np.uint16)
    quantised[0, 0] = metres[0, 0] = 0
    message = make.compressed_depth(quantised, 0, codec, "32FC1", a, b)
    assert np.allclose(decode_frame(message).metres(), metres, atol=0.005)


def test_rvl_worked_by_hand():
    # Two zeros, two readings, +5 (10 = nibbles A 1), -1 (1); then one zero and no readings.
    payload = bytes(12) + struct.pack("<III", 5, 1, 0x22A11100)
    message = make.compressed("16UC1; compressedDepth rvl", payload)
    assert depth.decode_depth(message).tolist() == [[0, 0, 5, 4, 0]]


@pytest.mark.parametrize("encode", LOSSLESS.values(), ids=LOSSLESS)
@seeded
@given(image=levels, data=st.data())
def test_a_mutated_payload_is_decoded_or_refused(encode, image, data):
    message = encode(image)
    payload = message.data.copy()
    edits = st.tuples(st.integers(0, len(payload) - 1), st.integers(0, 255))
    for position, value in data.draw(st.lists(edits, min_size=1, max_size=4)):
        payload[position] = value
    with suppress(FrameError):
        assert decode_frame(replace(message, data=payload)).metres().min() >= 0


@pytest.mark.parametrize("name", ["raw", "png", "rvl", "plain png"])
def test_every_cut_is_refused_quietly(name, capfd):
    message = LOSSLESS[name](np.random.default_rng(0).integers(0, 5000, (5, 7), np.uint16))
    for length in range(len(message.data)):
        with pytest.raises(FrameError, match=r"too short|cut off"):
            depth.decode_depth(replace(message, data=message.data[:length]))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (make.colour(), "'rgb8' is not depth"),
        (make.compressed("jpeg", make.encoded(np.zeros((8, 8), np.uint8), ".jpg")), "JPEG"),
        (make.compressed("png", make.encoded(np.zeros((8, 8), np.uint8))), "8-bit"),
        (make.compressed("tiff", make.encoded(np.zeros((8, 8, 3), np.uint16), ".tiff")), "colour"),
        (replace(make.raw(wall.image()), step=640), "too short"),
        (replace(make.raw(wall.image()), width=0), "empty"),
    ],
)
def test_what_is_not_depth_is_refused_by_name(message, cause):
    with pytest.raises(FrameError, match=cause):
        depth.decode_depth(message)


def oversized(side=9000):
    png = bytearray(make.encoded(np.zeros((1, 1), np.uint16)))
    struct.pack_into(">II", png, 16, side, side)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    values = {256: side, 257: side, 258: 16, 262: 1, 273: 8}  # size, bits, grey, pixels' offset
    tags = [struct.pack("<HHII", tag, 3, 1, value) for tag, value in values.items()]
    return [
        replace(make.raw(np.zeros((1, 1), np.uint16)), width=side, height=side, step=2 * side),
        make.compressed("png", png),
        make.compressed("tiff", b"II*\0" + struct.pack("<IH", 8, 5) + b"".join(tags) + bytes(4)),
        make.compressed(
            "16UC1; compressedDepth rvl", bytes(12) + struct.pack("<III", side, side, 0)
        ),
    ]


@pytest.mark.parametrize("message", oversized() + oversized(12_000) + oversized(30_000))
def test_a_huge_frame_is_refused_before_it_is_allocated(message):
    tracemalloc.start()
    with pytest.raises(FrameError, match="64 megapixels"):
        depth.decode_depth(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize("pixels", [wall.image()[:, ::2], wall.frame(0).metres()])
def test_our_images_decode_to_themselves(pixels):
    message = depth.image_message(new_message, make.header(), pixels)
    assert np.array_equal(depth.decode_depth(message), pixels)


@pytest.mark.parametrize("distortion", [(), (0.1, -0.2, 0.0, 0.0, 0.05)])
def test_camera_round_trip(distortion):
    camera = replace(wall.CAMERA, distortion=distortion)
    assert depth.decode_camera(make.info(camera)) == camera


def test_a_rectified_image_is_not_undistorted_again():
    lens = replace(wall.CAMERA, distortion=(0.1, -0.2, 0.0, 0.0, 0.05))
    rectified = replace(wall.CAMERA, fx=500.0)
    info = replace(make.info(lens), p=make.info(rectified).p)
    assert depth.decode_camera(info, "/kinect2/sd/image_depth") == lens
    assert depth.decode_camera(info, "/kinect2/sd/image_depth_rect/compressed") == rectified


def test_a_cropped_and_binned_camera_describes_the_published_image():
    info = make.info(Camera(640, 480, 500, 500, 320, 240))
    region = replace(info.roi, x_offset=120, y_offset=40, width=400, height=300)
    camera = depth.decode_camera(replace(info, binning_x=2, binning_y=2, roi=region))
    assert camera == Camera(200, 150, 250, 250, 100, 100)


@pytest.mark.parametrize(
    ("topic", "beside"),
    [
        ("/camera/depth/image_raw", "/camera/depth/camera_info"),
        ("/camera/depth/image_raw/compressedDepth", "/camera/depth/camera_info"),
        ("/kinect2/sd/image_depth/compressed", "/kinect2/sd/camera_info"),
        ("/depth", "/camera_info"),
        ("depth", "camera_info"),
    ],
)
def test_camera_info_is_beside_the_image(topic, beside):
    assert depth.camera_info_topic_for(topic) == beside
