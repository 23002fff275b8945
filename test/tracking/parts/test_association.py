"""The assignment, the prior, the hiding places, the scenery and the sparse model's verdict."""

import math
from itertools import permutations

import numpy as np
import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.tracking.sparse import evidence
from depth_tracker_ros.tracking.sparse.appearance import Appearance
from depth_tracker_ros.tracking.sparse.assignment import Assignment, marginals
from depth_tracker_ros.tracking.sparse.extent import Extent
from depth_tracker_ros.tracking.sparse.hiding import HidingPlaces
from depth_tracker_ros.tracking.sparse.scenery import Scenery
from depth_tracker_ros.tracking.sparse.sighting import Sighting
from support import wall
from support.views import body_at, track_on, view_of, window_of

SCREEN = Box(200, 0, 240, 480), 1000


def exact_marginals(odds, tracks, things):
    weights = {}
    for chosen in set(permutations([*range(things), *[None] * tracks], tracks)):
        pairs = tuple((track, thing) for track, thing in enumerate(chosen) if thing is not None)
        weights[pairs] = math.prod(odds.get(pair, 0) for pair in pairs)
    total = sum(weights.values())
    return {p: sum(w for pairs, w in weights.items() if p in pairs) / total for p in odds}


@pytest.mark.parametrize("seed", range(10))
def test_belief_propagation_is_exact_where_the_claims_form_no_loop(seed):
    chain = [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3)]
    odds = dict(zip(chain, np.random.default_rng(seed).lognormal(2, 2, 6), strict=True))
    assert marginals(odds) == pytest.approx(exact_marginals(odds, 3, 4))


def sighted(view, track, box, log_odds):
    window = window_of(box)
    return Sighting(track, window, view.point(window.place), log_odds - 4, 4, None, False)


def test_no_two_tracks_take_one_thing():
    view = view_of(wall.image())
    first, second = track_on(view), track_on(view)
    claims = (first, wall.TARGET, 9), (second, wall.moved(4), 8), (second, wall.moved(150), 5)
    sightings = [sighted(view, *claim) for claim in claims]
    assignment = Assignment(view, sightings)
    assert [assignment.choice(track)[0] for track in (first, second)] == sightings[::2]


@pytest.mark.parametrize(("suspicion", "is_taken"), [(None, False), (1.0, True)])
def test_a_bystander_keeps_its_thing_unless_it_is_suspected(suspicion, is_taken):
    view = view_of(wall.image())
    lost, bystander = track_on(view), track_on(view)
    bystander.suspicion = {lost: suspicion} if suspicion else {}
    claims = sighted(view, lost, wall.TARGET, 4), sighted(view, bystander, wall.TARGET, 11)
    assert (Assignment(view, list(claims)).choice(lost)[1] > 0.9) == is_taken


def test_a_silhouette_on_either_piece_of_a_joined_body_is_the_same_thing():
    upper, lower = Box(280, 180, 80, 50), Box(280, 250, 80, 50)
    view = view_of(wall.image(None, (upper, 1500), (lower, 1700)))
    top, bottom = body_at(view, 1.5), body_at(view, 1.7)
    lost, bystander = track_on(view), track_on(view)

    def claim(track, box, body, is_whole, log_odds):
        window = window_of(box, body.place[2])
        return Sighting(track, window, view.point(window.place), log_odds, 0, body, is_whole)

    claims = [
        claim(bystander, upper, top, True, 6),
        claim(lost, wall.TARGET, top.joined(bottom), True, 4),
        claim(bystander, wall.TARGET, bottom, False, 5.5),
    ]
    assignment = Assignment(view, claims)
    assert len(set(assignment.things.values())) == 1
    assert assignment.choice(lost)[0] is None


def hidden_for(seconds, depth):
    view = view_of(wall.image())
    track = track_on(view)
    track.hiding = HidingPlaces(view, track.filter, track.R, 0.0, np.random.default_rng(0))
    for _ in range(round(seconds * 10)):
        track.predict(view := view_of(depth, view, 0.1))
    return view, track


def test_hiding_places_gather_behind_what_could_hide_the_target():
    view, track = hidden_for(1, wall.image(None, SCREEN))
    u, v, _ = view.places(track.hiding.points).T
    assert np.mean((abs(u - 320) < 125) | (abs(u - 320) > 320) | (abs(v - 240) > 240)) > 0.9
    beside, far = (track.prior.log_odds(view.point((at, 240, 1.5))) for at in (450, 630))
    assert beside > far + 2


def test_in_an_empty_room_the_hiding_places_are_ruled_out():
    screened, empty = (hidden_for(1, wall.image(None, *some))[1] for some in ([SCREEN], []))
    assert empty.hiding.survival < screened.hiding.survival / 20


def test_nothing_outruns_its_reach_and_time_brings_further_places_into_it():
    (view, early), (_, late) = (hidden_for(t, wall.image(None, SCREEN)) for t in (0.1, 1.5))
    point = view.point((320, 240, 2.7))
    assert early.prior.log_odds(point) < -20 < -8 < late.prior.log_odds(point)


def test_what_stood_beside_the_target_and_has_not_moved_is_scenery():
    twin, moved = wall.moved(-200), wall.moved(200)
    then = view_of(wall.image(wall.TARGET, (twin, 1500)))
    now = view_of(wall.image(moved, (twin, 1500)), then)
    target = window_of(wall.TARGET)
    appearance, scenery = Appearance(then, target, Settings().sparse), Scenery(then, target)
    looks = appearance.look(now, [window_of(twin), window_of(moved)], [(), ()], Extent(target.size))
    still, new = (scenery.evidence(now, appearance.grid, look, 0.1) for look in looks)
    assert (still < -5, new) == (True, 0)


def test_another_body_inside_the_targets_window_is_scenery_too():
    desk = wall.moved(50)
    then = view_of(wall.image(None, (desk, 1650), (Box(280, 180, 50, 120), 1500)))
    now, target = view_of(wall.image(None, (desk, 1650)), then), window_of(wall.TARGET.scaled(2))
    chair = min(then.bodies, key=lambda body: body.place[2])
    appearance = Appearance(then, target, Settings().sparse)
    (look,) = appearance.look(now, [window_of(desk, 1.65)], [()], Extent(window_of(desk).size))
    assert Scenery(then, target, chair).evidence(now, appearance.grid, look, 0.1) < -5
    assert Scenery(then, target).evidence(now, appearance.grid, look, 0.1) == 0


def shaped(notch):
    """The target with a corner missing."""
    corner = Box(280 + 40 * (notch % 2), 180 + 60 * (notch // 2), 40, 60)
    return view_of(wall.image(wall.TARGET, (corner, 3000)))


def test_the_subspace_knows_every_past_view_and_not_a_new_one():
    window = window_of(wall.TARGET)
    appearance, extent = Appearance(shaped(0), window, Settings().sparse), Extent(window.size)

    def look(notch):
        return appearance.look(shaped(notch), [window], [()], extent)[0]

    for notch in [0] * 10 + [1] * 10:
        appearance.learn(look(notch), 0.2, occluded=False, is_body=True)
    first, last, stranger = (look(notch) for notch in (0, 1, 3))
    assert max(first.residual, last.residual) < stranger.residual / 3
    known, strange = (evidence.of_body(appearance, s, 0, 1, 1, lost=True) for s in (last, stranger))
    assert known > strange + 2
