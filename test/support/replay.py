"""A short bag to replay, and commands that run beside a test."""

import importlib.util
import os
import re
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.messages.depth import CAMERA_INFO, IMAGE, camera_info_message, image_message
from depth_tracker_ros.messages.header import header_message
from depth_tracker_ros.sources.bags.types import new_message
from depth_tracker_ros.sources.bags.writer import write_bag

from . import wall

DEPTH_TOPIC, INFO_TOPIC = "/front/depth/image_raw", "/front/depth/camera_info"
NEEDS_ROSBAG2 = pytest.mark.skipif(
    not importlib.util.find_spec("ros2bag"), reason="needs `ros2 bag`"
)
PLAYERS = pytest.mark.parametrize(
    "player", ["builtin", pytest.param("rosbag2", marks=NEEDS_ROSBAG2)]
)


def stamp(index):
    return 100 * SECOND + index * SECOND // 30


def write_moving_plate(folder, frames, in_colour=()):
    """`wall.TARGET`, moving two pixels a frame. The frames `in_colour` are not depth."""
    with write_bag(folder, {DEPTH_TOPIC: IMAGE, INFO_TOPIC: CAMERA_INFO}) as write:
        for index in range(frames):
            header = header_message(new_message, stamp(index), "front_optical")
            image = image_message(new_message, header, wall.image(wall.moved(2 * index)))
            image.encoding = "rgb8" if index in in_colour else image.encoding
            write(INFO_TOPIC, stamp(index), camera_info_message(new_message, header, wall.CAMERA))
            write(DEPTH_TOPIC, stamp(index), image)
    return folder


class Command:
    """A process in a group of its own, as a terminal would start it."""

    def __init__(self, *words, **options):
        self._log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self.process = subprocess.Popen(
            words, stdout=self._log, stderr=self._log, start_new_session=True, **options
        )

    @property
    def log(self):
        return Path(self._log.name).read_text()

    @property
    def has_ended(self):
        return self.process.poll() is not None

    @property
    def survivors(self):
        """The group's processes that still run."""
        table = subprocess.check_output(["ps", "-eo", "pgid=,stat=,args="], text=True)
        rows = (line.split(None, 2) for line in table.splitlines())
        return [
            name
            for group, state, name in rows
            if int(group) == self.process.pid and state[0] != "Z"
        ]

    def pid_of(self, executable):
        """As `ros2 launch` logs it."""
        return int(
            re.search(rf"\[{executable}-\d+\]: process started with pid \[(\d+)", self.log)[1]
        )

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def commands(**options):
    """Gives a way to start commands. Afterwards none runs, and none has printed a traceback."""
    started = []

    def start(*words):
        started.append(Command(*words, **options))
        return started[-1]

    yield start
    for command in started:
        command.close()
    logs = "".join(command.log for command in started)
    assert "Traceback" not in logs, logs
