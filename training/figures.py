"""People: dressed bodies that play captured motion, and the package's own jointed mannequins.

A figure stands over the origin and faces x. The files are described in docs/training.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from depth_tracker_ros.sources.scenes import Capsule
from depth_tracker_ros.sources.scenes.people import Posture, person

from .meshes import Mesh, joined, lump, rod, turn
from .motion import Library, Player, blend

PARTS = 32  # a pixel's tag is its owner's number times this, plus the part
HEAD, NECK, TRUNK, HAIR = 0, 1, 2, 17
CLOTHES = [10, 11, 13, 14, 16]  # legs and skirt
MATERIALS, FLOOR, THING = np.arange(24, 30, dtype=np.uint16), 30, 31
ARMS = slice(6, 10), slice(13, 17)  # joints of the left and right: clavicle to hand
SPINE, NECK_JOINTS = slice(1, 4), slice(4, 6)
HELD_BACK = 8  # every eighth shape is never trained on
FIRST_CHILD = 224
FROM_FILES = turn(math.pi / 2)  # there a body faces -y
FROM_SCENES = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # there it faces z, with y down


@dataclass
class Bearing:
    """What a figure is doing, on top of its captured motion."""

    speed: float = 0.0  # m/s
    pastime: str = "idle"  # the kind of clip that it plays when it stands
    arms: str = ""  # a named pose for both
    aims: tuple[np.ndarray | None, ...] = (None, None)  # (2, 3) for each: upper arm and forearm
    stoop: float = 0.0  # rad
    gaze: tuple[float, float, float] = (0.0, 0.0, 0.0)  # the head's yaw, pitch and roll
    hail: float = 0.0  # a mannequin's raised hand, as in `Posture`


class Stance(NamedTuple):
    mesh: Mesh
    hands: np.ndarray  # (2, 3)
    head: np.ndarray  # (3,)
    pelvis: np.ndarray  # (3,)


class Figure(Protocol):
    traits: dict[str, float]  # metres, or 0 and 1 for what it wears

    def advance(self, bearing: Bearing, elapsed: float) -> None: ...

    def stance(self) -> Stance: ...


class People:
    """Draws figures, from the held-back shapes and actors or from the rest."""

    def __init__(self, folder: Path | None, is_held_back: bool = False) -> None:
        """With no `folder` there are only mannequins."""
        self.has_bodies = folder is not None
        if folder:
            self.body, self.head = (dict(np.load(folder / f"{n}.npz")) for n in ("body", "head"))
            self.motion = Library(folder / "motion.npz", is_held_back)
            shapes = np.arange(len(self.body["verts"]))
            self.shapes = shapes[(shapes % HELD_BACK == HELD_BACK - 1) == is_held_back]

    def cast(self, rng: Generator, count: int, is_close: bool = False) -> list[Figure]:
        if not self.has_bodies or rng.random() < 0.25:
            return [Mannequin(rng) for _ in range(count)]
        weights = np.where(self.shapes < FIRST_CHILD, 1, 0.5)
        shapes = rng.choice(self.shapes, count, p=weights / weights.sum())
        return [Body(self, shape, rng, is_close) for shape in shapes]


class Body:
    def __init__(self, people: People, shape: int, rng: Generator, has_face: bool) -> None:
        body, self._arm_poses = people.body, people.motion.arm_poses
        vertices, joints = body["verts"][shape].astype(float), body["joints"][shape].astype(float)
        wears = body["wears"][shape] | (rng.random(4) < 0.06)
        is_worn = wears[body["face_group"]]
        faces, parts = body["faces"][is_worn], body["face_part"][is_worn].astype(np.uint16)
        parts[(parts == HEAD) & (body["scalp"][faces].mean(axis=1) > 1 / 2)] = HAIR
        self._bones, self._weights = body["skin_index"], body["skin_weight"].astype(float)
        folds = np.sin(vertices @ rng.normal(0, 12, (3, 3)) + rng.uniform(0, math.tau, 3))
        vertices += rng.uniform(0, 0.014) * folds * (self._bones[:, :1] != 5)  # loose clothes
        mesh = Mesh(vertices, faces.astype(np.int32), parts)
        if has_face:
            mesh = self._with_face(mesh, people, shape, rng)

        # Stretching makes endless people of a few shapes, so that none is learned by heart.
        stretch = np.exp(rng.normal(0, 0.025) + rng.normal((0.01, 0.03, 0), (0.04, 0.07, 0)))
        stretch[:2] *= 1 + rng.uniform(0, 0.25) * (rng.random() < 0.2 and not has_face)  # a coat
        self._rest, self._joints = mesh.scaled(stretch), joints * stretch
        self._parents = body["parents"].astype(np.int64)
        self._leg = stretch[2] * body["leg"][shape] / body["leg"][0]
        self._sole = stretch[2] * body["ankle"][shape] - self._leg * body["ankle"][0]
        trunk = self._rest.vertices[np.unique(mesh.faces[mesh.parts == TRUNK])]
        self.traits = {
            "stature": float(body["height"][shape] * stretch[2]),
            "breadth": float(np.ptp(trunk[:, 0])),
            "girth": float(np.ptp(trunk[:, 1])),
            **dict(zip(("skirt", "hair", "backpack"), wears[1:].astype(float), strict=True)),
        }
        self._player = Player(people.motion, rng)
        self._bearing, self._arms, self._share = Bearing(), np.zeros((2, 4, 4)), np.zeros(2)

    def _with_face(self, mesh: Mesh, people: People, shape: int, rng: Generator) -> Mesh:
        """A scanned face in place of the coarse head."""
        body, head = people.body, people.head
        mix = rng.normal(size=len(head["identity"])).astype(np.float32)
        face = (
            head["mean"]
            + np.tensordot(mix, head["identity"], 1)
            + rng.uniform(0, 0.03) * head["hair"]
        )
        face = face * (body["skull"][shape].mean() / head["skull"].mean()) + body["eye"][shape]
        on_head, faces = head["head_weight"].astype(float), head["faces"].astype(np.int32)
        parts = np.where(on_head[faces].mean(axis=1) > 1 / 2, HEAD, NECK).astype(np.uint16)
        parts[(np.abs(head["hair"]).sum(axis=1)[faces].mean(axis=1) > 1 / 2) & (parts == HEAD)] = (
            HAIR
        )
        bones, weights = np.zeros((len(face), 4), self._bones.dtype), np.zeros((len(face), 4))
        bones[:, :2], weights[:, 0], weights[:, 1] = (5, 4), on_head, 1 - on_head
        self._bones, self._weights = np.r_[self._bones, bones], np.r_[self._weights, weights]
        # The coarse head shrinks and stays inside, so that the nape has no gap.
        vertices, middle = mesh.vertices.copy(), face[on_head > 1 / 2].mean(axis=0)
        coarse = np.unique(body["faces"][body["face_part"] == HEAD])
        vertices[coarse] = middle + 0.8 * (vertices[coarse] - middle)
        return joined([mesh._replace(vertices=vertices), Mesh(face, faces, parts)])

    def advance(self, bearing: Bearing, elapsed: float) -> None:
        self._bearing = bearing
        self._player.advance(bearing.speed / self._leg, bearing.pastime, elapsed)
        rate = -math.expm1(-elapsed / 0.2)
        for side, aim in enumerate(bearing.aims):
            wish = self._arm_poses[bearing.arms][side] if bearing.arms else None
            wish = wish if aim is None else self._aimed(side, aim)
            if wish is not None:
                self._arms[side] = blend(self._arms[side], wish, rate if self._share[side] else 1)
            self._share[side] += rate * ((wish is not None) - self._share[side])

    def _aimed(self, side: int, aim: np.ndarray) -> np.ndarray:
        """The arm's rotations that point its two bones along `aim`."""
        rest = np.diff(self._joints[ARMS[side]][1:], axis=0)
        wish = aim @ FROM_FILES
        rest, wish = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (rest, wish))
        arcs = np.c_[np.cross(rest, wish), 1.001 + (rest * wish).sum(axis=1)]
        upper, fore = Rotation.from_quat(arcs[0]), Rotation.from_quat(arcs[1])
        return np.array(
            [(0, 0, 0, 1), upper.as_quat(), (upper.inv() * fore).as_quat(), (0, 0, 0, 1)]
        )

    def stance(self) -> Stance:
        pose, height = self._player.pose()
        for arm, wish, share in zip(ARMS, self._arms, self._share, strict=True):
            if share > 0.01:
                pose[arm] = blend(pose[arm], wish, share)
        local = Rotation.from_quat(pose).as_matrix()
        stoop, gaze = turn(0, self._bearing.stoop / 3), turn(*np.divide(self._bearing.gaze, 2))
        local[SPINE] = FROM_FILES.T @ stoop @ FROM_FILES @ local[SPINE]
        local[NECK_JOINTS] = FROM_FILES.T @ gaze @ FROM_FILES @ local[NECK_JOINTS]
        local[0] = FROM_FILES @ local[0]
        rig = self._joints, self._parents, self._rest.vertices, self._bones, self._weights
        vertices, joints = _skin(local, self._leg * height + self._sole, *rig)
        wrists, elbows = joints[[9, 16]], joints[[8, 15]]
        hands, head = wrists + 0.35 * (wrists - elbows), joints[5] + 0.8 * (joints[5] - joints[4])
        return Stance(self._rest._replace(vertices=vertices), hands, head, joints[0])


@njit(cache=True, fastmath=True)
def _skin(local, height, rest, parents, vertices, bones, weights):  # type: ignore[no-untyped-def]
    """Forward kinematics, then linear blend skinning. Returns the vertices and the joints."""
    moves, joints = np.zeros((len(rest), 3, 4)), np.zeros((len(rest), 3))
    moves[0, :, :3], joints[0, 2] = local[0], height
    for j in range(len(rest)):
        for a in range(3):
            for b in range(3 if j else 0):
                above = moves[parents[j], a, b]
                joints[j, a] += above * rest[j, b] + moves[parents[j], a, 3] / 3
                for c in range(3):
                    moves[j, a, c] += above * local[j, b, c]
            moves[j, a, 3] = joints[j, a] - (moves[j, a, :3] * rest[j]).sum()
    posed = np.zeros_like(vertices)
    for i in range(len(vertices)):
        x, y, z = vertices[i, 0], vertices[i, 1], vertices[i, 2]
        for k in range(4):
            j = bones[i, k]
            for a in range(3):
                moved = moves[j, a, 0] * x + moves[j, a, 1] * y + moves[j, a, 2] * z
                posed[i, a] += weights[i, k] * (moved + moves[j, a, 3])
    return posed, joints


class Mannequin:
    """The figure of the built-in scenes, and of simple simulators."""

    def __init__(self, rng: Generator) -> None:
        stature = rng.normal(1.72, 0.1) if rng.random() < 0.9 else rng.uniform(1.1, 1.6)
        self._girth, self._walked = rng.uniform(0.85, 1.3), rng.uniform(0, 9)
        bulk = self._girth * stature
        self.traits = {"stature": stature, "breadth": 0.21 * bulk, "girth": 0.143 * bulk}
        self.traits |= dict.fromkeys(("skirt", "hair", "backpack"), 0.0)
        self._posture, self._gaze = np.zeros(5), (0.0, 0.0, 0.0)
        self._head = np.exp(rng.normal(0, 0.06, 3))
        self._has_nose = rng.random() < 0.5

    def advance(self, bearing: Bearing, elapsed: float) -> None:
        self._walked, self._gaze = self._walked + bearing.speed * elapsed, bearing.gaze
        stoop = 1.0 if bearing.pastime == "bend" and bearing.speed < 0.2 else bearing.stoop
        reaches = any(aim is not None for aim in bearing.aims) and not bearing.hail
        stride, carries = min(bearing.speed / 0.6, 1), bool(bearing.arms)
        wish = stride, np.clip(stoop, 0, 1), carries, reaches, bearing.hail
        self._posture += -math.expm1(-elapsed / 0.25) * (wish - self._posture)

    def stance(self) -> Stance:
        stature, posture = self.traits["stature"], Posture(*self._posture)
        skull, *solids = person((0, 0, 0), 0.0, self._walked, stature, posture, self._girth)
        head, pieces = FROM_SCENES @ skull.centre, []
        for solid in solids:
            if isinstance(solid, Capsule):
                pieces.append(rod(solid.start, solid.end, solid.radius))
            else:
                pieces.append(lump(0, solid.size).moved(solid.centre, solid.axes))
        face = [lump(0, np.abs(FROM_SCENES @ skull.size) * self._head, rings=10)]
        if self._has_nose:
            face += [
                lump((0.09, 0, -0.02), (0.05, 0.03, 0.06)),
                lump((0.03, 0, -0.04), (0.14, 0.13, 0.17)),
            ]
        body = joined(pieces).moved(0, FROM_SCENES).named(TRUNK)
        mesh = joined([joined(face).moved(head, turn(*self._gaze)).named(HEAD), body])
        hands = [solid.end for solid in solids if isinstance(solid, Capsule)][3::4]
        return Stance(mesh, hands @ FROM_SCENES.T, head, FROM_SCENES @ solids[3].centre)
