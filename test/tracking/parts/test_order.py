"""Who is in front of whom."""

import pytest

from depth_tracker_ros import Box
from depth_tracker_ros.tracking.sparse.order import OUT_OF_ORDER, keep_order, log_odds_of_order
from support import wall
from support.views import track_on, view_of

PERSON = Box(270, 100, 100, 300)


def pair(front_box, rear_box=PERSON):
    """Tracks at 3 m and 2.5 m, which have been followed for a while."""
    view = view_of(wall.image(None))
    rear, front = track_on(view, rear_box, 3.0), track_on(view, front_box, 2.5)
    front.born -= 1
    keep_order(rear, [front])
    keep_order(front, [rear])
    return rear, front


def test_the_one_behind_cannot_be_level_with_the_one_in_front():
    rear, front = pair(PERSON)
    assert (rear.behind, front.behind) == ([front], [])
    assert log_odds_of_order(rear, rear.place) == 0
    assert log_odds_of_order(rear, front.place) == -OUT_OF_ORDER


def test_the_order_holds_when_their_depths_draw_together_and_ends_when_they_part():
    rear, front = pair(PERSON)
    front.place = rear.place
    keep_order(rear, [front])
    assert rear.behind == [front]
    front.place = 100.0, *rear.place[1:]
    keep_order(rear, [front])
    assert rear.behind == []


@pytest.mark.parametrize(
    ("front_box", "rear_box"),
    [
        pytest.param(Box(500, 100, 100, 300), PERSON, id="side by side"),
        pytest.param(Box(300, 200, 40, 40), PERSON, id="a thing in the hand"),
        pytest.param(Box(300, 200, 40, 50), Box(300, 200, 40, 50), id="two books"),
    ],
)
def test_there_is_no_order_between(front_box, rear_box):
    assert pair(front_box, rear_box)[0].behind == []
