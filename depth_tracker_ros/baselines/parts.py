"""The target as one histogram for each of its quarters, which `kpf` and `mkt` share."""

from __future__ import annotations

import numpy as np

from .histogram import Window, histograms_under, patch_kernel

LAYOUT = 4.0 * np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])  # cells from the box's centre
WIDTH = 2 / 3  # of each kernel, in patches
BINS = 3  # few, so that a move towards the camera does not carry the surface into another
BACKGROUND = 0.25  # weight in the model of the darkest bin, which is all that is not the target
KERNELS = np.array([patch_kernel(centre, WIDTH) for centre in LAYOUT])


class Parts:
    """The histograms q (K, BINS) of the first frame. If they adapted, a head would slide down
    onto its chest."""

    def __init__(self, patch: np.ndarray) -> None:
        counts = histograms_under(KERNELS, patch[None], BINS)[0]
        counts[:, 0] *= BACKGROUND
        self.histograms = counts / counts.sum(axis=1, keepdims=True)

    def likeness(self, patches: np.ndarray) -> np.ndarray:
        """1 less |√p − √q|², as a share of that of a blank patch."""
        seen = histograms_under(KERNELS, np.pad(patches, ((1, 0), (0, 0))), BINS)  # a blank first
        differences = np.sqrt(seen) - np.sqrt(self.histograms)
        sums = np.square(differences).sum(axis=(1, 2))
        return 1 - sums[1:] / max(sums[0], 1e-6)


def window(image: np.ndarray, centre: np.ndarray) -> Window:
    """A part's kernel at x, y in cells from the middle of a grey image."""
    return Window(image, centre, WIDTH, BINS)
