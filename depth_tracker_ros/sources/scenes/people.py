"""Jointed people who walk, stoop, carry and reach."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .solids import Capsule, Ellipsoid, Solid, rotation

STATURE = 1.75  # m, of the figure whose measures are written below
STRIDE = 1.25  # m, two steps
HIPS, THIGH, SHIN = 0.92, 0.43, 0.42  # m
STOOP_LEAN, STOOP_FLEX = 1.2, 0.6  # rad from the vertical, of the spine and of the legs
CARRYING_ARM = np.array([0.2, 1.3])  # rad forward from hanging: the upper arm and the forearm
REACHING_ARM, HAILING_ARM = np.array([1.4, 1.6]), np.array([2.7, 3.1])


@dataclass(frozen=True)
class Posture:
    """Each is from 0, not at all, to 1, fully."""

    stride: float = 1.0  # 0 stands with the feet together
    stoop: float = 0.0  # bends at the hips and knees, until the hands are at knee height
    carry: float = 0.0  # holds both forearms out
    reach: float = 0.0  # holds the right arm out at shoulder height
    hail: float = 0.0  # holds the right hand up over the head; at -1 the left


def person(
    feet: Sequence[float],
    heading: float = 0.0,
    walked: float = 0.0,
    stature: float = STATURE,
    posture: Posture = Posture(),
    girth: float = 1.0,
) -> list[Solid]:
    """Someone over the floor point `feet`, who faces `heading` (0: along z) after `walked` m.

    `girth` multiplies the width and depth of the trunk.
    """
    scale, axes = stature / STATURE, rotation(heading)
    phase = 2 * math.pi * walked / (STRIDE * scale)
    flex = STOOP_FLEX * posture.stoop
    dip = 0.03 * (posture.stride * math.sin(phase)) ** 2  # lowest when the legs are apart
    sink = (THIGH + SHIN) * (1 - math.cos(flex))
    pelvis = np.add(feet, (0, dip, 0)) + scale * (axes @ (0, sink - HIPS, -0.15 * posture.stoop))
    spine = rotation(heading, -STOOP_LEAN * posture.stoop)

    def at(right: float, up: float, ahead: float = 0.0) -> np.ndarray:
        return pelvis + scale * (spine @ (right, HIPS - up, ahead))

    def lump(centre: np.ndarray, *size: float, axes: np.ndarray = spine) -> Solid:
        return Ellipsoid(centre, scale * np.array(size), axes)

    def hang(joint: np.ndarray, length: float, angle: float) -> np.ndarray:
        return joint + scale * length * (axes @ (0, math.cos(angle), math.sin(angle)))

    solids = [
        lump(at(0, 1.635, 0.02), 0.16, 0.23, 0.20),  # head
        lump(at(0, 1.48), 0.11, 0.22, 0.12),  # neck
        lump(at(0, 1.39), 0.44 * girth, 0.19, 0.19 * girth),  # shoulders
        lump(at(0, 1.22), 0.36 * girth, 0.54, 0.25 * girth),  # chest
        lump(at(0, 0.98), 0.35 * girth, 0.38, 0.24 * girth),  # hips
    ]
    for side in (-1, 1):
        swing = posture.stride * side * math.sin(phase)
        lift = max(side * math.cos(phase + 0.5), 0) ** 2  # as the leg comes forward
        bend = 0.1 + 0.8 * posture.stride * lift
        hip, shoulder = at(side * 0.09, HIPS), at(side * 0.2 * girth, 1.39)
        knee = hang(hip, THIGH, 0.36 * swing + 0.35 * bend + flex)
        ankle = hang(knee, SHIN, 0.36 * swing - 0.65 * bend - flex)
        arm = np.array([-0.3 * swing - 0.05, 0.3 - 0.42 * swing])
        arm += posture.carry * (CARRYING_ARM - arm)
        arm += posture.reach * (side > 0) * (REACHING_ARM - arm)
        arm += (hail := max(side * posture.hail, 0)) * (HAILING_ARM - arm)
        elbow = hang(shoulder, 0.3, arm[0]) + side * (0.03 + 0.12 * hail) * axes[:, 0]
        solids += [
            Capsule(hip, knee, 0.075 * scale),
            Capsule(knee, ankle, 0.055 * scale),
            lump(hang(ankle, 0.07, 1.1), 0.1, 0.09, 0.27, axes=axes),  # foot
            Capsule(shoulder, elbow, 0.048 * scale),
            Capsule(elbow, hang(elbow, 0.33, arm[1]), 0.038 * scale),
        ]
    return solids


class Walker:
    """Walks round and round the polygon `corners` (x, z) at `speed` m/s, rounding its corners.

    At time 0 it is near the first corner. `floor` is the floor's y.
    """

    def __init__(
        self,
        corners: Sequence[tuple[float, float]],
        speed: float,
        floor: float,
        stature: float = STATURE,
    ) -> None:
        route = np.array([complex(*corner) for corner in corners])
        for _ in range(5):  # Chaikin's corner cutting
            before, after = np.roll(route, 1), np.roll(route, -1)
            route = np.column_stack([3 * route + before, 3 * route + after]).ravel() / 4
        route = np.roll(route, -16)
        self._route = np.append(route, route[0])
        self._distances = np.append(0, np.abs(np.diff(self._route)).cumsum())
        self._speed, self._floor, self._stature = speed, floor, stature

    def place(self, time: float) -> tuple[float, float]:
        """x and z."""
        point = np.interp(self._speed * time % self._distances[-1], self._distances, self._route)
        return float(point.real), float(point.imag)

    def solids(self, time: float) -> list[Solid]:
        (x, z), behind, ahead = (self.place(time + step) for step in (0, -0.2, 0.2))
        heading = math.atan2(ahead[0] - behind[0], ahead[1] - behind[1])
        return person((x, self._floor, z), heading, self._speed * time, self._stature)
