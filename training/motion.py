"""Captured motion without end: when a clip runs out, another goes on from its likest pose."""

from __future__ import annotations

import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

RATE = 30  # Hz
FADE = 0.3  # s from one clip to the next
STANDING, RUNNING = 0.2, 2.0  # m/s
SEATED = 0.7  # m; a pelvis under this is on a seat
HELD_BACK = 5  # every fifth actor of a kind of clip is never trained on, if the kind has as many
MIRROR = [*range(6), *range(13, 20), *range(6, 13)]
LEGS = [10, 11, 17, 18]


class Clip(NamedTuple):
    poses: np.ndarray  # (frames, joints, 4) quaternions, with the body's heading taken out
    heights: np.ndarray  # (frames,) m of the pelvis
    speed: float  # m/s


def blend(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """Of quaternions (n, 4), the shorter way round. They need not be of unit length."""
    sign = np.copysign(share, (first * second).sum(axis=-1, keepdims=True))
    return (1 - share) * first + sign * second


class Library:
    def __init__(self, path: Path, is_held_back: bool) -> None:
        data = dict(np.load(path))
        self.arm_poses = dict(zip(data["arm_names"].tolist(), data["arm_quat"], strict=True))
        self.clips: dict[str, list[Clip]] = defaultdict(list)
        for index, (kind, actor) in enumerate(zip(data["kind"], data["actor"], strict=True)):
            held_back = np.unique(data["actor"][data["kind"] == kind])[HELD_BACK - 1 :: HELD_BACK]
            if len(held_back) and (actor in held_back) != is_held_back:
                continue
            frames = np.arange(*data["start"][index : index + 2])
            if kind == "sit":
                frames = _longest_run(frames, data["root"][frames, 2] < SEATED)
            if len(frames) > 2 * FADE * RATE:
                clip = _facing_ahead(data["quat"][frames], data["root"][frames].astype(float))
                mirrored = clip._replace(poses=clip.poses[:, MIRROR] * (1, -1, -1, 1))
                self.clips[str(kind)] += [clip, mirrored]
        self.clips["walk"] = [clip for clip in self.clips["walk"] if clip.speed > 0.7]


def _longest_run(frames: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    runs = np.split(frames[is_kept], np.flatnonzero(np.diff(frames[is_kept]) > 1) + 1)
    return max(runs, key=len)


def _facing_ahead(quaternions: np.ndarray, root: np.ndarray) -> Clip:
    poses = quaternions / np.linalg.norm(quaternions.astype(float), axis=-1, keepdims=True)
    pelvis = Rotation.from_quat(poses[:, 0])
    x, y, _ = pelvis.apply((1, 0, 0)).T
    heading = gaussian_filter1d(np.unwrap(np.arctan2(y, x)), RATE / 2)
    poses[:, 0] = (Rotation.from_rotvec(-heading[:, None] * (0, 0, 1)) * pelvis).as_quat()
    return Clip(poses, root[:, 2], math.dist(root[0, :2], root[-1, :2]) * RATE / len(root))


class Player:
    def __init__(self, library: Library, rng: Generator) -> None:
        self._library, self._rng, self._kind = library, rng, ""
        self._fading: tuple[np.ndarray, float] | None = None  # the pose that is being left
        self._age = math.inf  # s in this clip

    def advance(self, speed: float, pastime: str, elapsed: float) -> None:
        kind = pastime if speed < STANDING else "walk" if speed < RUNNING else "run"
        if kind != self._kind:
            self._switch(kind)
        self._age += elapsed
        self._frame += (
            RATE * elapsed * (1 if kind == pastime else (speed / self._clip.speed) ** 0.7)
        )
        if self._frame >= len(self._clip.poses) - 1:
            self._switch(kind)

    def pose(self) -> tuple[np.ndarray, float]:
        """The joints' quaternions, and the height of the pelvis."""
        poses, heights, _ = self._clip
        index, share = divmod(min(self._frame, len(poses) - 1.001), 1)
        pose, height = blend(poses[int(index)], poses[int(index) + 1], share), heights[int(index)]
        if self._fading and (left := 1 - self._age / FADE) > 0:
            return blend(pose, self._fading[0], left), height + left * (self._fading[1] - height)
        return pose, height

    def _switch(self, kind: str) -> None:
        self._fading = self.pose() if self._kind else None
        clips = self._library.clips[kind] or self._library.clips["idle"]
        self._clip, self._age = clips[self._rng.integers(len(clips))], 0.0
        starts = self._clip.poses[: len(self._clip.poses) // 2 if kind == self._kind else -2]
        self._frame = float(self._rng.integers(len(starts)))
        if self._fading and kind == self._kind:
            likeness = np.abs((starts[:, LEGS] * self._fading[0][LEGS]).sum(axis=2)).sum(axis=1)
            self._frame = float(likeness.argmax())
        self._kind = kind
