"""What people are told: `/diagnostics`, and the log."""

from __future__ import annotations

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.lifecycle import LifecycleNode

from ..core.head import Head
from ..core.result import Result, State
from ..driver.attention import WORDS
from ..pipeline.session import PENDING, Session
from .input import DepthInput
from .log import QuietLog
from .targets import set_target_command

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
MAX_DROPPED_SHARE = 0.1
MAX_BACKLOG = 30  # images
BUSY = 0.7  # share of the time spent on frames, above which the node itself is the bottleneck
SLOW = "the node is slower than the camera; lower the camera's rate, or use a faster method"


class Health:
    def __init__(self, node: LifecycleNode, session: Session) -> None:
        self._node = node
        self._session = session
        self._log = QuietLog(node)
        self._name = node.get_fully_qualified_name().lstrip("/")
        self._publisher = node.create_lifecycle_publisher(DiagnosticArray, "/diagnostics", 10)
        self._reported: Result | None = None
        self._search = ""  # as last logged
        self._unusable = self._overflow = 0  # at the last report
        self._tf_fault = ""  # the newest since then

    def note(self, result: Result, source: DepthInput) -> None:
        """Report a change of state, of target or of a driver's warnings at once."""
        last, self._tf_fault = self._reported, self._session.tf_fault or self._tf_fault
        if not last or _news(last) != _news(result):
            self.report(result, source)

    def report(self, result: Result, source: DepthInput, silence: str = "") -> None:
        """`silence` is the reason why no frames come, if none do."""
        self._log_change(result)
        self._reported = result
        array = DiagnosticArray(
            status=[self._tracking(result, source), self._input(source, silence), self._tf(source)]
        )
        if result.head:
            array.status.append(self._driver(result.head, source))
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)

    def close(self) -> None:
        self._node.destroy_lifecycle_publisher(self._publisher)

    def _log_change(self, result: Result) -> None:
        last, logger = self._reported, self._node.get_logger()
        search = self._session.settings.automatic.search
        if search and search != self._search:
            logger.info(f"Looking for {search}")
        self._search = search
        if not last or last.track_id != result.track_id:
            if result.reason == PENDING:
                logger.info(f"Idle: {PENDING}")
            elif result.state is State.IDLE:
                logger.info(
                    f"Idle: {result.reason}. To set a target: {set_target_command(self._node)}"
                )
            else:
                where = result.box.rounded() if result.box else result.reason
                logger.info(f"Following target {result.track_id}: {where}")

    def _tracking(self, result: Result, source: DepthInput) -> DiagnosticStatus:
        return self._status(
            "tracking",
            WARN if result.state is State.LOST else OK,
            f"{result.state}: {result.reason}" if result.reason else str(result.state),
            source,
            state=result.state,
            eta="nan" if result.eta is None else f"{result.eta:.3f}",
            confidence=f"{result.confidence:.3f}",
            track_id=result.track_id,
            time_per_frame_ms=f"{source.flow.cost * 1000:.2f}",
        )

    def _input(self, source: DepthInput, silence: str) -> DiagnosticStatus:
        flow, backlog = source.flow, source.backlog
        level, message = OK, "images arrive" if flow.received else "waiting for the first image"
        if silence:
            level, message = ERROR, silence
            self._log.warning(silence)
        elif self._session.unit_fault:
            level, message = ERROR, self._session.unit_fault
            self._log.warning(message)
        elif backlog.overflow > self._overflow:
            level, message = ERROR, f"the backlog is full, and drops its oldest images: {SLOW}"
            self._log.warning(message)
        elif len(backlog) > MAX_BACKLOG:
            level, message = WARN, f"a backlog of {len(backlog)} images waits: {SLOW}"
        elif flow.unusable > self._unusable:
            level, message = WARN, f"skipped an image: {source.fault}"
        elif flow.dropped_share > MAX_DROPPED_SHARE and not source.is_lossless:
            level, message = WARN, f"{flow.dropped_share:.0%} of frames dropped: {_remedy(source)}"
        self._unusable, self._overflow = flow.unusable, backlog.overflow
        return self._status(
            "input",
            level,
            message,
            source,
            topic=source.topic,
            middleware=source.middleware,
            qos=source.images.reliability,
            rate_hz=f"{0 if silence else flow.rate:.1f}",
            frames_received=flow.received,
            frames_dropped=flow.dropped,
            frames_skipped=flow.unusable,
            last_skip_reason=source.fault,
            backlog=len(backlog),
        )

    def _tf(self, source: DepthInput) -> DiagnosticStatus:
        session, world = self._session, self._session.settings.world_frame
        fault, self._tf_fault = self._tf_fault or session.tf_fault, ""
        camera = source.header.frame_id if source.header else "the camera"
        level, message = OK, f"estimates are in {world}"
        if fault:
            level, message = WARN, fault
            self._log.warning(message)
        elif not source.flow.received:
            message = "waiting for the first image"
        elif session.camera_pose is None:
            cause = f"TF does not join {camera} to {world}" if world else "world_frame is empty"
            message = f"estimates are relative to the camera: {cause}"
        return self._status(
            "tf",
            level,
            message,
            source,
            estimate_frame=camera if session.camera_pose is None else world,
            knows_up=session.knows_up,
            pose_jumps=session.pose_jumps,
        )

    def _driver(self, head: Head, source: DepthInput) -> DiagnosticStatus:
        return self._status(
            "driver",
            WARN if head.warnings else OK,
            "; ".join(WORDS[alert] for alert in head.warnings) or str(head.attention),
            source,
            attention=head.attention,
            away_for=f"{head.away_for:.1f}",
            away_in_30s=f"{head.away_in_30s:.1f}",
            nods_in_60s=head.nods_in_60s,
            warnings=" ".join(head.warnings),
        )

    def _status(
        self, part: str, level: bytes, message: str, source: DepthInput, **values: object
    ) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=level,
            name=f"{self._name}: {part}",
            message=message,
            hardware_id=source.topic,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )


def _news(result: Result) -> tuple[object, ...]:
    return result.state, result.track_id, result.head and result.head.warnings


def _remedy(source: DepthInput) -> str:
    return SLOW if source.flow.cost * source.flow.rate > BUSY else source.loss_remedy
