"""A lifecycle node that outlives bad requests and says why a transition failed."""

from __future__ import annotations

import gc
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import rclpy
from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.publisher import PublisherEventCallbacks

from ..core.errors import DepthTrackerError
from .log import QuietLog
from .signals import ignore_stops, init_noting_stops

SUCCESS, FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE
WAKE_PERIOD = 1.0  # s; Python notices a signal only when the executor's wait returns


class SturdyLifecycleNode(LifecycleNode):
    """Subclasses write the two upward steps, and note on `undo` how each is taken back."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._configured = ExitStack()
        self._activated = ExitStack()
        # rclpy lets a request for an impossible transition raise out of the executor.
        self._change_state = self._service_change_state.callback
        self._service_change_state.callback = self._on_change_state

    def configure(self, undo: ExitStack) -> None:
        raise NotImplementedError

    def activate(self, undo: ExitStack) -> None:
        raise NotImplementedError

    def create_lifecycle_publisher(self, *arguments: Any) -> Any:
        """With no QoS events, each of which the executor would wait on anew for every frame."""
        no_events = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_lifecycle_publisher(*arguments, event_callbacks=no_events)

    def start(self) -> None:
        if self.trigger_configure() == SUCCESS:
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.configure, self._configured)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        outcome = self._attempt(self.activate, self._activated)
        return super().on_activate(state) if outcome == SUCCESS else outcome

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._activated.close()
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._activated.close()
        self._configured.close()
        gc.collect()  # a subscription and its owner form a cycle, which may hold whole frames
        return SUCCESS

    on_shutdown = on_error = on_cleanup

    def _attempt(
        self, step: Callable[[ExitStack], None], undo: ExitStack
    ) -> TransitionCallbackReturn:
        try:
            step(undo)
        except Exception as error:  # rclpy would swallow it without a word
            reason = error if isinstance(error, DepthTrackerError) else traceback.format_exc()
            self.get_logger().error(f"Cannot {step.__name__}: {reason}")
            undo.close()
            return FAILURE
        return SUCCESS

    def _on_change_state(
        self, request: ChangeState.Request, response: ChangeState.Response
    ) -> ChangeState.Response:
        transition, machine = request.transition, self._state_machine
        possible = {label: number for number, label, *_ in machine.available_transitions}
        if transition.label in possible or (
            not transition.label and transition.id in possible.values()
        ):
            return self._change_state(request, response)
        self.get_logger().warning(
            f"Refused the transition {transition.label or transition.id}: the node is "
            f"{machine.current_state[1]}, and can {' or '.join(possible) or 'do nothing more'}"
        )
        return response


def run(create_node: Callable[[], SturdyLifecycleNode]) -> None:
    """Spin until Ctrl-C or SIGTERM."""
    stops = init_noting_stops()
    node, executor = create_node(), SingleThreadedExecutor()
    node.create_timer(WAKE_PERIOD, lambda: None, clock=Clock(clock_type=ClockType.STEADY_TIME))
    executor.add_node(node)
    log = QuietLog(node)
    while not stops:
        try:
            executor.spin_once()
        except Exception:  # one message that nobody foresaw must not blind a vehicle
            log.warning(f"Went on after an internal error:\n{traceback.format_exc()}")
    ignore_stops()
    executor.shutdown()
    node.destroy_node()
    rclpy.shutdown()
