import numpy as np
import pytest

from depth_tracker_ros.baselines import mkt
from depth_tracker_ros.baselines.histogram import Window
from depth_tracker_ros.baselines.mkt import Kernels
from depth_tracker_ros.baselines.parts import LAYOUT, window

Y, X = np.indices((72, 72)) - 35.5


def kernels_on(image, layout):
    return Kernels(layout, np.array([window(image, place).histogram for place in layout]))


def dome(x, y):
    """An oval, since around a circle the kernels could turn unseen."""
    return (1 - ((X - x) / 14) ** 2 - ((Y - y) / 10) ** 2).clip(0)


def finite_differences(function, centres):
    steps = 1e-6 * np.eye(centres.size).reshape(-1, *centres.shape)
    return np.column_stack([function(centres + s) - function(centres - s) for s in steps]) / 2e-6


def test_both_jacobians_equal_finite_differences():
    kernels, image = kernels_on(dome(0, 0), LAYOUT), dome(3, -2)
    centres = LAYOUT + np.random.default_rng(0).normal(size=LAYOUT.shape)
    for part in (lambda y: kernels.measurement(image, y), kernels.constraint):
        expected = finite_differences(lambda y, part=part: part(y)[0], centres)
        assert np.abs(expected).max() > 0.01
        assert part(centres)[1] == pytest.approx(expected, abs=1e-6)


def test_a_few_newton_steps_find_a_shift(monkeypatch):
    monkeypatch.setattr(mkt, "ITERATIONS", 4)
    centres = kernels_on(dome(0, 0), LAYOUT).fit(dome(4, -3))
    assert centres == pytest.approx(np.add(LAYOUT, (4, -3)), abs=0.2)


def test_the_constraint_gives_each_kernel_the_move_along_its_own_edge(monkeypatch):
    def corner(x, y):
        return 0.9 * ((x + 12 > X) & (y + 12 > Y))

    move, layout = (2, -3), np.array([(12.0, -8), (12, -2), (-8, 12), (-2, 12)])
    kernels = kernels_on(corner(0, 0), layout)
    assert kernels.fit(corner(*move)) - layout == pytest.approx(np.tile(move, (4, 1)), abs=0.2)

    monkeypatch.setattr(mkt, "STIFFNESS", 0)
    across_only = np.array([(2, 0), (2, 0), (0, -3), (0, -3)])
    assert kernels.fit(corner(*move)) - layout == pytest.approx(across_only, abs=0.2)


def test_a_turn_that_one_kernel_cannot_observe_is_recovered():
    def bar(angle):
        along, across = (X + 1j * Y) * np.exp(-1j * angle), (Y - 1j * X) * np.exp(-1j * angle)
        return np.exp(-((along.real / 16) ** 2) - (across.real / 5) ** 2)

    before, after = (Window(bar(angle), np.zeros(2)).histogram for angle in (0, 0.3))
    assert after == pytest.approx(before, abs=0.02)

    centres = kernels_on(bar(0), LAYOUT).fit(bar(0.3))
    turns = np.angle((centres @ (1, 1j)) / (LAYOUT @ (1, 1j)))
    assert turns == pytest.approx([0.3] * len(LAYOUT), abs=0.05)
