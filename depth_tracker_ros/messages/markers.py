"""Results for RViz and Foxglove, which cannot show detections by themselves.

What was measured is solid and in colour. What is only believed is a grey, dashed outline.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.ellipse import ellipse
from ..core.head import Head
from ..core.result import Estimate, Result, State, Vector
from .depth import COMPRESSED_IMAGE
from .estimates import estimate_header, estimate_in, measured_estimate
from .geometry import point, pose, vector
from .header import Builder, header_message

MARKER_ARRAY = "visualization_msgs/msg/MarkerArray"
ARROW, CUBE, LINE_LIST, TEXT_VIEW_FACING = 0, 1, 5, 9  # a Marker's types
ADD, DELETE = 0, 2  # and its actions

COLOURS = {State.TRACKING: (0.2, 0.85, 0.3), State.PARTLY_OCCLUDED: (1.0, 0.7, 0.1)}
GREY = (0.7, 0.7, 0.7)
LIFETIME = 1  # s, in case the node stops
MIN_SIDE = 0.01  # m; RViz warns about a scale of zero
TEXT_HEIGHT = 0.08  # m
LINE_WIDTH = 0.02  # m
ARROW_TIME = 1.0  # s; the arrow ends where the target will be by then
MIN_SPEED = 0.1  # m/s; a slower arrow would only show noise
GAZE_LENGTH, RED = 0.3, (1.0, 0.2, 0.2)  # m; the colour of an x axis
DASHES = 16


class _Shape(NamedTuple):
    type: int
    scale: Vector
    colour: Vector
    opacity: float = 1.0
    position: Vector = (0.0, 0.0, 0.0)
    points: Iterable[Any] = ()
    text: str = ""


NOTHING = _Shape(ARROW, (0.0, 0.0, 0.0), GREY)


class Markers:
    """Five markers for each result, and one more for a head. What has nothing to show goes."""

    def __init__(self, new: Builder) -> None:
        self._new = new
        self._marked = 0  # results in the last array
        self._heads: set[int] = set()  # which of them were heads

    def array(self, header: Any, results: Sequence[Result], class_id: str, world_frame: str) -> Any:
        ended = [Result(State.IDLE)] * (self._marked - len(results))
        self._marked = len(results)
        framed, markers = estimate_header(self._new, header, world_frame), []
        for index, result in enumerate([*results, *ended]):
            box = label = arrow = ring = caption = NOTHING
            name = f"{result.class_id or class_id} {result.track_id}"
            if result.position and result.size:
                box, label = _measurement(result, result.position, result.size, name)
            if estimate := measured_estimate(result, world_frame):
                arrow = _velocity(estimate, result.state)
            elif result.state is State.LOST and (estimate := estimate_in(result, world_frame)):
                ring, caption = _belief(result, estimate, name)
            markers += [
                self._marker(header, "target", 2 * index, box),
                self._marker(header, "target", 2 * index + 1, label),
                self._marker(framed, "velocity", index, arrow),
                self._marker(framed, "unseen", 2 * index, ring),
                self._marker(framed, "unseen", 2 * index + 1, caption),
            ]
            if result.head or index in self._heads:
                markers.append(self._marker(header, "head", index, _facing(result.head)))
        self._heads = {index for index, result in enumerate(results) if result.head}
        return self._new(MARKER_ARRAY, markers=markers)

    def _marker(self, header: Any, namespace: str, number: int, shape: _Shape) -> Any:
        new, (red, green, blue) = self._new, shape.colour
        return new(
            "visualization_msgs/msg/Marker",
            header=header,
            ns=namespace,
            id=number,
            type=shape.type,
            action=DELETE if shape is NOTHING else ADD,
            pose=pose(new, shape.position),
            scale=vector(new, shape.scale),
            color=new("std_msgs/msg/ColorRGBA", r=red, g=green, b=blue, a=shape.opacity),
            lifetime=new("builtin_interfaces/msg/Duration", sec=LIFETIME, nanosec=0),
            frame_locked=False,
            points=[point(new, xyz) for xyz in shape.points],
            colors=[],
            texture_resource="",
            texture=new(
                COMPRESSED_IMAGE, header=header_message(new, 0, ""), format="", data=array("B")
            ),
            uv_coordinates=[],
            text=shape.text,
            mesh_resource="",
            mesh_file=new("visualization_msgs/msg/MeshFile", filename="", data=array("B")),
            mesh_use_embedded_materials=False,
        )


def _measurement(result: Result, position: Vector, size: Vector, name: str) -> list[_Shape]:
    x, y, z = position
    width, height, length = (max(float(side), MIN_SIDE) for side in size)
    colour, above = COLOURS[result.state], (x, y - height / 2 - TEXT_HEIGHT, z)
    return [
        _Shape(CUBE, (width, height, length), colour, opacity=0.4, position=position),
        _text(name, above, colour),
    ]


def _velocity(estimate: Estimate, state: State) -> _Shape:
    if math.hypot(*estimate.velocity) < MIN_SPEED:
        return NOTHING
    ends = estimate.position, np.add(estimate.position, np.multiply(estimate.velocity, ARROW_TIME))
    return _Shape(ARROW, (LINE_WIDTH, 3 * LINE_WIDTH, 0), COLOURS[state], points=ends)


def _facing(head: Head | None) -> _Shape:
    if not head or head.rotation is None:
        return NOTHING
    ends = head.position + np.outer((0, GAZE_LENGTH), head.rotation[:, 0])
    return _Shape(ARROW, (LINE_WIDTH / 2, 3 * LINE_WIDTH / 2, 0), RED, points=ends)


def _belief(result: Result, estimate: Estimate, name: str) -> list[_Shape]:
    """The level ellipse that holds the target with a probability of 95%."""
    level = np.eye(3)[[0, 1] if estimate.in_world else [0, 2]]
    ends = estimate.position + ellipse(estimate.covariance[:3, :3], level, 2 * DASHES)
    caption = f"{name}?\nunseen {estimate.unseen:.1f} s"
    caption += f"\nprobability {result.confidence:.2f}" * bool(result.confidence)
    caption += "\nwaits to be confirmed" * result.awaits_confirmation
    ring = _Shape(LINE_LIST, (LINE_WIDTH, 0, 0), GREY, points=ends)
    return [ring, _text(caption, estimate.position, GREY)]


def _text(text: str, position: Vector, colour: Vector) -> _Shape:
    return _Shape(TEXT_VIEW_FACING, (0, 0, TEXT_HEIGHT), colour, position=position, text=text)
