"""Carries captured motion over to our skeleton.

The trunk takes the captured rotations, as both skeletons rest upright. The limbs rest in different
poses, so they are pointed along the captured bones instead.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from .mocap import Bone
from .skeleton import ARM, BACK, JOINTS, LEG, PARENTS, UP, index, leg_length, unit

TRUNK = JOINTS[:6]
SHRUG = 0.25  # of the arm's rise or fall from rest; the captures' clavicles hardly move
HINGE_PRIOR = 0.5  # sine of the bend at which a limb's own plane counts as much as its twist
STANCE = 25  # percent of the frames, those with the slowest ankle, in which a foot lies flat
FLOOR = 10  # percent of the frames in which an ankle may be lower than at rest


def retarget(
    bones: dict[str, Bone], joints: np.ndarray, ankle: float
) -> tuple[np.ndarray, np.ndarray]:
    """Local quaternions (T, 20, 4) and root (T, 3), which starts over the origin, facing -y.

    `bones` go by our joints' names. `joints` is our rest pose, its ankles `ankle` above the soles.
    """
    world = {name: bones[name].turn for name in TRUNK}
    for side in "lr":
        upper, lower = bones[f"{side}_upperarm"], bones[f"{side}_forearm"]
        world |= pose_arm(joints, side, world["chest"], upper, lower)
        thigh, shin, foot = names = [f"{side}_{name}" for name in LEG]
        world[thigh], world[shin] = _limb(joints[index(*names)], BACK, bones[thigh], bones[shin])
        world[foot] = _level(bones[foot])

    hips = (bones["l_thigh"].start + bones["r_thigh"].start) / 2
    leg = np.linalg.norm(np.diff([bones[f"l_{name}"].start[0] for name in LEG], axis=0), axis=1)
    root = (hips - hips[0]) * leg_length(joints) / leg.sum()
    x, y, _ = world["pelvis"][0].as_matrix()[:, 0]
    face_front = Rotation.from_rotvec(-np.arctan2(y, x) * UP)
    world = {name: face_front * turn for name, turn in world.items()}
    quat, root = np.stack([_local(world, name) for name in JOINTS], 1), face_front.apply(root)
    ankles = positions(quat, root, joints)[:, index("l_foot", "r_foot"), 2]
    return quat, root + (ankle - np.percentile(ankles.min(1), FLOOR)) * UP


def positions(quat: np.ndarray, root: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Where the joints are (T, 20, 3), by forward kinematics."""
    turns, places = [Rotation.from_quat(quat[:, 0])], [root]
    for joint, parent in list(enumerate(PARENTS))[1:]:
        turns.append(turns[parent] * Rotation.from_quat(quat[:, joint]))
        places.append(places[parent] + turns[parent].apply(joints[joint] - joints[parent]))
    return np.stack(places, 1)


def held_arm(joints: np.ndarray, side: str, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """Local quaternions (4, 4), clavicle to hand, of an arm whose bones point as given."""
    still, origin = Rotation.identity(1), np.zeros((1, 3))
    bones = [Bone(still, origin, origin + unit(direction)) for direction in (upper, lower)]
    world = pose_arm(joints, side, still, *bones)
    return np.concatenate([_local({"chest": still, **world}, name) for name in world])


def pose_arm(
    joints: np.ndarray, side: str, chest: Rotation, upper: Bone, lower: Bone
) -> dict[str, Rotation]:
    """World rotations from clavicle to hand. The hand stays in line with the forearm."""
    names = [f"{side}_{name}" for name in ("clavicle", *ARM)]
    rest = joints[index(*names[1:])]
    rise = _elevation(chest.inv().apply(upper.end - upper.start)) - _elevation(rest[1] - rest[0])
    shrug = Rotation.from_rotvec(np.outer(SHRUG * rise, unit(np.cross(rest[0], UP))))
    upperarm, forearm = _limb(rest, -BACK, upper, lower)
    return dict(zip(names, (chest * shrug, upperarm, forearm, forearm), strict=True))


def _limb(rest: np.ndarray, flex: np.ndarray, upper: Bone, lower: Bone) -> list[Rotation]:
    """World rotations that lay a limb of three joints, which bends towards `flex`, on two bones."""
    ours = unit(np.diff(rest, axis=0))
    theirs = unit(np.array([upper.end - upper.start, lower.end - lower.start]))
    # A straight limb spans no plane, so its hinge also leans on the upper bone's twist.
    our_hinge = np.cross(ours[0], ours[1] + HINGE_PRIOR * flex)
    their_hinge = np.cross(theirs[0], theirs[1] + HINGE_PRIOR * upper.turn.apply(flex))
    return [_frame(theirs[i], their_hinge) * _frame(ours[i], our_hinge).inv() for i in (0, 1)]


def _frame(along: np.ndarray, hinge: np.ndarray) -> Rotation:
    normal = unit(np.cross(along, hinge))
    return Rotation.from_matrix(np.stack([along, np.cross(normal, along), normal], -1))


def _level(foot: Bone) -> Rotation:
    """The foot's rotation, tilted so that the sole is flat in stance."""
    speed = np.linalg.norm(np.gradient(foot.start, axis=0), axis=1)
    normal = unit(foot.turn.inv().apply(UP)[speed <= np.percentile(speed, STANCE)].mean(0))
    return foot.turn * Rotation.from_quat([*np.cross(UP, normal), 1 + UP @ normal])


def _elevation(direction: np.ndarray) -> np.ndarray:
    return np.arcsin(unit(direction)[..., 2])


def _local(world: dict[str, Rotation], name: str) -> np.ndarray:
    parent = PARENTS[JOINTS.index(name)]
    return (world[name] if parent < 0 else world[JOINTS[parent]].inv() * world[name]).as_quat()
