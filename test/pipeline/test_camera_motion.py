"""Jumps, gaps and outages of the camera's poses, and a scene that travels with the camera."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from depth_tracker_ros import Box, DepthFrame, Settings, Tracker
from depth_tracker_ros.core.settings.files import read_parameters
from depth_tracker_ros.core.settings.presets import preset_file
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES, Block, Scene, Shot, Viewpoint, room
from depth_tracker_ros.tracking.alignment import rigid
from depth_tracker_ros.tracking.odometry import LEVEL, Odometry
from support import wall

RATE = 10
POST = Block((0, 0.25, 4.15), (0.5, 1.5, 0.3))
SCENERY = (*room(3, 6), Block((-2, 0.4, 5), (0.8, 1.2, 0.8)), Block((2.2, 0, 4.5), (0.6, 2, 0.6)))


@cache
def seen_from(x, is_hidden=False):
    """The frame, with its true pose, of a camera `x` metres along its way to the post."""
    shot = Shot({"target": [POST]}, SCENERY, Viewpoint((0, 0, x)))
    scene = Scene(lambda *_: shot, 1, width=320, height=240, noisy=False)
    frame = scene.frame(0)
    if is_hidden:  # by glare, which leaves nothing to mistake for it
        frame.depth[:, 120:200] = 0
    return replace(frame, pose=shot.viewpoint.pose), scene.first_box


def reset(x=0.0, y=0.0, yaw=0.0):
    return rigid(np.array([0, 0, yaw], float), np.array([x, y, 0.0]))


class Drive:
    def __init__(self, speed=0.0, rate=RATE):
        self.speed, self.rate, self.odom = speed, rate, np.eye(4)
        self.x, self.time = 0.0, 100.0
        self.tracker = Tracker()
        frame, box = seen_from(0.0)
        self.result = self.tracker.start(replace(frame, stamp=self.time), box)
        self.post = np.array([*self.result.estimate.position, 1])

    def go(self, seconds=None, *, hidden=False, posed=True, filmed=True):
        """The greatest error in `odom`. The bounds must hold the post in every frame."""
        errors = [0.0]
        for _ in range(round(seconds * self.rate) if seconds else 1):
            self.time += 1 / self.rate
            self.x = round(self.x + self.speed / self.rate, 6)
            if not filmed:
                continue
            frame, _ = seen_from(self.x, hidden)
            pose = self.odom @ frame.pose if posed else None
            self.result = self.tracker.update(replace(frame, stamp=self.time, pose=pose, up=None))
            estimate = self.result.estimate
            post = ((self.odom if posed else np.linalg.inv(frame.pose)) @ self.post)[:3]
            assert estimate.in_world == posed
            assert (estimate.lower <= post).all() and (post <= estimate.upper).all()
            errors.append(math.dist(estimate.position, post) * posed)
        return max(errors)

    @property
    def is_on_post(self):
        return bool(self.result.box) and self.result.box.iou(seen_from(self.x)[1]) > 0.5


@pytest.mark.parametrize("speed", [0, -0.6])
@pytest.mark.parametrize("jump", [reset(20), reset(0, -1), reset(-3, 2, 2), reset(yaw=1)])
@pytest.mark.parametrize("before", ["nothing", "an outage", "a gap"])
def test_a_jump_is_one_jump_whenever_it_comes(before, jump, speed):
    drive = Drive(speed, rate=30)
    if before != "nothing":
        drive.go(0.3)
    if before == "an outage":
        drive.go(0.5, posed=False)
        drive.go()
    if before == "a gap":
        drive.go(0.3, filmed=False)
    drive.odom = jump
    assert drive.go(0.4) < 0.15
    assert drive.is_on_post and drive.tracker.pose_jumps == 1
    assert math.hypot(*drive.result.estimate.velocity) < 0.2


def test_the_depth_shows_a_jump_that_a_vehicle_could_have_made_in_the_time():
    drive = Drive()
    drive.go(0.5)
    drive.go(2, filmed=False)
    drive.odom = reset(-3)
    assert drive.go(0.3) < 0.1 and drive.tracker.pose_jumps == 1


def test_a_jump_that_is_spread_over_three_frames_is_no_speed():
    drive = Drive(rate=30)
    for share in 1, 2, 3:
        drive.odom = reset(share)
        assert drive.go() < 0.1
    assert drive.go(0.3) < 0.1 and drive.tracker.pose_jumps == 1


@pytest.mark.parametrize(("before", "during"), [(-1, -1), (-5, -5), (0, -2), (-1, 0.5)])
def test_a_hidden_post_stays_put_through_an_outage(before, during):
    drive = Drive(before)
    drive.go(0.6)
    drive.speed = during
    drive.go(2, hidden=True, posed=False)
    assert drive.go(0.3, hidden=True) < 0.2
    assert drive.tracker.pose_jumps == 0


def test_a_cover_over_the_lens_does_not_say_that_the_vehicle_stands():
    first, box = seen_from(0.0)
    odometry, cover = Odometry(first), np.full((240, 320), 600, np.uint16)
    for index in range(1, 40):
        pose = None if 10 < index < 30 else reset(-0.1 * max(index - 10, 0)) @ LEVEL
        frame = DepthFrame(cover, index / RATE, first.camera, pose)
        odometry.advance(frame, 1 / RATE, [box] if index == 1 else [])
    assert odometry.pose == pytest.approx(pose) and not odometry.jumps


STRETCHES = st.tuples(
    st.sampled_from(["plain", "hidden", "gap", "outage", "hidden outage", "jump", "stray pose"]),
    st.sampled_from([0.1, 0.3, 0.8]),
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sampled_from([0, -0.5, 0.2]), st.lists(STRETCHES, min_size=1, max_size=5))
@example(0.2, [("gap", 0.8), ("jump", 0.3)])
@example(-0.5, [("gap", 0.3), ("hidden outage", 0.8), ("jump", 0.1)])
@example(0.2, [("jump", 0.3)] * 4)
def test_any_mix_leaves_a_still_post_where_it_is(speed, stretches):
    drive, errors = Drive(speed), [0.0]
    for kind, seconds in stretches:
        if kind in ("jump", "stray pose"):
            # Further than it could travel in any outage here; a smaller reset may pass for travel.
            side = 100 if kind == "jump" else -100
            odom, drive.odom = drive.odom, drive.odom @ reset(side, 30, seconds)
            drive.go()
            if kind == "stray pose":
                drive.odom = odom
                drive.go()
        else:
            how = {"hidden": "hidden" in kind, "posed": "outage" not in kind}
            errors.append(drive.go(seconds, filmed=kind != "gap", **how))
    if not {"jump", "stray pose"} & dict(stretches).keys():
        assert max(errors) < 0.3
    drive.go(1.5)
    assert drive.go(0.3) < 0.15 and drive.is_on_post


@pytest.mark.parametrize(("origin", "decimals"), [((4.5e5, 5.4e6), 6), ((200, -150), 2)])
def test_a_rounded_pose_far_from_the_origin_places_things_well(origin, decimals):
    tracker, (_, box) = Tracker(), seen_from(0.0)
    odom, post = reset(*origin, 0.7), Drive().post
    for index in range(10):
        frame, _ = seen_from(round(-0.05 * index, 6))
        frame = replace(frame, stamp=index / RATE, pose=np.round(odom @ frame.pose, decimals))
        result = tracker.update(frame) if index else tracker.start(frame, box)
        assert math.dist(result.estimate.position, (odom @ post)[:3]) < 0.05


@cache
def cab():
    return list(replace(SCENES["driver"], duration=6, rate=15, width=320, height=240).labelled())


def ride(distance_at, facing, curvature=0.0):
    """The preset's results and the camera's poses, in a car that has come `distance_at(time)`."""
    values = read_parameters(preset_file("driver_face"), "") | {"world_frame": "odom"}
    session = Session(Settings().with_values(values))
    for frame, _ in cab():
        turn = curvature * (way := distance_at(frame.stamp))
        place = (math.sin(turn) / curvature, (1 - math.cos(turn)) / curvature) if turn else (way, 0)
        pose = reset(*place, turn + facing) @ LEVEL
        yield session.process(replace(frame, pose=pose)), pose, session.pose_jumps


@pytest.mark.parametrize(
    ("distance_at", "facing", "curvature"),
    [
        (lambda time: 35 * time, math.pi, 0),
        (lambda time: 8 * time, math.pi, 0.03),
        (lambda time: 35 * time, math.pi / 2, 0.002),
        (lambda time: 1.5 * max(time - 2, 0) ** 2, 0, 0),
    ],
)
def test_a_driver_is_followed_as_when_parked(distance_at, facing, curvature):
    parked = [result for result, *_ in ride(lambda _: 0, facing)]
    driven = list(ride(distance_at, facing, curvature))
    assert [r.track_id for r, *_ in driven] == [r.track_id for r in parked]
    overlaps = [
        r.box.iou(p.box) if r.box else 0 for (r, *_), p in zip(driven, parked, strict=True) if p.box
    ]
    assert len(overlaps) > 60 and np.mean(np.greater(overlaps, 0.7)) > 0.95
    result, pose, jumps = driven[-1]
    speed = (distance_at(6) - distance_at(5.9)) / 0.1
    assert math.dist(result.estimate.position, (pose @ (*result.position, 1))[:3]) < 0.1
    assert math.hypot(*result.estimate.velocity) == pytest.approx(speed, abs=0.6) and not jumps


def carried(frames, movers):
    odometry, states = Odometry(frames[0]), []
    for frame in frames[1:]:
        odometry.advance(frame, 1 / RATE, movers)
        states.append(odometry.is_carried)
    return states


def test_a_bare_aisle_is_not_carried_though_it_looks_the_same_throughout():
    shot = Shot({"target": [POST]}, room(1.5, 100))
    scene = Scene(lambda *_: shot, 2, RATE, 320, 240)
    frames = [replace(frame, pose=reset(1.5 * frame.stamp) @ LEVEL) for frame in scene]
    assert not any(carried(frames, [scene.first_box]))


def test_a_load_that_fills_the_view_does_not_carry_a_target_on_the_ground():
    def frame(index):
        distance = 1.5 + 0.25 * index
        plate = (Box(250, 150, 140, 180).scaled(1.5 / distance), round(1000 * distance))
        return replace(
            wall.frame(3 * index, wall.image(None, plate)), pose=reset(-0.25 * index) @ LEVEL
        )

    assert not any(carried([frame(0), frame(1)], [Box(250, 150, 140, 180)]))


def test_a_robot_that_leaves_a_lift_is_on_the_ground_again():
    still = seen_from(0.0)[0]
    rising = [replace(still, pose=rigid(np.zeros(3), (0, 0, 0.1 * n)) @ LEVEL) for n in range(8)]
    leaving = [seen_from(round(0.1 * n, 6))[0] for n in range(8)]
    leaving = [replace(f, pose=rigid(np.zeros(3), (0, 0, 0.7)) @ f.pose) for f in leaving]
    states = carried(rising + leaving, [seen_from(0.0)[1]])
    assert states[6] and not states[-1]
