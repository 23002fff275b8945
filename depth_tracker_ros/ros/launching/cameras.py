"""A camera's driver with the tracker, from the table in config/cameras.yaml."""

from __future__ import annotations

import math
from typing import Any

import yaml

from ...core.settings.schema import Declaration
from .plan import Arguments, Host, OnExit, Process, join
from .tracker import LIVE_ARGUMENTS, chosen_parameters, tf_remappings, tracker_and_viewer

POSE = ("--x", "--y", "--z", "--roll", "--pitch", "--yaw")
BODY_TO_OPTICAL = (0.0, 0.0, 0.0, -math.pi / 2, 0.0, -math.pi / 2)  # REP 103

Link = tuple[str, str, tuple[float, ...]]  # a parent, a child, and the pose


def arguments_for(*models: str) -> dict[str, Declaration]:
    return {
        "model": Declaration(models[0], "The camera.", choices=models),
        **LIVE_ARGUMENTS,
        "colour": Declaration(False, "Turn the colour camera on too, for a detector."),
        "mount": Declaration(
            (),
            "The camera's pose in parent_frame, with x along its view: x,y,z,roll,pitch,yaw.",
            unit="m and rad",
            length=6,
        ),
        "parent_frame": Declaration("base_link", "The frame that the camera is mounted on."),
    }


KINECTS, OTHERS = ("v1", "v2", "azure"), ("realsense", "openni2")
KINECT_ARGUMENTS, CAMERA_ARGUMENTS = arguments_for(*KINECTS), arguments_for(*OTHERS)


def plan(arguments: Arguments, host: Host) -> list[Process]:
    camera = yaml.safe_load((host.share / "config/cameras.yaml").read_text())[arguments["model"]]
    remedy = f"build it in your workspace from {camera['source']}" if "source" in camera else ""
    host.require(camera["package"], f"The {camera['name']}", remedy)

    parameters = chosen_parameters(arguments, host)
    parameters["depth_topic"] = arguments["topic"] or join(camera["namespace"], camera["topic"])
    colour = camera["colour"] if arguments["colour"] else {}
    if colour and not parameters["detector.camera_info_topic"]:
        parameters["detector.camera_info_topic"] = join(camera["namespace"], colour["camera_info"])
    links = _mounting(arguments, camera)
    if "frame" in colour:
        links.append((camera["optical_frame"], colour["frame"], (colour["baseline"], *[0.0] * 5)))
    driver = Process(
        camera["package"],
        camera["executable"],
        namespace=join(arguments["namespace"], camera["namespace"]),
        parameters=camera.get("parameters", {}) | colour.get("parameters", {}),
        remappings=tf_remappings(arguments),
        environment=host.profile,
        on_exit=OnExit.RESTART,  # some exit when the camera is unplugged
    )
    tracker = tracker_and_viewer(arguments, host, parameters, camera["optical_frame"])
    return [driver, *(_static_transform(arguments, *link) for link in links), *tracker]


def _mounting(arguments: Arguments, camera: dict[str, Any]) -> list[Link]:
    if not arguments["mount"]:
        return []
    links = [(arguments["parent_frame"], camera["body_frame"], arguments["mount"])]
    if "optical_root" in camera:
        links.append((camera["body_frame"], camera["optical_root"], BODY_TO_OPTICAL))
    if "housing" in camera:
        pitched_up = (0.0, 0.0, 0.0, 0.0, -math.radians(camera["tilt"]), 0.0)
        links.append((camera["body_frame"], camera["housing"], pitched_up))
    return links


def _static_transform(
    arguments: Arguments, parent: str, child: str, pose: tuple[float, ...]
) -> Process:
    options = ["--frame-id", parent, "--child-frame-id", child]
    for option, value in zip(POSE, pose, strict=True):
        options += [option, str(value)]
    return Process(
        "tf2_ros", "static_transform_publisher", options, remappings=tf_remappings(arguments)
    )
