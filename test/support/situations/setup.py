"""What the seed varies in a situation. The cart starts at the origin, and looks along z."""

import math
import zlib
from dataclasses import dataclass, replace

import numpy as np

from depth_tracker_ros.sources.scenes import (
    Actor,
    Course,
    Mount,
    Odometry,
    Scene,
    Shot,
)
from depth_tracker_ros.sources.scenes.warehouse import hall, rack

QUARTER = math.pi / 2
PARKED = Course.at(0, 0)
HALL = hall((-7, 7), (-6, 7))
CAMERAS = [(424, 240, 87), (640, 360, 87), (320, 240, 70), (640, 480, 75), (320, 240, 60)]  # px, °


@dataclass(frozen=True)
class Setup:
    """All that the seed varies. Seed 0 has a level camera, 87° wide and 1 m high."""

    seed: int
    random: np.random.Generator
    blank: Scene  # the camera and the odometry, with no script yet
    mount: Mount
    side: int  # 1 or -1, which mirrors the scenario
    speed: float  # m/s, of the target

    @classmethod
    def drawn(cls, name, seed):
        random = np.random.default_rng([seed, zlib.crc32(name.encode())])
        width, height, degrees = CAMERAS[random.choice(5, p=[0.4, 0.15, 0.25, 0.1, 0.1])]
        roll = random.choice([0, QUARTER, -QUARTER, math.pi], p=[0.64, 0.09, 0.09, 0.18])
        above_floor = random.uniform(0.6, 1.5)
        pitch = math.atan2(0.9 - above_floor, 2.5) + random.uniform(-0.1, 0.1)
        mount, rate = Mount(above_floor, pitch, float(roll)), int(random.choice([15, 30]))
        ripple = float(random.choice([0, random.uniform(0.002, 0.005)]))
        if seed == 0:
            (width, height, degrees), mount, rate, ripple = CAMERAS[0], Mount(), 15, 0.0
        blank = Scene(
            None,
            rate=rate,
            width=width,
            height=height,
            seed=seed,
            field_of_view=math.radians(degrees),
            ripple=ripple,
            odometry=Odometry.typical(random),
            least_shown=0,
        )
        return cls(
            seed, random, blank, mount, int(random.choice([-1, 1])), random.uniform(0.8, 1.4)
        )

    def __str__(self):
        scene, mount = self.blank, self.mount
        return (
            f"{scene.width}x{scene.height} {math.degrees(scene.field_of_view):.0f}° "
            f"{scene.rate} Hz, ripple {scene.ripple:.3f}, {mount.height:.1f} m high, "
            f"pitch {math.degrees(mount.pitch):.0f}°, roll {math.degrees(mount.roll):.0f}°"
        )

    def between(self, low, high):
        return float(self.random.uniform(low, high))

    def edge(self, z):
        """How far to the side the view reaches at this depth."""
        camera = self.blank.camera
        across = camera.height if abs(self.mount.roll) == QUARTER else camera.width
        return z * across / 2 / camera.fx

    def adult(self, course):
        return Actor(course, self.between(1.58, 1.92), self.between(0.9, 1.2))

    def rack(self, x, z):
        return rack((self.side * x[0], self.side * x[1]), z, self.random)

    def aisle(self, length=7):
        half = self.between(1.2, 1.6)
        racks = (
            self.rack((half, half + 0.7), (0, length)),
            self.rack((-half, -half - 0.7), (0, length)),
        )
        return (*hall((-7, 7), (-6, length + 2)), *racks[0], *racks[1])

    def scene(self, duration, scenery, cart=PARKED, **actors):
        """Each actor is a function from the time to its solids."""

        def script(time, seed):
            objects = {name: act(time) for name, act in actors.items()}
            return Shot(objects, scenery, self.mount.viewpoint(cart(time)))

        return replace(self.blank, script=script, duration=duration)
