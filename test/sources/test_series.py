"""A folder of images is read as one series of depth in the right order, or refused."""

from contextlib import suppress

import cv2
import numpy as np
import pytest
from PIL import Image

from depth_tracker_ros.core.errors import FrameError, SourceError
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.images import read_image

EPOCH = 1_700_000_000
TIMES = [divmod(EPOCH * 10**9 + 600_000_010 + n * 133_333_333, 10**9) for n in range(20)]


def save(path, value=1000, kind=np.uint16, shape=(6, 8)):
    path.parent.mkdir(exist_ok=True)
    pixels = np.full(shape, value, kind)
    if path.suffix == ".npy":
        np.save(path, pixels)
    else:
        Image.fromarray(pixels.squeeze()).save(path)


def fill(folder, names):
    for number, name in enumerate(names):
        save(folder / name, 1000 + number)


def numbers(path):
    return [int(frame.depth[0, 0]) - 1000 for frame in open_source(path, scale=1000, rate=30)]


ORDERS = {
    "padded nanoseconds": [f"{s}.{ns:09}.png" for s, ns in TIMES],
    "bare nanoseconds": [f"{s}.{ns}.png" for s, ns in TIMES],
    "bare nanoseconds from zero": [f"{s - EPOCH}.{ns}.png" for s, ns in TIMES],
    "an underscore": [f"depth_{s}_{ns}.png" for s, ns in TIMES],
    "whole nanoseconds": [f"{s * 10**9 + ns}.png" for s, ns in TIMES],
    "shortest decimals": [f"{n / 20:g}.png" for n in range(45)],
    "tenths": [f"t{n / 10}.png" for n in range(25)],
    "a count and a time": [f"d-{s}.{ns:09}-{n}.png" for n, (s, ns) in enumerate(TIMES)],
    "a count and whole seconds": [f"{s}_{n:04}.png" for n, (s, _) in enumerate(TIMES)],
    "a count after a point": [f"cam0.{n}.png" for n in range(12)],
    "a date": [f"2024-01-31_12-{9 + n // 2:02}-{n % 2 * 59:02}.{n}00.png" for n in range(4)],
    "a time of day": ["09-59-59-700.png", "09-59-59-900.png", "10-00-00-100.png"],
    "constant numbers": [f"d435_640x480_{n}.png" for n in range(8, 12)],
}


@pytest.mark.parametrize("names", ORDERS.values(), ids=ORDERS)
def test_names_give_the_order_of_time(tmp_path, names):
    fill(tmp_path, names)
    assert numbers(tmp_path) == list(range(len(names)))


@pytest.mark.parametrize(
    "form",
    [
        "cam{camera}_{n:04}.png",
        "{n:04}_cam{camera}.png",
        "{n}_{camera}.png",
        "{n:04}.{camera}.png",
        "cam{camera}.{n:04}.png",
        "84311207067{camera}_{n:04}.png",
        "17000000{n:02}_{camera}.png",
        "cam{camera}_17000000{n:02}.{camera}5.png",
        "take{camera}_{camera}{n:02}.png",
        "2024-01-31_1{camera}-00-00_{n:03}.png",
    ],
)
def test_two_series_are_never_joined(tmp_path, form):
    fill(tmp_path, [form.format(camera=camera, n=n) for camera in (0, 1) for n in range(12)])
    with pytest.raises(SourceError, match="mixes several series"):
        numbers(tmp_path)


def test_the_refusal_s_pattern_chooses_one_series(tmp_path):
    fill(tmp_path, [f"cam{camera}_{n:04}.png" for camera in (0, 1) for n in range(3)])
    with pytest.raises(SourceError, match=r"\(cam0_\*.png, cam1_\*.png\)") as refusal:
        numbers(tmp_path)
    assert numbers(str(refusal.value).split("'")[1]) == [0, 1, 2]
    assert numbers(tmp_path / "cam1_*") == [3, 4, 5]
    fill(tmp_path, ["1.png", "2.png"])
    assert numbers(tmp_path / "*.png") == [0, 1]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["5.33333333.png", "5.133333333.png"], "as a decimal, and after it as seconds and nano"),
        (["1.png", "01.png", "2.png"], "no one order"),
        (["1_500.png", "2_400.png", "3_600.png"], "no one order"),
        (["left.png", "right.png"], "several series"),
        (["ir_1.png", "ir_2.png"], "infrared"),
        (["1.Infrared.png"], "infrared"),
    ],
)
def test_a_doubt_is_refused_with_the_cause(tmp_path, names, cause):
    fill(tmp_path, names)
    with pytest.raises(SourceError, match=cause):
        numbers(tmp_path)


@pytest.mark.parametrize("name", ["{}.tiff", "depth_{}.tif", "{}.npy"])
def test_infrared_beside_float_depth_is_not_taken_for_it(tmp_path, name):
    for n in range(2):
        save(tmp_path / name.format(n), 1.5, np.float32)
        save(tmp_path / f"{n}.png", 300)
    with pytest.raises(SourceError, match="several series"):
        open_source(tmp_path, rate=30)
    assert [f.depth[0, 0] for f in open_source(tmp_path / name.format("*"), rate=30)] == [1.5] * 2


@pytest.mark.parametrize("other", ["z1.exr", "z1.tiff", "depth1.png"])
def test_nor_beside_depth_that_cannot_be_read(tmp_path, other):
    save(tmp_path / "a1.png")
    picture = cv2.imencode(".png", np.zeros((6, 8), np.uint8))[1].tobytes()
    (tmp_path / other).write_bytes(picture if "depth" in other else b"another format")
    with pytest.raises(SourceError, match="may be depth in a form that cannot be read"):
        numbers(tmp_path)
    assert numbers(tmp_path / "a*.png") == [0]


@pytest.mark.parametrize(
    ("name", "value", "kind", "scale"),
    [
        ("1.tiff", 1.5, "f4", None),
        ("1.tiff", 1500, "f4", 1000),
        ("1.tiff", 1500, "i4", 1000),
        ("1.tiff", 1500, ">u2", 1000),
        ("1.npy", 1.5, "f8", None),
        ("1.npy", 1.5, "f2", 1),
        ("1.npy", 15000, ">u2", 10000),
        ("1.npy", 1500, ">u2", 1000),
        ("1.npy", 1500, "i8", 1000),
    ],
)
def test_every_kind_of_pixel_gives_metres(tmp_path, name, value, kind, scale):
    save(tmp_path / name, value, kind, (6, 8, 1))
    (frame,) = open_source(tmp_path, scale=scale, rate=30)
    assert np.array_equal(frame.metres(), np.full((6, 8), 1.5))


def test_floats_in_a_tum_folder_are_metres(tmp_path):
    save(tmp_path / "a.npy", 1.5, "f4")
    (tmp_path / "depth.txt").write_text("1.5 a.npy")
    assert next(iter(open_source(tmp_path))).depth[0, 0] == 1.5


def test_a_file_that_is_not_one_depth_image_is_refused(tmp_path):
    save(tmp_path / "stack.npy", shape=(2, 6, 8))
    save(tmp_path / "text.npy", kind="U4")
    np.save(tmp_path / "objects.npy", np.full((2, 2), None))
    np.lib.format.open_memmap(tmp_path / "huge.npy", "w+", np.uint16, (9000, 9000))
    cv2.imwritemulti(str(tmp_path / "pages.tiff"), [np.ones((6, 8), np.uint16)] * 2)
    causes = {"stack": "shape", "text": "not one", "objects": "numbers", "huge": "64 mega"}
    for path in tmp_path.iterdir():
        with pytest.raises(FrameError, match=causes.get(path.stem, "several images")):
            read_image(path)


@pytest.mark.parametrize("name", ["a.npy", "a.tiff"])
def test_a_cut_off_file_never_gives_other_pixels(tmp_path, name):
    save(path := tmp_path / name, 1.5, "f4")
    data = path.read_bytes()
    for length in range(len(data), -1, -1):
        path.write_bytes(data[:length])
        with suppress(*[FrameError] * (length < len(data))):
            assert np.array_equal(read_image(path), np.full((6, 8), 1.5))
