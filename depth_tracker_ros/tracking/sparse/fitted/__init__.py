"""The files that `make model` fits, and how they are opened."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....core.errors import DepthTrackerError
from ..network import Network

FOLDER = Path(__file__).parent
NETWORKS = "look.onnx", "survey.onnx", "sign.onnx"
FILES, CHECKSUMS = (*NETWORKS, "odds.json"), "SHA256SUMS"


class Fitted(NamedTuple):
    look: Network
    survey: Network
    sign: Network
    odds: dict[str, Any]

    def __deepcopy__(self, memo: dict) -> Fitted:
        return self  # copies of a tracker share it


@cache
def load(folder: Path = FOLDER) -> Fitted:
    """OpenCV would run damaged weights without a word, so each file is checked first."""
    look, survey, sign, odds = (_read(folder / name) for name in FILES)
    return Fitted(Network(look), Network(survey), Network(sign), parse_odds(odds))


def parse_odds(text: bytes) -> dict[str, Any]:
    def arrays(group: dict[str, Any]) -> dict[str, Any]:
        return {k: v if isinstance(v, dict) else np.array(v) for k, v in group.items()}

    return json.loads(text, object_hook=arrays)


def checksum_line(path: Path, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {path.name}"


def _read(path: Path) -> bytes:
    remedy = "install depth_tracker_ros again, or choose another `method`"
    try:
        data, checksums = path.read_bytes(), path.with_name(CHECKSUMS).read_text(errors="replace")
    except OSError as error:
        raise DepthTrackerError(
            f"the tracker's weights cannot be read ({error.filename}: {error.strerror}); {remedy}"
        ) from None
    if checksum_line(path, data) not in checksums:
        raise DepthTrackerError(f"the tracker's weights are damaged ({path}); {remedy}")
    return data
