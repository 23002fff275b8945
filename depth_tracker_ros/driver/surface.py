"""The surface of one head: a generic one at first, and then its own as it is seen.

Metres from between the eyes, along the face's forward, left and up.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

GENERIC_HEAD = Path(__file__).with_name("generic_head.npz")
MEMORY = 60.0  # readings of a point, beyond which older ones fade
MISFIT = 0.004  # m; an error that neighbouring points share, which no number of readings removes
UNSTEADY = 0.25  # share of the variance of detail that comes and goes, as lips and hair move
FREE_MODES = 12  # of shape, in a search
OUTLIER = 2.5  # standard deviations at which a point's weight is a quarter


class Patches(NamedTuple):
    """Small flat pieces of a head, one to a row."""

    points: np.ndarray  # (n, 3)
    jacobian: np.ndarray  # (n, 6 + k): the rise for a small turn (p × n), a shift (n) and k modes
    variances: np.ndarray  # (n,) m² along the normal
    relief: np.ndarray  # (n,) m by which nose, eyes and lips stand out of a featureless face

    @property
    def normals(self) -> np.ndarray:
        return self.jacobian[:, 3:6]

    @property
    def modes(self) -> np.ndarray:
        return self.jacobian[:, 6:]

    def subset(self, indices: np.ndarray) -> Patches:
        return Patches(*(column.take(indices, axis=0) for column in self))


class _Generic(NamedTuple):
    patches: Patches
    design: np.ndarray  # (n, 6 + k): the jacobian, then modes of shape of one standard deviation
    detail: np.ndarray  # (n,) m²: the variance that the modes leave


@cache
def generic() -> _Generic:
    """The file is written by training/generic_head.py. Its points are in random order."""
    with np.load(GENERIC_HEAD) as file:
        model = {name: array.astype(np.float32) for name, array in file.items()}
    points, normals, modes = model["points"], model["normals"], model["modes"]
    jacobian, detail = np.c_[np.cross(points, normals), normals], model["detail"] ** 2
    variances = detail + (modes**2).sum(axis=1)
    patches = Patches(points, jacobian, variances, model["relief"])
    return _Generic(patches, np.c_[jacobian, modes], detail)


@cache
def flexible() -> Patches:
    """The generic head with its largest modes of shape left free."""
    mean, design, detail = generic()
    free, rest = np.hsplit(design, [6 + FREE_MODES])
    return mean._replace(jacobian=free.copy(), variances=detail + (rest**2).sum(axis=1))


def robust_weights(residuals: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Geman and McClure's, in 1/m². They fall so fast that a hand or a fringe has no pull."""
    return variances / (variances + (residuals / OUTLIER) ** 2) ** 2


class Surface:
    """Each patch of the generic head moves along its normal, to the mean of its readings."""

    def __init__(self) -> None:
        self.patches = generic().patches
        count = len(self.patches.points)
        self._means, self._counts = np.zeros((2, count), np.float32)  # m, and readings
        self._offsets = np.zeros(count, np.float32)  # m; as `patches` has them
        self.shape = np.zeros(generic().design.shape[1] - 6, np.float32)  # weights of the modes

    def learn(
        self, indices: np.ndarray, rises: np.ndarray, shares: np.ndarray, noise: float
    ) -> np.ndarray:
        """Take in how far above these patches their readings were, each as a share of a reading.

        A surface that is fitted to itself would drift. So the means are split anew into a pose and
        a likely shape of the generic head, and the pose is taken out. It is returned, as a small
        turn and shift (6,) of the head.
        """
        mean, design, detail = generic()
        counts = self._counts[indices] + shares
        readings = self._offsets[indices] + rises
        self._means[indices] += shares / counts * (readings - self._means[indices])
        self._counts[indices] = np.minimum(counts, MEMORY)

        errors = noise**2 / (self._counts + 1e-6)  # m² of the means
        spread = errors + mean.variances / (1 + self._counts) + detail + MISFIT**2
        weighted = design.T * robust_weights(self._means - design[:, 6:] @ self.shape, spread)
        normal = (weighted @ design).astype(float) + np.eye(design.shape[1])
        fit = np.linalg.solve(normal, weighted @ self._means).astype(np.float32)
        self._means -= design[:, :6] @ fit[:6]
        self.shape = fit[6:]

        smooth = design[:, 6:] @ self.shape
        self._offsets = smooth + detail / (detail + errors) * (self._means - smooth)
        self.patches = mean._replace(
            points=mean.points + self._offsets[:, None] * mean.normals,
            variances=1 / (1 / mean.variances + 1 / (errors + UNSTEADY * detail)),
        )
        return fit[:6]
