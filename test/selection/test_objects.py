import math

import numpy as np
import pytest

from depth_tracker_ros import Box, DepthFrame, Settings
from depth_tracker_ros.core.errors import TargetError
from depth_tracker_ros.core.settings.target import TargetSettings
from depth_tracker_ros.selection import Finder, object_at
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.scenes import SCENES, Odometry, Scene, Shot, Viewpoint, person, rooms
from support import wall

BOTH = wall.frame(0, wall.image(wall.TARGET, (wall.OTHER, 2000)))


def nearest_object(frame, target):
    return next(iter(Finder(Settings(target=target)).look(frame)), None)


def room(pitch):
    """A noisy floor 1 m below a camera that looks down by `pitch`, and a wall 5 m ahead."""
    down = (np.arange(480)[:, None] - 239.5) / 525 + np.zeros(640)
    floor = 1 / np.maximum(down * np.cos(pitch) + np.sin(pitch), 1e-6)
    depth = np.minimum(floor, 5 / np.maximum(np.cos(pitch) - down * np.sin(pitch), 1e-6))
    return depth + np.random.default_rng(0).normal(size=depth.shape) * 0.0015 * depth**2


def first_frame(real_data, name):
    source = open_source(str(real_data / "ptb" / name))
    return next(iter(source)), source.first_box


def test_a_point_grows_the_object_under_it():
    assert object_at(BOTH, 285, 295).iou(wall.TARGET) > 0.9
    assert object_at(BOTH, 100, 120).iou(wall.OTHER) > 0.9


@pytest.mark.parametrize(
    ("point", "reason"),
    [
        ((500, 400), "wall"),
        ((640, 10), "outside"),
        ((np.nan, 10), "outside"),
        ((120, 135), "no depth"),
    ],
)
def test_a_point_on_no_object_is_refused(point, reason):
    with pytest.raises(TargetError, match=reason):
        object_at(wall.frame(0, wall.image(wall.TARGET, (wall.OTHER, 0))), *point)


def test_a_held_object_is_parted_from_its_holder():
    arm, holder = Box(360, 250, 100, 24), Box(460, 100, 130, 380)
    frame = wall.frame(0, wall.image(wall.TARGET, (arm, 1500), (holder, 1500)))
    assert object_at(frame, *wall.TARGET.centre).iou(wall.TARGET) > 0.8


def test_the_region_band_and_size_decide_what_is_nearest():
    assert nearest_object(BOTH, TargetSettings()).iou(wall.TARGET) > 0.9
    for limits in ({"band": (1.8, 6)}, {"region": (0, 0, 0.4, 1)}, {"size": (0.4, 2)}):
        assert nearest_object(BOTH, TargetSettings(**limits)).iou(wall.OTHER) > 0.9
    assert nearest_object(BOTH, TargetSettings(band=(2.5, 6))) is None


@pytest.mark.parametrize("pitch", [0, 0.3, 0.8])
def test_an_object_is_parted_from_the_floor_that_it_stands_on(pitch):
    depth = room(pitch)
    assert nearest_object(DepthFrame(depth, 0), TargetSettings()) is None
    with pytest.raises(TargetError, match="floor"):
        object_at(DepthFrame(depth, 0), 320, 440)

    depth[220:420, 280:360] = np.median(depth[420])
    frame, standing = DepthFrame(depth, 0), Box(280, 220, 80, 200)
    assert nearest_object(frame, TargetSettings()).iou(standing) > 0.85
    assert object_at(frame, 320, 300).iou(standing) > 0.85


@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (700, 2), (48, 64), (480, 640)])
def test_noise_and_blank_or_odd_images_hold_no_object(shape):
    for depth in (np.zeros(shape), np.ones(shape), np.random.default_rng(0).uniform(0, 9, shape)):
        assert nearest_object(DepthFrame(depth, 0), TargetSettings()) is None


@pytest.mark.parametrize("name", ["demo", "crossing"])
def test_a_person_is_found_and_a_nearer_pillar_is_not(name):
    scene = SCENES[name]
    assert nearest_object(scene.frame(0), TargetSettings()).iou(scene.first_box) > 0.7


def test_a_person_whose_head_is_above_the_image_is_found():
    scene = SCENES["crossing"]
    x, y, w, h = scene.first_box
    cut = round(y + h / 4)
    frame = DepthFrame(scene.frame(0).depth[cut:], 0)
    assert nearest_object(frame, TargetSettings()).iou(Box(x, 0, w, y + h - cut)) > 0.6


@pytest.mark.parametrize("roll", [math.pi / 2, math.pi, -math.pi / 2])
def test_gravity_says_where_the_floor_and_the_top_are(roll):
    someone = {"target": person((0, 1.0, 3.0))}
    shot = Shot(someone, rooms.room(3, 6), Viewpoint(roll=roll))
    scene = Scene(lambda time, seed: shot, duration=0.1, odometry=Odometry())
    frame, truth = scene.frame(0), scene.first_box
    assert nearest_object(frame, TargetSettings()).iou(truth) > 0.7
    assert object_at(frame, *truth.centre).iou(truth) > 0.7

    someone["head"] = someone["target"][:1]
    assert object_at(frame, *truth.centre, top=0.23).iou(scene.label(0, "head").box) > 0.6


def test_what_a_track_is_on_is_left_out():
    assert len(Finder(Settings()).look(BOTH)) == 2
    (other,) = Finder(Settings()).look(BOTH, [wall.TARGET])
    assert other.iou(wall.OTHER) > 0.9


@pytest.mark.parametrize(
    "name",
    [
        "basketball1",
        "bear_front",
        "cup_book",
        "new_ex_no_occ",
        "toy_no",
        "walking_no_occ",
        "zballpat_no1",
    ],
)
def test_a_click_outlines_real_targets(real_data, name):
    frame, box = first_frame(real_data, name)
    assert object_at(frame, *box.centre).iou(box) > 0.6


@pytest.mark.parametrize("name", ["basketball1", "bear_front", "new_ex_no_occ", "zballpat_no1"])
def test_real_floors_and_walls_are_never_the_nearest_object(real_data, name):
    frame, box = first_frame(real_data, name)
    assert nearest_object(frame, TargetSettings()).iou(box) > 0.6


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("bear_front", (100, 100)),
        ("cup_book", (450, 150)),
        ("toy_no", (300, 440)),
        ("walking_no_occ", (320, 150)),
        ("walking_no_occ", (320, 420)),
        ("zballpat_no1", (500, 120)),
    ],
)
def test_a_click_on_a_real_wall_or_floor_is_refused(real_data, name, point):
    with pytest.raises(TargetError, match="wall"):
        object_at(first_frame(real_data, name)[0], *point)
