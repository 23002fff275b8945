import numpy as np
import pytest

from depth_tracker_ros import DepthFrame
from depth_tracker_ros.pipeline.timeline import Timeline
from depth_tracker_ros.ros.flow import Flow, Throttle


def flow_of(stamps, infos=()):
    flow, timeline = Flow(), Timeline()
    for stamp in infos:
        flow.note_info(stamp)
    for index, stamp in enumerate(stamps):
        frame = DepthFrame(np.ones((8, 8)), stamp)
        flow.note_frame(timeline.advance(frame), index / 30, 0.001)
    return flow


def test_jitter_repeats_loops_and_a_clock_that_is_set_are_no_losses():
    lap = 100 + np.arange(90) / 30 + np.random.default_rng(0).uniform(-0.003, 0.003, 90)
    assert flow_of([*lap[:40], lap[39], *lap[40:], *lap, *lap + 4260]).dropped == 0
    assert flow_of([0.0] * 50).dropped == 0


def test_camera_info_reveals_a_steady_loss():
    stamps = 100 + np.arange(101) / 30
    flow = flow_of(stamps[::5], infos=stamps)
    assert (flow.received, flow.dropped) == (21, 80)


@pytest.mark.parametrize(("camera", "expected"), [(5, 5), (10, 10), (15, 10), (30, 10), (90, 10)])
def test_a_throttle_keeps_its_rate_through_jitter_and_loops(camera, expected):
    jitter = np.random.default_rng(0).uniform(-0.003, 0.003, 10 * camera)
    lap, throttle = 100 + np.arange(10 * camera) / camera + jitter, Throttle(10)
    for _ in range(2):
        assert sum(map(throttle.admits, lap)) == pytest.approx(10 * expected, abs=1)
    assert all(map(throttle.admits, [0.0] * 3))
