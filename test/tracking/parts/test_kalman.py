import numpy as np
import pytest

from depth_tracker_ros.tracking.kalman import STEADY_TIME, KalmanFilter

R = [0.02**2] * 3


def covariances(motion):
    return np.array([[[a.Pxx, a.Pxv], [a.Pxv, a.Pvv]] for a in motion.axes])


def followed(path, seconds=3, rate=30):
    rng, motion = np.random.default_rng(0), KalmanFilter(path(0), R, [0.3] * 3, 1.0)
    for index in range(1, seconds * rate):
        motion.predict(1 / rate)
        motion.update(path(index / rate) + 0.02 * rng.normal(size=3), R)
    return motion


def walk(time):
    return np.array([1.2, -0.4, 0]) * time


def test_it_finds_a_walkers_velocity():
    assert followed(walk).velocity == pytest.approx([1.2, -0.4, 0], abs=0.25)


def test_an_update_is_the_textbook_one():
    motion = followed(walk)
    motion.predict(0.1)
    P, x = covariances(motion)[0], np.array([motion.position[0], motion.velocity[0]])
    motion.update(np.add(motion.position, 0.01), R)
    K = P[:, 0] / (P[0, 0] + R[0])
    assert [motion.position[0], motion.velocity[0]] == pytest.approx(x + 0.01 * K)
    assert covariances(motion)[0] == pytest.approx(P - np.outer(K, P[0]))


def test_a_long_prediction_equals_many_short_ones():
    once, often = followed(walk), followed(walk)
    for motion in once, often:
        motion.predict(STEADY_TIME)
    once.predict(2.0)
    for _ in range(40):
        often.predict(0.05)
    assert once.position == pytest.approx(often.position)
    assert covariances(once) == pytest.approx(covariances(often))


def test_unseen_it_comes_to_rest_and_stays_a_covariance():
    motion = followed(walk)
    motion.predict(1e6)
    assert motion.velocity == pytest.approx([0, 0, 0])
    assert motion.position[0] < 7
    assert (np.linalg.eigvalsh(covariances(motion)) > 0).all()


def test_it_learns_more_process_noise_on_the_axis_that_bounces():
    x, _, z = followed(lambda time: np.array([time, 0, abs(np.sin(6 * time))])).axes
    assert z.Q > 10 * x.Q
