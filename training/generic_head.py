"""Write driver/generic_head.npz: the mean adult head of the Anny model, and how heads differ.

    python -m training.generic_head FOLDER

FOLDER holds the head.npz of `python -m training.assets`, and this needs its requirements and
the package's. Those scanned faces say only at which pitch a face of each shape looks forward.
"""

from __future__ import annotations

import argparse
import math
from pathlib import Path

import anny
import numpy as np
import torch
from anny.shape_distribution import SimpleShapeDistribution
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from depth_tracker_ros import Camera, DepthFrame
from depth_tracker_ros.driver import surface
from depth_tracker_ros.driver.orientation import Orientation
from depth_tracker_ros.driver.surface import GENERIC_HEAD

from .assets.head import JAWLINE, scalp
from .assets.skeleton import ramp, unit

TO_FACE = np.array(
    [[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]
)  # the assets face -y; ours forward, left, up
CENTRE = np.array([0.0, 0.07, -0.02])  # m from between the eyes; rays from here meet the skin once
ADULTS, AGES = 240, (18.0, 75.0)
FEATURES = ("nose", "chin", "cheek", "forehead", "head-scale", "head-fat", "mouth-trans-forward")
FEATURE_SPREAD = 0.3  # of the range of Anny's sliders
FACE_SPACING, SKULL_SPACING = 0.07, 0.13  # rad between points, seen from the centre
NORMAL_SPAN = 0.035  # rad to each side: a depth camera resolves no finer relief
MODES = 32
SMOOTH = 4  # degree of a polynomial that can draw a head, but no nose or eye
STRAY = 4  # median deviations; a ray beyond has slipped between the lips or past an ear
HAIR, HAIR_SPREAD = 0.012, 0.008  # m: its mean thickness, and the standard deviation
LONG_HAIR_SPREAD, LONG_HAIR_FROM = 0.015, (-0.005, 0.02)  # m; it may hang this far behind the eyes
UNDULATION, UNDULATION_LENGTH = 0.003, 0.035  # m: smooth differences that Anny has no slider for
SKIN_DETAIL, HAIR_DETAIL = 0.001, 0.006  # m: what no mode explains

SCANS, SIZE_SPREAD, RANGE = 300, 0.05, 0.85  # faces, the spread of their scale, and m to them
RIDGE = 30.0
CAMERA = Camera(160, 160, 320.0, 320.0, 79.5, 79.5)
FRONTAL = np.array([[0.0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # a face's axes, when it looks at us
STREWN = 14  # points along a side of a triangle, so that each pixel gets one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds head.npz")
    scans = dict(np.load(parser.parse_args().folder / "head.npz"))
    model = generic_head(*_adults())
    _write(model)
    shapes, errors = pitch_errors(scans)
    _write(levelled(model, shapes, errors))
    before, after = (np.degrees(each).std() for each in (errors, pitch_errors(scans, seed=1)[1]))
    print(f"Wrote {GENERIC_HEAD}. The zero of pitch varies by {after:.1f}°, from {before:.1f}°")


def _write(model: dict[str, np.ndarray]) -> None:
    partial = GENERIC_HEAD.with_suffix(".partial.npz")
    np.savez_compressed(partial, **{name: np.float16(value) for name, value in model.items()})
    partial.replace(GENERIC_HEAD)
    surface.generic.cache_clear()
    surface.flexible.cache_clear()


def levelled(
    model: dict[str, np.ndarray], shapes: np.ndarray, errors: np.ndarray
) -> dict[str, np.ndarray]:
    """The mean and each mode, turned by the error in pitch that a ridge regression gives them."""
    centred = shapes - shapes.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(MODES), centred.T @ errors)
    turn = Rotation.from_rotvec([0, np.mean(errors - shapes @ slopes), 0])
    points, normals = turn.apply(model["points"]), turn.apply(model["normals"])
    modes = model["modes"] + np.outer(np.cross(points, normals)[:, 1], slopes)
    return model | {"points": points, "normals": normals, "modes": modes}


def generic_head(heads: np.ndarray, faces: np.ndarray) -> dict[str, np.ndarray]:
    """Points on the mean of `heads` (count, vertices, 3), and their spread along the normals."""
    mean = heads.mean(axis=0)
    rays = _rays(mean, faces)
    points = _cast(mean, faces, rays)
    across = unit(np.cross((0, 0, 1), rays))
    tangents = [
        _cast(mean, faces, rays + NORMAL_SPAN * side)
        - _cast(mean, faces, rays - NORMAL_SPAN * side)
        for side in (across, np.cross(rays, across))
    ]
    normals, hair = unit(np.cross(*tangents)), scalp(points)
    offsets = np.array([((_cast(head, faces, rays) - points) * normals).sum(1) for head in heads])
    offsets -= np.median(offsets, axis=0)
    limit = STRAY * np.median(np.abs(offsets), axis=0)
    offsets = offsets.clip(-limit, limit)

    folded = np.c_[np.abs(points[:, 0]), points[:, 1:]]  # so that the two sides differ alike
    nearness = np.exp(-cdist(folded, folded, "sqeuclidean") / (2 * UNDULATION_LENGTH**2))
    covariance = np.cov(offsets.T) + UNDULATION**2 * nearness
    covariance += HAIR_SPREAD**2 * np.outer(hair, hair) * (1 + nearness / 4)
    sides = ramp(points[:, 1], *LONG_HAIR_FROM)
    covariance += LONG_HAIR_SPREAD**2 * np.outer(sides, sides)
    variances, vectors = np.linalg.eigh(covariance)
    modes = (vectors * np.sqrt(variances.clip(0)))[:, : -MODES - 1 : -1]
    left_over = covariance.diagonal() - (modes**2).sum(axis=1)
    return {
        "points": (points + HAIR * hair[:, None] * normals) @ TO_FACE.T,
        "normals": normals @ TO_FACE.T,
        "modes": modes,
        "relief": _relief(points, rays) * (normals * rays).sum(axis=1),
        "detail": np.sqrt(
            left_over + SKIN_DETAIL**2 + (HAIR_DETAIL * np.maximum(hair, sides)) ** 2
        ),
    }


def _adults() -> tuple[np.ndarray, np.ndarray]:
    """Vertices from between the eyes, and the triangles of the head."""
    torch.manual_seed(0)
    model = anny.Anny(
        rig="makehuman",
        topology="notoes",
        phenotypes="all",
        local_changes="all",
        phenotype_blendshapes="original",
        skinning_method="lbs",
    )
    ages = torch.distributions.Uniform(*torch.tensor(AGES, dtype=model.dtype))
    phenotypes = SimpleShapeDistribution(model, ages).sample(ADULTS)[1]
    draws: dict[str, torch.Tensor] = {}
    sliders = {
        name: draws.setdefault(  # left and right get the same draw
            name.removeprefix("l-").removeprefix("r-"),
            FEATURE_SPREAD * torch.randn(ADULTS, dtype=model.dtype),
        )
        for name in model.local_change_labels
        if any(feature in name for feature in FEATURES) and name != "nose-trans-out"
    }
    rest = model(phenotype_kwargs=phenotypes, local_changes_kwargs=sliders)
    eyes = rest["rest_bone_heads"][:, [model.bone_labels.index(f"eye.{side}") for side in "LR"]]
    heads, faces = (rest["rest_vertices"] - eyes.mean(1, True)).numpy(), model.faces.numpy()
    return heads, faces[(heads.mean(axis=0)[faces, 2] > -0.2).all(axis=1)]


def _is_face(points: np.ndarray) -> np.ndarray:
    return (scalp(points) < 1 / 2) & (points[:, 1] < CENTRE[1] / 2)


def _relief(points: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Metres along each ray by which the face differs from a smooth one with no features."""
    (x, _, z), is_face = rays.T, _is_face(points)
    powers = [(i, j) for i in range(SMOOTH + 1) for j in range(SMOOTH + 1 - i)]
    terms = np.transpose([x**i * z**j for i, j in powers])
    radii = np.linalg.norm(points - CENTRE, axis=1)
    smooth = terms @ np.linalg.lstsq(terms[is_face], radii[is_face], rcond=None)[0]
    return (radii - smooth) * is_face


def _rays(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Directions to the head above the jaw, closer on the face. Any slice is a fair sample."""
    rays = []
    for spacing, on_face in (FACE_SPACING, True), (SKULL_SPACING, False):
        count = round(4 * math.pi / spacing**2)
        z = np.linspace(-1, 1, count + 2)[1:-1]
        angle = np.arange(count) * math.pi * (3 - math.sqrt(5))  # a Fibonacci spiral
        spiral = np.c_[np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]
        points = _cast(vertices, faces, spiral)
        is_rigid = ramp(points[:, 2] - np.interp(points[:, 1], *JAWLINE), 0, 0.03) > 1 / 2
        rays.append(spiral[is_rigid & (_is_face(points) == on_face)])
    return np.random.default_rng(0).permutation(np.concatenate(rays))


def _cast(vertices: np.ndarray, faces: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Where rays from the centre last leave the mesh. One that finds a gap ends like its neighbour.

    A ray that is the mix λ of a triangle's corners meets it if λ ≥ 0, at 1 / Σλ of its length.
    """
    mixes = np.linalg.pinv(vertices[faces] - CENTRE).transpose(2, 0, 1).astype(np.float32)
    a, b, c = mixes @ rays.T.astype(np.float32)
    nearness = np.where((a >= 0) & (b >= 0) & (c >= 0), a + b + c, np.inf).min(axis=0)
    hits = np.flatnonzero(np.isfinite(nearness))
    return CENTRE + rays / nearness[hits[KDTree(rays[hits]).query(rays)[1]], None]


def pitch_errors(scans: dict[str, np.ndarray], seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """For random scanned faces: the shape that the package finds, and its pitch's error in rad."""
    rng, shapes, errors = np.random.default_rng(seed), [], []
    for _ in range(SCANS):
        identity = np.tensordot(rng.normal(size=len(scans["identity"])), scans["identity"], 1)
        head = scans["mean"] + identity + rng.uniform(0, 2 * HAIR) * scans["hair"]
        turn = FRONTAL @ Rotation.from_rotvec(rng.normal(0, (0.05, 0.15, 0.25))).as_matrix()
        points = rng.normal(1, SIZE_SPREAD) * head @ (turn @ TO_FACE).T + (0, 0, RANGE)
        depth, orientation = _photograph(points[scans["faces"]]), Orientation()
        for stamp in np.arange(6) / 4:
            pose = orientation.update(DepthFrame(depth, stamp, CAMERA), (0, 0, RANGE), stamp)
        if pose is not None:
            shapes.append(orientation.surface.shape)
            errors.append(Rotation.from_matrix(turn.T @ pose[:3, :3]).as_rotvec()[1])
    return np.array(shapes), np.array(errors)


def _photograph(triangles: np.ndarray) -> np.ndarray:
    """Depth before a wall, from points that are strewn over the triangles (n, 3, 3)."""
    mixes = [(a, b, STREWN - a - b) for a in range(STREWN + 1) for b in range(STREWN + 1 - a)]
    points = (np.divide(mixes, STREWN) @ triangles).reshape(-1, 3)
    columns, rows = np.rint(CAMERA.project(points)).astype(int).clip(0, CAMERA.width - 1).T
    depth = np.full((CAMERA.height, CAMERA.width), 2 * RANGE)
    np.minimum.at(depth, (rows, columns), points[:, 2])
    return depth


if __name__ == "__main__":
    main()
