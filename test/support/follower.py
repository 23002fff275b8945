"""A simulated cart in a scene, and a driver who has only the tracker's word."""

import cmath
import math
from dataclasses import replace

import numpy as np

from depth_tracker_ros.sources.scenes import Block, Mount, Odometer
from depth_tracker_ros.sources.scenes.course import Moment

TOP_SPEED, TOP_TURN = 1.5, 1.0  # m/s, rad/s
STANDOFF = 2.7  # m along the trail
CRUMB = 0.25  # m between the points of the trail
LOOK_AHEAD = 1.0  # m


class Cart:
    """It moves only as it is told, and its odometry drifts."""

    def __init__(self, scene, seed=0, rate=15):
        self._scene = replace(scene, width=424, height=240, rate=rate, least_shown=0)
        self._index = 0
        self.moment = Moment()
        self._odometer = Odometer(self._scene.odometry, self._viewpoint, seed)
        self.pose = self._odometer.advance(self._viewpoint)

    @property
    def time(self):
        return self._index / self._scene.rate

    @property
    def _viewpoint(self):
        return Mount().viewpoint(self.moment)

    def look(self):
        """The frame from where it now stands, with no pose, and each person's label."""
        shot = replace(self._scene.shot(self._index), viewpoint=self._viewpoint)
        return replace(self._scene, script=lambda *_: shot, odometry=None).take(self._index)

    def drive(self, speed, left_turn):
        """For one frame's time, in m/s and rad/s."""
        now, seconds = self.moment, 1 / self._scene.rate
        heading = now.heading - left_turn * seconds
        x, z = (
            now.x + speed * seconds * math.sin(heading),
            now.z + speed * seconds * math.cos(heading),
        )
        self._index += 1
        self.moment = Moment(self.time, x, z, heading)
        self.pose = self._odometer.advance(self._viewpoint)

    @property
    def clearance(self):
        """Metres on the ground to the nearest rack."""
        racks = [solid for solid in self._scene.shot(0).scenery if isinstance(solid, Block)]
        centres, sizes = np.array([(part.centre, part.size) for part in racks]).swapaxes(0, 1)
        gaps = (np.abs(centres - self._viewpoint.position) - sizes / 2).clip(0)
        return np.hypot(gaps[:, 0], gaps[:, 2]).min()


class Driver:
    """Pure pursuit along the target's trail. Places are x + iy in the odometry's frame."""

    def __init__(self):
        self._trail = []

    def steer(self, pose, target, is_measured):
        """The speed and the turn. While the target is unseen, go to the trail's end and face it."""
        here, facing = complex(*pose[:2, 3]), complex(*pose[:2, 2])
        trail = self._trail
        if is_measured and (not trail or abs(target - trail[-1]) > CRUMB):
            trail.append(target)
        while trail and abs(trail[0] - here) < LOOK_AHEAD:
            del trail[0]
        way = [here, *trail, target]
        bearing = cmath.phase((way[1] - here) / facing)
        spare = np.abs(np.diff(way)).sum() - STANDOFF * is_measured
        speed = np.clip(3 * spare, 0, TOP_SPEED) * max(math.cos(bearing), 0) * bool(trail)
        return float(speed), float(np.clip(2.5 * bearing, -TOP_TURN, TOP_TURN))
