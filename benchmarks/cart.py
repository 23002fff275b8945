"""The default tracker's estimates beside the truth, on ten seeds of the `cart` scene."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import numpy as np

from depth_tracker_ros.sources.scenes import cart_scene
from support.estimates import judge

SEEDS = range(10)
HEADINGS = (
    "seed",
    "ground velocity",
    "in 3D too",
    "in 95% ellipse",
    "within bounds",
    "followed",
    "wrong",
)


def row(name: object, on_the_ground: float, in_3d: float, *shares: float) -> str:
    cells = (
        name,
        f"{on_the_ground:.3f} m/s",
        f"{in_3d:.3f} m/s",
        *(f"{share:.1%}" for share in shares),
    )
    return "  ".join(f"{c:>{max(len(h), 6)}}" for c, h in zip(cells, HEADINGS, strict=True))


if __name__ == "__main__":
    print("  ".join(f"{heading:>6}" for heading in HEADINGS))
    runs = []
    for seed in SEEDS:
        runs.append(judge(cart_scene(seed)))
        print(row(seed, *runs[-1]), flush=True)
    print(row("mean", *np.mean(runs, axis=0)))
