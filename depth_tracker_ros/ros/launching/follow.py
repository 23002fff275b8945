"""The tracker with Nav2's following server, which drives after the person."""

from __future__ import annotations

from pathlib import Path

import yaml

from ...core.settings.files import NODE_NAME
from ...core.settings.schema import Declaration
from . import cameras, tracker
from .plan import Arguments, Host, LaunchError, OnExit, Process, join

SERVER = "following_server"
RUNNING = "none"
ARGUMENTS = {
    **tracker.ARGUMENTS,
    **cameras.arguments_for(RUNNING, *cameras.KINECTS, *cameras.OTHERS),
    "preset": Declaration("person", "Settings for one job."),
    "distance": Declaration(1.5, "How far behind to stay.", unit="m", low=0.5, high=10),
    "speed": Declaration(1.0, "The most to ask of the robot.", unit="m/s", low=0.1, high=3),
    "cmd_vel": Declaration(
        "cmd_vel_nav", "Where velocities go: into Nav2's smoother and collision monitor."
    ),
    "follow_file": Declaration("", "Parameters of the server, on top of config/follow.yaml."),
}


def plan(arguments: Arguments, host: Host) -> list[Process]:
    has_none = "run it on Jazzy or Lyrical, whose Nav2 has it"
    remedy = has_none if host.distro in ("humble", "kilted") else ""
    host.require("opennav_following", "Following", remedy)
    host.require("nav2_lifecycle_manager", "Following")
    if arguments["model"] != RUNNING:
        return [*cameras.plan(arguments, host), *_server(arguments, host)]
    if arguments["mount"]:
        raise LaunchError("mount:= places a camera that this launch starts; give model:= too")
    return [*tracker.plan(arguments, host), *_server(arguments, host)]


def _server(arguments: Arguments, host: Host) -> list[Process]:
    """Below the tracker's name, since Lyrical's Nav2 starts one that drives the wheels directly."""
    robot = "/" + arguments["namespace"].strip("/")
    settings = tracker.chosen_parameters(arguments, host)
    if not settings["world_frame"]:
        raise LaunchError("following needs odometry; set world_frame to its frame, such as odom")
    if not tracker.ROS_NAME.fullmatch(topic := arguments["cmd_vel"]):
        raise LaunchError(f"cmd_vel cannot be {topic!r}; use letters, digits, _ and /")
    files = [Path(arguments["follow_file"]).expanduser()] if arguments["follow_file"] else []
    if files and not files[0].is_file():
        raise LaunchError(f"there is no file {files[0]}; check follow_file")

    clock = {"use_sim_time": arguments["use_sim_time"] or settings.get("use_sim_time", False)}
    defaults = yaml.safe_load((host.share / "config/follow.yaml").read_text())
    server = Process(
        "opennav_following",
        "opennav_following",
        # It warns of a stale pose on every cycle, and the tracker says why there is none.
        ["--ros-args", "--log-level", f"{_logger(robot)}:=error"],
        namespace=join(robot, NODE_NAME),
        parameters={
            **defaults["/**"]["ros__parameters"],
            **clock,
            "desired_distance": arguments["distance"],
            "controller.v_linear_max": arguments["speed"],
            "fixed_frame": settings["world_frame"],
            "odom_topic": join(robot, "odom"),
        },
        parameter_files=list(map(str, files)),
        remappings={"cmd_vel": topic if topic.startswith("/") else join(robot, topic)},
        on_exit=OnExit.END_IF_FAILED,
    )
    manager = Process(
        "nav2_lifecycle_manager",
        "lifecycle_manager",
        namespace=server.namespace,
        parameters={**clock, "autostart": True, "node_names": [SERVER]},
    )
    return [server, manager]


def _logger(robot: str) -> str:
    return join(robot, f"{NODE_NAME}/{SERVER}").strip("/").replace("/", ".")
