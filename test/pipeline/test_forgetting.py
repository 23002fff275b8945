"""A long run keeps no more frames than a short one."""

import gc
import weakref
from dataclasses import replace

import pytest

from depth_tracker_ros import Settings
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources.scenes import SCENES


@pytest.fixture
def no_collector():
    """It runs seldom in a large process, so a frame that waits for it is as good as kept."""
    gc.disable()
    yield
    gc.enable()


def test_the_frames_of_tracks_that_have_ended_are_released(no_collector):
    scene = replace(SCENES["crossing"], width=320, height=240, rate=10)
    lap = list(scene)
    several = {"target.nearest": True, "target.kind": "person", "target.count": 4}
    session = Session(Settings().with_values(several | {"target.expire_after": 0.5}))
    alive, counts, ids = weakref.WeakSet(), [], set()
    for number in range(4):
        for frame in lap:
            alive.add(frame := replace(frame, stamp=frame.stamp + number * scene.duration))
            session.process(frame)
            ids.update(result.track_id for result in session.results)
        counts.append(len(alive))
    assert len(ids) > 20
    assert counts[-1] < counts[0] + 10
