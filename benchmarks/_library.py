"""The pipeline's time for a frame on one thread, in turns with CSRT on the scene's first target."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from typing import NamedTuple

import cv2
import numpy as np

from depth_tracker_ros import Box, DepthFrame, Settings
from depth_tracker_ros.core.detections import Detection, Detections
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.evaluation.peers import MISSING, YARDSTICK, Peer, installed_peers
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES, Ellipsoid, Odometry, Scene, Shot, Walker, room

REPEATS, SECONDS = 3, 4.0
# Eight people, each of whom walks round a small square; the back row shows between the front.
PLACES = [(x, 4.2) for x in (-1.6, -0.55, 0.55, 1.6)] + [(x, 5.6) for x in (-2.6, -1.4, 0.0, 1.4)]
SQUARE = (-0.25, -0.25), (0.25, -0.25), (0.25, 0.25), (-0.25, 0.25)  # m

Film = list[tuple[DepthFrame, list[Box]]]


def filmed(scene: Scene) -> Film:
    takes = map(replace(scene, duration=SECONDS).take, range(round(SECONDS * scene.rate)))
    return [(frame, [each.box for each in labels.values() if each.box]) for frame, labels in takes]


@cache
def built_in(name: str, scale: float = 1) -> Film:
    scene = SCENES[name]
    size = {"width": round(scale * scene.width), "height": round(scale * scene.height)}
    return filmed(replace(scene, seed=21, **size))


@cache
def walkers() -> Film:
    hall = room(half_width=4, depth=7)
    people = {
        str(number): Walker([(x + dx, z + dz) for dx, dz in SQUARE], 0.5 + number / 20, floor=1.0)
        for number, (x, z) in enumerate(PLACES)
    }

    def script(time: float, _: int) -> Shot:
        return Shot({name: each.solids(time) for name, each in people.items()}, hall)

    return filmed(Scene(script, SECONDS, odometry=Odometry()))


@cache
def balls() -> Film:
    """Eight rows of eight, which sway."""

    def ball(time: float, x: float, y: float) -> Ellipsoid:
        return Ellipsoid((0.27 * x + 0.03 * np.sin(2 * time + x * y), 0.2 * y, 2), (0.13,) * 3)

    def script(time: float, _: int) -> Shot:
        places = product(np.arange(8) - 3.5, repeat=2)
        return Shot({str(at): [ball(time, *at)] for at in places}, room(half_width=3, depth=4))

    return filmed(Scene(script, SECONDS, odometry=Odometry()))


class Job(NamedTuple):
    film: Callable[[], Film]
    targets: int = 1  # that are given by their first boxes
    boxes: int = 0  # of a detector, in every frame
    settings: Settings = Settings()


def seconds(job: Job) -> Iterator[tuple[float, float]]:
    """For each frame but the first: ours, and the peer's."""
    (first, boxes), *rest = job.film()
    session, peer = Session(job.settings), Peer(YARDSTICK, first, boxes[0])
    session.process(first)
    peer.process(peer.prepare(first))
    for box in boxes[: job.targets]:
        session.add_target(box)
    for frame, boxes in rest:
        if job.boxes:
            session.offer(Detections(tuple(map(Detection, islice(boxes, job.boxes))), frame.stamp))
        picture, began = peer.prepare(frame), time.process_time()
        session.process(frame)
        middle = time.process_time()
        peer.process(picture)
        yield middle - began, time.process_time() - middle


def figures(job: Job) -> tuple[float, float, float]:
    ours, theirs = np.transpose(list(seconds(job)))
    return 1000 * ours.mean(), ours.mean() / theirs.mean(), np.percentile(ours, 99) / theirs.mean()


def jobs() -> dict[str, Job]:
    head, people, operator = map(
        load_settings, map(PRESETS.get, ("driver_face", "people", "operator"))
    )
    return {
        "One person at 320×240": Job(partial(built_in, "demo", 1 / 2)),
        "One person at 1280×960": Job(partial(built_in, "demo", 2)),
        "One person, from a cart": Job(partial(built_in, "cart")),
        "One of eight people": Job(walkers),
        "All eight": Job(walkers, 8),
        "All eight, by the `people` preset": Job(walkers, 0, settings=people),
        "Waiting for one of eight to raise a hand": Job(walkers, 0, settings=operator),
        "One of 64 balls": Job(balls),
        "One of them, beside a detector's 64 boxes": Job(balls, boxes=64),
        "All 64": Job(balls, 64),
        "A driver's head, as a box": Job(partial(built_in, "driver")),
        "With its orientation and attention": Job(partial(built_in, "driver"), 0, settings=head),
    }


def main() -> None:
    if YARDSTICK not in installed_peers():
        return print(f"Skipped: {MISSING}")
    cv2.setNumThreads(1)
    print("| Job | ms a frame | Mean ÷ CSRT's | 99th percentile ÷ CSRT's mean |\n|---|---|---|---|")
    for name, job in jobs().items():
        ms, mean, tail = np.median([figures(job) for _ in range(REPEATS)], axis=0)
        print(f"| {name} | {ms:.1f} | {mean:.2f} | {tail:.2f} |", flush=True)
    return None


if __name__ == "__main__":
    main()
