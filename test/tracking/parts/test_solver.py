from itertools import product

import numpy as np
import pytest

from depth_tracker_ros.tracking.solver import assignment, marginals


def random_odds(seed, shape=None):
    rng = np.random.default_rng(seed)
    shape = shape or rng.integers(1, 5, 2)
    return np.exp(rng.normal(0, 3, shape)) * (rng.random(shape) < 0.7)


def enumerated(odds):
    """The exact probabilities, from every joint assignment. The last column is a miss."""
    rows, columns = odds.shape
    padded, totals = np.c_[odds, np.ones(rows)], np.zeros((rows, columns + 1))
    for choice in product(range(columns + 1), repeat=rows):
        taken = [column for column in choice if column < columns]
        if len(set(taken)) == len(taken):
            totals[range(rows), choice] += padded[range(rows), choice].prod()
    return totals / totals.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(30))
def test_a_track_is_missed_or_has_one_detection(seed):
    shares, missed = marginals(random_odds(seed))
    assert shares.sum(axis=1) + missed == pytest.approx(1)
    assert shares.min() >= 0


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("shape", [(1, 4), (4, 1)])
def test_it_is_exact_with_one_track_or_one_detection(seed, shape):
    odds = random_odds(seed, shape)
    assert np.column_stack(marginals(odds)) == pytest.approx(enumerated(odds))


def test_it_is_exact_along_a_chain():
    odds = np.array([[5.0, 2, 0], [0, 30, 4], [0, 0, 0.5]])
    assert np.column_stack(marginals(odds)) == pytest.approx(enumerated(odds))


def test_it_is_close_where_the_pairs_form_loops():
    errors = [
        np.abs(np.column_stack(marginals(odds)) - enumerated(odds)).max()
        for odds in map(random_odds, range(60))
    ]
    assert np.median(errors) < 0.01 and max(errors) < 0.3


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_tracks_and_detections_does_not_matter(seed):
    odds = random_odds(seed)
    assert marginals(odds[::-1, ::-1])[0][::-1, ::-1] == pytest.approx(marginals(odds)[0])


@pytest.mark.parametrize("seed", range(30))
def test_an_assignment_uses_each_track_once_and_only_where_a_miss_is_less_likely(seed):
    shares, missed = marginals(random_odds(seed))
    rows = assignment(shares, missed)
    assert len(set(rows.values())) == len(rows)
    assert all(shares[row, column] > missed[row] for column, row in rows.items())


def test_a_surer_track_takes_a_detection_from_one_that_would_have_had_it_alone():
    assert assignment(*marginals(np.array([[20.0]]))) == {0: 0}
    assert assignment(*marginals(np.array([[20.0], [2000.0]]))) == {0: 1}
