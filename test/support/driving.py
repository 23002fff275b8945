"""Real recordings as a vehicle would have made them, and the share of frames that are right."""

import math
from dataclasses import replace
from statistics import fmean

import cv2
import numpy as np

from depth_tracker_ros import Box, DepthFrame, Tracker
from depth_tracker_ros.evaluation.records import UNNAMED, Label
from depth_tracker_ros.evaluation.sequences import Sequence
from depth_tracker_ros.tracking.odometry import LEVEL

SWING, PERIOD = math.radians(20), 2.2  # of the pan; the period in s
SILENCE, EVERY = 0.7, 3.0  # s
CROWD_INTRINSICS = 542.82, 542.58, 315.59, 237.76
START_EVERY = 32  # frames
CHAIRS = (0, Box(183, 222, 84, 148)), (150, Box(380, 200, 108, 130))  # their backs, in these frames


def recorded(folder):
    """(frame, label) from the first box on. The label is None where there is none."""
    samples = Sequence(folder).samples()
    return [(s.frame, s.labels and s.labels.get(UNNAMED, Label(None))) for s in samples]


def with_drop_outs(film):
    return [
        (f, label) for f, label in film if (f.stamp - film[0][0].stamp) % EVERY < EVERY - SILENCE
    ]


def turning(film):
    """The camera pans to and fro about its centre, and reports its pose."""
    times = (frame.stamp - film[0][0].stamp for frame, _ in film)
    pans = (SWING * math.sin(math.tau * time / PERIOD) * min(time, 1) for time in times)
    return [_panned(*shot, pan) for shot, pan in zip(film, pans, strict=True)]


def without_poses(film):
    return [(replace(frame, pose=None, up=None), label) for frame, label in film]


def _panned(frame, label, pan):
    lens, pose = frame.lens, LEVEL.copy()
    cos, sin = math.cos(pan), math.sin(pan)
    pose[:3, :3] = LEVEL[:3, :3] @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]

    def moved(u, v, angle):
        """Where a pixel is after a pan, and by what its depth is multiplied."""
        x = (u - lens.cx) / lens.fx
        ahead = math.cos(angle) + x * math.sin(angle)
        across = (x * math.cos(angle) - math.sin(angle)) / ahead
        return across * lens.fx + lens.cx, (v - lens.cy) / ahead + lens.cy, ahead

    u, v, ahead = moved(*np.indices(frame.depth.shape, np.float32)[::-1], -pan)
    depth = cv2.remap(frame.metres(), u, v, cv2.INTER_NEAREST) / ahead
    if label and (box := label.box):
        (left, _, _), (right, _, _) = (moved(x, 0, pan) for x in (box.x, box.x + box.w))
        (_, top, _), (_, bottom, _) = (moved(box.centre[0], y, pan) for y in (box.y, box.y + box.h))
        whole = Box(left, top, right - left, bottom - top)
        shown = whole.intersection(frame.bounds)
        is_sliver = 0 < shown.area < whole.area * 2 / 3
        label = None if is_sliver else Label(shown if shown.area else None)
    return DepthFrame(depth, frame.stamp, frame.camera, pose=pose), label


def crowd_films(folder):
    """One for each person from each of many moments, until they leave the view."""
    samples = list(Sequence(folder, {"intrinsics": CROWD_INTRINSICS}).samples())
    for first in (s for s in samples if s.labels and s.number % START_EVERY == 0):
        for name, label in first.labels.items():
            others = [other.box for key, other in first.labels.items() if key != name and other.box]
            if label.box and label.is_scored and not any(label.box.iou(o) > 0.1 for o in others):
                film = []
                for sample in samples[samples.index(first) :]:
                    if sample.labels is not None and name not in sample.labels:
                        break
                    film.append((sample.frame, sample.labels and sample.labels[name]))
                if len(film) > START_EVERY:
                    yield film


def chair_films(folder, every):
    """From each so many frames in which a chair shows whole, forwards and backwards.

    The labels are its back's points in the world, as each frame's pose projects them.
    """
    frames = [s.frame for s in Sequence(folder, {"intrinsics": CROWD_INTRINSICS}).samples()]
    backwards = [replace(f, stamp=2 * frames[-1].stamp - f.stamp) for f in reversed(frames)]
    for number, box in CHAIRS:
        points = _surface(frames[number], box)
        for order in frames, backwards:
            film = [(frame, *_projected(frame, points)) for frame in order]
            for first in range(0, len(film) - 2 * START_EVERY, every):
                if film[first][2] > 0.95:
                    yield film[first:]


def _surface(frame, box):
    lens, (v, u) = frame.lens, np.mgrid[box.y : box.y + box.h : 3, box.x : box.x + box.w : 3]
    u, v = u.astype(int), v.astype(int)
    z = frame.metres()[v, u]
    x, y = (u - lens.cx) * z / lens.fx, (v - lens.cy) * z / lens.fy
    is_own = np.abs(z - np.percentile(z[z > 0], 35)) < 0.15
    return frame.pose @ np.array([x, y, z, np.ones_like(z)])[:, is_own]


def _projected(frame, points):
    """Their box, and the share of them that is in the image and not covered."""
    lens, (x, y, z, _) = frame.lens, np.linalg.inv(frame.pose) @ points
    u, v = x / z * lens.fx + lens.cx, y / z * lens.fy + lens.cy
    depth = cv2.remap(frame.metres(), *np.float32([[u], [v]]), cv2.INTER_NEAREST, borderValue=0.01)
    (left, right), (top, bottom) = np.percentile([u, v], [0.5, 99.5], axis=1).T
    box = Box(left, top, right - left, bottom - top).intersection(frame.bounds)
    return box, np.mean((depth == 0) | (depth > z - 0.25))


def judge_chair(film):
    """The RMS speed, and the shares of frames with a box mostly off it, and with none in view."""
    (frame, box, _), *rest = film
    tracker, speeds, wrong, lost = Tracker(), [], [], []
    tracker.start(frame, box)
    for frame, truth, shown in rest:
        result = tracker.update(frame)
        if box := result.box:
            speeds.append(math.hypot(*result.estimate.velocity))
        wrong.append(bool(box) and box.intersection(truth).area < 0.3 * box.area)
        lost.append(not box and shown > 0.75)
    return math.sqrt(np.mean(np.square(speeds))), fmean(wrong), fmean(lost)


def figures(films, settings=None):
    """Success and wrong, as in `evaluation.metrics`: means over the films."""
    return tuple(map(fmean, zip(*(_judge(film, settings) for film in films), strict=True)))


def _judge(film, settings):
    (frame, label), *rest = film
    tracker, right, wrong = Tracker(settings), [], []
    tracker.start(frame, label.box)
    for frame, label in rest:
        box = tracker.update(frame).box
        if label and label.is_scored:
            overlap = box.iou(label.box) if box and label.box else 0
            right.append(overlap > 0.5 or not (box or label.box))
            wrong.append(bool(box) and overlap < 0.1)
    return fmean(right), fmean(wrong)


def conditions(data):
    """By name, a function that yields the films."""
    folders = sorted(index.parent for index in data.glob("ptb/*/frames.json"))
    return {
        "as recorded": lambda: map(recorded, folders),
        "turning": lambda: (turning(recorded(f)) for f in folders),
        "turning, no pose": lambda: (without_poses(turning(recorded(f))) for f in folders),
        "drop-outs": lambda: (with_drop_outs(recorded(f)) for f in folders),
        "crowd": lambda: crowd_films(data / "crowd"),
        "crowd, no pose": lambda: map(without_poses, crowd_films(data / "crowd")),
    }
