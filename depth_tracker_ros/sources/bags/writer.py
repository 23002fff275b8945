"""Writing rosbag2 recordings that every ROS 2 release from Humble on can play."""

from __future__ import annotations

import re
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Final, Protocol

from rosbags import interfaces as qos
from rosbags.rosbag2 import StoragePlugin, Writer

from ...core.errors import OutputError
from ...core.transforms import Transform
from ...messages.transforms import TF, TF_STATIC, tf_message
from ..entries import TfEntry
from .types import new_message, typestore

# Of the metadata: Humble cannot parse the QoS of 9, and has only sqlite3 built in.
VERSION: Final = 8
FOREVER = qos.QosTime(0, 0)
LATCHED = qos.Qos(
    qos.QosHistory.KEEP_LAST,
    1,
    qos.QosReliability.RELIABLE,
    qos.QosDurability.TRANSIENT_LOCAL,
    FOREVER,
    FOREVER,
    qos.QosLiveliness.AUTOMATIC,
    FOREVER,
    False,
)


class Write(Protocol):
    def __call__(self, topic: str, time: int, message: Any) -> None: ...


@contextmanager
def write_mcap(file: Path, topics: Mapping[str, str]) -> Iterator[Write]:
    """As `write_bag`, but one file, which holds its metadata and its types' definitions."""
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        folder = Path(scratch, file.stem)
        with _write(folder, topics, StoragePlugin.MCAP) as write:
            yield write
        (folder / f"{file.stem}.mcap").rename(file)


def write_bag(folder: Path, topics: Mapping[str, str]) -> AbstractContextManager[Write]:
    """A function that adds a message, at a time in nanoseconds.

    `topics` are listed, with these types, even if they stay empty. Any other comes with its first
    message.
    """
    if re.search(r"[?#]|%[0-9a-fA-F]{2}", str(folder)):  # the library would read it as a URI
        raise OutputError("a bag's path cannot have ?, # or % in it; choose another name or folder")
    return _write(folder, topics, StoragePlugin.SQLITE3)


@contextmanager
def _write(folder: Path, topics: Mapping[str, str], storage: StoragePlugin) -> Iterator[Write]:
    store = typestore()
    try:
        with Writer(folder, version=VERSION, storage_plugin=storage) as writer:

            def connect(topic: str, type_name: str) -> qos.Connection:
                offered = [LATCHED] if topic == TF_STATIC else []
                return writer.add_connection(
                    topic, type_name, typestore=store, offered_qos_profiles=offered
                )

            connections = {topic: connect(topic, type_name) for topic, type_name in topics.items()}

            def write(topic: str, time: int, message: Any) -> None:
                if topic not in connections:
                    connections[topic] = connect(topic, message.__msgtype__)
                connection = connections[topic]
                writer.write(connection, time, store.serialize_cdr(message, connection.msgtype))

            yield write
    except (struct.error, OverflowError):
        raise OutputError("a stamp is too large for ROS; check the source's unit of time") from None
    except sqlite3.Error as error:
        raise OutputError(f"{folder.name} cannot be written ({error}); check the disk") from None


def tf_writer(write: Write) -> Callable[[TfEntry], None]:
    """Each static message repeats the earlier ones, since a late listener gets only the last."""
    static: dict[str, Transform] = {}

    def write_tf(entry: TfEntry) -> None:
        if entry.is_static:
            static.update((transform.child, transform) for transform in entry.transforms)
            write(TF_STATIC, entry.time, tf_message(new_message, static.values()))
        else:
            write(TF, entry.time, tf_message(new_message, entry.transforms))

    return write_tf
