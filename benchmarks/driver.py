"""The driver's head: its box over ten minutes, and the attention of an hour of simulated drivers.

driver.py [SEED ...]    ten minutes for each seed; those below 300 were developed on
"""

import math
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
import numpy as np

from depth_tracker_ros import Alert, Head, Settings, Tracker
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES
from support.drives import Drive, degrees_between, random_drive, true_rotation

SEEDS, DRIVE, RATE = range(300, 306), 600.0, 10  # s, Hz
ON_TIME = 0.5  # s
HIDDEN = 0.25  # share of the head
LIMITS = Settings().head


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


def stretches(is_so: np.ndarray) -> np.ndarray:
    """Starts and ends (n, 2) in seconds."""
    return np.flatnonzero(np.diff([0, *is_so, 0])).reshape(-1, 2) / RATE


def judge(drive: Drive, heads: list[Head], covered: np.ndarray) -> Counter[str]:
    """Against the plan's own angles. A warning is false if none was due within ON_TIME of it."""
    times = np.arange(len(heads)) / RATE
    yaw, pitch, _ = np.transpose([drive.angles(each) for each in times])
    is_down = pitch > LIMITS.down_angle
    is_off_road = is_down | (np.cos(yaw) * np.cos(pitch) < math.cos(LIMITS.away_angle))
    looks, drops = stretches(is_off_road), stretches(is_down)
    long_looks = looks[np.ptp(looks, axis=1) >= 3, :1] + (0, 3)
    nod_spans = drops[np.ptp(drops, axis=1) < 3]
    nods = nod_spans[:, 1]
    warned = {alert: stretches([alert in h.warnings for h in heads])[:, 0] for alert in Alert}
    counts = np.array([head.nods_in_60s for head in heads])
    counted = times[1:][np.diff(counts) > 0]

    def lasts(spans: np.ndarray, at: float, seconds: float) -> bool:
        return any(start + seconds - ON_TIME <= at <= end + ON_TIME for start, end in spans)

    is_due = {
        Alert.LONG_LOOK: lambda at: lasts(looks, at, 3),
        Alert.MANY_LOOKS: lambda at: is_off_road[abs(times - at + 15) < 15].sum() / RATE > 9.5,
        Alert.NODS: lambda at: np.sum(abs(nods - at + 30) <= 30 + ON_TIME) >= 3,
        Alert.SLUMP: lambda at: lasts(drops, at, 5),
    }
    tally = Counter(
        {
            "false nods": sum(not _is_near(at, nods) for at in counted),
            "warnings": sum(map(len, warned.values())),
            "false warnings": sum(not is_due[alert](at) for alert in Alert for at in warned[alert]),
        }
    )
    kinds = ("long looks", long_looks, warned[Alert.LONG_LOOK]), ("nods", nod_spans, counted)
    for kind, spans, found in kinds:
        for start, end in spans:
            is_hidden = covered[(times >= start) & (times <= end)].max() > HIDDEN
            name = kind + " behind an arm" * bool(is_hidden)
            tally.update({name: 1, f"{name} found": _is_near(end, found)})
    return tally


def _is_near(moment: float, others: np.ndarray) -> bool:
    return bool((abs(others - moment) <= ON_TIME + 1e-6).any())


def follow(seed: int) -> Counter[str]:
    drive, session = random_drive(seed, DRIVE), Session(load_settings(PRESETS["driver_face"]))
    scene = drive.scene(DRIVE, seed, RATE)
    steps = [(session.process(frame).head, label.covered) for frame, label in scene.labelled()]
    heads, covered = [head for head, _ in steps], np.array([share for _, share in steps])
    errors = np.array(
        [degrees_between(head.rotation, true_rotation(scene, n)) for n, head in enumerate(heads)]
    )
    first, last = np.nanmedian(errors[: 60 * RATE]), np.nanmedian(errors[-60 * RATE :])
    counts = judge(drive, heads, covered)
    posed = np.isfinite(errors[covered < HIDDEN]).mean()
    print(
        f"seed {seed}: posed {posed:.3f}, off by {np.nanmean(errors):.1f}°; "
        f"median {first:.1f}° in the first minute and {last:.1f}° in the last; {dict(counts)}",
        flush=True,
    )
    return counts


if __name__ == "__main__":
    cv2.setNumThreads(1)
    long_drive()
    totals: Counter[str] = Counter()
    for seed in map(int, sys.argv[1:] or SEEDS):
        totals.update(follow(seed))
    print(", ".join(f"{count} {name}" for name, count in sorted(totals.items())))
