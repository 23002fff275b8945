import re
from pathlib import Path

import pytest
from rosbags.rosbag2 import Reader

from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS

SHIPPED = sorted((Path(__file__).parents[2] / "config/presets").glob("*.yaml"))


def test_the_command_offers_every_preset_of_the_launch_files():
    assert list(PRESETS) == [path.stem for path in SHIPPED]


def test_a_preset_starts_the_track_and_the_users_file_comes_on_top(command, tmp_path):
    (tmp_path / "robot.yaml").write_text("target.restart_after: 7")
    run = command("track driver --preset driver_face --config robot.yaml --end 1 --csv a.csv")
    assert run.status == 0
    assert re.search(r"looks for +a head\nfirst box +\d+,\d+,\d+,\d+ on frame", run.out)
    expected = load_settings(PRESETS["driver_face"]).with_values({"target.restart_after": 7})
    assert load_settings(tmp_path / "a.csv.settings.yaml") == expected


@pytest.mark.parametrize("name", ["track", "bench"])
def test_an_unknown_preset_is_answered_with_the_known_ones(command, name):
    run = command(f"{name} demo --preset cat")
    assert run.status == 1
    assert "driver_face, operator, pe" in run.err


def test_a_driver_s_head_is_in_the_bag(command):
    assert not command("track driver --preset driver_face --end 1 --bag results").status
    with Reader(Path("results")) as reader:
        counts = {name: topic.msgcount for name, topic in reader.topics.items()}
    assert counts["/depth_tracker/head"] == counts["/depth_tracker/status"] > 0
