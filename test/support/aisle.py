"""Seeded situations that a cart's camera meets, each with what the tracker must do in it.

    outcome = run("round_a_corner", seed=3)
    outcome.faults                           # empty if it passed

From `test/`, `python -m support.aisle --help` runs many, and draws those that fail.
"""

import argparse
import fnmatch
import hashlib
import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from depth_tracker_ros import Box, DepthFrame, Result, Settings, Tracker
from depth_tracker_ros.core.errors import TargetError
from depth_tracker_ros.drawing.overlay import draw
from depth_tracker_ros.sources import scenes

from . import situations
from .situations import SCENARIOS, Setup

SAME_DEPTH = 0.45  # m within which a box is on someone, and not before or behind them
SAME_PLACE = 0.5  # share of the smaller box that the two must have in common


@dataclass(frozen=True)
class Step:
    """One frame: what was given, what was true, and what the tracker said."""

    index: int  # in the scene, for `scenario.scene.truth`
    frame: DepthFrame
    labels: dict  # of every object, by name
    result: Result | None = None

    @property
    def time(self):
        return self.frame.stamp

    @property
    def label(self):
        return self.labels["target"]

    @property
    def overlap(self):
        """With the target's box, taken with or without its load."""
        if not (self.result.box and (box := self.label.box)):
            return 0.0
        load = self.labels["load"].box if "load" in self.labels else None
        return max(self.result.box.iou(box), self.result.box.iou(_around(box, load or box)))

    @property
    def on(self):
        """The name of what the box is on: an object, "scenery", or None if there is no box."""
        if not (box := self.result.box):
            return None
        matches = {
            name: box.iou(label.box)
            for name, label in self.labels.items()
            if name != "load" and label.box and self._is_on(label)
        }
        return max(matches, key=matches.get, default="scenery")

    def _is_on(self, label):
        box, position = self.result.box, self.result.position
        shared = box.intersection(label.box).area / min(box.area, label.box.area)
        gap = abs(position[2] - label.position[2]) if position else 0
        return shared >= SAME_PLACE and gap <= SAME_DEPTH


def _around(a, b):
    x, y = min(a.x, b.x), min(a.y, b.y)
    return Box(x, y, max(a.x + a.w, b.x + b.w) - x, max(a.y + a.h, b.y + b.h) - y)


@dataclass(frozen=True)
class Outcome:
    scenario: situations.Scenario
    steps: list  # empty if the first box was refused
    refusal: str = ""

    @property
    def faults(self):
        """A sentence for each way in which it failed."""
        if self.scenario.is_refused:
            return [] if self.refusal else ["the first box was accepted"]
        if self.refusal:
            return [self.refusal]
        return [fault for rule in self.scenario.rules for fault in rule(self.steps)]


def scenario(name, seed=0):
    return SCENARIOS[name](Setup.drawn(name, seed))


def film(name, seed=0, cache=None):
    """The steps, with no results yet. A `cache` folder keeps them until the scenes change."""
    path = cache and Path(cache) / f"{name}-{seed}-{_version()}.pickle"
    if path and path.exists():
        return [_unpacked(*packed) for packed in pickle.loads(path.read_bytes())]
    plan, steps = scenario(name, seed), []
    for index in range(len(plan.scene)):
        if plan.is_delivered(index / plan.scene.rate):
            frame, labels = plan.scene.take(index)
            steps.append(Step(index, plan.alter(frame), labels))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(pickle.dumps(list(map(_packed, steps))))
        path.with_suffix(".part").replace(path)
    return steps


def run(name, seed=0, settings=None, cache=None):
    """Follow the target from its true box, or from the scenario's own, as any user would."""
    plan, (first, *rest) = scenario(name, seed), film(name, seed, cache)
    tracker = Tracker(settings or Settings())
    try:
        started = tracker.start(first.frame, plan.first_box or first.label.box)
    except TargetError as error:
        return Outcome(plan, [], str(error))
    steps = [replace(step, result=tracker.update(step.frame)) for step in rest]
    return Outcome(plan, [replace(first, result=started), *steps])


def _version():
    folders = (Path(package.__file__).parent for package in (scenes, situations))
    files = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    return hashlib.sha1(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


def _packed(step):
    fields = dict(vars(step.frame))
    return step.index, cv2.imencode(".png", fields.pop("depth"))[1], fields, step.labels


def _unpacked(index, png, fields, labels):
    return Step(index, DepthFrame(cv2.imdecode(png, cv2.IMREAD_UNCHANGED), **fields), labels)


def contact_sheet(steps, columns=4, rows=4):
    """Evenly spaced steps as the debug image shows them, with the true box in white."""
    tiles = []
    for index in np.linspace(0, len(steps) - 1, columns * rows).round().astype(int):
        step = steps[index]
        tile = draw(step.frame, step.result)
        if step.label.box:
            scale = tile.shape[1] / step.frame.width
            cv2.rectangle(tile, [round(scale * side) for side in step.label.box], (255,) * 3)
        tile = cv2.resize(tile, (424, 424 * tile.shape[0] // tile.shape[1]))
        cv2.putText(tile, f"{step.time:.2f} s {step.on}", (4, len(tile) - 6), 0, 0.5, (255,) * 3)
        tiles.append(tile)
    return np.vstack([np.hstack(tiles[row * columns :][:columns]) for row in range(rows)])


def main():
    parser = argparse.ArgumentParser(description="Run scenarios through the default tracker.")
    parser.add_argument("names", nargs="*", default=["*"], help="names, which may hold *")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 1), metavar=("FIRST", "STOP"))
    parser.add_argument("--cache", help="a folder in which to keep the frames")
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each failure")
    options = parser.parse_args()
    names = [name for pattern in options.names for name in fnmatch.filter(SCENARIOS, pattern)]
    runs, failures = [(name, seed) for name in names for seed in range(*options.seeds)], 0
    for name, seed in runs:
        outcome = run(name, seed, cache=options.cache)
        if faults := outcome.faults:
            failures += 1
            print(f"{name} {seed} ({Setup.drawn(name, seed)}): {'; '.join(faults)}", flush=True)
            if options.pictures and outcome.steps:
                options.pictures.mkdir(parents=True, exist_ok=True)
                sheet = contact_sheet(outcome.steps)
                cv2.imwrite(str(options.pictures / f"{name}-{seed}.png"), sheet)
    print(f"{len(runs) - failures} of {len(runs)} passed")


if __name__ == "__main__":
    main()
