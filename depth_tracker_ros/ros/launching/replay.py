"""A recording with the tracker, played by `ros2 bag play` or by our own player."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ...core.settings import Settings
from ...core.settings.schema import Declaration
from ...messages.depth import COMPRESSED_IMAGE, IMAGE
from ...sources import BAG_METADATA, SCENES, open_source
from ...sources.entries import OPTICAL_FRAME
from .plan import PACKAGE, Arguments, Host, LaunchError, OnExit, Process
from .tracker import SHARED_ARGUMENTS, chosen_parameters, tracker_and_viewer

RATE = Declaration(1.0, "Playback speed, as a multiple of the recorded one.", low=0.01, high=1000)
ARGUMENTS = {
    "source": Declaration("demo", "A bag, a folder of images or a built-in scene."),
    **SHARED_ARGUMENTS,
    "rate": RATE,
    "loop": Declaration(False, "Start again at the end, instead of exiting."),
    "player": Declaration(
        "auto",
        "auto takes `ros2 bag play` for a ROS 2 bag where that is installed.",
        choices=("auto", "rosbag2", "builtin"),
    ),
}
LOSSLESS = {"autostart": True, "input.queue": "all", "input.reliability": "auto"}
ACKNOWLEDGE_WITHIN = 10_000  # ms; without this wait, `ros2 bag play` exits on its last frames


def plan(arguments: Arguments, host: Host) -> list[Process]:
    parameters = chosen_parameters(arguments, host)
    parameters.update(LOSSLESS)
    bag = Path(arguments["source"]).expanduser()
    topics = None if arguments["source"] in SCENES else _image_topics(bag)
    if arguments["player"] == "rosbag2":
        host.require("ros2bag", "player:=rosbag2")
        if topics is None:
            raise LaunchError(
                f"{bag} is not a ROS 2 bag with a readable {BAG_METADATA}; use player:=builtin"
            )
    if topics is None or arguments["player"] == "builtin" or not host.has_package("ros2bag"):
        return _with_our_player(arguments, host, parameters)
    topic = _depth_topic(topics, arguments["topic"], parameters["depth_topic"])
    return _with_rosbag2(arguments, host, parameters, bag, topic)


def _with_our_player(arguments: Arguments, host: Host, parameters: dict[str, Any]) -> list[Process]:
    source = open_source(arguments["source"], arguments["topic"] or None)
    has_target = any(parameters.get(f"target.{way}") for way in ("box", "point", "nearest"))
    if source.first_box and not has_target:
        parameters["target.box"] = tuple(map(float, source.first_box))
    # The player publishes plain images and no clock, whatever the robot's file expects.
    topic = Settings().depth_topic.lstrip("/")  # relative, so that it follows the namespace
    parameters.update(depth_topic=topic, camera_info_topic="", use_sim_time=False)

    name = arguments["source"]
    options = [name if name in SCENES else str(Path(name).expanduser().resolve())]
    options += ["--rate", str(arguments["rate"])]
    options += ["--topic", source.topic] if source.topic else []
    options += ["--loop"] if arguments["loop"] else []
    player = Process(
        PACKAGE,
        "player",
        options,
        namespace=arguments["namespace"],
        remappings={Settings().depth_topic: topic},
        environment=host.profile,
        on_exit=OnExit.END,
    )
    frame = next((entry.frame_id for entry in source.entries()), "") or OPTICAL_FRAME
    return [player, *tracker_and_viewer(arguments, host, parameters, frame, OnExit.END)]


def _with_rosbag2(
    arguments: Arguments, host: Host, parameters: dict[str, Any], bag: Path, topic: str
) -> list[Process]:
    parameters.update(depth_topic=topic, use_sim_time=True)
    # A bag is played with the QoS that it was recorded with, and best effort loses frames.
    overrides = host.scratch / "replay_qos.yaml"
    overrides.write_text(
        yaml.safe_dump({topic: {"reliability": "reliable", "history": "keep_all"}})
    )

    command = ["bag", "play", str(bag.resolve()), "--start-paused", "--clock"]
    command += ["--rate", str(arguments["rate"]), "--disable-keyboard-controls"]
    command += ["--qos-profile-overrides-path", str(overrides)]
    command += ["--wait-for-all-acked", str(ACKNOWLEDGE_WITHIN)]
    command += ["--loop"] if arguments["loop"] else []
    return [
        Process(None, "ros2", command, environment=host.profile, on_exit=OnExit.END_IF_FAILED),
        Process(PACKAGE, "bag_gate", [topic], on_exit=OnExit.END),
        *tracker_and_viewer(arguments, host, parameters, on_exit=OnExit.END),
    ]


def _image_topics(bag: Path) -> list[str] | None:
    """From the bag's own list, since a ROS install has no `rosbags`. None if there is no list."""
    with suppress(OSError, yaml.YAMLError, LookupError, TypeError):
        metadata = yaml.safe_load((bag / BAG_METADATA).read_bytes())
        return [
            listed["topic_metadata"]["name"]
            for listed in metadata["rosbag2_bagfile_information"]["topics_with_message_count"]
            if listed["message_count"]
            and listed["topic_metadata"]["type"] in (IMAGE, COMPRESSED_IMAGE)
        ]
    return None


def _depth_topic(topics: list[str], asked: str, configured: str) -> str:
    if asked:
        candidates = [topic for topic in topics if topic.strip("/") == asked.strip("/")]
    elif configured in topics:
        candidates = [configured]
    else:
        candidates = [topic for topic in topics if "depth" in topic.lower()] or topics
    if len(candidates) != 1:
        cause = f"has no images on {asked}" if asked else f"has {len(candidates)} depth topics"
        raise LaunchError(
            f"the bag {cause}; choose with topic:= from its image topics: "
            f"{', '.join(sorted(topics)) or 'none'}"
        )
    return candidates[0]
