"""Play a source through the real node over DDS, show what it says, and keep what it draws.

It starts the processes that replay.launch.py would, since PyPI's ROS has no `ros2 launch`.
"""

import argparse
import math
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import rclpy
import yaml
from lifecycle_msgs.srv import GetState
from rclpy.signals import SignalHandlerOptions
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from sensor_msgs.msg import Image

from depth_tracker_ros.cli.outputs import Outputs
from depth_tracker_ros.core.errors import DepthTrackerError, TargetError
from depth_tracker_ros.drawing.video import VideoWriter
from depth_tracker_ros.msg import TrackerStatus
from depth_tracker_ros.ros.launching import replay
from depth_tracker_ros.ros.launching.plan import Host, Process, parse
from depth_tracker_ros.ros.playback import PlaybackNode
from depth_tracker_ros.sources import open_source

ROOT = Path(__file__).resolve().parents[1]
BACKLOG = 1000  # messages; the video's encoder may be slower than the tracker
DRAIN = 1.0  # s of silence that show that the last image is in


class Viewer(PlaybackNode):
    """Prints the node's status, and writes its debug images."""

    def __init__(self, video: VideoWriter, progress: Progress, frames: int) -> None:
        super().__init__("demo")
        self.images = 0
        self.states: Counter[str] = Counter()
        self._video, self._progress = video, progress
        self._task = progress.add_task("starting", total=frames)
        self._state = ""
        self.create_subscription(TrackerStatus, "depth_tracker/status", self.on_status, BACKLOG)
        self.create_subscription(Image, "depth_tracker/debug_image", self._on_image, BACKLOG)

    def on_status(self, status: TrackerStatus) -> None:
        eta = "" if math.isnan(status.eta) else f"η {status.eta:.2f}"
        summary = f"{status.state:<15} {eta:<6}"
        if status.state != self._state:
            reason = f"  {status.reason}" if status.reason else ""
            self._progress.console.out(f"frame {self.states.total():>4}  {summary}{reason}")
        self._state = status.state
        self.states[status.state] += 1
        self._progress.update(self._task, description=summary)

    def _on_image(self, image: Image) -> None:
        self._video.write(np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3))
        self.images += 1
        self._progress.advance(self._task)


def start(process: Process, scratch: Path, running: ExitStack) -> subprocess.Popen:
    parameters = scratch / f"{process.executable}.yaml"
    command = [process.executable, *process.arguments, "--ros-args", "--log-level", "error"]
    if process.parameters:
        parameters.write_text(yaml.safe_dump({"/**": {"ros__parameters": process.parameters}}))
        command += ["--params-file", str(parameters)]
    child = running.enter_context(subprocess.Popen(command, env=os.environ | process.environment))
    running.callback(child.terminate)
    return child


def demo(typed: dict[str, str]) -> None:
    source = open_source(typed["source"], typed["topic"] or None)
    path = Path("out/demo") / f"{source.name}.webm"
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))
        host = Host(ROOT, scratch, os.environ, has_package=lambda _: False)
        player, tracker = replay.plan(parse(replay.ARGUMENTS, typed), host)
        if "target.box" not in tracker.parameters:
            raise TargetError(
                f"{source.name} names no target; add BOX=x,y,w,h. To read one off its first frame: "
                "tools/run depth-tracker info SOURCE --snapshot first.png"
            )

        staged = running.enter_context(Outputs(source.files, force=True)).add(path)
        video = running.enter_context(VideoWriter(staged, source.rate))
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
        progress = running.enter_context(Progress(*columns, console=Console(highlight=False)))
        os.environ.update(tracker.environment)
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        running.callback(rclpy.shutdown)
        viewer = Viewer(video, progress, len(source))

        topic = viewer.resolve_topic_name(tracker.parameters["depth_topic"])
        node = start(tracker, scratch, running)
        viewer.wait_until(lambda: viewer.find_tracker(topic) or node.poll() is not None)
        viewer.insist(GetState, "depth_tracker/get_state")  # so that no output is missed
        playback = start(player, scratch, running)
        viewer.wait_until(lambda: node.poll() is not None or playback.poll() is not None)
        heard = None
        while heard != (heard := (viewer.images, viewer.states.total())):
            viewer.sleep(DRAIN)
        if viewer.states.total() == viewer.states["idle"]:
            raise TargetError("nothing was tracked; the reason is above")

    states = ", ".join(f"{count} {state}" for state, count in viewer.states.most_common())
    print(f"{viewer.states.total()} of {len(source)} frames: {states}")
    print(f"The node's {viewer.images} debug images are in {path}")
    if playback.returncode or node.returncode:
        sys.exit("error: playback stopped early; its reason is above")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--box", default="")
    parser.add_argument("--topic", default="")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        demo(vars(parser.parse_args()))
    except DepthTrackerError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted, so no video was written")
