"""A launch as plain data: its arguments, the machine it runs on, and the processes it starts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ...core.errors import DepthTrackerError
from ...core.settings.schema import Declaration

PACKAGE = "depth_tracker_ros"
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")

Arguments = Mapping[str, Any]


class LaunchError(DepthTrackerError):
    """The arguments ask for something that cannot be started."""


class OnExit(Enum):
    CARRY_ON = auto()
    RESTART = auto()
    FAIL = auto()  # whatever its status
    END_IF_FAILED = auto()
    END = auto()


@dataclass(frozen=True)
class Process:
    """A node, or with no `package` a plain command."""

    package: str | None
    executable: str
    arguments: list[str] = field(default_factory=list)
    namespace: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    parameter_files: list[str] = field(default_factory=list)  # on top of `parameters`
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    on_exit: OnExit = OnExit.CARRY_ON
    grace: float = 0.0  # s that the others run on, if its exit fails the launch


@dataclass(frozen=True)
class Host:
    share: Path  # holds config/ and resource/
    scratch: Path  # for files that last as long as the launch
    environment: Mapping[str, str]
    has_package: Callable[[str], bool]

    def require(self, package: str, purpose: str, remedy: str = "") -> None:
        if not self.has_package(package):
            name = f"ros-{self.distro}-{package.replace('_', '-')}"
            remedy = remedy or f"run: sudo apt install {name}"
            raise LaunchError(f"{purpose} needs the package {package}, which is missing; {remedy}")

    @property
    def distro(self) -> str:
        return self.environment.get("ROS_DISTRO", "$ROS_DISTRO")

    @property
    def profile(self) -> dict[str, str]:
        return large_image_profile(self.share, self.environment)


def large_image_profile(share: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variable that selects our Fast DDS profile, unless the user has their own."""
    has_own = any(map(environment.get, PROFILE_VARIABLES))
    if has_own or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():  # Fast DDS reads that too
        return {}
    is_renamed = environment.get("ROS_DISTRO", "") >= "kilted"  # names go by the alphabet
    return {PROFILE_VARIABLES[is_renamed]: str(share / "resource/fastdds.xml")}


def parse(declarations: Mapping[str, Declaration], typed: Mapping[str, str]) -> Arguments:
    """Every argument in its declared type, from those that were typed."""
    return {
        name: declaration.checked(name, typed[name]) if typed.get(name) else declaration.default
        for name, declaration in declarations.items()
    }


def join(namespace: str, name: str) -> str:
    return "/".join(part.rstrip("/") for part in (namespace, name) if part)
