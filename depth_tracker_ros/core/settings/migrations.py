"""What became of the settings of earlier releases, whose runs each left a parameter file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import DECLARATIONS

# Each former name, with its present one, or None if the setting is gone.
FORMER_NAMES: dict[str, str | None] = {
    "sparse.agility": "sparse.process_noise",
    "sparse.bodies": None,
    "sparse.cells": None,
    "sparse.memory": None,
    "sparse.model_weight": None,
}
CONFIDENCE = "confidence.keep", "confidence.regain"  # the other methods still use them


def migrate(values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The values under their present names, and what to tell the user once.

    A value that is given under both its names keeps the present one's. Other names pass unchecked.
    """
    current = {name: value for name, value in values.items() if name not in FORMER_NAMES}
    renamed, gone = [], []
    for name, value in values.items():
        if present := FORMER_NAMES.get(name):
            current.setdefault(present, value)
            renamed.append(f"{name} is now {present}")
        elif name in FORMER_NAMES:
            gone.append(name)
    notes = [f"{', '.join(renamed)}; rename to end this message"] if renamed else []
    if gone:
        notes.append(f"ignored settings that no longer exist: {', '.join(gone)}; delete them")
    changed = [name for name in CONFIDENCE if _is_changed(name, current)]
    if changed and str(current.get("method", "sparse")).lower() == "sparse":
        notes.append(f"sparse does not use {' or '.join(changed)}; set identity.min_probability")
    return current, notes


def _is_changed(name: str, values: Mapping[str, Any]) -> bool:
    default = DECLARATIONS[name].default
    return str(values.get(name, default)) != str(default)  # a value may still be as it was typed
