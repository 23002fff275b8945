"""Which trackers a benchmark compares, and what each is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from urllib.parse import quote

from ..core.settings import Settings
from ..pipeline.tracker import Tracker


@dataclass(frozen=True)
class Contender:
    """Our pipeline with these settings or, with none, the OpenCV peer of this name."""

    name: str
    settings: Settings | None = None

    @property
    def folder_name(self) -> str:
        return quote(self.name.replace(" ", ","), safe="=,")


def starts_by_itself(settings: Settings | None) -> bool:
    """Whether a robot with these settings would find its target with no operator."""
    return bool(settings and settings.target.has_start)


def combine(
    base: Settings,
    choices: Mapping[str, Sequence[object]],
    variants: Sequence[Mapping[str, object]] = (),
) -> list[Contender]:
    """Every combination of the settings in `choices`, as it is and with each variant's changes."""
    contenders: dict[Settings, Contender] = {}
    varied = [name for name, values in choices.items() if len(values) > 1]
    for values, variant in product(product(*choices.values()), [{}, *variants]):
        settings = base.with_values({**dict(zip(choices, values, strict=True)), **variant})
        Tracker(settings)  # refuses an unknown method now, and not once for each sequence
        shown = {key: settings.values()[key] for key in (*varied, *variant) if key != "method"}
        name = " ".join([settings.method, *(f"{key}={value}" for key, value in shown.items())])
        contenders.setdefault(settings, Contender(name, settings))
    return list(contenders.values())
