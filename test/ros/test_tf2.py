"""Our transform tree beside the real tf2, wherever that is installed."""

import numpy as np
import pytest

pytest.importorskip("tf2_py", reason="needs a ROS 2 install that has tf2")

import tf2_py
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from depth_tracker_ros.core.transforms import Transform, TransformTree
from depth_tracker_ros.core.units import SECOND
from depth_tracker_ros.messages.transforms import TF_MESSAGE, decode_transforms, tf_message
from depth_tracker_ros.ros.interfaces import new_message


def random_edge(random, parent, child):
    """Fixed, or moving smoothly for about two seconds at an uneven 10 to 100 Hz."""
    start, velocity, spin = random.normal(size=(3, 3))
    attitude = Rotation.from_rotvec(2 * random.normal(size=3))
    is_static, rate = random.random() < 0.4, random.uniform(10, 100)
    steps = random.uniform(0.7, 1.3, 1 if is_static else round(2 * rate)) / rate
    for time in np.cumsum(steps):
        turn = (attitude * Rotation.from_rotvec(spin * time)).as_quat() * random.choice([-1, 1])
        stamp, place = round((100 + time) * SECOND), start + velocity * time
        yield Transform(parent, child, stamp, tuple(place), tuple(turn), is_static)


@pytest.mark.parametrize("seed", range(20))
def test_both_give_the_same_pose_or_both_give_none(seed):
    random, ours, theirs = np.random.default_rng(seed), TransformTree(), tf2_py.BufferCore()
    names = [f"frame{index}" for index in range(8)]
    for index, child in enumerate(names[1:-1], 1):  # the last frame is in no tree
        samples = list(random_edge(random, names[random.integers(index)], child))
        for transform in [*samples[:5], *samples[6:], *samples[5:6]]:  # one comes very late
            add = theirs.set_transform_static if transform.is_static else theirs.set_transform
            add(tf_message(new_message, [transform]).transforms[0], "test")
            ours.add(transform)

    found = 0
    for query in range(200):
        frame, world = map(str, random.choice(names, 2, replace=False))
        stamp = round(random.uniform(99.8, 102.3) * SECOND) if query % 10 else 0
        pose = ours.place(frame, stamp, world).pose
        try:
            stamped = theirs.lookup_transform_core(world, frame, Time(nanoseconds=stamp))
        except tf2_py.TransformException:
            assert pose is None
        else:
            (expected,) = decode_transforms(new_message(TF_MESSAGE, transforms=[stamped]), False)
            assert pose == pytest.approx(expected.matrix, abs=1e-6)
            found += 1
    assert 50 < found < 200
