"""Things that could pass for a person. Each takes a random generator, and stands on the origin."""

import math
from dataclasses import replace

import numpy as np

from depth_tracker_ros.sources.scenes import Block, Capsule, Ellipsoid, rotation


def placed(solids, x, z, heading=0.0):
    axes = rotation(heading)

    def moved(solid):
        if isinstance(solid, Capsule):
            ends = (axes @ end + (x, 0, z) for end in (solid.start, solid.end))
            return Capsule(*ends, solid.radius)
        return replace(solid, centre=axes @ solid.centre + (x, 0, z), axes=axes @ solid.axes)

    return [moved(solid) for solid in solids]


def _box(bottom, width, height, depth, x=0.0, z=0.0, yaw=0.0):
    return Block((x, -bottom - height / 2, z), (width, height, depth), rotation(yaw))


def _pole(bottom, top, radius, x=0.0, z=0.0):
    return Capsule((x, -bottom, z), (x, -top, z), radius)


def _spokes(count, height, length, rise):
    angles = np.arange(count) * math.tau / count
    tips = [(length * math.cos(a), -height - rise, length * math.sin(a)) for a in angles]
    return [Capsule((0, -height, 0), tip, 0.018) for tip in tips]


def chair(random):
    legs = [_pole(0, 0.45, 0.02, x, z) for x in (-0.2, 0.2) for z in (-0.2, 0.2)]
    back = _box(0.48, 0.44, random.uniform(0.4, 0.65), 0.04, z=0.2)
    return [*legs, _box(0.43, 0.45, 0.05, 0.45), back]


def office_chair(random):
    """With a headrest over its back, like a head over shoulders."""
    top = random.uniform(0.95, 1.15)
    return [
        *_spokes(5, 0.1, 0.3, -0.05),
        _pole(0.1, 0.45, 0.028),
        Ellipsoid((0, -0.48, 0), (0.52, 0.14, 0.52)),
        Ellipsoid((0, -(top + 0.45) / 2, 0.23), (0.5, top - 0.45, 0.14)),
        _box(top - 0.1, 0.09, 0.2, 0.03, z=0.26),
        Ellipsoid((0, -top - 0.11, 0.23), (random.uniform(0.2, 0.3), 0.19, 0.1)),
    ]


def pallet(random):
    """Loaded with ever smaller cartons, up to one of a head's size."""
    solids, height = [_box(0, 1.0, 0.14, 0.8)], 0.14
    for width in np.linspace(random.uniform(0.5, 0.95), random.uniform(0.35, 0.6), 3):
        tall = random.uniform(0.3, 0.5)
        x, z, yaw = random.uniform(-0.06, 0.06, 3)
        solids.append(_box(height, width, tall, 0.8 * width, x, z, 3 * yaw))
        height += tall
    return [*solids, _box(height, *random.uniform(0.16, 0.28, 3))]


def cartons(random):
    """A stack as slim and as tall as a person."""
    solids, height = [], 0.0
    for width in random.uniform(0.3, 0.5, 4):
        tall = random.uniform(0.3, 0.42)
        x, z, yaw = random.uniform(-0.05, 0.05, 3)
        solids.append(_box(height, width, tall, 0.3, x, z, 6 * yaw))
        height += tall
    return [*solids, _box(height, *random.uniform(0.16, 0.26, 3))]


def coat_rack(random):
    """With coats on its hooks, or one on a hanger under a hat."""
    top = random.uniform(1.65, 1.9)
    solids = [*_spokes(3, 0.15, 0.28, -0.13), _pole(0.1, top, random.uniform(0.015, 0.028))]
    length = random.uniform(0.7, 1.15)
    if random.random() < 0.5:
        coat = Ellipsoid((0, 0.22 + length / 2 - top, 0), (0.46, length, 0.24))
        shoulders = Ellipsoid((0, 0.32 - top, 0), (0.45, 0.2, 0.16))
        return [*solids, coat, shoulders, Ellipsoid((0, 0.05 - top, 0), (0.2, 0.22, 0.2))]
    for angle in random.uniform(0, math.tau, random.integers(1, 4)):
        x, z = 0.13 * math.cos(angle), 0.13 * math.sin(angle)
        solids.append(Ellipsoid((x, 0.08 + length / 2 - top, z), (0.32, length, 0.26)))
    return [*solids, *_spokes(4, top - 0.12, 0.16, 0.1)]


def pillar(random):
    width = random.uniform(0.2, 0.6)
    if random.random() < 0.5:
        return [_pole(-0.5, 4, width / 2)]
    return [_box(0, width, 4, width), _box(0, width + 0.1, random.uniform(0.1, 1.0), width + 0.1)]


def wheelie_bin(random):
    """With a sack on its lid."""
    height, width = random.uniform(0.8, 1.2), random.uniform(0.4, 0.6)
    body = _pole(0, height - width / 2, width / 2)
    if random.random() < 0.5:
        body = _box(0.03, width, height, width)
    return [body, Ellipsoid((0, -height - 0.1, 0), random.uniform(0.18, 0.35, 3))]


def potted_tree(random):
    leaves = [
        Ellipsoid(random.normal((0, -1.25, 0), (0.1, 0.22, 0.1)), random.uniform(0.15, 0.4, 3))
        for _ in range(9)
    ]
    return [_pole(0, 0.25, 0.17), _pole(0.3, 1.3, 0.025), *leaves]


def bollards(random):
    """A pair, like legs."""
    height, apart = random.uniform(0.7, 1.2), random.uniform(0.12, 0.25)
    return [_pole(0, height, 0.06, x) for x in (-apart, apart)]


THINGS = chair, office_chair, pallet, cartons, coat_rack, pillar, wheelie_bin, potted_tree, bollards
