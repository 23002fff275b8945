"""Readers of ASF/AMC and BVH motion capture. Both formats have y up, and face +z at rest."""

import re
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

Z_UP = Rotation.from_euler("x", 90, degrees=True)
AMC_RATE = 120.0  # Hz, of the CMU trials used; the format does not state it


class Bone(NamedTuple):
    """One bone through T frames, in the axes of skeleton.py and the file's unit of length."""

    turn: Rotation  # (T,) in the world, from the rest pose
    start: np.ndarray  # (T, 3)
    end: np.ndarray  # (T, 3)


class Capture(NamedTuple):
    bones: dict[str, Bone]
    rate: float  # Hz


def read_amc(asf: str, amc: str) -> Capture:
    """The motion in the text `amc`, of the skeleton in the text `asf`."""
    rows: dict[str, list[list[str]]] = {}
    for name, *values in _lines(amc):
        if name[0].isalpha():
            rows.setdefault(name, []).append(values)
    root = np.array(rows["root"], float)
    turn = Rotation.from_euler("xyz", root[:, 3:], degrees=True)
    bones = {"root": Bone(turn, root[:, :3], root[:, :3])}

    *blocks, hierarchy = re.findall(r"\bbegin\b(.*?)\bend\b", asf.split(":bonedata")[1], re.DOTALL)
    described = [{key: rest for key, *rest in _lines(block)} for block in blocks]
    by_name = {fields["name"][0]: fields for fields in described}
    for parent, *children in _lines(hierarchy):
        for name in children:
            fields, angles = by_name[name], np.zeros((len(root), 3))
            if "dof" in fields:
                angles[:, ["xyz".index(dof[1]) for dof in fields["dof"]]] = rows[name]
            # A bone's angles are about its own axes, which `axis` gives in the world.
            axes = Rotation.from_euler("xyz", np.array(fields["axis"][:3], float), degrees=True)
            own = Rotation.from_euler("xyz", angles, degrees=True)
            turn, start = bones[parent].turn * axes * own * axes.inv(), bones[parent].end
            rest = np.array(fields["direction"], float) * float(fields["length"][0])
            bones[name] = Bone(turn, start, start + turn.apply(rest))
    return _z_up(bones, AMC_RATE)


def read_bvh(text: str) -> Capture:
    """The motion in a BVH text. A bone runs from the joint of its name to the first child."""
    hierarchy, motion = text.split("MOTION")
    _, period, *frames = _lines(motion)
    columns = iter(np.array(frames, float).T)
    world = Bone(Rotation.identity(len(frames)), *np.zeros((2, len(frames), 3)))
    bones, chain = {"": world}, [""]
    for key, *values in _lines(hierarchy):
        if key in ("ROOT", "JOINT", "End"):
            chain.append(values[0])
        elif key == "}":
            chain.pop()
        elif key == "OFFSET":
            offset, parent = np.tile(np.array(values, float), (len(frames), 1)), bones[chain[-2]]
            if parent.end is parent.start:
                bones[chain[-2]] = parent._replace(end=parent.start + parent.turn.apply(offset))
        elif key == "CHANNELS":
            turn = parent.turn
            for channel in values[1:]:
                axis, column = "XYZ".index(channel[0]), next(columns)
                if channel.endswith("position"):  # takes the offset's place, as Blender writes it
                    offset[:, axis] = column
                else:
                    turn *= Rotation.from_rotvec(np.outer(np.radians(column), np.eye(3)[axis]))
            start = parent.start + parent.turn.apply(offset)
            bones[chain[-1]] = Bone(turn, start, start)
    del bones[""]
    return _z_up(bones, 1 / float(period[-1]))


def _lines(text: str) -> list[list[str]]:
    return [words for line in text.splitlines() if (words := line.split())]


def _z_up(bones: dict[str, Bone], rate: float) -> Capture:
    turned = {
        name: Bone(Z_UP * turn * Z_UP.inv(), Z_UP.apply(start), Z_UP.apply(end))
        for name, (turn, start, end) in bones.items()
    }
    return Capture(turned, rate)
