"""body.npz: dressed people of many shapes on one mesh, drawn from the Anny body model."""

import anny
import numpy as np
import torch
from anny.shape_distribution import SimpleShapeDistribution
from trimesh import Trimesh

from .clothes import OUTFITS, Figure, backpack, clothe, long_hair, skirt
from .head import BROW, scalp
from .skeleton import GROUPS, JOINTS, PARENTS, PARTS, index, leg_length

# How many shapes, of what ages in years: the reference, adults, children.
COHORTS = [(1, (35.0, 35.1)), (223, (18.0, 75.0)), (32, (5.0, 15.0))]
REFERENCE = {"gender": 0.0, "height": 0.42}  # a man of about 1.8 m, and 0.5 in all else
INFLUENCES = 4  # joints to a vertex
SHORT_HAIR = 0.028  # m, at its thickest
SKIRT_CHANCE, LONG_HAIR_CHANCE = (0.0, 0.2), (0.06, 0.55)  # for men, for women
BACKPACK_CHANCE = 0.12

# The bones of Anny's cmu_mb rig that start at our joints. Others' weights go to their parents.
LIMBS = ["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"]
BONES = ["Hips", "LowerBack", "Spine", "Spine1", "Neck", "Head"]
BONES += [side + limb for side in ("Left", "Right") for limb in LIMBS]
PART_OF_JOINT = [PARTS.index(name if name in PARTS else "torso") for name in JOINTS]


def build_bodies(seed: int) -> dict[str, np.ndarray]:
    """The arrays of body.npz."""
    figures, ages, female = _figures(seed)
    reference, rng = figures[0], np.random.default_rng(seed)
    people = [_person(*who, reference, rng) for who in zip(figures, female, strict=True)]

    faces, weights = [reference.mesh.faces], [reference.weights]
    parts = [np.take(PART_OF_JOINT, reference.weights[reference.mesh.faces].sum(1).argmax(1))]
    for name, garment in zip(GROUPS[1:], (skirt, long_hair, backpack), strict=True):
        shell = garment(reference, 0.5)
        faces.append(shell.faces + sum(map(len, weights)))
        weights.append(shell.weights)
        parts.append(np.full(len(shell.faces), PARTS.index(name)))
    skin_index = np.argsort(-np.concatenate(weights), kind="stable")[:, :INFLUENCES]
    skin_weight = np.take_along_axis(np.concatenate(weights), skin_index, 1)
    hairy = scalp(reference.mesh.vertices - reference.eye)
    return {key: np.array([person[key] for person in people]) for key in people[0]} | {
        "age": ages.astype(np.float32),
        "female": female,
        "faces": np.concatenate(faces).astype(np.int32),
        "face_part": np.concatenate(parts).astype(np.uint8),
        "face_group": np.repeat(np.arange(len(GROUPS), dtype=np.uint8), list(map(len, faces))),
        "skin_index": skin_index.astype(np.uint8),
        "skin_weight": (skin_weight / skin_weight.sum(1, keepdims=True)).astype(np.float32),
        "scalp": np.pad(hairy, (0, len(skin_index) - len(hairy))).astype(np.float16),
        "parents": np.array(PARENTS, np.int32),
        "joint_names": np.array(JOINTS),
        "part_names": np.array(PARTS),
        "group_names": np.array(GROUPS),
    }


def _person(
    figure: Figure, female: bool, reference: Figure, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """One row of each array that differs from shape to shape."""
    outfit = rng.choice(list(OUTFITS), p=[share for share, _ in OUTFITS.values()])
    chances = [1, SKIRT_CHANCE[int(female)], LONG_HAIR_CHANCE[int(female)], BACKPACK_CHANCE]
    wears = rng.random(len(GROUPS)) < chances
    if figure is reference:
        outfit, wears[1:] = np.str_("sweater"), False
    wears[GROUPS.index("skirt")] |= outfit == "coat"
    hair = rng.uniform(0, SHORT_HAIR)
    from_eye = reference.mesh.vertices - reference.eye  # picks the same vertices on every shape
    dressed = clothe(figure, outfit, hair * scalp(from_eye), rng)
    shells = [garment(dressed, rng.random()).vertices for garment in (skirt, long_hair, backpack)]
    sole = dressed.mesh.vertices[:, 2].min()
    measures = {
        "joints": figure.joints,
        "leg": leg_length(figure.joints),
        "ankle": figure.joint("l_foot")[2] - sole,
        "height": dressed.mesh.vertices[:, 2].max() - sole,
        "eye": figure.eye,
        "skull": np.ptp(figure.mesh.vertices[from_eye[:, 2] > BROW], axis=0),
        "hair": hair,
    }
    verts = np.concatenate([dressed.mesh.vertices, *shells]).astype(np.float16)
    rounded = {key: np.array(value, np.float32) for key, value in measures.items()}
    return {"verts": verts, "wears": wears, "outfit": outfit, **rounded}


def _figures(seed: int) -> tuple[list[Figure], np.ndarray, np.ndarray]:
    """Bare figures, their ages, and which are female."""
    torch.manual_seed(seed)
    model, with_eyes = (
        anny.Anny(
            rig=rig,
            topology="notoes_collapse10pc",
            phenotypes="all",
            phenotype_blendshapes="original",
            skinning_method="lbs",
        )
        for rig in ("cmu_mb", "makehuman")
    )
    ages, phenotypes = _phenotypes(model)
    rest = model(phenotype_kwargs=phenotypes)
    eyes = with_eyes(phenotype_kwargs=phenotypes)["rest_bone_heads"].numpy()
    eyes = eyes[:, [with_eyes.bone_labels.index(f"eye.{side}") for side in "LR"]].mean(1)
    joints = rest["rest_bone_heads"].numpy()[:, [model.bone_labels.index(name) for name in BONES]]
    joints[:, 0] = joints[:, index("l_thigh", "r_thigh")].mean(1)

    owner: list[int] = []
    for name, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        owner.append(BONES.index(name) if name in BONES else owner[parent])
    owned = np.eye(len(JOINTS))[owner][model.vertex_bone_indices.numpy()]
    weights = np.einsum("vk,vkj->vj", model.vertex_bone_weights.numpy(), owned)
    figures = [
        Figure(Trimesh(v - j[0], model.faces.numpy(), process=False), j - j[0], e - j[0], weights)
        for v, j, e in zip(rest["rest_vertices"].numpy(), joints, eyes, strict=True)
    ]
    return figures, ages, phenotypes["gender"].numpy() > 0.5


def _phenotypes(model: anny.Anny) -> tuple[np.ndarray, dict[str, torch.Tensor]]:
    """Ages, and Anny's parameters, whose heights follow the WHO's growth tables."""
    gender = torch.distributions.Beta(*torch.full((2,), 0.3, dtype=model.dtype))  # seldom midway
    draws = [
        SimpleShapeDistribution(
            model, torch.distributions.Uniform(*torch.tensor(ages, dtype=model.dtype)), gender
        ).sample(count)
        for count, ages in COHORTS
    ]
    ages = torch.cat([ages for ages, _ in draws]).numpy()
    phenotypes = {key: torch.cat([draw[key] for _, draw in draws]) for key in draws[0][1]}
    for key, values in phenotypes.items():
        if key != "age":
            values[0] = REFERENCE.get(key, 0.5)
    return ages, phenotypes
