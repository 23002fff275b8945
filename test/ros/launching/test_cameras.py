import cv2
import numpy as np
import pytest

from depth_tracker_ros.ros.launching import cameras
from depth_tracker_ros.ros.launching.plan import LaunchError, OnExit, parse

# model: the driver's package, and the depth topic as that driver names it in its namespace
DRIVERS = {
    "v1": ("kinect_ros2", "depth/image_raw"),
    "v2": ("kinect2_bridge", "kinect2/sd/image_depth_rect"),
    "azure": ("azure_kinect_ros_driver", "depth/image_raw"),
    "realsense": ("realsense2_camera", "camera/depth/image_rect_raw"),
    "openni2": ("openni2_camera", "depth/image"),
}


def plan(host, model, **typed):
    is_kinect = model in cameras.KINECT_ARGUMENTS["model"].choices
    declarations = cameras.KINECT_ARGUMENTS if is_kinect else cameras.CAMERA_ARGUMENTS
    return cameras.plan(parse(declarations, {"model": model, **typed}), host)


def resolved(process, name):
    return "/" + "/".join(filter(None, f"{process.namespace}/{name}".split("/")))


def transform(process):
    """Parent, child, rotation and translation, as static_transform_publisher reads them."""
    options = dict(zip(process.arguments[::2], process.arguments[1::2], strict=True))
    angles = [float(options[name]) for name in ("--roll", "--pitch", "--yaw")]
    roll, pitch, yaw = (cv2.Rodrigues(turn)[0] for turn in np.diag(angles))
    shift = [float(options[name]) for name in ("--x", "--y", "--z")]
    return options["--frame-id"], options["--child-frame-id"], yaw @ pitch @ roll, shift


@pytest.mark.parametrize("namespace", ["", "/robot/front/"])
@pytest.mark.parametrize("model", DRIVERS)
def test_the_tracker_listens_where_the_driver_publishes(host, model, namespace):
    package, topic = DRIVERS[model]
    driver, node = plan(host(package), model, namespace=namespace)
    assert (driver.package, driver.on_exit) == (package, OnExit.RESTART)
    assert resolved(node, node.parameters["depth_topic"]) == resolved(driver, topic)
    assert driver.environment == node.environment != {}


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        ("v1", "kinect_ros2.*https://github.com/fadlio/kinect_ros2"),
        ("v2", "kinect2_bridge.*https://github.com/krepa098/kinect2_ros2"),
        ("azure", "humble branch of https://github.com/microsoft/Azure_Kinect_ROS_Driver"),
        ("realsense", "apt install ros-humble-realsense2-camera"),
        ("openni2", "apt install ros-humble-openni2-camera"),
    ],
)
def test_a_missing_driver_is_named_with_where_to_get_it(host, model, remedy):
    with pytest.raises(LaunchError, match=remedy):
        plan(host(ROS_DISTRO="humble"), model)


def test_a_camera_pitched_down_sees_the_floor_ahead(host):
    _, *links, _ = plan(host("kinect_ros2"), "v1", mount=f"0.2,0,1,0,{np.pi / 4},0")
    frame, point = "kinect_depth", np.array([0.1, 0, np.sqrt(2)])  # a little right of the centre
    for parent, child, rotation, shift in map(transform, reversed(links)):
        assert child == frame
        frame, point = parent, rotation @ point + shift
    assert frame == "base_link"
    assert point == pytest.approx([1.2, -0.1, 0], abs=1e-9)


def test_a_driver_with_its_own_body_frame_is_mounted_by_that(host):
    typed = {"mount": "0,0,1,0,0,0", "parent_frame": "mast"}
    _, link, _ = plan(host("realsense2_camera"), "realsense", **typed)
    assert transform(link)[:2] == ("mast", "camera_link")


def test_the_azure_kinect_is_mounted_by_its_view_and_not_by_its_housing(host):
    _, *links, _ = plan(host("azure_kinect_ros_driver"), "azure", mount="0,0,1,0,0,0")
    (*_, mount, _), (_, child, housing, _) = map(transform, links)
    view = np.cos(np.radians(6)), 0, -np.sin(np.radians(6))  # as the driver's own TF has it
    assert child == "camera_base" and mount @ housing @ view == pytest.approx([1, 0, 0])


@pytest.mark.parametrize(
    ("model", "info", "switch", "frame"),
    [
        ("v1", "camera_info", None, "kinect_rgb"),
        ("v2", "kinect2/qhd/camera_info", None, None),
        ("azure", "rgb/camera_info", "color_enabled", None),
        ("realsense", "camera/color/camera_info", "enable_color", None),
        ("openni2", "rgb/camera_info", None, "camera_rgb_optical_frame"),
    ],
)
def test_each_camera_can_feed_a_detector(host, model, info, switch, frame):
    driver, *links, node = plan(host(DRIVERS[model][0]), model, colour="true", namespace="a")
    assert resolved(node, node.parameters["detector.camera_info_topic"]) == resolved(driver, info)
    assert not switch or driver.parameters[switch] is True
    assert [transform(link)[1] for link in links] == ([frame] if frame else [])


def test_rviz_opens_on_the_cameras_frame(host):
    *_, rviz = plan(host("kinect2_bridge", "rviz2"), "v2", rviz="true")
    assert rviz.arguments[-2:] == ["-f", "kinect2_ir_optical_frame"]
