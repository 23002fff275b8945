"""motion.npz: clips of captured motion on the reference body, and poses for the arms."""

from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from .mocap import Bone, Capture, read_amc, read_bvh
from .retarget import held_arm, retarget
from .skeleton import unit
from .sources import Take

RATE = 30.0  # Hz
QUAT_LENGTH = 2048  # of a quaternion stored as integers
IDLE_LENGTH = 30.0  # s, so that standing does not outweigh all else
LEAP = 15.0  # body heights a second: a joint this fast has lost its markers
# In s. Standing is slow, so more of its jitter can go.
SMOOTHING = {".amc": 0.015, ".bvh": 0.1}

# Each of our joints, and the bone that starts there in CMU's skeleton and in ReActIdle's.
BONES = {
    "pelvis": ("root", "pelvis"),
    "spine1": ("lowerback", "spine"),
    "spine2": ("upperback", "spine.001"),
    "chest": ("thorax", "spine.001"),
    "neck": ("upperneck", "neck"),
    "head": ("head", "face"),
} | {
    f"{side}_{ours}": (side + cmu, f"{idle}.{side.upper()}")
    for side in "lr"
    for ours, cmu, idle in [
        ("upperarm", "humerus", "upper_arm"),
        ("forearm", "radius", "forearm"),
        ("thigh", "femur", "thigh"),
        ("shin", "tibia", "shin"),
        ("foot", "foot", "foot"),
    ]
}

# Set by eye, not captured: where the upper arm and the forearm point, as (outwards, back, up).
HANGING = [(0.15, 0.05, -1), (0.1, -0.3, -1)]
ARM_POSES = {  # left, right
    "carry": [[(0.15, -0.2, -1), (0, -1, 0.05)]] * 2,
    "push": [[(0.15, -0.6, -1), (0, -1, -0.25)]] * 2,
    "folded": [[(0.1, -0.45, -1), (-1, -0.45, 0.25)], [(0.1, -0.5, -1), (-1, -0.5, 0)]],
    "pockets": [[(0.3, 0.3, -1), (-0.35, -0.55, -1)]] * 2,
    "phone": [HANGING, [(0.25, -0.8, -0.7), (-0.45, 0.35, 1)]],
    "texting": [[(0.1, -0.15, -1), (-0.45, -1, 0.45)]] * 2,
    "behind": [[(0.15, 0.5, -1), (-0.75, 0.25, -0.75)]] * 2,
}


def build_motion(takes: list[Take], joints: np.ndarray, ankle: float) -> dict[str, np.ndarray]:
    """The arrays of motion.npz, for a reference body's rest joints and ankle height."""
    quats, roots = zip(*(_clip(take.path, joints, ankle) for take in takes), strict=True)
    arms = [
        [held_arm(joints, "l", *left), held_arm(joints, "r", *right * [-1, 1, 1])]
        for left, right in np.array(list(ARM_POSES.values()))
    ]
    return {
        "quat": np.rint(np.concatenate(quats) * QUAT_LENGTH).astype(np.int16),
        "root": np.concatenate(roots).astype(np.float32),
        "start": np.cumsum([0, *map(len, roots)], dtype=np.int32),
        **{key: np.array([getattr(take, key) for take in takes]) for key in Take._fields[1:]},
        "arm_quat": np.array(arms, np.float32),
        "arm_names": np.array(list(ARM_POSES)),
    }


def resample(
    quat: np.ndarray, root: np.ndarray, rate: float, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    """A clip at `rate`, smoothed by a Gaussian of `smoothing` seconds and brought to RATE."""
    # q and -q are one rotation, and only neighbours of the same sign can be averaged.
    before = np.concatenate([np.broadcast_to([0, 0, 0, 1], quat[:1].shape), quat[:-1]])
    quat = quat * np.where((quat * before).sum(-1, keepdims=True) < 0, -1, 1).cumprod(0)
    times = np.arange(len(root)) / rate
    quat, root = (
        make_interp_spline(times, gaussian_filter1d(x, smoothing * rate, 0, mode="nearest"), k=1)(
            np.arange(0, times[-1], 1 / RATE)
        )
        for x in (quat, root)
    )
    return unit(quat), root - root[0] * [1, 1, 0]


def steady(points: np.ndarray, rate: float) -> np.ndarray:
    """The longest run of frames in which none of the points (T, N, 3) leaps."""
    size = np.median(np.ptp(points[..., 2], axis=1))
    leaps = np.linalg.norm(np.diff(points, axis=0), axis=-1).max(1) * rate > LEAP * size
    return max(np.split(np.arange(len(points)), np.flatnonzero(leaps) + 1), key=len)


def read(path: Path) -> Capture:
    """A recording, with its bones under the names of our joints."""
    idle = path.suffix == ".bvh"
    if idle:
        bones, rate = read_bvh(path.read_text())
    else:
        skeleton = path.with_name(f"{path.parent.name}.asf")
        bones, rate = read_amc(skeleton.read_text(), path.read_text())
    return Capture({ours: bones[theirs[idle]] for ours, theirs in BONES.items()}, rate)


def _clip(path: Path, joints: np.ndarray, ankle: float) -> tuple[np.ndarray, np.ndarray]:
    bones, rate = read(path)
    frames = steady(np.stack([bone.end for bone in bones.values()], 1), rate)
    if path.suffix == ".bvh":
        frames = frames[: round(IDLE_LENGTH * rate) + 1]
    bones = {name: Bone(turn[frames], a[frames], b[frames]) for name, (turn, a, b) in bones.items()}
    return resample(*retarget(bones, joints, ankle), rate, SMOOTHING[path.suffix])
