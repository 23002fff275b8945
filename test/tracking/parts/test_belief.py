"""Signatures, hiding places and the probability of identity, each alone."""

import math

import numpy as np
import pytest

from depth_tracker_ros import Box, Settings
from depth_tracker_ros.tracking.sparse import fitted, signature
from depth_tracker_ros.tracking.sparse.association import pair_odds, pairs_in_gate
from depth_tracker_ros.tracking.sparse.clutter import Clutter
from depth_tracker_ros.tracking.sparse.detection import Detection
from depth_tracker_ros.tracking.sparse.emergence import Emergence
from depth_tracker_ros.tracking.sparse.hiding import UNFORESEEN
from depth_tracker_ros.tracking.sparse.identity import Identity, settle
from depth_tracker_ros.tracking.sparse.look import Look
from depth_tracker_ros.tracking.sparse.signature import Signature, log_likelihood_ratio
from depth_tracker_ros.tracking.sparse.track import Track
from depth_tracker_ros.tracking.sparse.window import Window
from support import wall
from support.views import detection_on, track_on, view_of

ODDS = fitted.load().odds
TWIN = wall.moved(200)
BOTH = wall.image(wall.TARGET, (TWIN, 1500))
SCREENED = wall.image(None, (Box(0, 0, 640, 480), 600))
QUIET, BUSY = Clutter(15, 0, 0), Clutter(15, 30, 100)
# Gaussian traits with nothing fitted on top, for which the ratio is exact.
EXACT = {"mean": 0, "spread": 1, "floor": 0.1, "brief": 0, "lasting": 0, "weight": 1}
EXACT |= {"trait_outlier": 0, "outlier": 0, "twin": 0}


def test_a_signature_is_the_mean_by_precision():
    signature = Signature((np.array([1.0]), np.array([1.0])), memory=math.inf)
    signature.add((np.array([4.0]), np.array([0.5])), signature.seconds)
    assert signature.mean == pytest.approx(3, abs=1e-4)
    signature.add((np.array([99.0]), np.array([math.inf])), 0.1)
    assert signature.mean == pytest.approx(3, abs=1e-4)


def test_a_likelihood_ratio_averages_one_over_strangers_and_is_symmetric():
    strangers = np.random.default_rng(0).normal(0, math.sqrt(1.1), (200_000, 2)), 1, np.array(1)
    target = np.array([0.8, -0.3]), 1, np.array(1)
    nats = log_likelihood_ratio(target, strangers, EXACT)
    assert np.exp(nats).mean() == pytest.approx(1, abs=0.02)
    assert nats == pytest.approx(log_likelihood_ratio(strangers, target, EXACT))


def test_the_fitted_signature_tells_statures_apart():
    def person(stature):
        traits = np.array([stature, stature, 0, 0, 0.1, 0.1, 0.1])
        return traits, np.full(7, 10.0), np.array(1.2)

    same, shorter = (
        log_likelihood_ratio(person(0.7), person(s), ODDS["person"]) for s in (0.7, -1)
    )
    assert same > 0 > shorter


def test_a_detection_where_a_track_is_expected_has_better_odds_than_its_twin():
    first = view_of(BOTH)
    track, view = track_on(first), view_of(BOTH, first, elapsed=0.2)
    track.predict(view)
    pairs = pairs_in_gate([track], {detection_on(view): {}, detection_on(view, TWIN): {}}, QUIET)
    ((own, twins),) = pair_odds(pairs, ODDS["pair"])
    assert own > 10 * twins


def lost_for(seconds, depth):
    """A track of the plate, which has been sought in this image ever since."""
    track = track_on(view := view_of(wall.image())).left_behind()
    track.miss(1.0)
    for _ in range(round(10 * seconds)):
        track.predict(view := view_of(depth, view, elapsed=0.1))
        track.hiding.rule_out(view, 0.1)
    return track


def test_a_thing_can_hide_behind_a_screen_and_not_in_open_view():
    assert lost_for(1, SCREENED).hiding.survival == pytest.approx(1)
    assert UNFORESEEN <= lost_for(1, wall.image(None)).hiding.survival < 0.1


def test_the_density_of_hiding_places_integrates_to_one():
    track = lost_for(0.3, SCREENED)
    found, step = detection_on(view_of(wall.image(), track.view, elapsed=0)), 0.25
    home, total = np.array(found.point), 0.0
    for offset in np.ndindex(25, 25, 25):
        found.point = home + (np.array(offset) - 12) * step * track.scale
        total += track.hiding.explain(found)[0] * step**3
    assert total == pytest.approx(1, abs=0.1)


def emergence_of(lost, box, clutter=QUIET):
    view = view_of(wall.image(box), lost.view, elapsed=0)
    return Emergence(
        track_on(view, box, lost.memory), {lost: 1.0}, clutter, ODDS["thing_emergence"], Settings()
    )


def test_what_emerges_is_likelier_the_lost_one_nearby_and_where_strangers_are_rare():
    lost = lost_for(0.5, SCREENED)
    near, far = (emergence_of(lost, box).ratios.item() for box in (wall.TARGET, TWIN))
    assert near > far and near > emergence_of(lost, wall.TARGET, BUSY).ratios.item()


def twins():
    view = view_of(BOTH)
    first = track_on(view)
    return first, track_on(view, TWIN, first.memory)


@pytest.mark.parametrize("seed", range(10))
def test_belief_is_conserved_as_it_flows_and_its_probabilities_sum_to_one(seed):
    rng, tracks = np.random.default_rng(seed), twins()
    identity = Identity(tracks[0], ODDS)
    for _ in range(5):
        before = sum(identity.weights.values()) + identity.nowhere
        identity.flow(tracks, [*tracks, None], rng.dirichlet([1, 1, 0.1], 2))
        assert sum(identity.weights.values()) + identity.nowhere == pytest.approx(before)
    odds = identity.odds(0)
    settle([identity], 0)
    on_no_track = 1 / (1 + sum(odds.values()))
    assert sum(identity.probabilities.values()) + on_no_track == pytest.approx(1)


def test_no_track_is_two_targets():
    tracks = twins()
    torn, sure = Identity(tracks[0], ODDS), Identity(tracks[1], ODDS)
    torn.flow(tracks, tracks, np.full((2, 2), 0.5))
    settle([torn], 0)
    assert torn.probabilities[tracks[1]] == pytest.approx(0.5, abs=0.2)
    settle([torn, sure], 0)
    assert torn.probabilities[tracks[0]] > 0.99
    assert torn.probabilities[tracks[1]] + sure.probabilities[tracks[1]] <= 1 + 1e-9


def test_belief_is_taken_back_when_a_signature_turns_out_to_differ():
    first, second = tracks = twins()
    identity = Identity(first, ODDS)
    identity.flow(tracks, tracks, np.array([[0.3, 0.7], [0, 1]]))
    settle([identity], 0)
    assert identity.likeliest is second

    view = first.view
    for _ in range(10):  # the second turns out to be much wider
        view = view_of(
            wall.image(wall.TARGET, (wide := Box(420, 210, 190, 60), 1500)), view, elapsed=0.1
        )
        for track, box in (first, wall.TARGET), (second, wide):
            track.predict(view)
            window = Window(view.frame, (*box.centre, 1.5), track.size)
            look = Look(fitted.load().look, window, track.memory.clear_view[0])
            track.update(Detection(view, look), Settings(), is_sure=True)
    settle([identity], 0)
    assert identity.likeliest is first


def test_staying_unseen_counts_against_a_track_only_if_it_need_not_exist_as_another():
    tracks = twins()
    for existence, expected in (1.0, 0.5), (0.5, 0.1 / 1.1):
        identity, tracks[1].existence = Identity(tracks[0], ODDS), existence
        identity.weights = identity.probabilities = dict.fromkeys(tracks, 0.5)
        identity.rule_out(tracks[1], likelihood=0.1)
        assert identity.share(tracks[1]) == pytest.approx(expected, abs=1e-3)


def test_a_thing_is_likelier_than_one_of_another_outline_or_size():
    own = track_on(view_of(wall.image()))
    identity, nats = Identity(own, ODDS), []
    for box in TWIN, Box.around(*TWIN.centre, 55, 150), TWIN.scaled(0.6):
        view = view_of(wall.image(box))
        window = Window(view.frame, (*box.centre, 1.5), own.size)
        look = Look(fitted.load().look, window, own.memory.clear_view[0])
        if look.has_found:  # else the network alone has told them apart
            nats.append(
                identity.likeness(Track(Detection(view, look), Settings(), None, own.memory))
            )
    assert 2 < nats[0] <= -math.log(signature.TWIN) and max(nats[1:]) < nats[0] - 1


def test_weight_that_an_aid_has_vetoed_is_given_to_no_track_until_one_is_placed():
    first, second = tracks = twins()
    identity = Identity(first, ODDS)
    identity.flow(tracks, tracks, np.array([[0.999, 0.001], [0, 1]]))
    identity.reject(first)
    for _ in range(10):
        settle([identity], 1.0)
    assert identity.share(second) == pytest.approx(0.001, rel=0.1)
    for _ in range(2):  # it is the same evidence, so it counts once
        identity.place(second, ratio=9)
    assert identity.share(second) == pytest.approx(0.9, abs=0.01)
