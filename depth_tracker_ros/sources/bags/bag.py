"""A whole recording: its files in order, and what it claims to hold."""

from __future__ import annotations

import errno
import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from ...core.errors import SourceError
from . import BAG_METADATA
from .records import Damage, Record, Topic
from .storage import Storage

MAX_METADATA = 5_000_000  # bytes: twenty thousand splits
DATE = r"\d{4}[-_]\d\d[-_]\d\d-\d\d[-_]\d\d[-_]\d\d"
# How splits are named: by rosbag2 in its newest releases, by ROS 1, and by rosbag2 before.
SPLIT_NAMES = [
    re.compile(rf"(?P<number>\d+)_(?P<name>.*?)_?{DATE}\..*"),
    re.compile(rf"(?P<name>.*?){DATE}_(?P<number>\d+)\.bag.*"),
    re.compile(r"(?P<name>.*)_(?P<number>\d+)\..*"),
]


class Bag:
    """`path` is a folder or one file, and `files` are the storage files found there."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        listed, self.stated = read_metadata(path)
        self.files = listed if any(file.exists() for file in listed) else one_recording(files)
        self._parts = [(file.name, self._open(file)) for file in self.files]
        self.counts: Counter[Topic] = Counter()
        for _, part in self._parts:
            self.counts.update({} if isinstance(part, Damage) else part.counts)
        if not self.counts:
            cause = self.first_damage() or f"{path} holds none"
            raise SourceError(
                f"no messages can be read, since {cause}; "
                "give a whole recording: a bag, or the folder of its images"
            )

    def scan(self, topics: Collection[Topic]) -> Iterator[Record | Damage]:
        for name, part in self._parts:
            for item in [part] if isinstance(part, Damage) else part.scan(topics):
                yield Damage(f"{name} {item.cause}") if isinstance(item, Damage) else item

    def first_damage(self) -> str | None:
        return next((item.cause for item in self.scan(()) if isinstance(item, Damage)), None)

    def _open(self, file: Path) -> Storage | Damage:
        try:
            return Storage(file, self._scratch)
        except FileNotFoundError:
            return Damage("is missing")
        except SourceError as error:
            return Damage(str(error))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise SourceError(
                f"there is no room to unpack {file} in {tempfile.gettempdir()}; "
                "set TMPDIR to a folder on a larger disk"
            ) from None

    def _scratch(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="depth-tracker-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder


def read_metadata(folder: Path) -> tuple[list[Path], dict[str, int]]:
    """The listed files, and the stated number of messages by topic. Neither is needed to read."""
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError):
        if (folder / BAG_METADATA).stat().st_size > MAX_METADATA:
            raise SourceError(
                f"{folder / BAG_METADATA} is over {MAX_METADATA // 10**6} MB; "
                "move it away, and the bag is read without it"
            )
        bag = yaml.safe_load((folder / BAG_METADATA).read_bytes())["rosbag2_bagfile_information"]
        files = [folder / Path(name).name for name in bag["relative_file_paths"]]
        counts: Counter[str] = Counter()
        for topic in bag["topics_with_message_count"]:
            counts[topic["topic_metadata"]["name"]] += int(topic["message_count"])
        return files, counts
    return [], {}


def one_recording(files: list[Path]) -> list[Path]:
    """The splits in order, less the packed twin of a file that was unpacked."""
    files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
    if len(files) == 1:
        return files
    for scheme in SPLIT_NAMES:
        splits = [split for file in files if (split := scheme.fullmatch(file.name))]
        numbered = {int(split["number"]): split for split in splits}
        if len(numbered) == len(files) and len({split["name"] for split in splits}) == 1:
            break
    else:
        some = ", ".join(file.name for file in files[:5])
        raise SourceError(f"{files[0].parent} holds several recordings ({some}); give one of them")
    names: list[str] = []
    for number, split in sorted(numbered.items()):
        if names and number - 1 not in numbered:  # to be reported as missing
            start, end = split.span("number")
            absent = f"{split.string[:start]}{number - 1}{split.string[end:]}"
            names.append(absent if scheme is SPLIT_NAMES[-1] else re.sub(DATE, "*", absent))
        names.append(split.string)
    return [files[0].with_name(name) for name in names]
