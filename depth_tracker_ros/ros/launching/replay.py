"""A recording with the tracker, played by `ros2 bag play` or by our own player."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from ...core.settings import Settings
from ...core.settings.files import NODE_NAME
from ...core.settings.schema import Declaration
from ...messages.depth import COMPRESSED_IMAGE, IMAGE
from ...messages.results import TOPICS
from ...messages.transforms import TF, TF_STATIC
from ...sources import BAG_METADATA, SCENES, open_source
from ...sources.entries import OPTICAL_FRAME
from .bags import ListedBag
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
        "auto takes `ros2 bag play` for a ROS 2 bag that it can read.",
        choices=("auto", "rosbag2", "builtin"),
    ),
}
LOSSLESS = {"autostart": True, "input.queue": "all", "input.reliability": "auto"}
ACKNOWLEDGE_WITHIN = 10_000  # ms; without this wait, `ros2 bag play` exits on its last frames
CLOCK = "/clock"
# A bag is played with the QoS that it was recorded with, and best effort loses messages.
RELIABLE = {"reliability": "reliable", "history": "keep_all"}
LATCHED = {
    "reliability": "reliable",
    "history": "keep_last",
    "depth": 100,
    "durability": "transient_local",
}
OUTPUTS = (
    *TOPICS,
    "head",
    "events",
    "follow_pose",
    "objects",
    "markers",
    "debug_image",
    "transition_event",
)


def plan(arguments: Arguments, host: Host) -> list[Process]:
    parameters = chosen_parameters(arguments, host)
    parameters.update(LOSSLESS)
    path = Path(arguments["source"]).expanduser()
    bag = None if arguments["source"] in SCENES else ListedBag.read(path)
    if arguments["player"] == "rosbag2":
        host.require("ros2bag", "player:=rosbag2")
        if bag is None:
            raise LaunchError(
                f"{path} is not a ROS 2 bag with a readable {BAG_METADATA}; use player:=builtin"
            )
        if obstacle := bag.obstacle(host):
            raise LaunchError(f"{obstacle}; use player:=builtin")
    may_use_rosbag2 = arguments["player"] != "builtin" and host.has_package("ros2bag")
    if bag is None or not may_use_rosbag2 or bag.obstacle(host):
        return _with_our_player(arguments, host, parameters)
    return _with_rosbag2(arguments, host, parameters, bag)


def _with_our_player(arguments: Arguments, host: Host, parameters: dict[str, Any]) -> list[Process]:
    source = open_source(arguments["source"], arguments["topic"] or None)
    has_target = any(parameters.get(f"target.{way}") for way in ("box", "point", "nearest"))
    if source.first_box and not has_target:
        parameters["target.box"] = tuple(map(float, source.first_box))

    name = arguments["source"]
    options = [name if name in SCENES else str(Path(name).expanduser().resolve())]
    options += ["--rate", str(arguments["rate"]), f"--world-frame={parameters['world_frame']}"]
    options += ["--depth-scale", str(parameters["input.depth_scale"])]
    options += ["--topic", source.topic] if source.topic else []
    options += ["--loop"] if arguments["loop"] else []
    # It publishes plain images in the usual units, each after its pose, and no clock.
    topic = Settings().depth_topic.lstrip("/")  # relative, so that it follows the namespace
    parameters.update(depth_topic=topic, camera_info_topic="", use_sim_time=False)
    parameters.update({"input.depth_scale": 0.0, "input.replay_rate": 1.0})

    own = _moved([TF, TF_STATIC], arguments["namespace"])
    player = Process(
        PACKAGE,
        "player",
        options,
        namespace=arguments["namespace"],
        remappings={Settings().depth_topic: topic, **own},
        environment=host.profile,
        on_exit=OnExit.END,
    )
    frame = next((entry.frame_id for entry in source.entries()), "") or OPTICAL_FRAME
    return [player, *tracker_and_viewer(arguments, host, parameters, frame, own)]


def _with_rosbag2(
    arguments: Arguments, host: Host, parameters: dict[str, Any], bag: ListedBag
) -> list[Process]:
    images = [name for name, topic in bag.topics.items() if topic.type in (IMAGE, COMPRESSED_IMAGE)]
    played = _without_results(bag)
    recorded = _depth_topic(
        [name for name in images if name in played], arguments["topic"], parameters["depth_topic"]
    )
    bag.check_whole()
    namespace = arguments["namespace"].strip("/")
    moved = _moved([*played, CLOCK], namespace)
    topic, info_topic = moved.get(recorded, recorded), parameters["camera_info_topic"]
    parameters.update(depth_topic=topic, camera_info_topic=moved.get(info_topic, info_topic))
    parameters.update({"use_sim_time": True, "input.replay_rate": arguments["rate"]})
    overrides = host.scratch / "replay_qos.yaml"
    overrides.write_text(yaml.safe_dump({recorded: RELIABLE, TF: RELIABLE, TF_STATIC: LATCHED}))

    command = ["bag", "play", str(bag.playable(host.scratch)), "--start-paused", "--clock"]
    command += ["--rate", str(arguments["rate"]), "--disable-keyboard-controls"]
    command += ["--qos-profile-overrides-path", str(overrides)]
    command += ["--wait-for-all-acked", str(ACKNOWLEDGE_WITHIN)]
    command += ["--loop"] if arguments["loop"] else []
    command += ["--topics", *played]
    if namespace:
        command += ["--remap", f"__ns:=/{namespace}", *map(":=".join, moved.items())]
    gate = [topic, str(bag.topics[recorded].messages)]
    own = _moved([TF, TF_STATIC, CLOCK], namespace)
    return [
        Process(None, "ros2", command, environment=host.profile, on_exit=OnExit.END_IF_FAILED),
        Process(PACKAGE, "bag_gate", gate, namespace=namespace, on_exit=OnExit.END),
        *tracker_and_viewer(arguments, host, parameters, remappings=own),
    ]


def _without_results(bag: ListedBag) -> list[str]:
    """The topics to play: not the clock, and nothing that a tracker said during the recording."""
    results = tuple(f"/{NODE_NAME}/{name}" for name in OUTPUTS)
    stale = {name for name in bag.topics if name.endswith(results)}
    if stale:
        stale |= {"/diagnostics", "/rosout"}
    return [name for name in bag.topics if name not in stale and name != CLOCK]


def _moved(topics: list[str], namespace: str) -> dict[str, str]:
    """New names for those that are outside the namespace, so that two replays do not mix."""
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    return {topic: prefix + topic for topic in topics if not topic.startswith(f"{prefix}/")}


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
