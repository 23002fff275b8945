"""follow.launch.py on Nav2's real following server, which drives a simulated robot."""

import math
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
from depth_tracker_ros.messages.transforms import TF, TF_STATIC, tf_message
from depth_tracker_ros.msg import TrackerStatus
from depth_tracker_ros.ros.interfaces import new_message
from support import wall
from support.backing import MOUNT

PERSON = 4.5, 0.8  # m in odom
PERIOD = 1 / 15  # s
# A VGA image would overwrite this process's TF in Fast DDS's default shared memory.
CAMERA = Camera(320, 240, 262.5, 262.5, 159.5, 119.5)


class Robot:
    """Keeps to its last command, as a base with no time-out of its own does."""

    def __init__(self, rig):
        self.rig, self.camera = rig, rig.camera()
        self.camera.calibration = CAMERA
        self.x = self.y = self.yaw = 0.0
        self.command, self.state, self.is_covered = Twist(), "", False
        node, latched = rig.node, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_publisher(TFMessage, TF_STATIC, latched).publish(
            tf_message(new_message, [MOUNT])
        )
        self._tf = node.create_publisher(TFMessage, TF, 100)
        self._odometry = node.create_publisher(Odometry, "odom", 10)
        node.create_subscription(Twist, "cmd_vel_nav", lambda m: setattr(self, "command", m), 10)
        node.create_subscription(
            TrackerStatus, "depth_tracker/status", lambda m: setattr(self, "state", m.state), 10
        )
        node.create_timer(PERIOD, self._step)

    @property
    def distance(self):
        return math.dist(PERSON, (self.x, self.y))

    def sees(self):
        """The person's box, and their depth in millimetres."""
        bearing = math.atan2(PERSON[1] - self.y, PERSON[0] - self.x) - self.yaw
        depth = self.distance * math.cos(bearing)
        column, scale = CAMERA.cx - CAMERA.fx * math.tan(bearing), CAMERA.fx / depth
        return Box.around(column, CAMERA.cy, 0.5 * scale, 1.2 * scale), round(1000 * depth)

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


@pytest.mark.skipif(
    "opennav_following" not in get_packages_with_prefixes(), reason="needs opennav_following"
)
def test_the_robot_stands_while_the_person_is_lost_and_goes_on_after(rig, launch, tmp_path):
    (tmp_path / "unstamped.yaml").write_text(
        "/**:\n  ros__parameters:\n    enable_stamped_cmd_vel: false\n"
    )
    robot = Robot(rig)
    running = launch(
        "follow",
        topic=robot.camera.topic,
        box=robot.sees()[0],
        speed=0.3,
        follow_file=tmp_path / "unstamped.yaml",
    )
    rig.until(lambda: robot.state == "tracking" and "Managed nodes are active" in running.log)
    client = ActionClient(rig.node, FollowObject, "depth_tracker/follow_object")
    rig.until(client.server_is_ready)
    rig.idle(1)
    sent = client.send_goal_async(
        FollowObject.Goal(pose_topic=f"{rig.namespace}/depth_tracker/pose")
    )
    rig.until(sent.done)
    ended = sent.result().get_result_async()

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
    client.destroy()
