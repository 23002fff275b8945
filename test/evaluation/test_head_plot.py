"""The report's plot of a driver."""

from types import SimpleNamespace

import numpy as np

from depth_tracker_ros import Alert, Attention, Head, Result, State
from depth_tracker_ros.evaluation.head_plot import SHADES, WARNING, head_plot
from depth_tracker_ros.evaluation.records import Row

AHEAD = Head(np.eye(3), yaw=0.0, pitch=0.0, attention=Attention.AHEAD)
AWAY = Head(np.eye(3), yaw=1.0, pitch=0.0, attention=Attention.AWAY, warnings=(Alert.LONG_LOOK,))


def plot(*heads):
    track = {n: Row(n, [Result(State.TRACKING, head=head)]) for n, head in enumerate(heads)}
    return head_plot(SimpleNamespace(track=track, elapsed={n: float(n) for n in track}))


def test_each_look_and_each_warning_is_marked():
    calm, distracted = plot(Head(), AHEAD, AHEAD), plot(Head(), AWAY, AHEAD, AWAY, AWAY)
    assert "yaw, to the left" in calm and "pitch, down" in calm
    for colour in SHADES[Attention.AWAY], WARNING:
        assert distracted.count(f"fill: {colour}") - calm.count(f"fill: {colour}") == 2


def test_there_is_no_plot_without_an_orientation():
    assert plot(None, None) == plot(Head(), Head()) == ""
