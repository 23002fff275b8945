import numpy as np
import pytest

from depth_tracker_ros.baselines.kpf import SHIFTS, Particles, filter_step


def at_origin(count):
    return Particles.weighted(np.zeros((count, 2)), np.zeros(count))


def sighting(place, sigma):
    return lambda states: -np.square(states - place).sum(axis=1) / (2 * sigma**2)


def test_a_shift_follows_the_gradient_of_the_kernel_density():
    rng, bandwidth = np.random.default_rng(0), 0.7
    particles = Particles.weighted(rng.normal(size=(20, 2)), rng.normal(size=20))
    rises = [
        particles.log_density(particles.states + step, bandwidth)
        - particles.log_density(particles.states - step, bandwidth)
        for step in 1e-5 * np.eye(2)
    ]
    moves = particles.shifted(bandwidth) - particles.states
    assert moves == pytest.approx(bandwidth**2 * np.transpose(rises) / 2e-5, abs=1e-6)


def test_the_reweighted_particles_estimate_the_kalman_filter_s_posterior():
    rng, motion, sigma = np.random.default_rng(0), 1.0, 0.5
    particles, mean, variance = at_origin(600), np.zeros(2), 0.0
    for place in [(1.5, -1.0), (2.5, 0.0), (2.0, 1.5)]:
        particles = filter_step(particles, sighting(place, sigma), motion, SHIFTS, rng)
        gain = (variance + motion**2) / (variance + motion**2 + sigma**2)
        mean, variance = mean + gain * (place - mean), gain * sigma**2

        spread = particles.weights @ np.square(particles.states - particles.mean)
        assert particles.mean == pytest.approx(mean, abs=0.1)
        assert spread == pytest.approx([variance] * 2, rel=0.3)


def test_few_particles_beat_the_filter_without_the_shift_even_at_the_same_cost():
    def error(count, shifts):
        rng, particles, errors = np.random.default_rng(0), at_origin(count), []
        for place in np.random.default_rng(1).normal(size=(200, 2)).cumsum(axis=0):
            particles = filter_step(particles, sighting(place, 0.05), 1.0, shifts, rng)
            errors.append(np.linalg.norm(particles.mean - place))
        return np.mean(errors)

    shifted = error(15, SHIFTS)
    assert shifted < error(15, 0) / 3
    assert shifted < error(15 * (1 + SHIFTS), 0) / 1.5


def test_the_weights_survive_a_likelihood_that_underflows():
    rng = np.random.default_rng(0)
    particles = filter_step(at_origin(10), sighting((50, 0), 1e-3), 1.0, SHIFTS, rng)
    assert particles.weights.sum() == pytest.approx(1)
    assert particles.mean[0] > 0
