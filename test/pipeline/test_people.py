"""The `people` preset on a real crowd, given no box."""

import math

import pytest

from depth_tracker_ros import Settings
from depth_tracker_ros.core.settings.files import load_settings
from depth_tracker_ros.core.settings.presets import PRESETS
from depth_tracker_ros.evaluation.labels import read_labels
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.scenes import Block
from support.stage import ROOM, stage, walk

INTRINSICS = 542.82, 542.58, 315.59, 237.76


@pytest.fixture(scope="module")
def crowd(real_data):
    frames = list(open_source(real_data / "crowd", intrinsics=INTRINSICS))
    return frames, read_labels(real_data / "crowd/people.csv")


def stands_clear(name, people):
    box, is_scored = people[name].box, people[name].is_scored
    others = [other.box for key, other in people.items() if key != name and other.box]
    is_inside = box and is_scored and 10 < box.x < 630 - box.w
    return is_inside and all(box.iou(other) < 0.1 for other in others)


def follow(frames, labels, first=0):
    """Each wait in seconds from standing clear to having a box, and the boxes on nobody."""
    session, since, waits, astray = Session(load_settings(PRESETS["people"])), {}, [], []
    for number, frame in enumerate(frames[first:], first):
        session.process(frame)
        if (people := labels.get(number)) is None:
            continue
        boxes = [result.box for result in session.results if result.box]
        truths = {name: label.box for name, label in people.items() if label.box}
        astray += [(number, b) for b in boxes if all(b.iou(t) < 0.1 for t in truths.values())]
        for name, truth in truths.items():
            if stands_clear(name, people):
                since.setdefault(name, frame.stamp)
            if name in since and any(box.iou(truth) > 0.5 for box in boxes):
                waits.append(frame.stamp - since.pop(name))
    return waits + [math.inf for t in since.values() if frames[-1].stamp - t > 1], astray


def test_everyone_has_a_track_within_a_second_and_nothing_else_has(crowd):
    waits, astray = follow(*crowd)
    assert max(waits) <= 1
    assert not astray


def test_a_person_who_waits_to_be_confirmed_keeps_their_id_and_nobody_else_does():
    screen = (*ROOM, Block((0, 0, 2.2), (1.0, 2.0, 0.1)))
    scene = stage(5.5, screen, target=walk([0, 1.5, 3.5, 5], [-1.4, 0, 0, 1.4], 3.2))
    values = {"target.box": tuple(scene.first_box), "identity.confirm_after": 1}
    session = Session(Settings().with_values(values))
    *_, waiting = map(session.process, scene)
    assert waiting.awaits_confirmation and not waiting.box

    box = scene.label(len(scene) - 1).box
    confirmed = session.set_target(box)
    assert (confirmed.track_id, confirmed.awaits_confirmation) == (waiting.track_id, False)
    assert session.set_target(box).track_id != waiting.track_id
