import numpy as np
import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.tracking.sparse.memory import Memory
from support import wall
from support.views import mask_of, window_of


def remembered():
    window = window_of(wall.image())
    return Memory(window, mask_of(window), Settings().sparse)


def covered(share, millimetres=1000):
    """A window in which so much of the plate is covered from the left, and its mask."""
    x, y, w, h = wall.TARGET
    window = window_of(wall.image(wall.TARGET, (Box(0, 0, x + share * w, 480), millimetres)))
    return window, mask_of(window, Box(x + share * w, y, (1 - share) * w + 1e-6, h)).round(3)


@pytest.mark.parametrize("share", [0, 0.25, 0.5, 0.75, 1])
def test_eta_is_the_covered_share(share):
    assert remembered().explain(*covered(share)).eta == pytest.approx(share, abs=0.08)


def test_missing_depth_is_not_cover():
    patch = remembered().explain(*covered(1, millimetres=0))
    assert (patch.eta, patch.unread) == (0, 1)


def test_an_occluder_never_enters_the_memory():
    memory = remembered()
    before = memory.planes[2].astype(int)
    for _ in range(60):
        memory.learn(memory.explain(*covered(0.5)))
    assert np.abs(memory.planes[2] - before).mean() < 2
    assert memory.explain(*covered(0.5)).eta == pytest.approx(0.5, abs=0.08)


def test_a_new_shape_is_a_misfit_until_it_has_been_learned():
    memory, narrow = remembered(), Box.around(*wall.TARGET.centre, 40, 120)
    window = window_of(wall.image(narrow))
    misfits = []
    for _ in range(12):
        memory.learn(patch := memory.explain(window, mask_of(window, narrow)))
        misfits.append(patch.misfit)
    assert misfits[0] > 0.1 > 10 * misfits[-1]
