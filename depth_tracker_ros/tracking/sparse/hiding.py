"""Where a lost target can be: only where the camera would not have seen it.

Particles move through the world as the target might, and die in open view. What is left gathers
behind occluders and outside the field of view, so a thing that turns up elsewhere is another.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..bodies import Place
from ..cells import FRAME_EDGE
from ..kalman import FADING_TIME, KalmanFilter, surprise
from ..view import NEAREST, View
from .extent import Extent

COUNT = 300
CLIMB = 0.3  # vertical noise over level noise; things seldom rise or sink
NOISE_SPREAD = 0.7  # sigma of the log of a particle's acceleration
FADING = 0.2, 12.0  # s, least and most for which a particle keeps its speed
CLIMB_TIME = 0.3  # s, the most for which it keeps rising or sinking
VEER = 0.8  # rad/√s, by which it changes its heading
CALMING = 3.0  # s; their acceleration dies down, so that a long wait does not spread them far
REBOUND = 0.3  # chance that an erratic target has turned back

LIFE_IN_VIEW = 0.04  # s
LIFE_IN_HOLE = 0.2  # s; the target would probably have returned a reading
LEAST_SURVIVAL = 0.02  # in one frame, so that a single bad one does not end a hypothesis
TOP = 0.35  # of the height, from the centre to an upper point that must be hidden too
UNFORESEEN = 0.03  # chance of a hiding place that no particle stands for
FAINT = 0.003  # share of survivors, at which they are only half believed

KERNEL = 0.25  # of the target's size
BLUR, BLUR_SPEEDS = 0.08, (0.4, 1.9)  # share of its possible way that is added to that, and m/s
BLUR_TIME = 3.0  # s after which the kernel stops growing
ERRATIC_BLUR = 0.2  # m
KERNEL_CORE = 2.0  # widths, beyond which a steady target's kernel falls off exponentially


class HidingPlaces:
    def __init__(
        self,
        view: View,
        motion: KalmanFilter,
        R: list[float],
        erratic: float,
        rng: np.random.Generator,
    ) -> None:
        self.survival = 1.0  # chance that it has stayed unseen so far
        self.ruled_out = 1.0  # factor by which the last view raised the odds of anywhere else
        self.outside = 0.0  # the largest share of particles that has been outside the image
        self._rng, self._erratic, self._waited = rng, erratic, motion.unseen
        self._heading = np.array(motion.velocity)
        self._home = motion.position - self._heading * min(motion.unseen, FADING_TIME)
        self._to_left = np.cross(view.vertical, np.eye(3))

        # A scale mixture: some particles dart about, and some stop at once.
        scale = rng.lognormal(sigma=NOISE_SPREAD, size=(COUNT, 1))
        self._fading = np.exp(rng.uniform(math.log(FADING[0]), math.log(FADING[1]), (COUNT, 1)))
        self._fading = np.minimum(self._fading, view.by_axis(FADING[1], CLIMB_TIME))
        self._noise = scale * np.sqrt([axis.Q for axis in motion.axes]) * view.by_axis(1, CLIMB)

        # They start as draws from the filter, by the Cholesky factor of each axis's covariance.
        Pxx, Pxv, Pvv = np.array([(axis.Pxx, axis.Pxv, axis.Pvv) for axis in motion.axes]).T
        Lxx = np.sqrt(Pxx + R)
        Lvx = Pxv / Lxx
        Lvv = np.sqrt(np.maximum(Pvv - Lvx**2, 0))
        first, second = np.maximum(scale, 1) * rng.normal(size=(2, COUNT, 3))
        rebound = np.where(rng.random((COUNT, 1)) < (REBOUND if erratic else 0), -1, 1)
        self.points = motion.position + Lxx * first
        self._velocities = rebound * self._heading + Lvx * first + Lvv * second

    def predict(self, elapsed: float) -> None:
        self._waited += elapsed
        kept, draws = np.exp(-elapsed / self._fading), self._rng.normal(size=(COUNT, 4))
        sigma = np.sqrt(self._fading * (1 - kept**2) / 2) * math.exp(-self._waited / CALMING)
        velocities = self._velocities + sigma * self._noise * draws[:, :3]
        angle, left = VEER * math.sqrt(min(elapsed, 1)) * draws[:, 3:], velocities @ self._to_left
        velocities += np.sin(angle) * left + (1 - np.cos(angle)) * (left @ self._to_left)
        self.points = self.points + velocities * (self._fading * (1 - kept))
        self._velocities = velocities * kept

    def weigh(self, view: View, extent: Extent) -> None:
        """Drop the particles that this view would have shown, and sum up the rest."""
        onward = self._home + self._heading * min(self._waited, FADING_TIME)
        furthest = max(view.place(self._home.tolist())[2], view.place(onward.tolist())[2])
        radius = extent.radius(furthest)
        top = self.points + np.multiply(view.vertical, TOP * extent.size[view.upright])
        places = view.places(np.array([self.points, top]))
        (depth, above), z = view.whole.depth_at(places), places[0, :, 2]

        # To get behind the background, the target would have had to cross open space.
        is_background = depth > furthest + radius
        sticks_out = above > z + radius  # or it could hide under the floor
        behind = (depth < z - radius) & (depth > FRAME_EDGE)
        exposed = (depth > z + radius) | (behind & (is_background | sticks_out))
        in_view = max(math.exp(-view.elapsed / LIFE_IN_VIEW), LEAST_SURVIVAL)
        in_hole = max(math.exp(-view.elapsed / LIFE_IN_HOLE), LEAST_SURVIVAL)
        kept = self._resample(np.where(exposed, in_view, np.where(depth == 0, in_hole, 1.0)))
        self._summarise(view, places[0, kept], depth[kept], radius)

    def density(self, point: Sequence[float], size: list[float], drift: list[float]) -> float:
        """A kernel estimate per m³, on the scale of the filter's."""
        speed = min(BLUR_SPEEDS[0] + math.hypot(*self._heading), BLUR_SPEEDS[1])
        blur = BLUR * min(self._waited, BLUR_TIME) * speed
        blur += min(self._erratic * 3 * ERRATIC_BLUR, ERRATIC_BLUR)
        width = [KERNEL * side + blur + slip for side, slip in zip(size, drift, strict=True)]
        distance = np.square(self.points - point) @ np.power(width, -2.0)
        too_far = 0 if self._erratic else np.maximum(np.sqrt(distance) - KERNEL_CORE, 0)
        belief = self.survival / (self.survival + FAINT)
        return (
            belief * float(np.exp(-surprise(distance) - too_far).sum()) / COUNT / math.prod(width)
        )

    def _resample(self, survival: np.ndarray) -> np.ndarray:
        """Systematically."""
        total = survival.cumsum()
        mean = total.item(-1) / COUNT
        self.ruled_out = (self.survival + UNFORESEEN) / (self.survival * mean + UNFORESEEN)
        self.survival *= mean
        kept = total.searchsorted((np.arange(COUNT) + self._rng.random()) * mean)
        self.points, self._velocities = self.points[kept], self._velocities[kept]
        self._noise, self._fading = self._noise[kept], self._fading[kept]
        return kept

    def _summarise(self, view: View, places: np.ndarray, depth: np.ndarray, radius: float) -> None:
        outside = np.count_nonzero(depth == np.float32(FRAME_EDGE)) / COUNT
        self.outside = max(self.outside, float(outside))

        # The target will come out where a particle lies on a visible surface.
        self.surfacing: Place | None = None
        surfaced = np.flatnonzero((np.abs(depth - places[:, 2]) < radius) & (depth > NEAREST))
        if len(surfaced):
            chosen = surfaced[self._rng.integers(len(surfaced))]
            self.surfacing = places.item(chosen, 0), places.item(chosen, 1), depth.item(chosen)

        # The median, and the quantiles a sigma to each side of it.
        low, (u, v, z), high = np.sort(places, 0)[[COUNT // 6, COUNT // 2, -COUNT // 6]].tolist()
        metres = z / view.focal[0], z / view.focal[1], 1
        self.place: Place = u, v, z
        self.spread = [(high[i] - low[i]) / 2 * metres[i] + FRAME_EDGE for i in range(3)]
