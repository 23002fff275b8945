import math
from dataclasses import replace

import numpy as np
import pytest

from depth_tracker_ros import Box, Result, Settings, State
from depth_tracker_ros.core.result import Estimate
from depth_tracker_ros.pipeline.events import Events
from depth_tracker_ros.pipeline.session import Session
from support import wall

IDLE = Result(State.IDLE, reason="nobody was chosen")
SEEN = Result(State.TRACKING, Box(0, 0, 9, 9), confidence=0.9, track_id="1")
LOST = Result(State.LOST, track_id="1", reason="it is hidden")
WAITING = replace(LOST, awaits_confirmation=True)
ENDINGS = {"1": "it was removed"}


def events_of(*frames, period=0.5):
    record = Events()
    return [
        event for results in frames for event in record.after(results, period, 1.0, ENDINGS.items())
    ]


def at(x, in_world=True):
    place = (x, 0.0, 1.0)
    return replace(SEEN, estimate=Estimate(place, (0, 0, 0), np.eye(6), 0, in_world, place, place))


@pytest.mark.parametrize(
    ("results", "kinds"),
    [
        ([IDLE, SEEN, SEEN, IDLE, IDLE], "started ended"),
        ([SEEN, LOST, LOST, SEEN], "started lost retaken"),
        (
            [SEEN, LOST, WAITING, WAITING, SEEN, LOST, SEEN],
            "started lost unconfirmed confirmed lost retaken",
        ),
        ([SEEN, WAITING, LOST, SEEN], "started lost unconfirmed confirmed"),
        ([LOST, SEEN], "started lost retaken"),
        ([SEEN, replace(SEEN, track_id="2")], "started ended started"),
    ],
)
def test_each_change_is_told_once(results, kinds):
    assert [event.kind for event in events_of(*([result] for result in results))] == kinds.split()


def test_a_retake_says_how_long_how_far_and_how_sure():
    _, lost, retaken, ended = events_of([at(1)], [at(2)], [LOST], [LOST], [at(5)], [IDLE])
    assert (lost.reason, lost.unseen, ended.reason) == (LOST.reason, 0.5, ENDINGS["1"])
    assert (retaken.unseen, retaken.distance, retaken.probability) == (1.5, 3, 0.9)
    assert str(retaken) == (
        "Track 1 retaken: unseen for 1.50 s, 3.00 m from its last sighting, probability 0.900"
    )


def test_places_in_two_frames_give_no_distance():
    assert math.isnan(events_of([at(1)], [LOST], [at(1, in_world=False)])[-1].distance)


def test_each_track_has_its_own_and_the_primary_s_change_is_none():
    other = replace(SEEN, track_id="2")
    events = events_of([IDLE, SEEN, other], [other, LOST], [IDLE, LOST])
    told = [f"{event.track_id} {event.kind.value}" for event in events]
    assert told == ["1 started", "2 started", "1 lost", "2 ended"]


def test_a_box_after_a_long_silence_is_a_retake():
    events = events_of([SEEN], [SEEN], period=4)
    assert [(e.kind, e.unseen) for e in events] == [("started", 0), ("lost", 4), ("retaken", 4)]


def test_each_end_has_its_own_reason():
    session, record = Session(Settings()), Events()
    both = wall.image(wall.TARGET, (wall.OTHER, 2000))
    orders = [
        lambda: session.set_target(wall.TARGET),
        lambda: session.set_target(wall.OTHER),
        lambda: session.add_target(wall.TARGET),
        lambda: session.remove_target("3"),
        session.clear_target,
    ]
    session.process(wall.frame(0, both))
    events = []
    for index, order in enumerate(orders, 1):
        order()
        session.process(wall.frame(index, both))
        events += record.after(session.results, session.tick.elapsed, 1.0, session.endings)
    assert {event.track_id: event.reason for event in events if event.kind == "ended"} == {
        "1": "a new primary target took its place",
        "2": "it was cleared",
        "3": "it was removed",
    }
