"""Sampling is exact, so that every OpenCV gives the same results."""

import numpy as np
import pytest

from depth_tracker_ros.core.frame import WARP_UNIT, on_grid


@pytest.mark.parametrize("seed", range(20))
def test_a_cell_takes_the_pixel_under_its_centre_with_no_rounding_of_opencvs_own(seed):
    rng, count = np.random.default_rng(seed), 60
    corner, step = rng.uniform(0, 100), rng.uniform(0.3, 8)
    columns = np.tile(np.arange(640, dtype=np.uint16), (640, 1))
    taken = on_grid(columns, (corner, corner), (step, step), (count, count))

    first = (round((corner + (step - 1) / 2) / WARP_UNIT) + 1 / 2) * WARP_UNIT
    exact = np.rint(first + np.arange(count) * round(step / WARP_UNIT) * WARP_UNIT)
    assert (taken == exact).all()
    assert np.abs(taken + 1 / 2 - (corner + (np.arange(count) + 1 / 2) * step)).max() < 0.57
