"""What a launch must know of a ROS 2 bag, from its own list: a ROS install has no `rosbags`."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from ...sources import BAG_METADATA
from .plan import Host, LaunchError

HUMBLE_VERSION = 8  # the last layout whose QoS Humble can parse
MCAP_MAGIC = b"\x89MCAP0\r\n"  # begins and ends a whole file


class Topic(NamedTuple):
    type: str
    messages: int


@dataclass(frozen=True)
class ListedBag:
    folder: Path
    topics: dict[str, Topic]  # those that are not empty
    files: list[Path]
    has_packed_files: bool
    version: int  # of the list's layout

    @classmethod
    def read(cls, folder: Path) -> ListedBag | None:
        """None if there is no readable list."""
        with suppress(OSError, yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
            metadata = yaml.safe_load((folder / BAG_METADATA).read_bytes())
            listed = metadata["rosbag2_bagfile_information"]
            topics = {
                each["topic_metadata"]["name"]: Topic(each["topic_metadata"]["type"], count)
                for each in listed["topics_with_message_count"]
                if (count := each["message_count"])
            }
            files = [folder.resolve() / Path(name).name for name in listed["relative_file_paths"]]
            is_packed = str(listed.get("compression_mode")).lower() == "file"
            return cls(folder.resolve(), topics, files, is_packed, int(listed["version"]))
        return None

    def obstacle(self, host: Host) -> str:
        """Why this machine's `ros2 bag play` cannot read the bag, or "" if it can."""
        if host.distro != "humble":
            return ""
        if self.version > HUMBLE_VERSION:
            return "Humble's rosbag2 cannot read a bag that Jazzy or a later release recorded"
        is_mcap = any(".mcap" in file.suffixes for file in self.files)
        if is_mcap and not host.has_package("rosbag2_storage_mcap"):
            return "Humble's rosbag2 reads MCAP only with ros-humble-rosbag2-storage-mcap"
        return ""

    def check_whole(self) -> None:
        """`ros2 bag play` passes over such a file, and reports success."""
        for file in self.files:
            if not file.is_file():
                cause = "is missing"
            elif file.suffix == ".mcap" and _tail(file, len(MCAP_MAGIC)) != MCAP_MAGIC:
                cause = "is cut off"
            else:
                continue
            raise LaunchError(
                f"{file} {cause}; copy the bag again, or play what is whole with player:=builtin"
            )

    def playable(self, scratch: Path) -> Path:
        """The folder to play. Packed files are unpacked beside themselves, so they get links."""
        if not self.has_packed_files:
            return self.folder
        links = scratch / "bag" / self.folder.name
        links.mkdir(parents=True, exist_ok=True)
        for file in (self.folder / BAG_METADATA, *self.files):
            (links / file.name).unlink(missing_ok=True)
            (links / file.name).symlink_to(file)
        return links


def _tail(file: Path, length: int) -> bytes:
    with file.open("rb") as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - length, 0))
        return stream.read()
