"""Looks, nods and the usual direction, from poses that are known exactly."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from depth_tracker_ros import Alert, Attention, Settings
from depth_tracker_ros.driver.attention import Looks, Posture
from depth_tracker_ros.driver.usual import UsualPose

RATE = 16  # Hz; its period is exact in binary
AHEAD, ASIDE, DOWN, TILTED = (0, 0, 0), (50, 0, 0), (0, 30, 0), (0, 0, 35)
MOUNT = np.eye(4)
MOUNT[:3, :3], MOUNT[:3, 3] = Rotation.from_rotvec([1.1, -0.7, 2.0]).as_matrix(), (0.1, 0, 0.8)


def pose(degrees):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("ZYX", degrees, degrees=True).as_matrix()
    return MOUNT @ turn


def frames(plan):
    return [what for what, seconds in plan for _ in range(round(seconds * RATE))]


def watch(*plan, height=0.0, settings=None):
    """Each step is some angles in degrees, or an attention, and its seconds."""
    looks, heads = Looks(), []
    for number, what in enumerate(frames(plan)):
        if isinstance(what, Attention):
            looks.attention = what
        else:
            looks.see(Posture(*np.radians(what), height), (settings or Settings()).head)
        heads.append(looks.advance(number / RATE, 1 / RATE))
    return heads


def usual_after(*plan):
    """Degrees from straight ahead, or None."""
    usual = UsualPose()
    for degrees in frames(plan):
        usual.add(pose(degrees), 1 / RATE)
    if usual.pose is None:
        return None
    return math.degrees(Rotation.from_matrix(MOUNT[:3, :3].T @ usual.pose[:3, :3]).magnitude())


def test_the_angles_are_ros_s_whatever_the_mount():
    assert np.degrees(Posture.of(pose((40, -20, 10)), MOUNT)[:3]) == pytest.approx([40, -20, 10])


def test_the_usual_direction_takes_some_seconds_and_most_of_the_time():
    assert usual_after((AHEAD, 3)) is None
    assert usual_after((AHEAD, 5)) < 0.1
    assert usual_after((ASIDE, 3), (AHEAD, 3), (DOWN, 3), (AHEAD, 2)) is None
    assert usual_after((ASIDE, 3), (AHEAD, 3), (DOWN, 3), (AHEAD, 4)) < 0.1


def test_no_look_aside_becomes_the_usual_direction():
    assert usual_after((AHEAD, 5), (ASIDE, 300)) < 0.1
    assert usual_after((AHEAD, 5), *[(DOWN, 5), (AHEAD, 1.25)] * 40) < 0.1


def test_a_bad_start_is_undone_by_looks_that_keep_going_elsewhere():
    assert usual_after((ASIDE, 5)) == pytest.approx(50)
    assert usual_after((ASIDE, 5), *[(AHEAD, 4), ((-40, 0, 0), 1)] * 6) < 0.1


def test_a_long_look_warns_from_its_third_second_until_it_ends():
    heads = watch((AHEAD, 1), (ASIDE, 2), (DOWN, 2), (AHEAD, 1))
    assert [Alert.LONG_LOOK in head.warnings for head in heads].index(True) == 4 * RATE - 1
    assert (heads[-RATE - 1].attention, heads[-RATE - 1].away_for) == ("down", 4)
    last = heads[-1]
    assert (last.away_for, last.away_in_30s, last.nods_in_60s, last.warnings) == (0, 4, 0, ())


def test_neither_noise_at_the_limit_nor_a_hand_splits_a_look():
    assert watch(*[((26, 0, 0), 0.25), ((24, 0, 0), 0.25)] * 6)[-1].away_for == 3
    heads = watch((ASIDE, 2), (Attention.COVERED, 2), (ASIDE, 1))
    assert (heads[4 * RATE - 1].away_for, heads[4 * RATE - 1].warnings) == (0, ())
    assert (heads[-1].away_for, heads[-1].warnings) == (5, (Alert.LONG_LOOK,))


def test_short_looks_add_up_within_thirty_seconds_and_are_then_forgotten():
    heads = watch(*[(ASIDE, 2), (AHEAD, 2)] * 6, (AHEAD, 30))
    assert [bool(head.warnings) for head in heads].index(True) == 20 * RATE
    assert {head.warnings for head in heads} == {(), (Alert.MANY_LOOKS,)}
    assert heads[-1].away_in_30s == 0


def test_a_nod_counts_when_the_head_is_back_up_and_for_a_minute():
    heads = watch(*[(DOWN, 1), (AHEAD, 4)] * 3, (AHEAD, 60))
    assert [heads[n].nods_in_60s for n in (RATE - 1, RATE, 11 * RATE, -1)] == [0, 1, 3, 0]
    assert heads[11 * RATE].warnings == (Alert.NODS,) and not heads[11 * RATE - 1].warnings


@pytest.mark.parametrize(
    "plan",
    [[(DOWN, 1 / RATE)], [(DOWN, 4)], [((60, 20, 0), 1)], [(DOWN, 1), (Attention.ABSENT, 1)]],
)
def test_what_is_no_nod(plan):
    assert watch(*plan, (AHEAD, 1))[-1].nods_in_60s == 0


@pytest.mark.parametrize(("angles", "height"), [(DOWN, 0), (TILTED, 0), (AHEAD, -0.15)])
def test_a_head_that_hangs_tilts_or_sinks_is_slumped(angles, height):
    heads = watch((angles, 6), (Attention.ABSENT, 1), height=height)
    assert [Alert.SLUMP in heads[n * RATE].warnings for n in (4, 5, 6)] == [False, True, False]


def test_the_settings_move_the_limits():
    wide = Settings().with_values({"head.away_angle": 1.0, "head.down_angle": 0.6})
    assert {head.attention for head in watch((ASIDE, 1), (DOWN, 1), settings=wide)} == {"ahead"}
