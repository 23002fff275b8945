"""follow.launch.py on Nav2's real following server, which drives a simulated robot."""

import math
import os
import signal
import time

import pytest

pytest.importorskip("ros2launch", reason="needs a ROS 2 install that has `ros2 launch`")
pytest.importorskip("nav2_msgs.action._follow_object", reason="needs a Nav2 that can follow")

from ament_index_python import get_packages_with_prefixes
from geometry_msgs.msg import Twist
from nav2_msgs.action import FollowObject
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from depth_tracker_ros import Box, Camera
from depth_tracker_ros.core.transforms import Transform
from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.messages.transforms import tf_message
from depth_tracker_ros.msg import TrackerStatus
from depth_tracker_ros.ros.interfaces import new_message
from support import wall
from support.backing import MOUNT

PERIOD = 1 / 15  # s
# A VGA image would overwrite this process's TF in Fast DDS's default shared memory.
CAMERA = Camera(320, 240, 262.5, 262.5, 159.5, 119.5)


class Robot:
    """Keeps to its last command, as a base with no time-out of its own does."""

    def __init__(self, rig, person):
        self.rig, self.camera = rig, rig.camera()
        self.camera.calibration = CAMERA
        self.person = person  # m in odom
        self.x = self.y = self.yaw = 0.0
        self.command, self.state, self.is_covered = Twist(), "", False
        node, latched = rig.node, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_publisher(TFMessage, "tf_static", latched).publish(
            tf_message(new_message, [MOUNT])
        )
        self._tf = node.create_publisher(TFMessage, "tf", 100)
        self._odometry = node.create_publisher(Odometry, "odom", 10)
        node.create_subscription(Twist, "cmd_vel_nav", lambda m: setattr(self, "command", m), 10)
        node.create_subscription(
            TrackerStatus, "depth_tracker/status", lambda m: setattr(self, "state", m.state), 10
        )
        node.create_timer(PERIOD, self._step)

    @property
    def distance(self):
        return math.dist(self.person, (self.x, self.y))

    @property
    def bearing(self):
        return math.atan2(self.person[1] - self.y, self.person[0] - self.x) - self.yaw

    def sees(self):
        """The person's box, and their depth in millimetres."""
        depth = max(self.distance * math.cos(self.bearing), 0.1)
        column, scale = CAMERA.cx - CAMERA.fx * math.tan(self.bearing), CAMERA.fx / depth
        return Box.around(column, CAMERA.cy, 0.4 * scale, 0.6 * scale), round(1000 * depth)

    def _step(self):
        self.x += PERIOD * self.command.linear.x * math.cos(self.yaw)
        self.y += PERIOD * self.command.linear.x * math.sin(self.yaw)
        self.yaw += PERIOD * self.command.angular.z
        now, turn = time.time(), (0, 0, math.sin(self.yaw / 2), math.cos(self.yaw / 2))
        pose = Transform("odom", "base_link", round(now * SECOND), (self.x, self.y, 0), turn)
        self._tf.publish(tf_message(new_message, [pose]))
        odometry = Odometry()
        odometry.twist.twist = self.command
        self._odometry.publish(odometry)
        box, depth = self.sees()
        things = [(box.scaled(4), depth // 2)] if self.is_covered else [(box, depth)]
        image = wall.image(None, *things, wall=depth + 2000)[: CAMERA.height, : CAMERA.width]
        self.camera.publish(image, now - 0.001)


@pytest.fixture
def following(rig, launch, tmp_path):
    """Gives the robot, the launch and the goal's result, once it follows a person at (x, y)."""
    if "opennav_following" not in get_packages_with_prefixes():
        pytest.skip("needs opennav_following")
    (tmp_path / "unstamped.yaml").write_text(
        "/**:\n  ros__parameters:\n    enable_stamped_cmd_vel: false\n"
    )
    client = ActionClient(rig.node, FollowObject, "depth_tracker/follow_object")

    def start(*person):
        robot = Robot(rig, person)
        running = launch(
            "follow",
            topic=robot.camera.topic,
            box=robot.sees()[0],
            speed=0.3,
            follow_file=tmp_path / "unstamped.yaml",
        )
        rig.until(lambda: robot.state == "tracking" and "Managed nodes are active" in running.log)
        rig.until(client.server_is_ready)
        rig.idle(1)
        goal = FollowObject.Goal(pose_topic=f"{rig.namespace}/depth_tracker/pose")
        sent = client.send_goal_async(goal)
        rig.until(sent.done)
        return robot, running, sent.result().get_result_async()

    yield start
    client.destroy()


def test_the_robot_stands_while_the_person_is_lost_and_goes_on_after(rig, following):
    robot, running, ended = following(4.5, 0.8)
    for _ in range(5):  # Nav2's own limit is three
        rig.until(lambda: robot.command.linear.x > 0 or ended.done())
        assert not ended.done(), running.log
        robot.is_covered = True
        rig.until(lambda: robot.state == "lost" and robot.command == Twist())
        stood = robot.x, robot.y, robot.yaw
        rig.idle(2.5)
        assert (robot.x, robot.y, robot.yaw) == stood
        robot.is_covered = False
    rig.until(lambda: robot.distance < 1.7 and robot.command == Twist())
    assert robot.distance > 1.3 and not ended.done()
    assert "Lost detection" not in running.log


def stands_and_faces(rig, robot):
    rig.idle(4)
    return robot.state == "tracking" and robot.command == Twist() and abs(robot.bearing) < 0.2


@pytest.mark.parametrize("person", [(0.8, 0.0), (1.0, 0.3), (1.25, -0.35)])
def test_the_robot_stands_and_faces_a_person_who_is_too_near(rig, following, person):
    robot, *_ = following(*person)
    assert stands_and_faces(rig, robot) and math.hypot(robot.x, robot.y) < 0.15


def test_so_it_does_when_they_walk_back_to_it(rig, following):
    robot, *_ = following(1.55, 0.0)

    def step():
        robot.person = robot.person[0] - 0.05, robot.person[1] + 0.01

    rig.until(lambda: robot.person[0] < 0.9, meanwhile=step)
    assert stands_and_faces(rig, robot) and math.hypot(robot.x, robot.y) < 0.15


def test_if_the_tracker_dies_the_robot_is_stopped_and_the_launch_fails(rig, following):
    robot, running, _ = following(4.5, 0.0)
    rig.until(lambda: robot.command.linear.x > 0)
    os.kill(running.pid_of("tracker_node"), signal.SIGKILL)
    rig.until(lambda: running.has_ended)
    assert running.process.returncode != 0 and robot.command == Twist()
