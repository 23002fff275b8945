"""Every setting, declared once. ROS parameters, YAML, `--set` and the manual come from here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..errors import SettingError
from .detector import DetectorSettings
from .head import HeadSettings
from .node import InputSettings, OutputSettings
from .schema import Declaration, Group, setting
from .target import TargetSettings
from .tracking import (
    ConfidenceSettings,
    IdentitySettings,
    OcclusionSettings,
    PaperSettings,
    SparseSettings,
    TldSettings,
    WindowSettings,
)

SAFEGUARDS = "identity.min_probability", "identity.confirm_after", "detector.trust_ids"


@dataclass(frozen=True)
class Settings(Group):
    method: str = setting("sparse", "The tracker.")
    recovery: str = setting(
        "tld", "How a lost target is searched for.", choices=("window", "tld", "none")
    )
    seed: int = setting(0, "The same seed and input give the same output.", low=0, high=2**31 - 1)
    depth_topic: str = setting("/camera/depth/image_raw", "The depth images.")
    camera_info_topic: str = setting("", "The calibration; empty means beside the depth topic.")
    world_frame: str = setting(
        "odom", "The fixed TF frame in which targets are followed; empty ignores TF."
    )
    autostart: bool = setting(True, "Configure and activate the node when it starts.")
    target: TargetSettings = field(default_factory=TargetSettings)
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    head: HeadSettings = field(default_factory=HeadSettings)
    input: InputSettings = field(default_factory=InputSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    occlusion: OcclusionSettings = field(default_factory=OcclusionSettings)
    identity: IdentitySettings = field(default_factory=IdentitySettings)
    confidence: ConfidenceSettings = field(default_factory=ConfidenceSettings)
    sparse: SparseSettings = field(default_factory=SparseSettings)
    paper: PaperSettings = field(default_factory=PaperSettings)
    tld: TldSettings = field(default_factory=TldSettings)
    window: WindowSettings = field(default_factory=WindowSettings)

    @property
    def is_sparse(self) -> bool:
        return self.method.lower() == "sparse"

    @property
    def pairs_by_sign(self) -> bool:
        """Whether `target.nearest` waits for a sign. A head has no hand to give one."""
        return self.identity.takes_signs and self.target.sought != "head"

    @cached_property
    def automatic(self) -> TargetSettings:
        """What `target.nearest` starts on. Only a person can give a sign."""
        needs_person = self.pairs_by_sign and self.target.sought == "any"
        return replace(self.target, kind="person") if needs_person else self.target

    @property
    def warning(self) -> str:
        """What to tell a user who relies on a safeguard that their method does not have."""
        values = self.values()
        changed = [name for name in SAFEGUARDS if values[name] != DECLARATIONS[name].default]
        if self.is_sparse or not changed:
            return ""
        return (
            f"{self.method} does not use {' or '.join(changed)}, so it may take a stranger back "
            "at any time; set method to sparse"
        )

    def values(self) -> dict[str, Any]:
        """Every value by its dotted name."""
        return {name: attrgetter(name)(self) for name in DECLARATIONS}

    def with_values(self, values: Mapping[str, Any]) -> Settings:
        """A copy with the given dotted names changed."""
        groups: dict[str, dict[str, Any]] = {"": {}}
        for name, value in values.items():
            if name not in DECLARATIONS:
                nearest = get_close_matches(str(name).lower(), DECLARATIONS, n=1, cutoff=0)[0]
                raise SettingError(f"there is no setting {name!r}; the nearest name is {nearest}")
            group, _, member = name.rpartition(".")
            groups.setdefault(group, {})[member] = value
        changes = groups.pop("")
        for group, members in groups.items():
            changes[group] = replace(getattr(self, group), **members)
        return replace(self, **changes)


def _declarations(group: Any) -> dict[str, Declaration]:
    found = {}
    for member in fields(group):
        if "declaration" in member.metadata:
            found[group.prefix + member.name] = member.metadata["declaration"]
        else:
            found.update(_declarations(member.default_factory))
    return found


DECLARATIONS = _declarations(Settings)
