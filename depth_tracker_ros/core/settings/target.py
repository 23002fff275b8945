"""Settings that choose the target."""

from dataclasses import dataclass

from ..errors import SettingError
from .kinds import KIND_OF_CLASS, kind_of_class
from .schema import Group, setting


@dataclass(frozen=True)
class TargetSettings(Group):
    prefix = "target."

    box: tuple[float, ...] = setting(
        (), "Start on this x, y, w, h in the first usable frame.", unit="px", length=4
    )
    point: tuple[float, ...] = setting(
        (), "Start on the object under this x, y in the first usable frame.", unit="px", length=2
    )
    class_id: str = setting("target", "Label of the published hypothesis.", live=True)
    nearest: bool = setting(
        False, "With no target, start on the nearest object in the region and band.", live=True
    )
    kind: str = setting(
        "auto",
        "What `nearest` takes. `auto` is `person` if `class_id` reads like person or pedestrian, "
        "`head` if like face or head, and otherwise `any`.",
        choices=("auto", "any", "person", "head"),
        live=True,
    )
    region: tuple[float, ...] = setting(
        (0.0, 0.0, 1.0, 1.0),
        "Where `nearest` looks: x, y, w, h.",
        unit="share of the image",
        length=4,
        low=0,
        high=1,
        live=True,
    )
    band: tuple[float, ...] = setting(
        (0.3, 6.0),
        "Depths between which `nearest` looks.",
        unit="m",
        length=2,
        low=0,
        high=65,
        live=True,
    )
    size: tuple[float, ...] = setting(
        (0.05, 2.5),
        "Least and greatest extent of an object that `nearest` takes, if `kind` is `any`.",
        unit="m",
        length=2,
        low=0,
        high=65,
        live=True,
    )
    top: float = setting(
        0.0,
        "Start on only this much of the top of a found object, such as a head; 0 takes it all.",
        unit="m",
        low=0,
        high=10,
        live=True,
    )
    count: int = setting(
        1,
        "No track starts by itself while there are this many. Above 1, you choose the primary.",
        low=1,
        high=64,
        live=True,
    )
    expire_after: float = setting(
        3.0,
        "Loss after which a track that started by itself ends, unless it is the primary.",
        unit="s",
        low=0.1,
        high=3600,
        live=True,
    )
    restart_after: float = setting(
        0.0,
        "Loss after which `nearest` or a detector may replace the primary target; 0 is never.",
        unit="s",
        low=0,
        high=3600,
        live=True,
    )
    max_speed: float = setting(
        3.0,
        "The target's greatest speed, which sets the estimate's bounds.",
        unit="m/s",
        low=0.01,
        high=100,
        live=True,
    )

    @property
    def sought(self) -> str:
        """`kind`, with `auto` resolved."""
        return kind_of_class(self.class_id) if self.kind == "auto" else self.kind

    @property
    def kind_guess(self) -> str:
        """What to tell the user if `sought` rests on a class that is only like a known one."""
        if self.kind != "auto" or self.sought == "any" or self.class_id.lower() in KIND_OF_CLASS:
            return ""
        return (
            f"target.class_id {self.class_id!r} is taken to mean a {self.sought}; "
            "set target.kind if it does not"
        )

    @property
    def search(self) -> str:
        """What `nearest` looks for, in words, or "" if it is off."""
        if not self.nearest:
            return ""
        if self.sought == "any":
            return "any object (target.kind can ask for a person or a head)"
        return f"a {self.sought} ({self.kind_guess})" if self.kind_guess else f"a {self.sought}"

    @property
    def has_start(self) -> bool:
        """Whether a track starts with no order and no detector."""
        return bool(self.box or self.point or self.nearest)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.box and self.point:
            raise SettingError("target.box and target.point are both set; give only one")
        for name, (low, high) in (("band", self.band), ("size", self.size)):
            if low >= high:
                raise SettingError(
                    f"target.{name} cannot be [{low:g}, {high:g}]; give the smaller number first"
                )
        x, y, w, h = self.region
        if min(w, h, 1 - x, 1 - y) <= 0:
            raise SettingError(
                f"target.region {list(self.region)} holds none of the image; "
                "give x, y, w, h as shares of it, such as [0.25, 0, 0.5, 1]"
            )
