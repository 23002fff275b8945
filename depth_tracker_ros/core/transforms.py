"""A transform tree like tf2's, for the node and for bags alike: where was the camera at a stamp?"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .edges import MAX_GAP, Edge, NoSample, Transform

__all__ = ["Placement", "Transform", "TransformTree"]

MAX_FRAMES = 500

VEHICLE_FRAME = re.compile(r"base_(link|footprint)$")  # level, by REP 105 and REP 120
FIXED_FRAME = re.compile(r"(^|[/_])(odom|map|world)(_|$)")
CAMERA_FRAME = re.compile(r"camera|optical|^ref_\d+$")  # the last is the RealSense recorder's


@dataclass(frozen=True, eq=False)
class Placement:
    """What TF says of one image. `pose` and `up` are those of `DepthFrame`."""

    pose: np.ndarray | None = None
    up: np.ndarray | None = None
    fault: str = ""  # what is wrong with TF, and the remedy
    is_joined: bool = False  # there is a path to the world frame, usable or not
    may_come: bool = False  # the pose lacks only samples that are not overdue
    latest: Transform | None = None  # for a stamp of zero, the sample whose time was taken


class TransformTree:
    def __init__(self) -> None:
        self._edges: dict[str, Edge] = {}  # by child, the most recently updated last
        self._used: set[str] = set()  # frames that were looked up, and their ancestors
        self._now = 0  # the stamp of the last moving transform
        self._missed_until = -np.inf  # stamp up to which a frame that was dropped may be needed

    def add(self, transform: Transform) -> None:
        parent, child = transform.parent.lstrip("/"), transform.child.lstrip("/")
        if not parent or not child or parent == child:
            return
        if (parent, child) != transform[:2]:
            transform = transform._replace(parent=parent, child=child)
        edge = self._edges.pop(child) if child in self._edges else Edge()
        self._edges[child] = edge
        edge.add(transform)
        if not transform.is_static:
            self._now = transform.stamp
        if len(self._edges) > MAX_FRAMES:
            self._drop_a_frame()

    def place(self, frame: str, stamp: int, world: str) -> Placement:
        """The pose of the optical `frame` in `world`, or failing that, which way is up.

        As in tf2, a stamp of zero means the latest time that all edges on the way have reached.
        """
        frame, world = frame.lstrip("/"), world.lstrip("/")
        if not (frame and world) or frame == world:  # an optical frame does not have z up
            return Placement()
        try:
            placement = self._place(frame, stamp, world)
        except NoSample as lack:
            return Placement(fault=lack.fault)
        if (stamp or self._now) > self._missed_until or (placement.is_joined and placement.fault):
            return placement
        fault = (
            f"TF has more frames than the limit of {MAX_FRAMES}, so some are dropped; "
            "remap the tracker's /tf and /tf_static to topics with fewer"
        )
        return replace(placement, fault=fault)

    def _place(self, frame: str, stamp: int, world: str) -> Placement:
        now = stamp or self._now
        rising, falling = self._ancestry(frame, now), self._ancestry(world, now)
        if len(self._used) > MAX_FRAMES // 2:
            self._used.clear()
        self._used.update(rising, falling)
        fork = next((name for name in rising if name in falling), None)
        way_up = rising[: rising.index(fork) if fork else -1]
        way_down = falling[: falling.index(fork)] if fork else []
        edges = [self._edges[name] for name in way_up + way_down]

        latest = None
        if not stamp:
            newest = (sample for edge in edges for sample in edge.samples_at(now)[-1:])
            latest = min(
                (s for s in newest if not s.is_static), key=lambda s: s.stamp, default=None
            )
            stamp = latest.stamp if latest else now
        rivalry = _first(edge.rivalry(stamp) for edge in edges)
        if rivalry or not fork:
            fault = rivalry or self._remedy(rising, world, now)
            return Placement(None, self._up(rising, stamp), fault, is_joined=bool(fork))

        invalidity = _first(edge.invalidity(stamp) for edge in edges)
        try:
            pose = self._compose(way_up, stamp)
            if way_down:
                pose = np.linalg.inv(self._compose(way_down, stamp)) @ pose
        except NoSample as lack:
            up = self._up(way_up, stamp)
            return Placement(None, up, invalidity or lack.fault, True, lack.may_come)
        return Placement(pose, pose[2, :3], invalidity, is_joined=True, latest=latest)

    def _remedy(self, ancestry: list[str], world: str, stamp: int) -> str:
        """For a camera that is not joined to `world`, if TF has any fixed frame."""
        camera, vehicle = ancestry[0], next(filter(VEHICLE_FRAME.search, ancestry[::-1]), None)
        above = ancestry[ancestry.index(vehicle) + 1 :] if vehicle else []
        if fixed := next(filter(FIXED_FRAME.search, ancestry[1:]), None) or _first(above[-1:]):
            return f"TF joins {camera} to {fixed}, and not to {world}; set world_frame to {fixed}"
        parents = {edge.parent_at(stamp) for edge in self._edges.values()}
        others = sorted(filter(FIXED_FRAME.search, parents), key=lambda name: "odom" not in name)
        if not (fixed := world if world in parents else _first(others)):
            return ""
        also = "" if fixed == world else f", and set world_frame to {fixed}"
        return (
            f"TF has {fixed}, and does not join {camera} to it; "
            f"publish the camera's mounting pose{also}"
        )

    def _drop_a_frame(self) -> None:
        """The least needed. A static one is sent only once, so it goes after any that moves."""
        spare = ""
        for name, edge in self._edges.items():
            if not (name in self._used or VEHICLE_FRAME.search(name) or CAMERA_FRAME.search(name)):
                spare = name if edge.moving else spare or name
                if edge.moving:
                    break
        dropped = self._edges.pop(spare or next(iter(self._edges)))
        until = dropped.moving[-1].stamp + MAX_GAP if dropped.moving else np.inf
        self._missed_until = max(self._missed_until, until)

    def _ancestry(self, frame: str, stamp: int) -> list[str]:
        """`frame`, its parent, and so on to the root. A stale edge closes no loop."""
        names = [frame]
        while edge := self._edges.get(names[-1]):
            parent = edge.parent_at(stamp)
            if parent in names:
                loop = names[names.index(parent) :]
                if stale := [name for name in loop if self._edges[name].is_stale(stamp)]:
                    del self._edges[min(stale, key=lambda n: self._edges[n].moving[-1].stamp)]
                    return self._ancestry(frame, stamp)
                raise NoSample(f"TF has a loop through {parent}; give each frame one parent")
            names.append(parent)
        return names

    def _compose(self, children: list[str], stamp: int) -> np.ndarray:
        """The pose of the first frame in the parent of the last."""
        pose = np.eye(4)
        for child in children:
            pose = self._edges[child].at(stamp) @ pose
        return pose

    def _up(self, ancestry: list[str], stamp: int) -> np.ndarray | None:
        """The z axis of the vehicle, or else of the last frame, as the first frame sees it."""
        level = next(filter(VEHICLE_FRAME.search, reversed(ancestry)), None)
        if not ancestry or (not level and _is_part_of_camera(ancestry[-1], ancestry[0])):
            return None
        try:
            return self._compose(ancestry[: ancestry.index(level or ancestry[-1])], stamp)[2, :3]
        except NoSample:
            return None


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _is_part_of_camera(frame: str, optical: str) -> bool:
    """A driver's own root, such as `kinect2_link`, says nothing of how the camera is mounted."""
    own, other = (re.split(r"[_-]", name.rpartition("/")[2])[0] for name in (frame, optical))
    return own == other or bool(CAMERA_FRAME.search(frame))
