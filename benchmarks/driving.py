"""The default tracker on real recordings under a vehicle's conditions, and what each part is worth.

It needs $DEPTH_TRACKER_DATA. Each cell of the table is success / wrong.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
import numpy as np

from depth_tracker_ros import Settings
from support.driving import chair_films, conditions, figures, judge_chair

CHANGES = [
    {},
    {"sparse.bystanders": 0},
    {"sparse.basis": 0},
    {"recovery": "window"},
    {"recovery": "none"},
]


def column(data: Path, name: str) -> np.ndarray:
    cv2.setNumThreads(1)
    variants = [Settings().with_values(change) for change in CHANGES]
    films = conditions(data)[name]()
    return np.mean([[figures([film], each) for each in variants] for film in films], axis=0)


if __name__ == "__main__":
    if not (folder := os.environ.get("DEPTH_TRACKER_DATA")):
        print("Skipped: set DEPTH_TRACKER_DATA to the folder of real recordings.")
        sys.exit()
    names = list(conditions(Path(folder)))
    with ProcessPoolExecutor() as pool:
        table = np.array(list(pool.map(column, [Path(folder)] * len(names), names)))
    print("| Change |", " | ".join(names), "| mean |")
    for change, row in zip(CHANGES, table.transpose(1, 0, 2), strict=True):
        label = ", ".join(f"`{name}={value}`" for name, value in change.items()) or "none"
        cells = (f"{success:.2f} / {wrong:.3f}" for success, wrong in (*row, row.mean(axis=0)))
        print("|", label, "|", " | ".join(cells), "|")

    chairs = np.array([judge_chair(film) for film in chair_films(Path(folder) / "crowd", every=4)])
    speeds, wrong, lost = chairs.T
    print(f"\nChairs: under 0.1 m/s in {(speeds < 0.1).sum()} of {len(speeds)} starts,", end=" ")
    print(f"at most {speeds.max():.2f}; wrong {wrong.mean():.3f}; lost in view {lost.mean():.3f}")
