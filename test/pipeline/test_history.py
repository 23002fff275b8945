import numpy as np
import pytest

from depth_tracker_ros import DepthFrame
from depth_tracker_ros.pipeline.history import MAX_BYTES, MAX_FRAMES, History


@pytest.mark.parametrize("side", [8, 2048])
def test_a_stamp_that_never_moves_cannot_fill_the_memory(side):
    history, depth = History(), np.zeros((side, side), np.uint16)
    for _ in range(2 * MAX_FRAMES):
        history.add(DepthFrame(depth, 5.0), 5.0, seconds=2)
    assert len(history.since(5.0)) == min(MAX_FRAMES, MAX_BYTES // depth.nbytes)
