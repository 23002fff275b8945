"""Strangers, missing depth, and the bound on what depth alone may take back."""

import math
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from depth_tracker_ros import Box, MultiTracker, Settings, State, Tracker
from depth_tracker_ros.sources.scenes import Actor, Block, Course
from depth_tracker_ros.sources.scenes.warehouse import block
from support import wall
from support.situations import HALL, Setup
from support.situations.setup import QUARTER
from support.stage import ROOM, Step, share_on_target, stage, walk, wrong_times
from support.starts import first_start, trial

SCREEN = (*ROOM, Block((0, 0, 2.2), (1.0, 2.0, 0.1)))


def skipping(scene, start, end):
    """Its frames and labels, at one a second between these times."""
    for index in range(len(scene)):
        if not start < index / scene.rate < end or index % scene.rate == 0:
            frame, labels = scene.take(index, ["target"])
            yield frame, labels["target"]


def run(shots, **settings):
    (frame, label), *rest = shots
    tracker = Tracker(Settings().with_values(settings))
    tracker.start(frame, label.box)
    return [Step(frame.stamp, tracker.update(frame), label) for frame, label in rest]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("delay", [1, 5, 60])
@pytest.mark.parametrize("way", ["past the cart", "round a rack"])
def test_a_shorter_colleague_who_comes_in_where_the_operator_left_is_not_taken(way, delay, seed):
    s = Setup.drawn("colleague", seed)
    start, scenery = Course.at(0, 3.6, math.pi).wait(1), HALL
    if way == "past the cart":
        gone = start.go(s.side * 1.3, 0.3, s.speed)
    else:
        gone, scenery = start.go(s.side * 1.9, 3.9, s.speed), (*HALL, *s.rack((0.9, 6), (3.2, 2.5)))
    back = gone.end.time + delay
    colleague = Course.at(gone.end.x, gone.end.z).until(back).go(0, 3.4, s.speed).wait(1.5)
    operator = Actor(gone, 1.77)
    scene = s.scene(
        colleague.end.time,
        scenery,
        target=lambda time: operator(time) if time < back - 0.3 else [],
        colleague=lambda time: Actor(colleague, 1.60)(time) if time > back - 0.3 else [],
    )
    steps = run(skipping(scene, gone.end.time + 1, back - 1))
    assert steps[0].result.box and not any(step.result.box for step in steps if step.time > back)


@pytest.mark.parametrize("seed", range(3))
def test_someone_long_in_view_who_passes_where_the_target_left_is_not_taken(seed):
    s = Setup.drawn("busy room", seed)
    edge, side = s.edge(3), s.side
    gone = Course.at(0, 3, side * QUARTER).wait(0.5).go(side * (edge + 1), 3, s.speed)
    passer = Course.at(-side * (s.edge(4) + 0.6), 4).until(gone.end.time)
    passer = passer.go(0, 3.5, 1.3).go(side * (edge - 0.3), 3, s.speed).go(0, 2.5, s.speed)
    idler = Course.at(-side * 0.8, 4.8).wait(2).go(side, 5, 0.5)
    people = {"target": Actor(gone), "passer": Actor(passer), "idler": s.adult(idler)}
    steps = run(s.scene(passer.end.time, HALL, **people).labelled())
    assert not any(step.result.box for step in steps if step.time > gone.end.time)


def test_a_target_in_view_does_not_disturb_one_that_is_lost_beside_furniture():
    s = Setup.drawn("two targets", 0)
    locker, screen = (
        block((0.9, 1.35), (3.3, 3.7), (0, 1.75)),
        block((-0.1, 0.55), (2.3, 2.4), (0, 2.3)),
    )
    hider = Course.at(-0.9, 3.4, QUARTER).wait(0.5).go(0.3, 3.4, 1).wait(3).go(-1, 3.4, 1).wait(0.5)
    other = Course.at(-2, 3).wait(1).go(-2.2, 4, 0.3)
    scene = s.scene(
        hider.end.time, (*HALL, locker, screen), target=Actor(hider), other=Actor(other, 1.6)
    )
    tracker, steps = MultiTracker(), []
    for name in "target", "other":
        tracker.add(scene.frame(0), scene.label(0, name).box)
    for frame, label in list(scene.labelled())[1:]:
        hiding, in_view = tracker.update(frame)
        assert in_view.box
        steps.append(Step(frame.stamp, hiding, label))
    assert not wrong_times(steps) and State.LOST in {step.result.state for step in steps}
    assert share_on_target(steps, since=hider.end.time - 0.7) == 1


def reasons(steps):
    return [reason for reason, _ in groupby(step.result.reason for step in steps) if reason]


@pytest.mark.parametrize("seed", range(6))
def test_someone_whom_sunlight_blanks_is_taken_back_and_the_reason_names_the_depth(seed):
    s = Setup.drawn("sunlight", seed)
    course = Course.at(0, 3, s.side * QUARTER).wait(2).go(s.side * 0.8, 3.6, 0.6)

    shots = list(s.scene(5.8, HALL, target=s.adult(course)).labelled())
    edges = np.array([label.box.scaled(1.3).edges for _, label in shots]).clip(0).astype(int)
    (left, top, _, _), (_, _, right, bottom) = edges.min(axis=0), edges.max(axis=0)
    for frame, _ in shots:
        frame.depth[top:bottom, left:right] *= not 1.5 < frame.stamp < 4.5
    steps = run(shots)
    assert not wrong_times(steps) and share_on_target(steps, since=5.1) == 1
    assert all("no depth" in step.result.reason for step in steps if 2.1 < step.time < 4.5)


@pytest.mark.parametrize(
    ("scenery", "xs", "reason"),
    [
        (SCREEN, [-1.4, 0], "the target is hidden"),
        (ROOM, [-0.5, -2.8], "the target is out of view"),
    ],
)
def test_the_reason_is_true_and_steady(scenery, xs, reason):
    assert reasons(run(stage(5, scenery, target=walk([0, 2], xs, 3.2)).labelled())) == [reason]


def banded(frame, label, number):
    """A reflective vest: two bands of 7 cm."""
    depth, (x, y, w, h) = frame.depth.copy(), label.box
    for share in 0.27, 0.38:
        top = round(y + share * h)
        depth[
            top : top + round(0.07 * frame.camera.fy / label.position[2]), round(x) : round(x + w)
        ] = 0
    return depth


def alternating(frame, label, number):
    """The projector is off in every second frame."""
    return frame.depth * (
        np.random.default_rng(number).random(frame.depth.shape) > 0.7 * (number % 2)
    )


def black_haired(frame, label, number):
    depth, (x, y, w, _) = frame.depth.copy(), label.box
    depth[
        round(y) : round(y + 0.06 * frame.camera.fy / label.position[2]), round(x) : round(x + w)
    ] = 0
    return depth


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("standing", banded),
        ("walking", banded),
        ("standing", alternating),
        ("driver", alternating),
        ("standing", black_haired),
        ("driver", black_haired),
    ],
)
def test_a_preset_starts_though_depth_is_missing_on_the_target(name, harm):
    plan = trial(name, 0)
    shots = enumerate(plan.scene.labelled())
    frames = (replace(f, depth=harm(f, label, n).astype(np.uint16)) for n, (f, label) in shots)
    start = first_start(frames, plan.target)
    assert plan.verdict(start) == "right" and start.time <= 1


@pytest.mark.parametrize("rate", [15, 30])
def test_whole_disparities_give_a_steady_speed(rate):
    s, step = Setup.drawn("disparities", 0), 0.27 / 3**2  # 1/m
    course = Course.at(0, 1.2).go(0, 6.5, 0.8)
    scene = replace(s.scene(3.75, HALL, target=lambda time: Actor(course)(time + 1)), rate=rate)

    def quantised(frame, label):
        levels = np.rint(1 / np.maximum(frame.metres(), 1e-3) / step)
        return replace(frame, depth=np.where(frame.depth > 0, 1 / (levels * step), 0)), label

    steps = run(quantised(*shot) for shot in scene.labelled())
    assert share_on_target(steps) == 1
    speeds = [math.hypot(*step.result.estimate.velocity) for step in steps if step.time > 0.5]
    assert speeds == pytest.approx([0.8] * len(speeds), abs=0.5)


@pytest.mark.parametrize("seed", range(8))
def test_depth_alone_never_takes_a_person_back_after_confirm_after(seed):
    rng = np.random.default_rng(seed)
    limit, wait = rng.uniform(0.5, 2.5), rng.uniform(0.2, 3.5)
    scene = stage(
        wait + 3.8, SCREEN, target=walk([0, 1.4, 1.4 + wait, 2.8 + wait], [-1.4, 0, 0, 1.4], 3.2)
    )
    gap = rng.uniform(1, 4), rng.choice([0, rng.uniform(0, 2)])
    shots = [shot for shot in scene.labelled() if not 0 < shot[0].stamp - gap[0] < gap[1]]
    boxed, has_waited = 0.0, False
    for step in run(shots, **{"identity.confirm_after": limit}):
        has_waited |= step.result.awaits_confirmation
        assert step.result.awaits_confirmation == has_waited == ("confirm" in step.result.reason)
        if step.result.box:
            assert step.time - boxed <= limit and not has_waited
            boxed = step.time
    assert has_waited or step.result.box


def test_a_thing_that_cannot_walk_off_needs_no_confirming():
    tracker, covered = Tracker(), wall.image(None, (Box(0, 0, 640, 480), 700))
    tracker.start(wall.frame(0), wall.TARGET)
    for index in [*range(1, 30), *range(30, 900, 6), *range(900, 915)]:
        result = tracker.update(wall.frame(index, covered if 30 <= index < 900 else None))
        assert not result.awaits_confirmation
    assert result.box.iou(wall.TARGET) > 0.9
