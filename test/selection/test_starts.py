from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from depth_tracker_ros import DepthFrame, Settings
from depth_tracker_ros.core.settings.target import TargetSettings
from depth_tracker_ros.selection import Finder
from depth_tracker_ros.sources.scenes import Scene, Shot, Viewpoint, person
from support import recorded_starts as recorded
from support import wall
from support.situations import HALL
from support.starts import FACE, PERSON, TRIALS, first_start, trial


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", TRIALS)
def test_a_preset_starts_within_a_second_on_its_target_and_on_nothing_else(name, seed):
    verdict, delay = trial(name, seed).outcome()
    assert verdict == "right" and (delay or 0) <= 1


@pytest.mark.parametrize(
    ("values", "sought"),
    [
        ({}, "any"),
        ({"target.class_id": "Pedestrian"}, "person"),
        ({"target.class_id": "face"}, "head"),
        ({"target.class_id": "person", "target.kind": "any"}, "any"),
        ({"target.kind": "head"}, "head"),
    ],
)
def test_the_kind_follows_the_class_unless_it_is_given(values, sought):
    assert Settings().with_values(values).target.sought == sought


@pytest.mark.parametrize(
    ("sought", "classes"),
    [
        ("person", "person.|persn|preson|Persons|per son|person_1|pedestrain|Worker 2|people"),
        ("person", "\uff50\uff45\uff52\uff53\uff4f\uff4e|p\u0435rson|\u200bperson"),
        ("head", "fase|fcae|haed|hed|faces|driver_face|driverFace|person's head"),
        ("any", "target||0|cup|vase|hand|van|pallet|pedestal|surface|fence|headset|bread"),
    ],
)
def test_a_class_that_is_nearly_a_known_one_has_its_kind_and_is_named(sought, classes):
    for class_id in classes.split("|"):
        target = TargetSettings(class_id=class_id, nearest=True)
        assert target.sought == sought, class_id
        assert (f"{class_id!r} is taken" in target.search) == (sought != "any")
        assert TargetSettings(class_id=class_id, kind="any").sought == "any"


def test_a_plate_is_an_object_but_no_person_or_head_and_the_finder_says_so():
    frames = [wall.frame(index, wall.image()) for index in range(30)]
    assert first_start(frames, TargetSettings())
    for kind in ("person", "head"):
        assert not first_start(frames, TargetSettings(kind=kind))
        assert kind in Finder(Settings(target=TargetSettings(kind=kind))).waiting_for


def test_legs_that_keep_still_are_a_person():
    shot = Shot(
        {"target": person((0, 0, 1.1), heading=1.5, walked=0.3)}, HALL, Viewpoint((0, -0.25, 0))
    )
    finder = Finder(Settings(target=PERSON))
    assert any(map(finder.look, Scene(lambda time, seed: shot, duration=1, rate=5)))


def test_someone_who_has_a_track_is_not_offered_again():
    plan = trial("standing", 0)
    frames, finder = list(islice(plan.frames(), 12)), Finder(Settings(target=PERSON))
    assert first_start(frames, PERSON)
    assert not any(finder.look(frame, [plan.scene.first_box]) for frame in frames)


def test_sightings_from_before_a_pause_do_not_count():
    frame, finder = trial("standing", 0).scene.frame(0), Finder(Settings(target=PERSON))
    assert not any(finder.look(replace(frame, stamp=stamp)) for stamp in (0, 0.1, 9, 9.1))
    assert finder.look(replace(frame, stamp=9.2))


def test_only_the_top_of_a_person_is_boxed_if_that_is_asked():
    frames = list(islice(trial("standing", 0).frames(), 12))
    whole, top = (first_start(frames, replace(PERSON, top=top)).box for top in (0, 0.3))
    assert top.y == pytest.approx(whole.y, abs=2) and top.h < whole.h / 4


@pytest.mark.parametrize("kind", ["person", "head"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (700, 2), (48, 64), (480, 640)])
def test_noise_and_blank_or_odd_images_hold_nobody(kind, shape):
    random = np.random.default_rng(0)
    for draw in (np.zeros, np.ones, lambda shape: random.uniform(0, 4, shape)):
        for up in (None, (0, 0, 1), (0, 0, -1), (1, 0, 0)):
            frames = (DepthFrame(draw(shape), index / 4, up=up) for index in range(5))
            assert not first_start(frames, TargetSettings(kind=kind))


@pytest.mark.parametrize("has_pose", [True, False])
def test_in_a_real_office_a_person_is_taken_and_never_a_chair(real_data, has_pose):
    outcomes = [recorded.person_in_the_crowd(real_data, i, has_pose) for i in range(0, 250, 12)]
    outcomes = list(filter(None, outcomes))
    assert {verdict for verdict, _ in outcomes} == {"right"}
    assert np.mean([delay <= 1 for _, delay in outcomes]) > 0.8


def test_a_real_head_is_taken_when_it_comes_out_from_behind_books(real_data):
    for first in range(0, 160, 20):
        verdict, delay = recorded.head_at_the_desk(real_data, first)
        assert verdict == "right" and delay <= 1


@pytest.mark.parametrize("name", ["bear_front", "cup_book", "toy_no", "zballpat_no1"])
def test_real_toys_books_cups_and_balls_are_neither_head_nor_person(real_data, name):
    for preset in FACE, PERSON, replace(FACE, band=(0.4, 3.0)):
        start = first_start(recorded.ptb(real_data, name), preset)
        is_on_legs = name == "toy_no" and preset is PERSON  # of whoever dangles the toy
        assert not start or (is_on_legs and start.box.centre[0] < 220 and start.box.h > 300)
