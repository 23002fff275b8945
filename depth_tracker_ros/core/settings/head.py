"""Settings of a driver's attention."""

from dataclasses import dataclass

from .schema import Group, setting


@dataclass(frozen=True)
class HeadSettings(Group):
    prefix = "head."

    away_angle: float = setting(
        0.44,
        "A head that points further than this from its usual direction is `away`. 0.44 is 25°.",
        unit="rad",
        low=0.1,
        high=1.5,
        live=True,
    )
    down_angle: float = setting(
        0.26,
        "A head that points this far below its usual direction is `down`. 0.26 is 15°.",
        unit="rad",
        low=0.1,
        high=1.5,
        live=True,
    )
