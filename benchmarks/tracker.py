"""The tracker alone on built-in scenes: its cost by image size and by targets, and a long drive."""

import math
import time
from dataclasses import replace

import cv2
import numpy as np

from depth_tracker_ros import MultiTracker, Tracker
from depth_tracker_ros.sources.scenes import SCENES, Odometry, Scene, Shot, Walker, room

SIZES = (320, 240), (640, 480), (1280, 960)
IN_PLAIN_VIEW = 2.0  # s at the start of `demo`
REPEATS = 5
DRIVE = 600.0  # s
# Eight people, each of whom walks round a small square; the back row shows between the front.
PLACES = [(x, 4.2) for x in (-1.6, -0.55, 0.55, 1.6)] + [(x, 5.6) for x in (-2.6, -1.4, 0.0, 1.4)]
SQUARE = (-0.25, -0.25), (0.25, -0.25), (0.25, 0.25), (-0.25, 0.25)  # m


def cost_by_size() -> None:
    scenes = [replace(SCENES["demo"], width=w, height=h, duration=IN_PLAIN_VIEW) for w, h in SIZES]
    clips = [(scene.first_box, list(scene)) for scene in scenes]
    seconds = np.full(len(clips), math.inf)
    for _ in range(REPEATS):
        for index, (box, (first, *rest)) in enumerate(clips):
            tracker = Tracker()
            tracker.start(first, box)
            began = time.process_time()
            for frame in rest:
                tracker.update(frame)
            seconds[index] = min(seconds[index], (time.process_time() - began) / len(rest))
    for (width, height), cost in zip(SIZES, seconds, strict=True):
        print(f"{width}x{height}: {1000 * cost:.2f} ms, {cost / seconds[0]:.2f} × the smallest")


def cost_by_targets() -> None:
    walkers = {
        str(number): Walker([(x + dx, z + dz) for dx, dz in SQUARE], 0.5 + number / 20, floor=1.0)
        for number, (x, z) in enumerate(PLACES)
    }
    hall = room(half_width=4, depth=7)
    scene = Scene(
        lambda time, _: Shot({name: each.solids(time) for name, each in walkers.items()}, hall),
        duration=5.0,
        odometry=Odometry(),
    )
    (first, labels), *rest = map(scene.take, range(len(scene)))

    def follow(names: list[str]) -> tuple[float, float]:
        """Seconds for a frame, and the share of boxes that are on their own person."""
        tracker = MultiTracker()
        for name in names:
            tracker.add(first, labels[name].box)
        began = time.process_time()
        results = [tracker.update(frame) for frame, _ in rest]
        seconds = (time.process_time() - began) / len(rest)
        return seconds, np.mean(
            [
                bool(result.box) and result.box.iou(truth[name].box) > 1 / 3
                for frame_results, (_, truth) in zip(results, rest, strict=True)
                for name, result in zip(names, frame_results, strict=True)
                if truth[name].shown > 1 / 2
            ]
        )

    one, (eight, followed) = (
        np.median([np.mean([follow([name])[0] for name in walkers]) for _ in range(3)]),
        np.median([follow(list(walkers)) for _ in range(3)], axis=0),
    )
    print(
        f"eight walkers: {1000 * eight:.1f} ms, {eight / one:.1f} × one of them "
        f"({1000 * one:.1f} ms); {followed:.0%} followed"
    )


def long_drive() -> None:
    scene, tracker = replace(SCENES["driver"], duration=DRIVE), Tracker()
    errors, on_headrest, last = [], 0, scene.first_box
    for number, (frame, head) in enumerate(scene.labelled()):
        result = tracker.update(frame) if number else tracker.start(frame, last)
        last = result.box or last
        if head.box:
            errors.append(math.dist(last.centre, head.box.centre))
        # The headrest is 0.2 m behind the face.
        if result.position and (not head.position or result.position[2] > head.position[2] + 0.1):
            on_headrest += 1
    print(
        f"driver, {len(scene)} frames: centre error {np.mean(errors):.1f} px, "
        f"{on_headrest} boxes behind the face or with the face hidden"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    cost_by_size()
    cost_by_targets()
    long_drive()
