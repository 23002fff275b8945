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


class Bag:
    """`path` is a folder or one file, and `files` are the storage files found there."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        listed, self.stated = _read_metadata(path)
        self.files = listed if any(file.exists() for file in listed) else _one_recording(files)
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


def _read_metadata(folder: Path) -> tuple[list[Path], dict[str, int]]:
    """The listed files, and the stated number of messages by topic. Neither is needed to read."""
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        bag = yaml.safe_load((folder / BAG_METADATA).read_bytes())["rosbag2_bagfile_information"]
        files = [folder / Path(name).name for name in bag["relative_file_paths"]]
        counts: Counter[str] = Counter()
        for topic in bag["topics_with_message_count"]:
            counts[topic["topic_metadata"]["name"]] += int(topic["message_count"])
        return files, counts
    return [], {}


def _one_recording(files: list[Path]) -> list[Path]:
    """The splits `name_0`, `name_1`... less the packed twin of a file that was unpacked."""
    files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
    splits = [re.fullmatch(r"(.*)_([0-9]+)(\..*)", file.name) for file in files]
    if len(files) == 1:
        return files
    if not all(splits) or len({split[1] for split in splits if split}) > 1:
        names = ", ".join(file.name for file in files[:5])
        raise SourceError(f"{files[0].parent} holds several recordings ({names}); give one of them")
    complete, previous = [], None
    for file, split in zip(files, filter(None, splits), strict=True):
        if previous is not None and int(split[2]) > previous + 1:  # to be reported as missing
            complete.append(file.with_name(f"{split[1]}_{previous + 1}{split[3]}"))
        complete.append(file)
        previous = int(split[2])
    return complete
