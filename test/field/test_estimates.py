"""The estimate on the `cart` scene, beside the truth. `benchmarks/cart.py` runs more seeds."""

import pytest

from depth_tracker_ros.sources.scenes import SCENES
from support.estimates import judge


@pytest.fixture(scope="module")
def figures():
    return judge(SCENES["cart"])


def test_the_worker_is_followed_and_nobody_else(figures):
    assert figures.followed >= 0.95
    assert figures.wrong == 0


def test_the_velocity_is_a_walkers(figures):
    assert figures.velocity_rms <= 0.15


def test_the_covariance_is_neither_bold_nor_timid(figures):
    assert 0.90 <= figures.in_ellipse <= 0.99


def test_the_bounds_always_hold(figures):
    assert figures.in_bounds == 1
