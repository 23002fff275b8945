"""head.npz: ICT-FaceKit's model of scanned faces, closed and thinned out."""

from pathlib import Path

import fast_simplification
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from trimesh import Trimesh

from .mocap import Z_UP
from .skeleton import ramp, unit

CENTIMETRE, MILLIMETRE = 0.01, 0.001  # m
SKIN = 11248  # the first vertices: face, head and neck
SCLERAS = np.r_[21451:22221, 23021:23791]
TRIANGLES = 3800
IDENTITIES = 50
EXPRESSIONS = {
    "jaw_open": ["jawOpen"],
    "smile": ["mouthSmile_L", "mouthSmile_R"],
    "pucker": ["mouthPucker"],
    "cheek_puff": ["cheekPuff_L", "cheekPuff_R"],
    "brows_up": ["browInnerUp_L", "browInnerUp_R", "browOuterUp_L", "browOuterUp_R"],
}

# Metres from the point between an adult's eyes.
BROW = 0.025  # the skull is measured above this
SKULL_CENTRE = (0.0, 0.075, 0.01)
COLLAR = -0.16  # the scans go on to the shoulders, which the body has already
HAIRLINE = ([0.0, 0.03, 0.06, 0.1, 0.14], [0.065, 0.05, 0.025, 0.015, -0.06])  # y, z
JAWLINE = ([0.0, 0.06, 0.11], [-0.135, -0.11, -0.06])  # y, z


def build_head(folder: Path) -> dict[str, np.ndarray]:
    """The arrays of head.npz, from ICT-FaceKit's FaceXModel folder."""
    neutral = _vertices(folder / "generic_neutral_mesh.obj")
    points = neutral - neutral[SCLERAS].mean(0)
    quads = np.array(_rows(folder / "generic_neutral_mesh.obj", "f", 4), int) - 1
    quads = quads[(quads < SKIN).all(1)]
    faces = _close(Trimesh(points, np.r_[quads[:, :3], quads[:, [0, 2, 3]]], process=False))
    faces = faces[(points[faces, 2] > COLLAR).all(1)]
    # The simplifier's thresholds are absolute: in metres, every edge would be as good to collapse.
    mean, faces = fast_simplification.simplify(points / MILLIMETRE, faces, target_count=TRIANGLES)
    mesh = Trimesh(mean * MILLIMETRE, faces, process=False)
    mesh.remove_unreferenced_vertices()
    mean, nearest = mesh.vertices, KDTree(points[:SKIN]).query(mesh.vertices)[1]

    def change(name: str) -> np.ndarray:
        return (_vertices(folder / f"{name}.obj") - neutral)[nearest]

    return {
        "mean": np.array(mean, np.float32),
        "faces": np.array(mesh.faces, np.int32),
        "identity": np.array([change(f"identity{i:03}") for i in range(IDENTITIES)], np.float16),
        "expression": np.array([sum(map(change, x)) for x in EXPRESSIONS.values()], np.float16),
        "expression_names": np.array(list(EXPRESSIONS)),
        "hair": np.array(unit(mean - SKULL_CENTRE) * scalp(mean)[:, None], np.float16),
        "head_weight": _above(mean, JAWLINE, 0.02).astype(np.float32),
        "skull": np.array(np.ptp(mean[mean[:, 2] > BROW], axis=0), np.float32),
    }


def scalp(points: np.ndarray) -> np.ndarray:
    """How much hair grows at points measured from between the eyes, from 0 to 1."""
    return _above(points, HAIRLINE, 0.015)


def _above(points: np.ndarray, line: tuple[list[float], list[float]], blur: float) -> np.ndarray:
    return ramp(points[:, 2] - np.interp(points[:, 1], *line), -blur, blur)


def _close(mesh: Trimesh) -> np.ndarray:
    """The faces, with a fan across each opening, so that no ray passes the lids or the lips."""
    rims = mesh.edges[np.bincount(mesh.edges_unique_inverse)[mesh.edges_unique_inverse] == 1]
    outline = Trimesh(mesh.vertices, rims[:, [0, 1, 1]], process=False)
    opening = connected_components(outline.edges_sparse, directed=False)[1][rims[:, 0]]
    _, first, which = np.unique(opening, return_index=True, return_inverse=True)
    hubs = rims[first[which], 0]
    return np.r_[mesh.faces, np.c_[rims[:, ::-1], hubs][(rims != hubs[:, None]).all(1)]]


def _vertices(path: Path) -> np.ndarray:
    return Z_UP.apply(np.array(_rows(path, "v", 3), float)) * CENTIMETRE


def _rows(path: Path, key: str, width: int) -> list[list[str]]:
    """The lines of an OBJ file that give `width` values of `key`, less their texture indices."""
    lines = (line.split()[1:] for line in path.read_text().splitlines() if line[:2] == f"{key} ")
    return [[word.split("/")[0] for word in line] for line in lines if len(line) == width]
