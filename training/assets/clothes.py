"""Clothes as an offset of the skin, and skirts, long hair and backpacks as shells round it.

Lengths are in metres on an adult. They were set by eye.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from trimesh import Trimesh

from .skeleton import ARM, JOINTS, index, leg_length, ramp, sided

# Its share of people, and how far it stands off the trunk and arms.
OUTFITS = {
    "shirt": (0.3, 0.006),
    "sweater": (0.35, 0.013),
    "jacket": (0.2, 0.024),
    "coat": (0.15, 0.028),
}
TROUSERS, SHOES, FOLDS = 0.011, 0.008, 0.003
SPAN = (0.7, 1.0)  # how much of a hollow the cloth fills
ADULT_LEG = 0.85
TOP = index("spine1", "spine2", "chest", *sided("clavicle", "upperarm", "forearm"))
BOTTOM = index("pelvis", *sided("thigh", "shin"))
FEET = index(*sided("foot"))
TORSO = index("pelvis", "spine1", "spine2", "chest", *sided("clavicle"))
ARMS = index(*sided(*ARM))


class Figure(NamedTuple):
    mesh: Trimesh
    joints: np.ndarray  # (20, 3)
    eye: np.ndarray  # (3,) between the eyes
    weights: np.ndarray  # (vertices, 20)

    def joint(self, name: str) -> np.ndarray:
        return self.joints[JOINTS.index(name)]

    @property
    def size(self) -> float:
        return float(leg_length(self.joints)) / ADULT_LEG


class Shell(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    weights: np.ndarray  # (vertices, 20)


def clothe(figure: Figure, outfit: str, hair: np.ndarray, rng: np.random.Generator) -> Figure:
    """The figure in an outfit, trousers and shoes, with `hair` metres of hair at each vertex."""
    top, bottom, feet = (figure.weights[:, joints].sum(1) for joints in (TOP, BOTTOM, FEET))
    points = np.array(figure.mesh.vertices)
    # Cloth spans the torso's hollows, so its vertices move out towards its convex hull.
    torso = ramp(figure.weights[:, TORSO].sum(1), 0.2, 0.7)
    planes = ConvexHull(points[torso > 0.5]).equations
    outside = points @ planes[:, :3].T + planes[:, 3]
    lift = -outside.max(1).clip(max=0) * torso * rng.uniform(*SPAN)
    points += lift[:, None] * planes[outside.argmax(1), :3]
    loose_top, loose_bottom = rng.uniform(0.6, 1.4, 2)
    cloth = top * OUTFITS[outfit][1] * loose_top + bottom * TROUSERS * loose_bottom + feet * SHOES
    cloth += (top + bottom) * rng.normal(0, FOLDS, len(points))
    normals = Trimesh(points, figure.mesh.faces, process=False).vertex_normals
    points += (cloth * figure.size + hair)[:, None] * normals
    return figure._replace(mesh=Trimesh(points, figure.mesh.faces, process=False))


def skirt(figure: Figure, length: float) -> Shell:
    """A skirt, or a coat's tails, from the waist to mid-thigh (`length` 0) or mid-calf (1)."""
    knee = figure.joint("l_shin")[2]
    heights = np.linspace(figure.joint("spine1")[2], knee * (0.6 + 0.7 * length), 8)
    ease = np.linspace(0, 0.025, len(heights)) * figure.size
    rings = _drape(figure, heights, np.linspace(0, 2 * np.pi, 19), figure.joints[0], ease)
    # The lower the cloth, the more it follows the thigh on its side.
    legs = ramp(rings[..., 2], heights[0] / 2, knee / 2)
    left = ramp(rings[..., 0], figure.joint("r_shin")[0], figure.joint("l_shin")[0])
    return _shell(rings, pelvis=1 - legs, l_thigh=legs * left, r_thigh=legs * (1 - left))


def long_hair(figure: Figure, length: float) -> Shell:
    """Hair from the crown to the jaw (`length` 0) or the shoulders (1), open at the face."""
    crown, head, neck = figure.mesh.vertices[:, 2].max(), figure.joint("head"), figure.joint("neck")
    tips = neck[2] + (0.04 - 0.11 * length) * figure.size
    heights = crown + (tips - crown) * np.linspace(0.15, 1, 8) ** 2
    rings = _drape(figure, heights, np.linspace(-0.15, 1.15, 13) * np.pi, head, np.full(8, 0.012))
    rings[0, :, :2] = rings[0, :, :2].mean(0)
    rings[0, :, 2] = crown + 0.005
    # On the shoulders it hangs on, and does not spread over them.
    rings[..., 0] = rings[..., 0].clip(*np.array([-1, 1]) * rings[heights > head[2], :, 0].max())
    resting = ramp(rings[..., 2], head[2], tips - 0.05)
    return _shell(rings, head=1 - resting, chest=resting)


def backpack(figure: Figure, bulk: float) -> Shell:
    """A rounded box on the back, from a day pack (`bulk` 0) to a full rucksack (1)."""
    half = (np.array([0.13, 0.06, 0.18]) + bulk * np.array([0.04, 0.05, 0.06])) * figure.size
    height = figure.joint("l_upperarm")[2] - half[2]
    back = _drape(figure, np.array([height]), np.array([np.pi / 2]), figure.joints[0], np.zeros(1))
    polar, azimuth = np.ix_(np.linspace(0, np.pi, 7), np.linspace(0, 2 * np.pi, 9) + np.pi / 8)
    radius = np.sin(polar)
    ball = np.dstack(
        np.broadcast_arrays(radius * np.cos(azimuth), radius * np.sin(azimuth), np.cos(polar))
    )
    rings = back + half * (np.sign(ball) * np.abs(ball) ** 0.4 + [0, 0.7, 0])
    return _shell(rings, chest=np.ones(rings.shape[:2]))


def _drape(
    figure: Figure, heights: np.ndarray, angles: np.ndarray, centre: np.ndarray, ease: np.ndarray
) -> np.ndarray:
    """Rings (heights, angles, 3) of cloth that hangs `ease` clear of all that it has passed."""
    edges = figure.mesh.edges_unique
    ends = figure.mesh.vertices[edges[(figure.weights[:, ARMS].sum(1) < 0.5)[edges].all(1)]]
    # The mesh is coarse, so a ring clears points along its edges, and those just below it too.
    points = np.linspace(ends[:, 0], ends[:, 1], 4).reshape(-1, 3) - centre * [1, 1, 0]
    margin = 0.012 * figure.size
    passed = (points[:, 2] < heights[0] + margin) & (points[:, 2] > heights[:, None] - margin)
    # The hull reaches h(φ) towards φ, so its radius towards θ is the least h(φ) / cos(θ - φ).
    slant = np.linspace(-1.2, 1.2, 25)
    towards = angles[:, None] + slant
    reach = np.tensordot(points[:, :2], [np.cos(towards), np.sin(towards)], 1)
    radius = np.array([(reach[seen].max(0) / np.cos(slant)).min(1) for seen in passed])
    radius += ease[:, None]
    x, y = centre[0] + radius * np.cos(angles), centre[1] + radius * np.sin(angles)
    return np.dstack(np.broadcast_arrays(x, y, heights[:, None]))


def _shell(rings: np.ndarray, **shares: np.ndarray) -> Shell:
    """The surface through a grid of points, each of which follows the named joints by a share."""
    grid = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    a, b, c, d = (x.ravel() for x in (grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]))
    weights = np.zeros((grid.size, len(JOINTS)))
    weights[:, index(*shares)] = np.dstack(list(shares.values())).reshape(grid.size, -1)
    return Shell(rings.reshape(-1, 3), np.r_[np.c_[a, b, c], np.c_[a, c, d]], weights)
