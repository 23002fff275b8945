"""The processes that replay.launch.py plans, heard by a recorder that was running before them."""

import csv
import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("rosbags", reason="needs `pip install rosbags`")

from ament_index_python import get_package_prefix, get_packages_with_prefixes

from depth_tracker_ros import Result, State
from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.messages.depth import camera_info_message, image_message
from depth_tracker_ros.messages.header import header_message, nanoseconds, seconds
from depth_tracker_ros.messages.results import TOPICS, result_messages
from depth_tracker_ros.ros.interfaces import message_class
from depth_tracker_ros.ros.launching import replay
from depth_tracker_ros.ros.launching.plan import Host, OnExit, parse
from depth_tracker_ros.sources import Entry, TfEntry, open_source
from depth_tracker_ros.sources.bags.types import new_message
from depth_tracker_ros.sources.bags.writer import tf_writer, write_bag
from support import backing, wall
from support.replay import DEPTH_TOPIC, INFO_TOPIC, PLAYERS, commands, stamp, write_moving_plate
from support.rig import FRAME_ID, ROOT, box_of

MS = SECOND // 1000
RECORDER_LAG = 1.7  # s in which `ros2 bag record` has been seen to find a new node and subscribe


class Replay:
    """`heard[topic]` holds every message so far."""

    def __init__(self, rig, run, scratch, namespace, typed):
        scratch.mkdir()
        host = Host(ROOT, scratch, os.environ, get_packages_with_prefixes().__contains__)
        typed = {name: str(value) for name, value in {"namespace": namespace, **typed}.items()}
        plan = replay.plan(parse(replay.ARGUMENTS, typed), host)
        self.rig, self.name, self.heard = rig, f"{namespace}/depth_tracker", defaultdict(list)
        self.commands = [run(*self._words(process, scratch)) for process in plan]
        self._ends = [
            c for c, p in zip(self.commands, plan, strict=True) if p.on_exit is OnExit.END
        ]

    @property
    def log(self):
        return "".join(command.log for command in self.commands)

    def record(self):
        for topic, name in TOPICS.items():
            keep = lambda message, topic=topic: self.heard[topic].append(message)  # noqa: E731
            self.rig.node.create_subscription(
                message_class(name), f"{self.name}/{topic}", keep, 1000
            )

    def finish(self):
        while not any(command.has_ended for command in self._ends):  # patient while it goes on
            heard = len(self.heard["status"])
            self.rig.until(
                lambda heard=heard: (
                    len(self.heard["status"]) > heard or any(c.has_ended for c in self._ends)
                )
            )
        self.rig.idle(1.5)  # a launch takes its time to stop the tracker
        assert not any(command.process.returncode for command in self.commands), self.log
        print(self.log)  # pytest shows it if the test fails
        return self.heard

    def _words(self, process, scratch):
        words = ["env", *map("=".join, process.environment.items())]
        if not process.package:
            return [*words, process.executable, *process.arguments]
        folder = f"{get_package_prefix(process.package)}/lib/{process.package}"
        words += [f"{folder}/{process.executable}", *process.arguments, "--ros-args"]
        for rule in {"__ns": "/" + process.namespace.strip("/"), **process.remappings}.items():
            words += ["-r", ":=".join(rule)]
        if process.parameters:
            file = scratch / "parameters.yaml"
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": process.parameters}}))
            words += ["--params-file", file]
        return words


@pytest.fixture
def start(rig, tmp_path):
    def start(name="replay", **typed):
        running = Replay(rig, run, tmp_path / name, f"{rig.namespace}/{name}", typed)
        rig.until(lambda: "Listening to" in running.log)
        rig.idle(RECORDER_LAG)
        running.record()
        return running

    with commands() as run:
        yield start


def write(folder, recording, results=False):
    """`results` adds what another tracker said at the time."""
    with write_bag(folder, {}) as add:
        add_tf = tf_writer(add)
        for item in sorted(recording, key=lambda item: item.time):
            if isinstance(item, TfEntry):
                add_tf(item)
                continue
            frame, header = item.read(), header_message(new_message, item.stamp, item.frame_id)
            add(INFO_TOPIC, item.time, camera_info_message(new_message, header, frame.camera))
            add(DEPTH_TOPIC, item.time, image_message(new_message, header, frame.depth))
            old = [Result(State.TRACKING, wall.OTHER, track_id="old")]
            for name, message in result_messages(new_message, header, old, "old").items():
                if results:
                    add(f"/depth_tracker/{name}", item.time, message)
    return folder


def backing_cart(frames=45, lateness=lambda _: 5 * MS, origin=0.0):
    """With odometry at 10 Hz, which is recorded after its image."""
    yield TfEntry(backing.odometry(-1).stamp, (backing.MOUNT,), is_static=True)
    for index in range(frames):
        pose = backing.odometry(index, origin)
        frame = wall.frame(index, backing.view(index))
        yield Entry(pose.stamp, pose.stamp, lambda frame=frame: frame, FRAME_ID)
        if index % 3 == 0:
            yield TfEntry(pose.stamp + lateness(index), (pose,))


def assert_same_as_offline(heard, bag, box, tmp_path):
    table = tmp_path / "offline.csv"
    command = ["-m", "depth_tracker_ros.cli", "track", bag, "--box", str(box), "--csv", table]
    subprocess.run([sys.executable, *command], cwd=ROOT, check=True)
    with table.open() as file:
        rows = list(csv.DictReader(file))
    for row, array, flat in zip(rows, heard["tracks"], heard["detections"], strict=True):
        (track,) = array.tracks
        assert seconds(array.header.stamp) == pytest.approx(float(row["stamp"]), abs=1e-5)
        assert (track.state, array.header.frame_id) == (
            row["state"],
            row["world_frame"] or FRAME_ID,
        )
        names = [f"{part}_{axis}" for part in ("world", "vel") for axis in "xyz"]
        online = [*backing.xyz(track.position), *backing.xyz(track.velocity)]
        assert online == pytest.approx([float(row[name]) for name in names], abs=1e-3)
        sides = [side for detection in flat.detections for side in box_of(detection)]
        assert sides == pytest.approx([float(row[side]) for side in "xywh" if row[side]], abs=0.01)
    return [row["world_frame"] for row in rows]


@PLAYERS
def test_a_walker_comes_out_in_odom_as_it_does_offline(start, tmp_path, player):
    source, frames = open_source("cart"), 60
    recording = []
    for item in source.recording_for_ros():
        if item.time >= SECOND + frames * SECOND // 30:
            break
        recording.append(item)
    bag = write(tmp_path / "bag", recording)
    heard = start(source=bag, box=source.first_box, player=player).finish()
    assert assert_same_as_offline(heard, bag, source.first_box, tmp_path) == ["odom"] * frames
    errors = [
        [
            np.linalg.norm(backing.xyz(estimate.pose.pose.position) - truth.position),
            np.linalg.norm((backing.xyz(estimate.twist.twist.linear) - truth.velocity)[:2]),
        ]
        for estimate in heard["odometry"][frames // 2 :]
        for truth in [source.scene.truth(round((seconds(estimate.header.stamp) - 1) * 30))]
    ]
    assert len(errors) == frames // 2
    assert (
        np.sqrt(np.mean(np.square(errors), axis=0)) < [0.15, 0.15]
    ).all()  # m, and m/s over the ground


@PLAYERS
@pytest.mark.parametrize("rate", [0.3, 1000])
def test_slow_odometry_gives_the_offline_rows_at_any_rate(start, tmp_path, player, rate):
    bag = write(tmp_path / "bag", backing_cart())
    heard = start(source=bag, box=wall.TARGET, player=player, rate=rate).finish()
    assert assert_same_as_offline(heard, bag, wall.TARGET, tmp_path) == ["odom"] * 43 + [""] * 2


def test_a_pose_that_was_recorded_too_late_is_too_late_again(start, tmp_path):
    bag = write(tmp_path / "bag", backing_cart(lateness=lambda index: 300 * MS * (index >= 15)))
    heard = start(source=bag, box=wall.TARGET, player="builtin", rate=1000).finish()
    assert set(assert_same_as_offline(heard, bag, wall.TARGET, tmp_path)[13:]) == {""}


@PLAYERS
def test_a_recorder_gets_every_new_result_and_nothing_else(start, tmp_path, player):
    bag = write(tmp_path / "bag", backing_cart(20), results=True)
    running = start(source=bag, box=wall.TARGET, player=player)
    heard = running.finish()
    stamps = [backing.odometry(index).stamp for index in range(20)]
    for topic in "detection", "status":
        assert [nanoseconds(message.header.stamp) for message in heard[topic]] == stamps
    assert {(status.state, status.track_id) for status in heard["status"]} == {("tracking", "1")}
    assert "no image on" not in running.log


@PLAYERS
def test_two_replays_hear_only_their_own_images_and_poses(start, tmp_path, player):
    origins = {"left": 0.0, "right": 50.0}
    replays = []
    for name, origin in origins.items():
        bag = write(tmp_path / f"{name}_bag", backing_cart(31, origin=origin))
        replays.append(start(name, source=bag, box=wall.TARGET, player=player, rate=0.2))
    for running, origin in zip(replays, origins.values(), strict=True):
        along = [estimate.pose.pose.position.x for estimate in running.finish()["odometry"]]
        assert along == pytest.approx([origin + backing.PLATE[0]] * 31, abs=0.05)


@PLAYERS
def test_a_slow_method_loses_no_frame_of_a_bag_that_is_over_the_backlog(start, tmp_path, player):
    (tmp_path / "slow.yaml").write_text("method: sparse_paper")
    bag = write_moving_plate(tmp_path / "bag", 300)
    typed = {"params_file": tmp_path / "slow.yaml", "rate": 10}
    heard = start(source=bag, box=wall.TARGET, player=player, **typed).finish()
    assert [nanoseconds(s.header.stamp) for s in heard["status"]] == list(map(stamp, range(300)))


def test_the_papers_bear_is_followed_through_the_node(start, real_data):
    folder = real_data / "ptb/bear_front"
    labels = {s.frame.stamp: s.labels or {} for s in Sequence(folder).samples()}  # some repeat
    truths = [next(iter(own.values()), None) for own in labels.values()]
    heard = start(source=folder, box=truths[0].box).finish()

    boxes = {nanoseconds(d.header.stamp): box_of(d) for d in heard["detection"]}
    in_view = [
        (boxes.get(nanoseconds(status.header.stamp)), truth.box)
        for status, truth in zip(heard["status"], truths, strict=True)
        if truth and truth.box
    ]
    assert np.mean([bool(box) and box.iou(truth) > 0.5 for box, truth in in_view]) > 0.9
    assert {status.state for status in heard["status"]} == {"tracking", "partly_occluded", "lost"}
    assert max(status.eta for status in heard["status"]) > 0.5
