"""The launch files on the real `ros2 launch`, against the installed package."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

pytest.importorskip("ros2launch", reason="needs a ROS 2 install that has `ros2 launch`")

from ament_index_python import get_packages_with_prefixes
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2D, Detection2DArray

from depth_tracker_ros.messages.header import nanoseconds
from depth_tracker_ros.msg import TrackerStatus
from support import wall
from support.replay import NEEDS_ROSBAG2, PLAYERS, stamp, write_moving_plate

INSTALLED = get_packages_with_prefixes()

# Stands in for a camera: it says how it was started, and waits to be stopped.
DRIVER = f"""#!{sys.executable}
import os, signal, sys, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
profiles = [value for name, value in os.environ.items() if name.endswith("_PROFILES_FILE")]
print("driver", *sys.argv[1:], *profiles, flush=True)
signal.sigwait([signal.SIGINT])
time.sleep(0.5)  # closing the device
"""


@pytest.fixture
def statuses(rig):
    heard = []
    rig.node.create_subscription(TrackerStatus, "depth_tracker/status", heard.append, 1000)
    return heard


def install_driver(prefix, package, executable):
    marker = prefix / "share/ament_index/resource_index/packages" / package
    script = prefix / "lib" / package / executable
    for path, text in ((marker, ""), (script, DRIVER)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    script.chmod(0o755)


def test_the_tracker_follows_the_box_on_the_topic_with_the_file(rig, launch, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("depth_tracker:\n  ros__parameters:\n    target.class_id: '007'\n    sead: 1\n")
    camera, detections = rig.camera(), []
    rig.node.create_subscription(Detection2D, "depth_tracker/detection", detections.append, 10)
    running = launch("tracker", topic=camera.topic, box=wall.TARGET, params_file=file)
    rig.until(lambda: detections, meanwhile=lambda: camera.publish(wall.image(), 0))
    assert detections[0].bbox.center.position.x == pytest.approx(wall.TARGET.centre[0], abs=2)
    assert detections[0].results[0].hypothesis.class_id == "007"
    assert "the nearest name is seed" in running.log


@PLAYERS
def test_a_replay_loses_no_frame_and_exits(rig, launch, statuses, tmp_path, player):
    bag = write_moving_plate(tmp_path / "my bag", 30)
    running = launch("replay", source=bag, box=wall.TARGET, player=player)
    rig.until(lambda: running.has_ended)
    assert running.process.returncode == 0, running.log
    heard = [(nanoseconds(status.header.stamp), status.state) for status in statuses]
    assert heard == [(stamp(index), "tracking") for index in range(30)]
    assert "camera" not in running.log.replace("camera/depth", "")
    assert not running.survivors


@PLAYERS
def test_a_replay_that_fails_exits_with_a_failure(rig, launch, tmp_path, player):
    bag = write_moving_plate(tmp_path / "bag", 30)
    (database,) = bag.glob("*.db3")
    os.truncate(database, database.stat().st_size // 2)
    running = launch("replay", source=bag, box=wall.TARGET, player=player)
    rig.until(lambda: running.has_ended)
    assert running.process.returncode != 0
    assert re.search("frames could be read|malformed|were played", running.log), running.log


@NEEDS_ROSBAG2
def test_a_packed_bag_is_played_and_its_folder_is_left_alone(
    rig, launch, statuses, real_data, tmp_path
):
    bag = shutil.copytree(real_data / "bags/five_sqlite3", tmp_path / "bag")
    before = sorted(bag.iterdir())
    running = launch("replay", source=bag)
    rig.until(lambda: running.has_ended)
    assert (running.process.returncode, len(statuses)) == (0, 5), running.log
    assert sorted(bag.iterdir()) == before


@pytest.mark.skipif("kinect_ros2" in INSTALLED, reason="the driver is installed")
def test_a_missing_driver_is_one_message(launch):
    running = launch("kinect")
    assert running.process.wait(20) != 0
    (error,) = [line for line in running.log.splitlines() if "ERROR" in line]
    assert re.search("kinect_ros2.*https://github.com/fadlio/kinect_ros2", error)
    assert "process started" not in running.log


def test_a_driver_gets_its_namespace_parameters_and_profile(rig, launch, tmp_path):
    install_driver(tmp_path, "azure_kinect_ros_driver", "node")
    running = launch("kinect", model="azure")
    started = rig.until(lambda: re.search(r"driver .*--params-file (\S+).*\n", running.log))
    assert f"__ns:={rig.namespace}/camera " in started[0]
    assert "resource/fastdds.xml" in started[0]
    assert "fps: 30" in Path(started[1]).read_text()


@pytest.mark.parametrize("stop", ["ctrl-c", "sigterm"])
@pytest.mark.parametrize("name", ["tracker", "kinect", "camera", "replay"])
def test_a_signal_stops_everything_quietly(rig, launch, statuses, tmp_path, name, stop):
    install_driver(tmp_path, "kinect_ros2", "kinect_ros2_node")
    install_driver(tmp_path, "realsense2_camera", "realsense2_camera_node")
    running = launch(name)
    rig.until(lambda: statuses if name == "replay" else "Listening to" in running.log)
    if stop == "ctrl-c":
        running.press_ctrl_c()
    else:
        running.process.send_signal(signal.SIGTERM)
    rig.until(lambda: running.has_ended and not running.survivors)
    if stop == "ctrl-c":
        assert running.process.returncode == 0
        assert "ERROR" not in running.log


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("name", ["tracker", "replay"])
def test_a_dead_tracker_that_had_a_target_fails_the_launch(rig, launch, name, death):
    running = launch(name, box=wall.TARGET)
    rig.until(lambda: "Listening to" in running.log)
    os.kill(running.pid_of("tracker_node"), death)
    rig.until(lambda: running.has_ended)
    assert running.process.returncode != 0 and "tracker_node was stopped or killed" in running.log


def test_any_other_is_started_again(rig, launch):
    running = launch("tracker")
    rig.until(lambda: "Listening to" in running.log)
    os.kill(running.pid_of("tracker_node"), signal.SIGKILL)
    rig.until(lambda: running.log.count("Listening to") == 2)


def test_a_camera_with_colour_feeds_a_detector_in_the_robots_own_tf(rig, launch, tmp_path):
    install_driver(tmp_path, "kinect_ros2", "kinect_ros2_node")
    frames, latched = set(), QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    note = lambda message: frames.update(each.child_frame_id for each in message.transforms)  # noqa: E731
    rig.node.create_subscription(TFMessage, "tf_static", note, latched)
    boxes = rig.node.create_publisher(Detection2DArray, "boxes", 1)
    info = rig.node.create_publisher(CameraInfo, "camera/camera_info", 1)
    launch(
        "kinect", colour=True, mount="0,0,1,0,0,0", detections="boxes", tf_namespace=rig.namespace
    )
    rig.until(lambda: frames == {"kinect_link", "kinect_depth", "kinect_rgb"})
    rig.until(lambda: boxes.get_subscription_count() and info.get_subscription_count())
