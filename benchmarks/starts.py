"""Starts of the `person` and `driver_face` presets: how many are right, and how soon.

Arguments: the first seed, and the one after the last. DEPTH_TRACKER_DATA adds real recordings.
"""

import os
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
import numpy as np

from support import recorded_starts as recorded
from support.starts import TRIALS, trial

PROMPT = 1.0  # s


def report(name: str, outcomes: list) -> None:
    outcomes = list(filter(None, outcomes))
    counts = Counter(verdict for verdict, _ in outcomes)
    delays = [delay for verdict, delay in outcomes if verdict == "right" and delay is not None]
    line = f"{name:22}" + "".join(f"{counts[key]:7}" for key in ("right", "wrong", "missed"))
    if delays:
        late = sum(delay > PROMPT for delay in delays)
        line += f"{late:7}{np.median(delays):7.2f}{max(delays):7.2f}"
    print(line, flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print(f"{'':22}  right  wrong missed   late median  worst (s)")
    if name := os.environ.get("DEPTH_TRACKER_DATA"):
        folder, moments = Path(name), range(0, 250, 6)
        report("crowd", [recorded.person_in_the_crowd(folder, i) for i in moments])
        report("crowd, no pose", [recorded.person_in_the_crowd(folder, i, False) for i in moments])
        report("two_book", [recorded.head_at_the_desk(folder, i) for i in range(0, 165, 5)])
    seeds = range(*map(int, sys.argv[1:] or (300, 330)))
    for name in TRIALS:
        report(name, [trial(name, seed).outcome() for seed in seeds])
