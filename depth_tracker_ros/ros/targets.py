"""The ways to choose a target over ROS: services, and a click."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_srvs.srv import Trigger

from depth_tracker_ros.srv import ChooseTrack, SetTarget

from ..core.box import Box
from ..core.errors import TargetError
from ..core.result import Result
from ..messages.header import seconds
from ..pipeline.session import PENDING, Session
from .log import QuietLog
from .subscription import MatchedSubscription


class TargetInput:
    def __init__(self, node: Node, session: Session) -> None:
        self._node = node
        self._session = session
        self._log = QuietLog(node)
        serve = node.create_service
        self._services = [
            serve(Trigger, "~/clear_target", self._on_clear_target),
            serve(SetTarget, "~/set_target", partial(self._on_box, session.set_target)),
            serve(SetTarget, "~/add_target", partial(self._on_box, session.add_target)),
            serve(ChooseTrack, "~/select_target", partial(self._on_track, session.select_target)),
            serve(ChooseTrack, "~/remove_target", partial(self._on_track, session.remove_target)),
        ]
        self._clicks: MatchedSubscription | None = None

    def listen(self) -> None:
        """Clicks are heard only while the node is active: one that waited would be stale."""
        topic = self._node.resolve_topic_name("~/debug_image") + "_mouse_left"  # rqt_image_view's
        self._clicks = MatchedSubscription(self._node, Point, topic, self._on_click, depth=1)

    def tick(self) -> None:
        if self._clicks:
            self._clicks.match()

    def stop_listening(self) -> None:
        if self._clicks:
            self._clicks.close()
        self._clicks = None

    def close(self) -> None:
        for service in self._services:
            self._node.destroy_service(service)

    def _on_box(
        self,
        order: Callable[[Box, float], Result | None],
        request: SetTarget.Request,
        response: SetTarget.Response,
    ) -> SetTarget.Response:
        box = Box(request.x, request.y, request.width, request.height)
        try:
            result = order(box, seconds(request.stamp))
        except TargetError as error:
            self._log.warning(f"Refused a target: {error}")
            response.message = str(error)
            return response
        response.success = True
        if result:
            response.message = f"{result.state} at {result.box}" if result.box else result.reason
            response.track_id = result.track_id
        else:
            response.message = PENDING
        return response

    def _on_track(
        self,
        order: Callable[[str], None],
        request: ChooseTrack.Request,
        response: ChooseTrack.Response,
    ) -> ChooseTrack.Response:
        try:
            order(request.track_id.strip())
        except TargetError as error:
            response.message = str(error)
            return response
        primary = self._session.result.track_id or "none"
        response.success, response.message = True, f"the primary target is now: {primary}"
        return response

    def _on_clear_target(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._session.clear_target()
        response.success, response.message = True, "there is no target now"
        return response

    def _on_click(self, point: Point) -> None:
        try:
            self._session.set_point(point.x, point.y)
        except TargetError as error:
            self._log.warning(f"Refused a target: {error}")


def set_target_command(node: Node) -> str:
    """What to type in a terminal."""
    return (
        f"ros2 service call {node.resolve_service_name('~/set_target')} "
        'depth_tracker_ros/srv/SetTarget "{x: 280, y: 180, width: 80, height: 120}"'
    )
