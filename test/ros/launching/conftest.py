import os
from pathlib import Path

import pytest

from depth_tracker_ros.ros.launching.plan import Host

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def host(tmp_path):
    """Makes a machine with the given packages and environment variables."""
    return lambda *packages, **environment: Host(ROOT, tmp_path, environment, packages.__contains__)


@pytest.fixture
def launch(rig, tmp_path):
    """Starts a launch file in the rig's namespace, with what is under `tmp_path` as an overlay."""
    from support.replay import commands

    prefixes = f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}"
    environment = {**os.environ, "AMENT_PREFIX_PATH": prefixes, "ROS_LOG_DIR": str(tmp_path)}

    def start(name, **arguments):
        words = [f"{k}:={v}" for k, v in {"namespace": rig.namespace, **arguments}.items()]
        return run("ros2", "launch", "depth_tracker_ros", f"{name}.launch.py", *words)

    with commands(env=environment) as run:
        yield start
