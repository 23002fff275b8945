"""`mean_shift`, and `gkt`, which generalises it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from depth_tracker_ros.baselines import gkt, mean_shift
from depth_tracker_ros.baselines.gkt import HistogramSvm
from depth_tracker_ros.baselines.histogram import BINS, Window, histograms
from depth_tracker_ros.baselines.view import SIDE

MIDDLE = np.zeros(2)


def dome(x, y, side=72):
    rows, columns = np.indices((side, side)) - (side - 1) / 2
    return (1 - ((columns - x) ** 2 + (rows - y) ** 2) / 12**2).clip(0)


MODEL = Window(dome(0, 0), MIDDLE).histogram


def svm_of(*examples):
    svm = HistogramSvm()
    for histogram, label in examples:
        svm.learn(histogram, label)
    return svm


def test_a_window_s_histogram_is_that_of_its_patch():
    assert MODEL.sum() == pytest.approx(1)
    assert histograms(dome(0, 0, SIDE).reshape(1, -1))[0] == pytest.approx(MODEL)


def test_each_mean_shift_step_raises_the_bhattacharyya_coefficient(monkeypatch):
    image, coefficients = dome(7, -5), []
    for steps in range(4):
        monkeypatch.setattr(mean_shift, "ITERATIONS", steps)
        window = Window(image, mean_shift.mean_shift(image, MODEL))
        coefficients.append(np.sqrt(window.histogram * MODEL).sum())
    assert (np.diff(coefficients) > 0).all()


def test_gkt_with_one_support_vector_is_mean_shift():
    image, svm = dome(7, -5), svm_of((MODEL, 1))
    score, _ = svm.slope(image, MIDDLE)
    bhattacharyya = np.sqrt(Window(image, MIDDLE).histogram * MODEL).sum()
    assert score == pytest.approx(gkt.RATE * bhattacharyya + svm.bias)

    shifted, climbed = mean_shift.mean_shift(image, MODEL), svm.climb(image)[0]
    assert climbed == pytest.approx(shifted, abs=0.5)
    assert shifted == pytest.approx([7, -5], abs=0.5)


def test_the_summed_vector_scores_as_its_support_vectors_do():
    first, second, query = np.random.default_rng(0).dirichlet(np.ones(BINS), 3)
    faded = 1 - gkt.RATE * gkt.REGULARISATION
    expected = gkt.RATE * (faded * np.sqrt(first * query).sum() - np.sqrt(second * query).sum())
    assert svm_of((first, 1), (second, -1)).evaluate(query) == pytest.approx(expected)


@pytest.fixture
def trained():
    return svm_of(*[(MODEL, 1), (Window(dome(14, 0), MIDDLE).histogram, -1)] * 100)


def test_the_gradient_is_exact_with_negative_support_vectors(trained):
    image, centre = dome(7, -5), np.array([1.23, 0.31])
    rises = [
        trained.slope(image, centre + step)[0] - trained.slope(image, centre - step)[0]
        for step in 1e-5 * np.eye(2)
    ]
    assert trained.vector.min() < 0
    assert trained.slope(image, centre)[1] == pytest.approx(np.array(rises) / 2e-5, 1e-4)


def test_a_wide_bandwidth_reaches_a_target_that_the_plain_one_cannot_see(trained):
    image = dome(24, 0)
    assert trained.climb(image)[1] < 0
    centre, score = trained.climb(image, gkt.WIDENINGS)
    assert score > 0
    assert centre == pytest.approx([24, 0], abs=1)


def test_scipy_is_not_loaded_before_a_tracker_needs_it():
    code = "import sys, depth_tracker_ros.pipeline.methods; sys.exit('scipy' in sys.modules)"
    root = Path(__file__).resolve().parents[2]
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0
