"""The parameter files in config/presets, which the launch files and the command share."""

from __future__ import annotations

from pathlib import Path

from .schema import Declaration

PACKAGE = Path(__file__).resolve().parents[2]
FOLDERS = (PACKAGE / "presets", PACKAGE.parent / "config/presets")  # installed; in a checkout
PRESETS = {path.stem: path for folder in FOLDERS for path in sorted(folder.glob("*.yaml"))}


def preset_file(name: str) -> Path:
    return PRESETS[Declaration("", "", choices=tuple(PRESETS)).checked("preset", name)]
