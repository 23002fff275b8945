"""Images in, each with its pose, in the order and number that the tracker is to get them."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from ..core.pairing import Pairing
from ..core.settings import Settings
from ..core.units import SECOND
from ..messages.header import nanoseconds
from .backlog import Arrival, Backlog
from .subscription import MatchedSubscription
from .tf import TfInput

QUEUES = {"latest": 10, "all": 200}  # images that DDS holds while a frame is being tracked
# Frames come in bursts after a resend, a stall or a slow pose. Of those that wait, `latest` tracks
# as many of the newest as fit the budget.
MIN_BURST = 2
BURST_BUDGET = 0.1  # s
AT_ONCE = 1000  # ns


class Inbox:
    def __init__(
        self,
        node: Node,
        settings: Settings,
        message_type: type,
        on_arrival: Callable[[Arrival], None],
        cost: Callable[[], float],
    ) -> None:
        """`cost` gives the seconds that `on_arrival` usually takes, or 0 if that is not known."""
        self.backlog = Backlog()
        self._node = node
        self._on_arrival = on_arrival
        self._cost = cost
        self._keeps_all = settings.input.queue == "all"
        self._pace = min(settings.input.replay_rate or 1, 1)  # a slow replay's poses are as slow
        self._pairing: Pairing[tuple[Any, float]] = Pairing(settings.world_frame)
        self.tf_tree = self._pairing.tree
        needs_tf = settings.world_frame or settings.detector.camera_info_topic
        self._tf = TfInput(node, self._pairing, self._work) if needs_tf else None
        self._alarm = node.create_timer(
            1, self._work, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._alarm.cancel()
        self.images = MatchedSubscription(
            node,
            message_type,
            settings.depth_topic,
            self._work,
            depth=QUEUES[settings.input.queue],
            reliability=settings.input.reliability,
        )

    def tick(self) -> None:
        self.images.match()
        if self._tf:
            self._tf.tick()

    def close(self) -> None:
        self.images.close()
        self._node.destroy_timer(self._alarm)
        if self._tf:
            self._tf.close()

    def _work(self, *taken: Any) -> None:
        """Called with a new image, or with none when a pose or the alarm has come."""
        self._collect(*taken)
        try:
            if not self._keeps_all:
                self._skip_what_is_unaffordable()
            # A long backlog is worked off a frame at a time, so that services are still answered.
            for _ in range(min(len(self.backlog), 1) if self._keeps_all else len(self.backlog)):
                self._on_arrival(self.backlog.pop())
        finally:
            self._set_alarm()

    def _collect(self, *taken: Any) -> None:
        images, now = [*taken, *self.images.take_waiting()], time.monotonic_ns()
        paced = round(now * self._pace)
        if self._tf:
            self._tf.read()
        for image in images:
            frame_id, stamp = image.header.frame_id, nanoseconds(image.header.stamp)
            self._pairing.add_image((image, now / SECOND), frame_id, stamp, paced)
        # Behind a backlog, an image loses nothing by waiting on.
        for (image, arrived), placement in self._pairing.ready(0 if self.backlog else paced):
            self.backlog.add(Arrival(image, arrived, placement))

    def _skip_what_is_unaffordable(self) -> None:
        if len(self.backlog) > MIN_BURST and (cost := self._cost()):
            while len(self.backlog) > max(BURST_BUDGET / cost, MIN_BURST):
                self.backlog.pop()

    def _set_alarm(self) -> None:
        due, now = 0 if self.backlog else self._pairing.deadline, time.monotonic_ns()
        if due is None:
            self._alarm.cancel()
        else:
            self._alarm.timer_period_ns = max(round(due / self._pace) - now, 0) + AT_ONCE
            self._alarm.reset()
