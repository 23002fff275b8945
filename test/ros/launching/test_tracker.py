from pathlib import Path

import pytest
import yaml

from depth_tracker_ros import DepthTrackerError, Settings
from depth_tracker_ros.ros.launching import tracker
from depth_tracker_ros.ros.launching.plan import OnExit, parse


def plan(host, **typed):
    return tracker.plan(parse(tracker.ARGUMENTS, typed), host)


def test_by_default_it_is_the_node_alone_on_real_time_with_default_settings(host):
    (node,) = plan(host())
    assert node.executable == "tracker_node"
    assert Settings().with_values(node.parameters) == Settings()
    assert not node.remappings


@pytest.mark.parametrize(
    ("typed", "on_exit"),
    [
        ({}, OnExit.RESTART),
        ({"preset": "people"}, OnExit.RESTART),
        ({"preset": "driver_face"}, OnExit.RESTART),
        ({"preset": "person"}, OnExit.FAIL),
        ({"box": "1,2,30,40"}, OnExit.FAIL),
    ],
)
def test_a_dead_tracker_is_restarted_unless_it_would_take_a_stranger(host, typed, on_exit):
    assert plan(host(), **typed)[0].on_exit is on_exit


def test_tf_and_the_detector_are_where_they_are_said_to_be(host):
    assert not plan(host(), namespace="left")[0].remappings
    assert plan(host(), tf_namespace="robot/", detections="/yolo/tracking")[0].remappings == {
        "/tf": "/robot/tf",
        "/tf_static": "/robot/tf_static",
        "~/candidates": "/yolo/tracking",
    }


@pytest.mark.parametrize("box", ["280,180,80,120", "[280, 180.0, 80, 120]", "280 180 80 120"])
def test_a_box_is_read_however_it_is_typed(host, box):
    assert plan(host(), box=box)[0].parameters["target.box"] == (280.0, 180.0, 80.0, 120.0)


def test_arguments_beat_the_file_and_the_file_beats_the_preset(host, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "depth_tracker:\n  ros__parameters:\n    use_sim_time: true\n    depth_topic: /file\n"
        "    target: {class_id: guide, band: [1, 2.5], point: [5, 5]}\n"
    )
    typed = {"topic": "/typed", "box": "1,2,30,40", "namespace": "front", "preset": "person"}
    (node,) = plan(host(), params_file=str(file), **typed)
    preset = plan(host(), preset="person")[0].parameters

    assert node.namespace == "front"
    assert node.parameters["depth_topic"] == "/typed"
    assert "target.point" not in node.parameters
    assert node.parameters["target.class_id"] == "guide"
    assert node.parameters["use_sim_time"] is True
    assert [type(limit) for limit in node.parameters["target.band"]] == [float, float]
    assert node.parameters["target.region"] == preset["target.region"] != Settings().target.region


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"box": "1,2,3"}, "box cannot be '1,2,3'; give 4 numbers"),
        ({"preset": "cat"}, "give one of driver_face, operator, people, person"),
        ({"params_file": "absent.yaml"}, "absent.yaml: No such file"),
        ({"namespace": "my-robot"}, "namespace cannot be 'my-robot'"),
        ({"topic": "/depth image"}, "topic cannot be '/depth image'"),
        ({"rviz": "maybe"}, "give true or false"),
        ({"rviz": "True"}, "sudo apt install ros-jazzy-rviz2"),
    ],
)
def test_a_bad_argument_starts_nothing_and_names_the_remedy(host, typed, message):
    with pytest.raises(DepthTrackerError, match=message):
        plan(host(ROS_DISTRO="jazzy"), **typed)


def test_a_bad_value_names_its_file(host, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**:\n  ros__parameters:\n    recovery: always\n")
    with pytest.raises(DepthTrackerError, match=r"mine\.yaml: recovery cannot be 'always'"):
        plan(host(), params_file=str(file))


def test_rviz_follows_the_trackers_namespace_and_clock(host):
    _, rviz = plan(host("rviz2"), rviz="true", namespace="front", use_sim_time="true")
    layout = yaml.safe_load(Path(rviz.arguments[1]).read_text())
    displays = layout["Visualization Manager"]["Displays"]
    topics = {display["Topic"]["Value"] for display in displays if "Topic" in display}
    assert topics == {"depth_tracker/debug_image", "depth_tracker/markers"}
    assert (rviz.namespace, rviz.parameters) == ("front", {"use_sim_time": True})


@pytest.mark.parametrize(
    ("distro", "prefix"), [("humble", "FASTRTPS"), ("jazzy", "FASTRTPS"), ("lyrical", "FASTDDS")]
)
def test_the_dds_profile_is_applied_under_the_distributions_name_for_it(host, distro, prefix):
    ((variable, path),) = plan(host(ROS_DISTRO=distro))[0].environment.items()
    assert variable == f"{prefix}_DEFAULT_PROFILES_FILE"
    assert "segment_size" in Path(path).read_text()


@pytest.mark.parametrize("prefix", ["FASTRTPS", "FASTDDS"])
def test_the_users_own_dds_profile_stands(host, prefix):
    assert not plan(host(**{f"{prefix}_DEFAULT_PROFILES_FILE": "mine.xml"}))[0].environment
