"""What a radio tag's fixes say for each track."""

import math

import numpy as np
import pytest

from depth_tracker_ros.tracking.protocol import Fix
from depth_tracker_ros.tracking.sparse.tag import Tag
from support import wall
from support.views import track_on, view_of

ERROR, PERIOD, UP = 0.3, 0.2, (0, 0, 1)


def nats_of(offsets, track):
    """The log likelihood ratio of each fix after the first, which lie so far from the track."""
    first, *fixes = (
        Fix(n * PERIOD, track.found.point + offset, ERROR**2 * np.eye(3))
        for n, offset in enumerate(np.array(offsets, float))
    )
    tag = Tag(first, UP)
    return [math.log(tag.weigh(fix, [track])[track][1]) for fix in fixes]


@pytest.mark.parametrize("seed", range(3))
def test_fixes_count_for_the_wearer_and_against_a_companion(seed):
    track, noise = track_on(view_of(wall.image())), np.random.default_rng(seed).normal
    errors = noise(0, ERROR, (100, 3))
    assert sum(nats_of(errors, track)) > 0 > sum(nats_of(np.add(errors, (0, 0.6, 0)), track))


def test_an_outlier_says_nothing_and_does_not_move_the_tag():
    track = track_on(view_of(wall.image()))
    *_, outlier, after = nats_of([(0, 0, 0)] * 5 + [(3, 2, 0), (0, 0, 0)], track)
    assert outlier == pytest.approx(0, abs=1e-3) and 0 < after < 1


def test_the_height_of_a_fix_is_ignored():
    track = track_on(view_of(wall.image()))
    assert nats_of([(0, 0, 0), (0, 0, 2)], track) == pytest.approx(nats_of([(0, 0, 0)] * 2, track))
