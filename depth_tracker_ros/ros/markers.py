"""Results for RViz, which cannot show detections by itself.

What was measured is solid and in colour. What is only believed is a grey, dashed outline.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..core.result import Estimate, Result, State, Vector
from ..messages.estimates import estimate_header, estimate_in, measured_estimate, point
from .interfaces import new_message

COLOURS = {State.TRACKING: (0.2, 0.85, 0.3), State.PARTLY_OCCLUDED: (1.0, 0.7, 0.1)}
GREY = (0.7, 0.7, 0.7)
LIFETIME = Duration(sec=1)  # in case the node stops
MIN_SIDE = 0.01  # m; RViz warns about a scale of zero
TEXT_HEIGHT = 0.08  # m
LINE_WIDTH = 0.02  # m
ARROW_TIME = 1.0  # s; the arrow ends where the target will be by then
MIN_SPEED = 0.1  # m/s; a slower arrow would only show noise
DASHES = 16
RADIUS_95 = math.sqrt(-2 * math.log(0.05))  # standard deviations, in two dimensions


def marker_array(
    header: Header, results: Sequence[Result], class_id: str, world_frame: str
) -> MarkerArray:
    """Five markers for each result. Those that have nothing to show are removed."""
    framed, markers = estimate_header(new_message, header, world_frame), []
    for index, result in enumerate(results):
        box, label = (_removal(header, "target", 2 * index + part) for part in range(2))
        arrow = _removal(framed, "velocity", index)
        ring, caption = (_removal(framed, "unseen", 2 * index + part) for part in range(2))
        name = f"{result.class_id or class_id} {result.track_id}"
        if result.position and result.size:
            _show_measurement(box, label, result.position, result.size, result.state, name)
        if estimate := measured_estimate(result, world_frame):
            _show_velocity(arrow, estimate, result.state)
        elif result.state is State.LOST and (estimate := estimate_in(result, world_frame)):
            _show_belief(ring, caption, estimate, name)
        markers += [box, label, arrow, ring, caption]
    return MarkerArray(markers=markers)


def _show_measurement(
    box: Marker, label: Marker, position: Vector, size: Vector, state: State, name: str
) -> None:
    x, y, z = position
    width, height, length = (max(float(side), MIN_SIDE) for side in size)
    _show(box, Marker.CUBE, Vector3(x=width, y=height, z=length), COLOURS[state], opacity=0.4)
    box.pose = Pose(position=_point(position))
    _show_text(label, name, (x, y - height / 2 - TEXT_HEIGHT, z), COLOURS[state])


def _show_velocity(arrow: Marker, estimate: Estimate, state: State) -> None:
    if math.hypot(*estimate.velocity) >= MIN_SPEED:
        _show(arrow, Marker.ARROW, Vector3(x=LINE_WIDTH, y=3 * LINE_WIDTH), COLOURS[state])
        tip = np.add(estimate.position, np.multiply(estimate.velocity, ARROW_TIME))
        arrow.points = [_point(estimate.position), _point(tip)]


def _show_belief(ring: Marker, caption: Marker, estimate: Estimate, name: str) -> None:
    """The level ellipse that holds the target with a probability of 95%."""
    level = [0, 1] if estimate.in_world else [0, 2]
    variances, axes = np.linalg.eigh(estimate.covariance[np.ix_(level, level)])
    angles = np.linspace(0, 2 * math.pi, 2 * DASHES, endpoint=False)
    circle = RADIUS_95 * np.column_stack([np.cos(angles), np.sin(angles)])
    ends = np.tile(np.array(estimate.position, float), (len(angles), 1))
    ends[:, level] += circle * np.sqrt(np.abs(variances)) @ axes.T
    _show(ring, Marker.LINE_LIST, Vector3(x=LINE_WIDTH), GREY)
    ring.points = list(map(_point, ends))
    _show_text(caption, f"{name}?\nunseen {estimate.unseen:.1f} s", estimate.position, GREY)


def _show_text(marker: Marker, text: str, position: Vector, colour: Vector) -> None:
    _show(marker, Marker.TEXT_VIEW_FACING, Vector3(z=TEXT_HEIGHT), colour)
    marker.text, marker.pose = text, Pose(position=_point(position))


def _show(marker: Marker, shape: int, scale: Vector3, colour: Vector, opacity: float = 1.0) -> None:
    red, green, blue = colour
    marker.action, marker.type, marker.scale, marker.lifetime = Marker.ADD, shape, scale, LIFETIME
    marker.color = ColorRGBA(r=red, g=green, b=blue, a=opacity)


def _removal(header: Header, namespace: str, number: int) -> Marker:
    return Marker(header=header, ns=namespace, id=number, action=Marker.DELETE)


def _point(xyz: Vector | np.ndarray) -> Point:
    return point(new_message, (xyz[0], xyz[1], xyz[2]))
