"""The tracker and its viewer, which every launch file starts."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ...core.errors import SettingError
from ...core.settings import DECLARATIONS, Settings
from ...core.settings.files import read_parameters
from ...core.settings.migrations import migrate
from ...core.settings.presets import preset_file
from ...core.settings.schema import Declaration
from ...messages.transforms import TF, TF_STATIC
from ...sources.entries import OPTICAL_FRAME
from .plan import PACKAGE, Arguments, Host, LaunchError, OnExit, Process, join

SHARED_ARGUMENTS = {
    "topic": Declaration("", "The depth topic."),
    "box": Declaration((), "The target in the first frame: x,y,w,h.", unit="px", length=4),
    "preset": Declaration("", "Settings for one job: person, operator, people or driver_face."),
    "params_file": Declaration("", "A parameter file, applied on top of the preset."),
    "namespace": Declaration("", "The namespace of the nodes."),
    "rviz": Declaration(False, "Open RViz."),
    "fixed_frame": Declaration("", "RViz's fixed frame; by default the camera's optical frame."),
}
LIVE_ARGUMENTS = {
    **SHARED_ARGUMENTS,
    "detections": Declaration("", "A detector's topic of boxes."),
    "tf_namespace": Declaration("", "Where the robot's tf and tf_static are, if not in /."),
}
ARGUMENTS = {**LIVE_ARGUMENTS, "use_sim_time": Declaration(False, "Follow /clock.")}

ROS_NAME = re.compile(r"/?([A-Za-z_]\w*(/|$))*", re.ASCII)


def plan(arguments: Arguments, host: Host) -> list[Process]:
    parameters = chosen_parameters(arguments, host)
    if arguments["use_sim_time"]:
        parameters["use_sim_time"] = True
    return tracker_and_viewer(arguments, host, parameters)


def chosen_parameters(arguments: Arguments, host: Host) -> dict[str, Any]:
    """The defaults in config/, then the preset, the user's file and the arguments.

    Files are read here, as the offline command reads them. ROS itself would pass over a file that
    names the node without its namespace, and crash on a list that mixes 280 with 180.5.
    """
    for name in ("namespace", "topic", "detections", "tf_namespace"):
        if not ROS_NAME.fullmatch(arguments.get(name, "")):
            raise LaunchError(f"{name} cannot be {arguments[name]!r}; use letters, digits, _ and /")
    files = [host.share / "config/tracker.yaml"]
    if arguments["preset"]:
        files.append(preset_file(arguments["preset"]))
    if arguments["params_file"]:
        files.append(Path(arguments["params_file"]).expanduser())

    parameters: dict[str, Any] = {}
    for path in files:
        values = read_parameters(path, arguments["namespace"])
        # A former name must win over the default of its present one. The node logs the former.
        parameters.update(_checked(path, values | migrate(values)[0]))
    if arguments["box"]:
        parameters.update({"target.box": arguments["box"], "target.point": ()})
    if arguments["topic"]:
        parameters["depth_topic"] = arguments["topic"]
    return parameters


def tracker_and_viewer(
    arguments: Arguments,
    host: Host,
    parameters: dict[str, Any],
    frame: str = OPTICAL_FRAME,
    remappings: dict[str, str] | None = None,
) -> list[Process]:
    remappings = tf_remappings(arguments) if remappings is None else remappings
    boxes = {"~/candidates": arguments["detections"]} if arguments.get("detections") else {}
    processes = [
        Process(
            PACKAGE,
            "tracker_node",
            namespace=arguments["namespace"],
            parameters={name: value for name, value in parameters.items() if value != ()},
            remappings=remappings | boxes,
            environment=host.profile,
            on_exit=OnExit.RESTART if _may_restart(parameters) else OnExit.FAIL,
        )
    ]
    if arguments["rviz"]:
        host.require("rviz2", "rviz:=true")
        layout = str(host.share / "resource/tracker.rviz")
        processes.append(
            Process(
                "rviz2",
                "rviz2",
                ["-d", layout, "-f", arguments["fixed_frame"] or frame],
                namespace=arguments["namespace"],
                parameters={"use_sim_time": parameters.get("use_sim_time", False)},
                remappings=remappings,
            )
        )
    return processes


def tf_remappings(arguments: Arguments) -> dict[str, str]:
    space = arguments["tf_namespace"].strip("/")
    return {topic: join(f"/{space}", topic[1:]) for topic in (TF, TF_STATIC) if space}


def _may_restart(parameters: dict[str, Any]) -> bool:
    """Not in a replay, nor where a new process would take whatever is there for the old target."""
    settings = Settings().with_values({k: v for k, v in parameters.items() if k in DECLARATIONS})
    target = settings.target
    chooses = (target.nearest or settings.detector.classes) and target.count == 1
    keeps_one = target.box or target.point or (chooses and not target.restart_after)
    return not (keeps_one or settings.input.replay_rate)


def _checked(path: Path, values: dict[str, Any]) -> dict[str, Any]:
    """Settings in their declared types. Any other name is left for the node to use or report."""
    settings = {name: value for name, value in values.items() if name in DECLARATIONS}
    try:
        typed = Settings().with_values(settings).values()
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
    return {name: typed.get(name, value) for name, value in values.items()}
