from itertools import product

import numpy as np
import pytest

from depth_tracker_ros.baselines.svt import (
    PYRAMID,
    RINGS,
    SPOKES,
    C,
    Level,
    QuadraticSvm,
    climb,
    patches_at,
)
from depth_tracker_ros.baselines.view import CONTEXT, SIDE

Y, X = np.indices((72, 72)) - 35.5
MIDDLE = np.zeros(2)


def doll(x, y):
    body = 1 - ((X - x) / 7) ** 2 - ((Y - y - 2) / 6) ** 2
    head = 1 - ((X - x) / 4) ** 2 - ((Y - y + 5) / 4) ** 2
    return np.sqrt(np.maximum(body, head).clip(0))


@pytest.fixture(scope="module")
def levels():
    size, spokes = SIDE / CONTEXT, np.exp(2j * np.pi * np.arange(SPOKES) / SPOKES)
    places = np.append(0, np.outer(RINGS, spokes))
    patches = patches_at(doll(0, 0), size * np.column_stack([places.real, places.imag]))
    return [Level(scale, patches, np.abs(places).round(6)) for scale in PYRAMID]


def test_the_svm_meets_the_conditions_for_an_optimum():
    samples = np.random.default_rng(0).normal(size=(60, 2))
    labels = np.sign(np.linalg.norm(samples, axis=1) - 1.1)  # no line separates these
    svm = QuadraticSvm(samples, labels)
    margins = labels * svm.evaluate(samples)
    assert margins.min() > 0
    assert samples[margins < 1] == pytest.approx(svm.vectors)
    assert np.abs(svm.beta) == pytest.approx(C * (1 - margins[margins < 1]), abs=1e-6)


def test_the_flow_maximises_the_score_of_the_linearised_patch(levels):
    level = levels[-1]
    places = np.array([(0, 0), (0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)])
    samples = level.samples(patches_at(doll(1, -1), places))
    gradients = samples[1:3] - samples[3:]
    shifts = np.array(list(product(np.arange(-4, 4, 0.1), repeat=2)))
    moved = samples[0] + shifts @ gradients
    best = shifts[level.svm.evaluate(moved / np.linalg.norm(moved, axis=1)[:, None]).argmax()]
    assert 0 < best[0] < 3 and -3 < best[1] < 0
    assert level.svm.flow(samples[0], gradients) == pytest.approx(best, abs=0.1)


def test_a_step_raises_the_score_at_each_level(levels):
    image = doll(2.2, -1.4)
    for level in levels:
        path = np.array([MIDDLE, level.step(image, MIDDLE)])
        before, after = level.score(patches_at(image, path))
        assert after > before + 0.1


@pytest.mark.parametrize("place", [(0.4, 0.3), (-3.3, 2.6), (6.5, -4.2), (0, 8)])
def test_the_steps_end_where_exhaustive_search_does(levels, place):
    image, places = doll(*place), np.array(list(product(np.arange(-10, 10, 0.25), repeat=2)))
    best = places[levels[-1].score(patches_at(image, places)).argmax()]
    assert climb(levels, image) == pytest.approx(best, abs=0.25)
    assert best == pytest.approx(place, abs=0.5)


def test_the_coarse_levels_reach_a_target_that_the_finest_cannot(levels):
    image = doll(9, 7)
    assert climb(levels, image) == pytest.approx([9, 7], abs=0.5)
    assert np.linalg.norm(climb(levels[-1:], image) - (9, 7)) > 3
