"""Where to say that the target is, so that a follower never finds it too near.

Nav2's server drives only forwards, so it would loop away from someone inside its distance.
"""

from __future__ import annotations

import numpy as np

from ..core.result import Vector

LEVEL_UP = np.array([0.0, -1, 0])  # in the optical frame


def held_off(position: Vector, distance: float, camera_in_base: np.ndarray | None) -> Vector:
    """On the same bearing from the robot's base, and at least `distance` from it over the ground.

    Both positions are in the optical frame. With no pose, the camera is level and is the base.
    """
    up, offset = LEVEL_UP, np.array(position)
    if camera_in_base is not None:
        up, offset = camera_in_base[2, :3], offset + camera_in_base[:3, 3] @ camera_in_base[:3, :3]
    level = offset - (offset @ up) * up
    length = float(np.linalg.norm(level))
    x, y, z = position + level * (distance / length - 1) if 0 < length < distance else position
    return float(x), float(y), float(z)
