"""A target that has rested is held to its spot, and is free to leave it."""

from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros.sources.scenes import Block, Odometry, person
from depth_tracker_ros.tracking.sparse.rest import Rest
from support import wall
from support.stage import follow, share_on_target, stage, walk, wrong_times
from support.views import detection_on, view_of

WAIT, SPEED = 3.0, 0.8  # s and m/s


def setting_off(kind, degrees):
    heading = np.radians(degrees)

    def act(time):
        way = SPEED * max(time - WAIT, 0)
        x, z = way * np.cos(heading), 3.4 + way * np.sin(heading)
        if kind == "pallet":
            return [Block((x, 0.5, z), (1.2, 1.0, 0.6))]
        return person((x, 1.0, z), np.pi / 2 - heading, way)

    return act


@pytest.mark.parametrize("degrees", [0, 90, 225, 270])
@pytest.mark.parametrize("kind", ["person", "pallet"])
def test_it_has_no_speed_until_it_sets_off_in_any_direction(kind, degrees):
    scene = stage(WAIT + 1.5, target=setting_off(kind, degrees))
    steps = follow(replace(scene, odometry=Odometry()))
    assert share_on_target(steps) == 1
    speeds = {step.time: np.linalg.norm(step.result.estimate.velocity) for step in steps}
    assert all(speed < 0.01 for time, speed in speeds.items() if time < WAIT)
    assert all(speed > SPEED / 2 for time, speed in speeds.items() if time > WAIT + 0.4)


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_it_may_set_off_while_someone_hides_it(degrees):
    passer = walk([WAIT - 1.5, WAIT + 1.5], [-1.5, 1.5], 2.0)
    steps = follow(stage(WAIT + 1.8, target=setting_off("person", degrees), other=passer))
    assert not wrong_times(steps)
    assert share_on_target(steps, since=WAIT + 1) == 1


def test_a_sighting_with_no_sure_cell_has_no_surface_to_watch():
    found = detection_on(view_of(wall.image()))
    assert Rest(found).holds(found.view, 1.5)
    found.look.mask /= 2
    assert not Rest(found).holds(found.view, 1.5)
