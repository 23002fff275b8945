"""One followed thing: a target, or a bystander that must not be taken for one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..bodies import Place
from ..kalman import KalmanFilter
from ..view import View
from .extent import Extent
from .grid import Window
from .hiding import CLIMB, HidingPlaces
from .prior import MotionPrior

FIRST_SPEED = 0.8  # m/s, standard deviation before any motion is seen
FAR = 12.0  # m; no measurement is taken to be noisier than one at this range
COVER_ERROR = 3.0  # times η: how much harder a partly covered thing is to place
SPEED_MEMORY = 2.0  # s
AT_REST = 0.3  # m/s
STAYS = 0.5  # chance that a thing at rest stays there while it is unseen
STEADY_NOISE, ERRATIC_NOISE = 3.0, 20.0  # m²/s³: a walker's at most, and a struck ball's above it
SEARCHED = 0.45, 0.45, 0.22  # most sigma, in extents: wide enough to cover an emerging target


class Track:
    def __init__(
        self, view: View, window: Window, extent: Extent, process_noise: float, error: Place
    ) -> None:
        """`error` is a measurement's sigma, as a share of the side, the side and the thickness."""
        self.extent, self._error = extent, error
        self.hiding: HidingPlaces | None = None
        self.suspicion: dict[Track, float] = {}  # odds that this is really a target that is lost
        self.behind: list[Track] = []  # those known to be in front of it
        self.is_scenery = False  # it stood there while a lost target was seen, so it is not that
        self.is_free = False  # whether it was last seen as a whole body
        self.view = self.home_view = view  # now, and when it was last seen
        self.born = view.time
        self.home = view.point(window.place)  # where that was
        self.company = 1.0  # 0 if nothing like it has been seen to move for some time
        self.stays, self.top_speed = STAYS / 2, 0.0
        self._expect(window.place)
        Q = view.by_axis(process_noise, CLIMB * process_noise)
        self.filter = KalmanFilter(self.home, self.R, Q, FIRST_SPEED)

    @property
    def unseen(self) -> float:
        return self.filter.unseen

    @property
    def erratic(self) -> float:
        """0 for a thing that keeps its course, and 1 for one that may turn up anywhere nearby."""
        noise = max(axis.Q for axis in self.filter.axes)
        return min(max(noise - STEADY_NOISE, 0) / ERRATIC_NOISE, 1)

    @cached_property
    def prior(self) -> MotionPrior:
        """For the view of the last prediction."""
        return MotionPrior(self)

    def predict(self, view: View) -> None:
        before, self.view = self.view, view
        if view.restarts != before.restarts:
            self.filter.forget_velocity()
        self.filter.predict(view.time - before.time)
        for axis, slip in zip(self.filter.axes, self.drift_since(before), strict=True):
            axis.Pxx += slip**2
        if self.hiding:
            self.hiding.predict(view.elapsed)
            self.hiding.weigh(view, self.extent)
        self._expect(self.hiding.place if self.hiding else view.place(self.filter.position))
        vars(self).pop("prior", None)

    def update(self, point: Sequence[float], eta: float) -> None:
        elapsed = self.unseen
        self.filter.update(point, [r * (1 + COVER_ERROR * eta) ** 2 for r in self.R])
        self.hiding, self.home, self.home_view = None, self.filter.position, self.view
        speed = math.hypot(*self.filter.velocity)
        self.top_speed = max(speed, self.top_speed * math.exp(-elapsed / SPEED_MEMORY))
        self.stays = STAYS * math.exp(-((speed / AT_REST) ** 2))

    def miss(self) -> None:
        self.extent.relax(self.view.elapsed)
        place = self.view.place(self.home)
        behind = self.view.cells.depth_at(np.array([[place]])).item() - place[2]
        if behind > 2 * self.extent.radius(place[2]):  # the camera sees through its home
            self.stays /= 2

    def sigma(self) -> list[float]:
        """Metres from `place` to the next measurement, across the image, down it and in depth."""
        if self.hiding:
            extent = *self.extent.size, 2 * self.extent.radius(self.place[2])
            return [min(self.hiding.spread[i], SEARCHED[i] * extent[i]) for i in range(3)]
        variance = self.view.optical_variance(self.filter.innovation_variance(self.R))
        return [math.sqrt(part) for part in variance]

    def drift_since(self, then: View) -> list[float]:
        """Metres along each axis by which the odometry may have misplaced it."""
        view = self.view
        shift, turn = view.drift[0] - then.drift[0], view.drift[1] - then.drift[1]
        x, y, z = (a - b for a, b in zip(self.home, view.origin, strict=True))
        levers = math.hypot(y, z), math.hypot(x, z), math.hypot(x, y)  # a turn changes no range
        shares = view.by_axis(1, CLIMB)
        return [shares[i] * (shift + turn * min(levers[i], FAR)) for i in range(3)]

    def _expect(self, place: Place) -> None:
        view, extent, (across, down, deep) = self.view, self.extent, self._error
        self.place = place
        thickness = 2 * extent.radius(min(place[2], FAR))
        sigma = across * extent.side, down * extent.side, deep * thickness
        self.R = view.world_variance([part * part for part in sigma])
        width, height = extent.size[1 - view.upright], extent.size[view.upright]
        self.size = view.by_axis(math.sqrt(width * thickness), height)  # m along the world's axes
