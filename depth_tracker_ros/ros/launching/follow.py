"""The tracker with Nav2's following server, which drives after the person."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import yaml

from ...core.settings.files import NODE_NAME, read_parameters_of
from ...core.settings.schema import Declaration
from . import cameras, tracker
from .plan import PACKAGE, Arguments, Host, LaunchError, OnExit, Process, join

SERVER = "following_server"
STOPPING_TIME = 2.0  # s that the server outlives the tracker, in which it stops the robot
RUNNING = "none"
ARGUMENTS = {
    **tracker.ARGUMENTS,
    **cameras.arguments_for(RUNNING, *cameras.KINECTS, *cameras.OTHERS),
    "preset": Declaration("operator", "Settings for one job."),
    "tf_namespace": Declaration("", "Where tf and tf_static are; by default in the namespace."),
    "distance": Declaration(1.5, "How far behind to stay.", unit="m", low=0.5, high=10),
    "speed": Declaration(1.0, "The most to ask of the robot.", unit="m/s", low=0.1, high=3),
    "cmd_vel": Declaration(
        "cmd_vel_nav", "Where velocities go: into Nav2's smoother and collision monitor."
    ),
    "follow_file": Declaration("", "Parameters of the server, on top of config/follow.yaml."),
}


def plan(arguments: Arguments, host: Host) -> list[Process]:
    has_none = "run it on Jazzy with Nav2 1.3.13 or later, or on Lyrical"
    remedy = has_none if host.distro in ("humble", "kilted") else ""
    host.require("opennav_following", "Following", remedy)
    host.require("nav2_lifecycle_manager", "Following")
    # Nav2's bringup moves a robot's TF into its namespace.
    arguments = {**arguments, "tf_namespace": arguments["tf_namespace"] or arguments["namespace"]}
    if arguments["model"] == RUNNING and (arguments["mount"] or arguments["colour"]):
        raise LaunchError(
            "mount:= and colour:= are for a camera that this launch starts; give model:= too"
        )
    processes = (tracker if arguments["model"] == RUNNING else cameras).plan(arguments, host)
    server, manager = _server(arguments, host)
    return [
        *(_feeding(server, p) if p.package == PACKAGE else p for p in processes),
        server,
        manager,
    ]


def _feeding(server: Process, node: Process) -> Process:
    """The tracker with the server's distance. A restart would hand the server someone else."""
    values = dict(server.parameters)
    for path in server.parameter_files:
        values |= read_parameters_of(path, join(server.namespace, SERVER))
    held_off = {
        "output.follow_distance": values["desired_distance"],
        "output.base_frame": values["base_frame"],
    }
    return replace(
        node, parameters=node.parameters | held_off, on_exit=OnExit.FAIL, grace=STOPPING_TIME
    )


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

    own = join(robot, NODE_NAME)
    clock = {"use_sim_time": arguments["use_sim_time"] or settings.get("use_sim_time", False)}
    defaults = yaml.safe_load((host.share / "config/follow.yaml").read_text())
    server = Process(
        "opennav_following",
        "opennav_following",
        # It warns of a stale pose on every cycle, and the tracker says why there is none.
        ["--ros-args", "--log-level", f"{_logger(robot)}:=error"],
        namespace=own,
        parameters={
            **defaults["/**"]["ros__parameters"],
            **clock,
            "desired_distance": arguments["distance"],
            "controller.v_linear_max": arguments["speed"],
            "fixed_frame": settings["world_frame"],
            "odom_topic": join(robot, "odom"),
        },
        parameter_files=list(map(str, files)),
        remappings={
            "cmd_vel": topic if topic.startswith("/") else join(robot, topic),
            f"{own}/pose": f"{own}/follow_pose",  # whichever of the two the goal names
            **tracker.tf_remappings(arguments),
        },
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
