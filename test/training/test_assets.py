"""Reading motion capture, and carrying it over to the training bodies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

mocap = pytest.importorskip("training.assets.mocap")
motion = pytest.importorskip("training.assets.motion")
retarget = pytest.importorskip("training.assets.retarget")
skeleton = pytest.importorskip("training.assets.skeleton")
sources = pytest.importorskip("training.assets.sources")

# The arm's own x is the world's y, so that `rx` swings it level.
ASF = """:bonedata
  begin
    name arm
    direction 1 0 0
    length 2
    axis 0 0 90 XYZ
    dof rx
    limits (-180 180)
  end
  begin
    name hand
    direction 0 1 0
    length 1
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root arm
    arm hand
  end
"""
AMC = """# a comment
:DEGREES
1
root 0 5 0 0 0 0
arm 0
2
root 1 5 0 0 0 0
arm -90
3
root 0 5 0 90 0 90
arm 0
"""
BVH = """HIERARCHY
ROOT root
{
  OFFSET 0 9 0
  CHANNELS 5 Xposition Yposition Zposition Zrotation Xrotation
  JOINT arm
  {
    OFFSET 0 0 0
    CHANNELS 1 Yrotation
    JOINT hand
    {
      OFFSET 2 0 0
      CHANNELS 0
      End Site
      {
        OFFSET 0 1 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.04
0 5 0 0 0 0
1 5 0 0 0 -90
0 5 0 90 90 0
"""

TRUNK = [(0, 0, z) for z in (0, 0.1, 0.25, 0.4, 0.6, 0.7)]
ARM = [(0.02, 0, 0.5), (0.2, 0, 0.5), (0.4, 0, 0.3), (0.5, -0.2, 0.2)]
LEG = [(0.1, 0, 0), (0.15, -0.03, -0.45), (0.2, 0, -0.9)]
REST = np.r_[TRUNK, ARM, LEG, np.array(ARM + LEG) * [-1, 1, 1]]
ANKLE = 0.08
STILL = np.tile([0.0, 0, 0, 1], (10, 20, 1))


def captured(quat, root, scale=1.0):
    """The bones of our own skeleton in a motion."""
    places = scale * retarget.positions(quat, root, REST)
    turns, bones = [], {}
    for joint, (name, parent) in enumerate(zip(skeleton.JOINTS, skeleton.PARENTS, strict=True)):
        own = Rotation.from_quat(quat[:, joint])
        turns.append(own if parent < 0 else turns[parent] * own)
        child = skeleton.PARENTS.index(joint) if joint in skeleton.PARENTS else joint
        bones[name] = mocap.Bone(turns[joint], places[:, joint], places[:, child])
    return bones


def wriggle():
    rng = np.random.default_rng(0)
    return skeleton.unit(STILL + rng.normal(0, 0.15, STILL.shape)), rng.normal(size=(10, 3))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_both_formats_give_the_same_motion_with_z_up(newline):
    asf, amc, bvh = (text.replace("\n", newline) for text in (ASF, AMC, BVH))
    for bones, _ in (mocap.read_amc(asf, amc), mocap.read_bvh(bvh)):
        assert_allclose(bones["hand"].start, [(2, 0, 5), (1, -2, 5), (0, 0, 7)], atol=1e-9)
        assert_allclose(bones["hand"].end, [(2, 0, 6), (1, -2, 6), (0, -1, 7)], atol=1e-9)
        assert_allclose(bones["arm"].turn[1].as_rotvec(), [0, 0, -np.pi / 2], atol=1e-9)
    assert mocap.read_bvh(bvh).rate == 25


def test_the_rest_pose_stays_at_rest_on_the_floor():
    quat, root = retarget.retarget(captured(STILL, np.ones((10, 3))), REST, ANKLE)
    assert_allclose(np.abs(quat), STILL, atol=1e-9)
    assert_allclose(root, [(0, 0, 0.9 + ANKLE)] * 10, atol=1e-9)


def test_where_and_how_large_the_actor_is_does_not_matter():
    quat, root = wriggle()
    aside, turned = Rotation.from_rotvec([0, 0, 2]), quat.copy()
    turned[:, 0] = (aside * Rotation.from_quat(quat[:, 0])).as_quat()
    here, there = (
        retarget.positions(*retarget.retarget(bones, REST, ANKLE), REST)
        for bones in (captured(quat, root), captured(turned, aside.apply(root) + 3, scale=17))
    )
    assert_allclose(here, there, atol=1e-9)


def test_limbs_point_as_captured_from_another_rest_pose():
    quat, root = wriggle()
    quat[0, 0] = STILL[0, 0]
    other = REST + np.random.default_rng(1).normal(0, 0.05, REST.shape)
    bones = captured(quat, root)
    places = retarget.positions(*retarget.retarget(bones, other, ANKLE), other)
    for name in skeleton.sided("upperarm", "forearm", "thigh", "shin"):
        joint = skeleton.JOINTS.index(name)
        ours, theirs = places[:, joint + 1] - places[:, joint], bones[name].end - bones[name].start
        assert_allclose(skeleton.unit(ours), skeleton.unit(theirs), atol=1e-9)


def test_resampling_keeps_the_pace_whatever_the_quaternions_sign():
    times = np.arange(121) / 120
    spin = Rotation.from_rotvec(np.outer(times, [0, 0, 1])).as_quat()
    spin[::3] *= -1
    quat, root = motion.resample(spin[:, None], np.outer(times, [0, 0, 2]), 120, 0.015)
    inner = np.arange(3, 27)
    assert len(root) == 30
    assert_allclose(Rotation.from_quat(quat[inner, 0]).magnitude(), inner / 30, atol=1e-6)
    assert_allclose(root[inner, 2], 2 * inner / 30)


def test_frames_before_the_markers_were_found_are_cut():
    points = np.tile(REST, (10, 1, 1))
    points[:2, 9] += 0.5
    assert list(motion.steady(points, 120)) == list(range(2, 10))


def test_a_missing_recording_names_its_repository(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"02_01\.amc is missing.*maxxgx/motion-graphs"):
        sources.takes(tmp_path)
