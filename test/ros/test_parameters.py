import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.parameter import Parameter

from depth_tracker_ros.core.settings import DECLARATIONS
from support import wall
from support.rig import ROOT


def test_every_setting_is_a_described_parameter(rig):
    tracker = rig.tracker()
    names = list(DECLARATIONS)
    described = tracker.call("describe_parameters", DescribeParameters, names=names).descriptors
    for descriptor, declaration in zip(described, DECLARATIONS.values(), strict=True):
        assert descriptor.description.startswith(declaration.help)
    span = described[names.index("occlusion.lost")].floating_point_range[0]
    assert (span.from_value, span.to_value) == (0, 1)
    assert described[names.index("seed")].integer_range[0].from_value == 0
    box = tracker.call("get_parameters", GetParameters, names=["target.box"]).values[0]
    assert box.type == Parameter.Type.DOUBLE_ARRAY.value


def test_an_integer_box_works_and_a_misspelt_name_is_reported(rig):
    tracker = rig.connected({"target.box": [280, 180, 80, 120], "target.clas_id": "cup"})
    assert tracker.show().state == "tracking"
    tracker.logs("'target.clas_id'; the nearest name is target.class_id")


def test_bad_values_fail_the_configuration_until_they_are_corrected(rig):
    bad = {"occlusion.lost": 7.0, "depth_topic": "no good", "method": "magic"}
    good = {"occlusion.lost": 0.7, "depth_topic": "depth", "method": "sparse_paper"}
    tracker = rig.tracker(bad)
    for name in bad:
        assert not tracker.transition("configure")
        tracker.logs(f"Cannot configure: {name} cannot be {bad[name]!r}")
        assert tracker.lifecycle_state == "unconfigured"
        assert tracker.set(name, good[name]).successful
    assert tracker.transition("configure")


def test_live_settings_change_a_running_track_and_others_are_refused(rig):
    tracker = rig.connected({"target.box": list(wall.TARGET)})
    track_id = tracker.show().track_id
    assert tracker.set("target.class_id", "cup").successful
    assert tracker.set("occlusion.lost", 1).successful
    for name, value, reason in [
        ("occlusion.partial", "much", "a number from 0 to 1"),
        ("occlusion.partial", 2.0, "range"),
        ("target.band", [3.0, 1.0], "smaller number first"),
        ("target.class_id", None, "cannot be"),
        ("seed", 5, "clean it up first"),
    ]:
        outcome = tracker.set(name, value)
        assert not outcome.successful and reason in outcome.reason
    assert tracker.show().track_id == track_id
    assert tracker.heard["detections"][-1].detections[0].results[0].hypothesis.class_id == "cup"


def test_a_parameter_file_of_an_earlier_release_loads(rig):
    former = (
        "from depth_tracker_ros.core.settings.migrations import FORMER_NAMES; "
        "FORMER_NAMES.update({'sparse.gone': None, 'sparse.was': 'target.max_speed'}); "
    )
    stored = ROOT / "test/stored/0.1/result.csv.settings.yaml"
    tracker = rig.tracker(
        {"sparse.gone": 1, "sparse.was": 7.0}, arguments=["--params-file", stored], prelude=former
    )
    assert tracker.lifecycle_state == "active"
    speed = tracker.call("get_parameters", GetParameters, names=["target.max_speed"]).values[0]
    assert speed.double_value == 7
    assert tracker.log.count("sparse.gone") == 1
    assert "Ignored a parameter" not in tracker.log
