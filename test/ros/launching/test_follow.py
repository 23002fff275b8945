import pytest

from depth_tracker_ros import DepthTrackerError
from depth_tracker_ros.ros.launching import follow
from depth_tracker_ros.ros.launching.plan import OnExit, parse

NAV2 = "opennav_following", "nav2_lifecycle_manager"


def plan(host, **typed):
    return follow.plan(parse(follow.ARGUMENTS, typed), host)


@pytest.mark.parametrize("namespace", ["", "/robot"])
def test_the_server_is_started_and_drives_through_the_collision_monitor(host, namespace):
    node, server, manager = plan(host(*NAV2), namespace=namespace, distance="2")
    assert node.parameters["target.nearest"] and not node.parameters["target.restart_after"]
    assert server.namespace == manager.namespace == f"{namespace}/depth_tracker"
    assert server.remappings["cmd_vel"] == f"{namespace}/cmd_vel_nav"
    assert server.remappings[f"{server.namespace}/pose"] == f"{server.namespace}/follow_pose"
    assert node.parameters["output.follow_distance"] == 2 and node.on_exit is OnExit.FAIL
    assert server.parameters["odom_topic"] == f"{namespace}/odom"
    assert repr(server.parameters["desired_distance"]) == "2.0"  # Nav2 refuses an integer
    assert manager.parameters["autostart"]


def test_the_tracker_holds_off_by_the_distance_and_frame_of_the_servers_file(host, tmp_path):
    file = tmp_path / "nav2.yaml"
    file.write_text(
        "amcl: {ros__parameters: {base_frame: other}}\n"
        "/**/following_server: {ros__parameters: {desired_distance: 2.5, base_frame: chassis}}\n"
    )
    values = plan(host(*NAV2), follow_file=str(file))[0].parameters
    assert (values["output.follow_distance"], values["output.base_frame"]) == (2.5, "chassis")


@pytest.mark.parametrize(("typed", "tf"), [({}, "/robot/tf"), ({"tf_namespace": "/"}, None)])
def test_a_robot_in_a_namespace_has_its_own_tf(host, typed, tf):
    camera = {"model": "realsense", "mount": "0,0,1,0,0,0", "namespace": "robot"}
    *users, _ = plan(host("realsense2_camera", *NAV2), **camera, **typed)
    assert [process.remappings.get("/tf") for process in users] == [tf] * 4


def test_a_camera_is_started_and_mounted_on_request(host):
    processes = plan(host("realsense2_camera", *NAV2), model="realsense", mount="0,0,1,0,0,0")
    assert [process.package for process in processes] == [
        *("realsense2_camera", "tf2_ros", "depth_tracker_ros"),
        *NAV2,
    ]


@pytest.mark.parametrize(
    ("packages", "distro", "typed", "message"),
    [
        ((), "jazzy", {}, "apt install ros-jazzy-opennav-following"),
        ((), "humble", {}, "Nav2 1.3.13 or later, or on Lyrical"),
        (NAV2, "jazzy", {"mount": "0,0,1,0,0,0"}, "give model:="),
        (NAV2, "jazzy", {"follow_file": "absent.yaml"}, "no file absent.yaml"),
        (NAV2, "jazzy", {"cmd_vel": "cmd vel"}, "cmd_vel cannot be"),
        (NAV2, "jazzy", {"speed": "30"}, "speed cannot be"),
    ],
)
def test_what_cannot_work_is_refused_first(host, packages, distro, typed, message):
    with pytest.raises(DepthTrackerError, match=message):
        plan(host(*packages, ROS_DISTRO=distro), **typed)
