"""Settings in a ROS 2 parameter file, so that what was tuned offline runs on the robot."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from ..errors import SettingError
from . import Settings
from .migrations import migrate

LOG = logging.getLogger(__name__)
NODE_NAME = "depth_tracker"
PARAMETERS = "ros__parameters"
MAX_FILE_SIZE = 1_000_000  # bytes
MAX_VALUES, MAX_NAME = 100_000, 1000  # YAML's aliases let a small file unfold without end
# Parameters that rclpy itself gives every node.
BUILT_IN = ("use_sim_time", "start_type_description_service", "qos_overrides")


def load_settings(
    path: str | Path, base: Settings | None = None, tell: Callable[[str], object] = LOG.warning
) -> Settings:
    """`base`, or the defaults, changed by the tracker's part of a parameter file.

    `tell` is given a line on any settings of an earlier release.
    """
    values, notes = migrate(_without_built_ins(read_parameters(path)))
    for note in notes:
        tell(f"{path}: {note}")
    with _naming(path):
        return (base or Settings()).with_values(values)


def read_parameters(path: str | Path, namespace: str = "") -> dict[str, Any]:
    """The tracker's unchecked values by dotted name, from a file that may configure other nodes.

    The namespace matters only where the file has several trackers.
    """
    with _naming(path):
        nodes = _by_node(_read(Path(path)))
        tracker = _tracker_name(nodes, f"{namespace.strip('/')}/{NODE_NAME}".lstrip("/"))
    return _values_of(tracker, nodes)


def read_parameters_of(path: str | Path, node: str) -> dict[str, Any]:
    """Likewise for another node, by its full name."""
    with _naming(path):
        return _values_of(node.strip("/"), _by_node(_read(Path(path))))


def dump_settings(settings: Settings) -> str:
    """A parameter file with every value, for a node of any name and namespace."""
    values = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in settings.values().items()
        if value != ()  # ROS cannot tell the type of an empty list
    }
    return yaml.safe_dump({"/**": {PARAMETERS: values}}, sort_keys=False, default_flow_style=None)


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise SettingError(f"{error.strerror}; check the path") from None
    if len(text) > MAX_FILE_SIZE:
        raise SettingError("it is over 1 MB; give the node's YAML parameter file")
    try:
        document = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}" if mark else "it"
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise SettingError(f"{cause} is not valid YAML ({problem}); correct it") from None
    if not isinstance(document, dict):
        raise SettingError("it holds no `name: value` lines; give the node's parameter file")
    return dict(_flatten(document))


def _flatten(document: dict) -> Iterator[tuple[str, Any]]:
    """Values by dotted name, in the file's order."""
    pending = [(str(key), value) for key, value in reversed(document.items())]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        name, value = pending.pop()
        if len(name) > MAX_NAME:
            break
        if isinstance(value, dict):
            pending += [(f"{name}.{key}", inner) for key, inner in reversed(value.items())]
        else:
            yield name, value
    raise SettingError("it nests without end; remove its recursive aliases")


def _by_node(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Values under their node's name or pattern. Bare ones are for any node."""
    nodes: dict[str, dict[str, Any]] = {}
    for path, value in values.items():
        node, marker, name = path.rpartition(f"{PARAMETERS}.")
        if not marker and "ros_parameters" in path:
            raise SettingError(f"ros_parameters needs two underscores; write {PARAMETERS}")
        if not path.endswith(PARAMETERS):
            pattern = "/".join(re.findall(r"[^./]+", node)) or "**"
            nodes.setdefault(pattern, {})[name] = value
    return nodes


def _tracker_name(nodes: dict[str, dict[str, Any]], expected: str) -> str:
    """The expected name if the file has it, or else the one node that can be the tracker."""
    configured = [pattern for pattern, values in nodes.items() if _without_built_ins(values)]
    named = [pattern for pattern in configured if pattern.rpartition("/")[2] == NODE_NAME]
    candidates = named or configured
    if not candidates or any(_matches(expected, pattern) for pattern in candidates):
        return expected
    if len(candidates) > 1:
        raise SettingError(
            f"it configures {', '.join(candidates)}; keep one tracker, named {NODE_NAME}"
        )
    return candidates[0]


def _values_of(node: str, nodes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    sections = (values for pattern, values in nodes.items() if _matches(node, pattern))
    return {name: value for values in sections for name, value in values.items()}


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(f"/{name}", f"/{pattern}".replace("/**/", "*/"))


def _without_built_ins(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in values if name.partition(".")[0] not in BUILT_IN}


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
