"""Settings of the tracking methods."""

from dataclasses import dataclass

from ..errors import SettingError
from .schema import Group, setting


@dataclass(frozen=True)
class OcclusionSettings(Group):
    prefix = "occlusion."

    partial: float = setting(
        0.2, "η above which the target is partly occluded.", low=0, high=1, live=True
    )
    lost: float = setting(0.6, "η above which the target is lost.", low=0, high=1, live=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.partial > self.lost:
            raise SettingError(
                f"occlusion.partial ({self.partial:g}) is above occlusion.lost ({self.lost:g}); "
                "make it the smaller of the two"
            )


@dataclass(frozen=True)
class ConfidenceSettings(Group):
    prefix = "confidence."

    keep: float = setting(
        0.25, "Below this the target is lost; not for `sparse`.", low=0.01, high=1, live=True
    )
    regain: float = setting(
        0.4, "A lost target must reach this; not for `sparse`.", low=0.01, high=1, live=True
    )


@dataclass(frozen=True)
class IdentitySettings(Group):
    prefix = "identity."

    min_probability: float = setting(
        0.7,
        "`sparse` gives a box only if it is the target's with this probability. "
        "Raise it for fewer strangers, and more stops.",
        low=0.5,
        high=0.999,
        live=True,
    )
    confirm_after: float = setting(
        10.0,
        "Time unseen after which `sparse` never takes a person back by depth alone; 0 is no limit.",
        unit="s",
        low=0,
        high=3600,
        live=True,
    )
    sign: str = setting(
        "none",
        "What a person must do for `target.nearest` to start on them, or to confirm that they "
        "are the lost target.",
        choices=("none", "raised_hand"),
        live=True,
    )

    @property
    def takes_signs(self) -> bool:
        return self.sign != "none"


@dataclass(frozen=True)
class SparseSettings(Group):
    prefix = "sparse."

    process_noise: float = setting(
        0.6, "Least Q of the Kalman filter; more is learned.", unit="m²/s³", low=0.01, high=100
    )
    sparsity: float = setting(0.05, "λ of equation 3.", low=0.001, high=0.2)
    basis: int = setting(10, "Most PCA basis vectors.", low=0, high=64)
    bystanders: int = setting(
        8, "Most other people or look-alikes that are kept track of.", low=0, high=32
    )


@dataclass(frozen=True)
class PaperSettings(Group):
    prefix = "paper."

    candidates: int = setting(600, "Affine candidates in a frame.", low=1, high=5000)
    motion: tuple[float, ...] = setting(
        (4.0, 4.0, 0.02, 0.1, 0.01, 0.001),
        "Standard deviations of x, y, scale, aspect, rotation and skew.",
        length=6,
        low=0,
        high=100,
    )
    patch: int = setting(32, "Side of a patch.", unit="px", low=8, high=64)
    sigma: float = setting(0.01, "σ of the sigmoid (equation 1).", unit="m", low=0.0001, high=10)
    sparsity: float = setting(0.05, "λ of equation 3.", low=0.001, high=1)
    basis: int = setting(10, "Most PCA basis vectors.", low=1, high=64)
    batch: int = setting(5, "Patches collected for one update.", low=1, high=100)
    forgetting: float = setting(0.95, "Weight of the past at each update.", low=0, high=1)
    screening_rounds: int = setting(1, "Solver rounds for every candidate.", low=1, high=100)
    shortlist: int = setting(30, "Best candidates that are solved in full.", low=1, high=5000)
    rounds: int = setting(20, "Solver rounds for the shortlist.", low=1, high=1000)


@dataclass(frozen=True)
class TldSettings(Group):
    prefix = "tld."

    windows: int = setting(700, "Most windows scanned in one frame.", low=50, high=3000)
    ferns: int = setting(10, "Ferns in the ensemble.", low=1, high=50)
    proposals: int = setting(5, "Most detections handed to the method.", low=1, high=50)
    interval: float = setting(0.8, "Time between rounds of learning.", unit="s", low=0, high=60)


@dataclass(frozen=True)
class WindowSettings(Group):
    prefix = "window."

    span: float = setting(3.0, "Side of the wider search window.", unit="boxes", low=1, high=20)
    candidates: int = setting(600, "Boxes tried in it.", low=1, high=5000)
