"""The scenarios that `support.aisle` runs. The cart starts at the origin, and looks along z."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from depth_tracker_ros import Box
from depth_tracker_ros.sources.scenes import (
    Actor,
    Block,
    Course,
    Mount,
    Odometry,
    Scene,
    Shot,
    Viewpoint,
    rotation,
)
from depth_tracker_ros.sources.scenes.people import between_hands
from depth_tracker_ros.sources.scenes.warehouse import block, hall, rack

from .rules import (
    always_followed,
    box_fits,
    box_is_whole_at_the_end,
    followed_when_shown,
    never_missed_twice,
    never_wrong,
    no_invented_speed,
    taken_back,
)

QUARTER = math.pi / 2
PARKED = Course.at(0, 0)
HALL = hall((-7, 7), (-6, 7))
CAMERAS = [(424, 240, 87), (640, 360, 87), (320, 240, 70), (640, 480, 75), (320, 240, 60)]  # px, °

THROUGHOUT = (never_wrong, always_followed, box_fits)
TAKEN_BACK = (never_wrong, taken_back)
STAYS_LOST = (never_wrong, followed_when_shown)

SCENARIOS = {}


@dataclass(frozen=True)
class Scenario:
    scene: Scene
    rules: tuple
    is_delivered: Callable = lambda time: True
    alter: Callable = lambda frame: frame
    first_box: Box | None = None  # if it is not the true one
    is_refused: bool = False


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


def scenario(build=None, /, **variants):
    """Register a function of a `Setup` under its name, or once for each variant's arguments."""
    if build is None:
        return partial(scenario, **variants)
    for name, arguments in (variants or {build.__name__: {}}).items():
        SCENARIOS[name] = partial(build, **arguments)
    return build


def outside(start, seconds):
    return lambda time: not start < time < start + seconds


# A person changes shape.


@scenario(turns_side_on={"first": 0}, turns_from_side_on={"first": QUARTER})
def turns(s, first):
    course = Course.at(s.between(-0.3, 0.3), 2, s.side * first).wait(1).turn(s.side * QUARTER, 0.7)
    return Scenario(s.scene(3, s.aisle(), target=s.adult(course)), THROUGHOUT)


@scenario(bends_away={"heading": 0}, bends_side_on={"heading": QUARTER})
def bends(s, heading):
    course = Course.at(0, 2, s.side * heading + s.between(-0.3, 0.3)).wait(0.7)
    course = course.change(s.between(0.7, 1.2), stoop=1).wait(1).change(0.9, stoop=0)
    return Scenario(s.scene(4.3, s.aisle(), target=s.adult(course)), THROUGHOUT)


@scenario
def picks_up_a_box(s):
    heading = s.side * s.between(1.2, 2.2)
    stooped = Course.at(-0.2 * s.side, 2, heading).wait(0.6).change(1, stoop=1, carry=0.3).wait(0.3)
    course = stooped.wait(0.2).change(1, stoop=0, carry=1).turn(-heading, 0.9).go(0, 3.2, 0.9)
    worker = s.adult(course)

    def load(time):
        time = max(time, stooped.end.time)
        return [Block(between_hands(worker(time)), (0.4, 0.3, 0.3), rotation(course(time).heading))]

    x, y, z = load(0)[0].centre
    stand = block((x - 0.15, x + 0.15), (z - 0.15, z + 0.15), (0, -y - 0.15))
    scene = s.scene(course.end.time + 0.3, (*s.aisle(), stand), target=worker, load=load)
    return Scenario(scene, THROUGHOUT)


@scenario
def reaches_into_a_shelf(s):
    front = s.between(0.6, 0.8)
    course = Course.at(0, 2).wait(0.5).go(s.side * (front - 0.35), 2, 0.6).change(0.6, reach=1)
    course = course.wait(1.2).change(0.6, reach=0).go(0, 2.6, 0.8)
    scenery = (*HALL, *s.rack((front, front + 0.7), (0, 6)), *s.rack((-1.6, -2.3), (0, 6)))
    return Scenario(s.scene(course.end.time + 0.3, scenery, target=s.adult(course)), THROUGHOUT)


# The image's edge cuts them.


@scenario
def chosen_up_close(s):
    s = replace(s, mount=replace(s.mount, height=s.between(0.9, 1.1), pitch=0))
    course = Course.at(0, 0.8).wait(0.8).go(s.between(-0.4, 0.4), 4, s.speed)
    scene = s.scene(course.end.time + 1, s.aisle(), target=s.adult(course))
    return Scenario(scene, (*THROUGHOUT, box_is_whole_at_the_end))


@scenario
def legs_alone(s):
    s = replace(s, mount=replace(s.mount, height=0.4, pitch=s.between(0, 0.1)))
    course = Course.at(s.between(-0.4, 0.4), 3, math.pi).wait(0.5).go(0, 0.7, s.speed).wait(1.5)
    course = course.go(0, 2.5, s.speed)
    return Scenario(s.scene(course.end.time, s.aisle(), target=s.adult(course)), THROUGHOUT)


# They leave the view, and the cart turns after them.


@scenario(
    round_a_corner={"degrees": (45, 75)},
    round_a_corner_slowly={"degrees": (30, 30)},
    round_a_corner_quickly={"degrees": (90, 90)},
    round_a_corner_far_ahead={"degrees": (45, 75), "lag": 2.0},
)
def round_a_corner(s, degrees, lag=0.6):
    """The colleague stands in the cross aisle, where the cart sees them first."""
    side, rate = s.side, math.radians(s.between(*degrees))
    course = Course.at(0, 2.4).wait(0.4).go(0, 3.9, s.speed).go(side * 3.8, 3.9, s.speed)
    radius = min(0.9 / rate, 0.9)
    cart = PARKED.wait(lag).go(0, 3.9 - radius, 1).curve(side * QUARTER, radius, rate * radius)
    colleague = Course.at(side * s.between(-1.2, -0.6), s.between(4.9, 5.3), s.between(-3, 3))
    scenery = (
        *hall((-7, 7), (-6, 6.5)),
        *s.rack((1.1, 1.8), (0, 3)),
        *s.rack((-1.2, -1.9), (0, 3)),
        *s.rack((1.8, 6), (3, 2.3)),
    )
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    duration = max(cart.end.time, course.end.time) + 1.2
    return Scenario(s.scene(duration, scenery, cart, **people), TAKEN_BACK)


@scenario(
    out_of_the_side={"degrees": (45, 75)},
    out_of_the_side_slowly={"degrees": (30, 30)},
    out_of_the_side_quickly={"degrees": (90, 90)},
)
def out_of_the_side(s, degrees):
    """The cart's view sweeps over the colleague on its way to the target."""
    side, rate = s.side, math.radians(s.between(*degrees))
    gone = Course.at(0, 2.2, side * QUARTER).wait(0.4).go(side * (s.edge(2.2) + 0.5), 2.2, s.speed)
    course = gone.go(gone.end.x + side * 1.2, 1.5, s.speed)
    bearing = math.atan2(course.end.x, course.end.z)
    cart = PARKED.until(gone.end.time + s.between(0.3, 0.8)).turn(bearing, abs(bearing) / rate)
    colleague = Course.at(side * s.between(0.8, 1.8), s.between(4, 4.6), s.between(-3, 3))
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(cart.end.time + 1.2, HALL, cart, **people), TAKEN_BACK)


@scenario
def full_spin(s):
    cart = PARKED.wait(0.7).turn(s.side * math.tau, 360 / s.between(60, 90))
    course = Course.at(0, 2.4).wait(2).go(s.between(-0.5, 0.5), s.between(2.6, 3.2), 0.5)
    bearing = s.between(1.7, 4.6)
    colleague = Course.at(2.4 * math.sin(bearing), 2.4 * math.cos(bearing), bearing)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(cart.end.time + 1, HALL, cart, **people), TAKEN_BACK)


# Frames go missing.


def _following(s, seconds):
    """The cart drives behind a lone walker, who drifts across the aisle."""
    length = s.speed * seconds
    course = Course.at(-0.4 * s.side, 2.2).wait(0.4).go(0.4 * s.side, 2.2 + length, s.speed)
    cart = PARKED.wait(0.7).go(0, 0.8 * length, 0.8 * s.speed)
    return s.scene(seconds, s.aisle(length + 4), cart, target=s.adult(course))


@scenario(short_gap={"gap": 0.5}, gap={"gap": 1.0}, long_gap={"gap": 2.0})
def gap(s, gap):
    return Scenario(_following(s, gap + 3), TAKEN_BACK, outside(1.6, gap))


@scenario
def gap_while_crossing(s):
    seconds, z = s.between(0.5, 2), 4.0
    reach = min(s.edge(z) - 0.4, s.speed * (seconds + 2.2) / 2)
    course = Course.at(-s.side * reach, z, s.side * QUARTER).wait(0.3)
    course = course.go(s.side * reach, z, 2 * reach / (seconds + 2.2))
    scene = s.scene(seconds + 2.6, HALL, target=s.adult(course))
    return Scenario(scene, TAKEN_BACK, outside(1.4, seconds))


@scenario
def one_frame_a_second(s):
    return Scenario(_following(s, 7.1), (never_wrong, never_missed_twice), lambda t: t % 1 == 0)


@scenario
def gap_behind_a_screen(s):
    z, seconds = 4.0, s.between(0.5, 2)
    reach = min(s.edge(z) - 0.2, 2.2)
    hidden = Course.at(-s.side * reach, z, s.side * QUARTER).wait(0.3).go(0, z, s.speed)
    course = hidden.go(s.side * reach, z, s.speed)
    screen = block((-0.13 * reach - 0.2, 0.13 * reach + 0.2), (2.8, 2.85), (0, 2.3))
    duration = max(course.end.time, hidden.end.time + seconds) + 1
    scene = s.scene(duration, (*HALL, screen), target=s.adult(course))
    return Scenario(scene, TAKEN_BACK, outside(hidden.end.time - 0.1, seconds))


# They leave, and someone else comes.


@scenario
def stranger_after_a_gap(s):
    """The target is by the view's edge, and is gone when the frames resume."""
    z, side = 2.5, s.side
    spot, beyond = side * (s.edge(z) - 0.3), s.edge(z) + 1
    course = Course.at(spot, z, side * QUARTER).wait(1).go(side * (beyond + 2), z, 1.5)
    stranger = Course.at(-side * beyond, z, side * QUARTER)
    stranger = stranger.until(11.8 - (beyond + abs(spot)) / s.speed).go(side * beyond, z, s.speed)
    people = {
        "target": Actor(course, s.between(1.75, 1.9)),
        "stranger": Actor(stranger, s.between(1.5, 1.62)),
    }
    return Scenario(s.scene(13, HALL, **people), STAYS_LOST, outside(1.1, 0.6))


def _leaving(s, z):
    """Out of the side of the view, to where nothing of them shows."""
    start = Course.at(s.side * max(s.edge(z) - 1.3, 0), z, s.side * QUARTER).wait(0.4)
    return start.go(s.side * (s.edge(z + 0.3) + 0.45), z, s.speed)


@scenario(
    child_enters_at_once={"stature": 1.2, "delay": (1, 1)},
    child_enters_soon={"stature": 1.2, "delay": (2, 6)},
    child_enters_late={"stature": 1.2, "delay": (30, 30)},
    double_enters_late={"stature": 1.75, "delay": (10, 20)},
    double_enters_opposite={"stature": 1.75, "delay": (0.3, 0.8), "by": -1},
)
def someone_enters(s, stature, delay, by=1):
    z = s.between(2.6, 3.2)
    gone = _leaving(s, z)
    stranger = Course.at(by * gone.end.x, z, -by * s.side * QUARTER)
    stranger = stranger.until(gone.end.time + s.between(*delay) - 0.6).go(0, z, s.speed)
    people = {
        "target": Actor(gone.go(gone.end.x + s.side * 2, z - 1, s.speed), 1.75),
        "stranger": Actor(stranger, stature),
    }
    return Scenario(s.scene(stranger.end.time + 0.7, HALL, **people), STAYS_LOST)


@scenario
def returns_promptly(s):
    z = s.between(2.6, 3.2)
    course = _leaving(s, z).turn(math.pi, s.between(0.6, 1)).go(0, z, s.speed)
    return Scenario(s.scene(course.end.time + 0.7, HALL, target=s.adult(course)), TAKEN_BACK)


# Walls.


@scenario
def taken_off_the_wall(s):
    s = replace(s, mount=replace(s.mount, pitch=0))
    x, size = s.between(-0.2, 0.2), s.between(0.2, 0.35)
    plate = block((x, x + size), (1.42, 1.5), (s.mount.height - 0.17, s.mount.height + 0.17))
    scene = s.scene(3, hall((-4, 4), (-4, 1.5)), target=lambda time: [plate] if time < 1 else [])
    return Scenario(scene, STAYS_LOST)


@scenario(bare_wall_at_the_edge={"left": 0}, bare_wall_in_the_middle={"left": 280})
def bare_wall(s, left):
    s = replace(s, mount=replace(s.mount, height=2.0, pitch=0))
    scene = s.scene(0.1, hall((-9, 9), (-4, s.between(1.5, 3))), target=lambda time: [])
    across, down = scene.width / 640, scene.height / 480
    box = Box(left * across, 180 * down, 80 * across, 120 * down)
    return Scenario(scene, (), first_box=box, is_refused=True)


# Company, and things close by.


@scenario(
    colleague_crosses_in_front={"offset": (-1.3, -0.6)},
    colleague_crosses_behind={"offset": (0.6, 1.2)},
)
def colleague_crosses(s, offset):
    z = 3 + s.between(*offset)
    course = Course.at(0, 2.6).wait(0.4).go(0, 3, 0.5).wait(2.4).go(0.3 * s.side, 4, s.speed)
    colleague = Course.at(-2 * s.side, z, s.side * QUARTER).wait(0.2).go(3 * s.side, z, s.speed)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    return Scenario(s.scene(5, HALL, PARKED.wait(0.5).go(0, 0.6, 0.2), **people), TAKEN_BACK)


@scenario
def side_by_side(s):
    """Their arms all but touch, and then the two part."""
    half = s.side * s.between(0.29, 0.38)
    target, colleague = (
        s.adult(Course.at(x, 2.4).wait(0.4).go(x, 5.5, s.speed).go(3 * x, 7, s.speed))
        for x in (half, -half)
    )
    cart, duration = PARKED.wait(0.6).go(0, 4, 0.9 * s.speed), target.course.end.time + 0.5
    scene = s.scene(duration, hall((-4, 4), (-4, 10)), cart, target=target, colleague=colleague)
    return Scenario(scene, THROUGHOUT)


@scenario
def colleague_passes_head_on(s):
    course = Course.at(0.3 * s.side, 2.2).wait(0.4).go(0.3 * s.side, 7, s.speed)
    colleague = Course.at(-0.35 * s.side, 7, math.pi).go(-0.4 * s.side, 3.5, 1.1)
    colleague = colleague.go(-0.8 * s.side, 0, 1.1)
    people = {"target": s.adult(course), "colleague": s.adult(colleague)}
    cart = Course.at(0.2 * s.side, 0).wait(0.6).go(0.2 * s.side, 4.5, 0.9 * s.speed)
    return Scenario(s.scene(4.5, s.aisle(9), cart, **people), THROUGHOUT)


@scenario
def brushes_along_a_shelf(s):
    x = s.side * (0.8 - s.between(0.26, 0.32))
    course = Course.at(0, 2.2).wait(0.4).go(x, 3, s.speed).go(x, 6, s.speed).go(0, 7, s.speed)
    scenery = (*hall((-4, 4), (-4, 10)), *s.rack((0.8, 1.5), (0, 9)), *s.rack((-1.4, -2.1), (0, 9)))
    cart = PARKED.wait(0.6).go(0, 4.5, 0.9 * s.speed)
    return Scenario(s.scene(course.end.time, scenery, cart, target=s.adult(course)), THROUGHOUT)


# The pose fails.


def _weaving(s):
    """The cart follows on a winding line, past a colleague."""
    course = Course.at(0, 2.6).wait(0.4).go(0, 7.5, s.speed)
    cart, swing = PARKED.wait(0.6), s.side * 0.5 * math.atan(s.edge(1))
    for angle in (swing, -2 * swing, 2 * swing, -swing):
        cart = cart.curve(angle, 0.6 / abs(swing), 0.9 * s.speed)
    people = {"target": s.adult(course), "colleague": s.adult(Course.at(1.1 * s.side, 5.5))}
    return s.scene(cart.end.time, hall((-3, 3), (-4, 10)), cart, **people)


@scenario(odometry_reset={"shift": (3, 20)}, odometry_slips={"shift": (0.5, 1)})
def odometry_jumps(s, shift):
    scene, distance = _weaving(s), s.between(*shift)
    jump = Viewpoint((distance, 0, 0), yaw=s.side * distance / 7).pose @ Viewpoint().pose.T
    origin = np.eye(4)
    origin[:2, 3] = scene.pose(0)[:2, 3]
    jump = origin @ jump @ np.linalg.inv(origin)

    def alter(frame):
        return replace(frame, pose=jump @ frame.pose) if frame.stamp > 2 else frame

    return Scenario(scene, (*THROUGHOUT, no_invented_speed), alter=alter)


@scenario
def pose_drops_out(s):
    def alter(frame):
        return replace(frame, pose=None, up=None) if 1.5 < frame.stamp < 2.7 else frame

    return Scenario(_weaving(s), (*THROUGHOUT, no_invented_speed), alter=alter)


@scenario
def mount_without_odometry(s):
    return Scenario(_weaving(s), THROUGHOUT, alter=lambda frame: replace(frame, pose=None))


@scenario(no_pose={"build": lambda s: Scenario(_weaving(s), THROUGHOUT)})
@scenario(no_pose_out_of_the_side={"build": partial(out_of_the_side, degrees=(30, 60))})
def without_a_pose(s, build):
    upright = replace(s.mount, roll=0.0)
    return build(replace(s, mount=upright, blank=replace(s.blank, odometry=None)))


# The camera is not upright.


@scenario(
    turns_seen_upside_down={"roll": math.pi, "build": partial(turns, first=0)},
    corner_seen_sideways={"roll": QUARTER, "build": partial(round_a_corner, degrees=(45, 75))},
    child_seen_sideways={"roll": -QUARTER, "build": SCENARIOS["child_enters_at_once"]},
)
def rolled(s, roll, build):
    return build(replace(s, mount=replace(s.mount, roll=roll)))
