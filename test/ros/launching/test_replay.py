import shutil
from pathlib import Path

import pytest
import yaml

from depth_tracker_ros import DepthTrackerError
from depth_tracker_ros.ros.launching import replay
from depth_tracker_ros.ros.launching.plan import OnExit, parse
from depth_tracker_ros.sources.scenes import SCENES
from support.replay import DEPTH_TOPIC, INFO_TOPIC, write_moving_plate


def plan(host, **typed):
    return replay.plan(parse(replay.ARGUMENTS, typed), host)


@pytest.fixture
def bag(tmp_path):
    return str(write_moving_plate(tmp_path / "bag", frames=2))


def add_topic(bag, name, type_name="sensor_msgs/msg/Image"):
    path = Path(bag, "metadata.yaml")
    metadata = yaml.safe_load(path.read_text())
    metadata["rosbag2_bagfile_information"]["topics_with_message_count"].append(
        {"message_count": 2, "topic_metadata": {"name": name, "type": type_name}}
    )
    path.write_text(yaml.safe_dump(metadata))


def test_a_scene_brings_its_box_and_the_launch_ends_with_it(host):
    player, node = plan(host("ros2bag"))
    assert (player.executable, player.arguments[0]) == ("player", "demo")
    assert player.on_exit is OnExit.END
    assert node.parameters["target.box"] == tuple(SCENES["demo"].first_box)
    assert node.parameters["input.queue"] == "all"
    assert not node.parameters["use_sim_time"]  # our player has no clock


def test_a_chosen_target_is_not_replaced_by_the_sources(host):
    assert plan(host(), box="1,2,30,40")[1].parameters["target.box"] == (1, 2, 30, 40)
    assert "target.box" not in plan(host(), source="driver", preset="driver_face")[1].parameters


def test_a_robots_file_cannot_stall_the_replay_or_lose_its_frames(host, tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text(
        "autostart: false\ndepth_topic: /a/compressedDepth\ninput.reliability: best_effort"
    )
    player, node = plan(host(), params_file=str(file))
    assert node.parameters["autostart"]
    assert node.parameters["input.reliability"] == "auto"
    assert node.parameters["depth_topic"] in player.remappings.values()


def test_a_bag_is_played_by_rosbag2_paused_reliably_and_on_its_clock(host, bag):
    play, gate, node = plan(host("ros2bag"), source=bag, rate="0.5", loop="true")
    assert [play.executable, *play.arguments[:3]] == ["ros2", "bag", "play", bag]
    assert {"--start-paused", "--clock", "--loop"} <= set(play.arguments)
    following = dict(zip(play.arguments, play.arguments[1:], strict=False))
    assert following["--rate"] == "0.5"
    assert following["--clock"].startswith("--")  # or it would take the next word for its rate
    overrides = yaml.safe_load(Path(following["--qos-profile-overrides-path"]).read_text())
    assert overrides[DEPTH_TOPIC]["reliability"] == "reliable"
    assert gate.arguments == [node.parameters["depth_topic"], "2"] == [DEPTH_TOPIC, "2"]
    assert node.parameters["use_sim_time"]
    assert (play.on_exit, gate.on_exit) == (OnExit.END_IF_FAILED, OnExit.END)


def test_our_player_takes_a_bag_when_asked_or_when_rosbag2_cannot(host, bag):
    assert plan(host("ros2bag"), source=bag, player="builtin")[0].executable == "player"
    assert plan(host(), source=bag)[0].executable == "player"
    Path(bag, "metadata.yaml").unlink()
    assert plan(host("ros2bag"), source=bag)[0].executable == "player"


def test_colour_is_passed_over_and_several_depth_topics_are_listed(host, bag):
    add_topic(bag, "/front/rgb/image_raw")
    assert plan(host("ros2bag"), source=bag)[1].arguments[0] == DEPTH_TOPIC
    add_topic(bag, "/rear/depth/image_raw")
    with pytest.raises(DepthTrackerError, match=f"topic:=.*{DEPTH_TOPIC}.*/rear/depth"):
        plan(host("ros2bag"), source=bag)
    _, gate, _ = plan(host("ros2bag"), source=bag, topic="rear/depth/image_raw")
    assert gate.arguments[0] == "/rear/depth/image_raw"


def test_a_bag_whose_name_looks_like_an_option_stays_a_name(host, bag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.move(bag, "--loop")
    for machine in (host(), host("ros2bag")):
        assert "--loop" not in plan(machine, source="--loop")[0].arguments


@pytest.mark.parametrize(
    ("packages", "typed", "message"),
    [
        ([], {"source": "absent"}, "absent does not exist"),
        ([], {"rate": "0"}, "rate cannot be '0'"),
        ([], {"player": "rosbag2"}, "apt install ros-jazzy-ros2bag"),
        (["ros2bag"], {"player": "rosbag2", "source": "demo"}, "use player:=builtin"),
        (["ros2bag"], {"topic": "/typo"}, f"no images on /typo.*{DEPTH_TOPIC}"),
        ([], {"topic": "/typo"}, DEPTH_TOPIC),
    ],
)
def test_what_cannot_be_played_is_refused_first(host, bag, packages, typed, message):
    with pytest.raises(DepthTrackerError, match=message):
        plan(host(*packages, ROS_DISTRO="jazzy"), **{"source": bag, **typed})


def test_the_unit_is_applied_once_by_our_player(host, tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("input.depth_scale: 10000")
    player, node = plan(host(), params_file=str(file))
    assert "10000.0" in player.arguments and node.parameters["input.depth_scale"] == 0


def test_what_a_tracker_said_during_the_recording_is_not_played(host, bag):
    add_topic(bag, "/depth_tracker/debug_image")
    for name in "/cart/depth_tracker/detection", "/depth_tracker/target", "/diagnostics", "/clock":
        add_topic(bag, name, "other")
    words = plan(host("ros2bag"), source=bag)[0].arguments
    played = words[words.index("--topics") + 1 :]
    assert set(played) == {DEPTH_TOPIC, INFO_TOPIC, "/depth_tracker/target"}


def test_a_namespace_takes_in_the_bags_topics_its_tf_and_its_clock(host, bag):
    add_topic(bag, "/tf", "other")
    play, gate, node = plan(host("ros2bag"), source=bag, namespace="left")
    assert {"__ns:=/left", "/tf:=/left/tf", "/clock:=/left/clock"} <= set(play.arguments)
    assert gate.namespace == "left" and node.parameters["depth_topic"] == f"/left{DEPTH_TOPIC}"
    assert node.remappings["/clock"] == "/left/clock"
    player, node = plan(host(), source=bag, namespace="/left/")
    assert player.remappings["/tf_static"] == node.remappings["/tf_static"] == "/left/tf_static"


def test_rosbag2_is_not_given_a_bag_that_lacks_a_split(host, bag):
    next(Path(bag).glob("*.db3")).unlink()
    with pytest.raises(DepthTrackerError, match=r"db3 is missing"):
        plan(host("ros2bag"), source=bag)


def test_rosbag2_is_not_given_a_cut_off_mcap_file(host, real_data, tmp_path):
    bag = shutil.copytree(
        real_data / "bags/five_mcap", tmp_path / "bag", copy_function=shutil.copyfile
    )
    assert plan(host("ros2bag"), source=str(bag))
    (file,) = bag.glob("*.mcap")
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(DepthTrackerError, match=r"mcap is cut off"):
        plan(host("ros2bag"), source=str(bag))


def test_packed_files_are_played_from_another_folder(host, real_data, tmp_path):
    bag = real_data / "bags/five_sqlite3"
    played = Path(plan(host("ros2bag"), source=str(bag))[0].arguments[2])
    assert played.is_relative_to(tmp_path)
    assert {file.resolve() for file in played.iterdir()} == set(bag.resolve().iterdir())


def test_on_humble_rosbag2_gets_only_the_bags_that_it_can_read(host, bag):
    humble = host("ros2bag", ROS_DISTRO="humble")
    assert plan(humble, source=bag)[0].executable == "ros2"
    path = Path(bag, "metadata.yaml")
    path.write_text(path.read_text().replace("version: 8", "version: 9"))
    assert plan(humble, source=bag)[0].executable == "player"
    assert plan(host("ros2bag", ROS_DISTRO="jazzy"), source=bag)[0].executable == "ros2"
    with pytest.raises(DepthTrackerError, match=r"Jazzy.*player:=builtin"):
        plan(humble, source=bag, player="rosbag2")


def test_on_humble_mcap_needs_its_plugin(host, real_data, tmp_path):
    bag = shutil.copytree(
        real_data / "bags/five_mcap", tmp_path / "bag", copy_function=shutil.copyfile
    )
    path = bag / "metadata.yaml"
    path.write_text(path.read_text().replace("version: 9", "version: 5"))
    with_plugin = host("ros2bag", "rosbag2_storage_mcap", ROS_DISTRO="humble")
    assert plan(with_plugin, source=str(bag))[0].executable == "ros2"
    with pytest.raises(DepthTrackerError, match="ros-humble-rosbag2-storage-mcap"):
        plan(host("ros2bag", ROS_DISTRO="humble"), source=str(bag), player="rosbag2")
