import numpy as np
import pytest

from depth_tracker_ros.baselines.kfd import REGULARISATION, Discriminant, gaussian


def linear(a, b):
    return a @ b.T


def two_classes(count, rng):
    """Unequal in number, and with correlated noise, so that the means alone would mislead."""
    labels = (np.arange(count) % 4 == 0).astype(float)
    noise = rng.normal(size=(count, 3)) @ [(1, 0.9, 0), (0, 0.3, 0.2), (0, 0, 0.5)]
    return noise + np.outer(labels, (1, 0, 0.5)), labels


def test_with_a_linear_kernel_it_is_fisher_s_discriminant():
    rng = np.random.default_rng(0)
    (samples, labels), queries = two_classes(40, rng), rng.normal(size=(10, 3))
    target, background = samples[labels == 1], samples[labels == 0]
    scatter = sum(len(group) * np.cov(group.T, bias=True) for group in (target, background))
    between = target.mean(axis=0) - background.mean(axis=0)
    direction = np.linalg.solve(scatter + REGULARISATION * np.eye(3), between)

    expected = (queries - background.mean(axis=0)) @ direction / (between @ direction)
    assert Discriminant(linear, samples, labels, 40).project(queries) == pytest.approx(expected)


@pytest.mark.parametrize("count", [25, 5000])
def test_the_online_solution_is_the_batch_one_over_the_first_and_the_newest(count):
    rng, budget, first = np.random.default_rng(0), 30, 5
    (samples, labels), queries = two_classes(count, rng), rng.normal(size=(10, 3))
    online = Discriminant(gaussian, samples[:first], labels[:first], budget)
    for start in range(first, count, 5):
        online.learn(samples[start : start + 5], labels[start : start + 5])

    kept = np.r_[:first, max(count - budget + first, first) : count]
    batch = Discriminant(gaussian, samples[kept], labels[kept], budget)
    assert len(online.samples) == min(count, budget)
    assert online.project(queries) == pytest.approx(batch.project(queries), abs=1e-8)


def test_the_gaussian_kernel_separates_what_no_line_can():
    corners = np.array([(0.0, 0), (1, 1), (0, 1), (1, 0)])
    labels = np.array([1.0, 1, 0, 0])
    projections = Discriminant(gaussian, corners, labels, 4).project(corners + 0.05)
    assert projections == pytest.approx(labels, abs=0.1)
