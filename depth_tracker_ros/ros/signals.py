"""Ctrl-C and SIGTERM. rclpy's own handlers would end the context in the middle of a callback."""

from __future__ import annotations

import signal

import rclpy
from rclpy.signals import SignalHandlerOptions

STOPS = (signal.SIGINT, signal.SIGTERM)


def init_noting_stops() -> list[int]:
    """Start rclpy. The list gains each signal that asks the process to stop."""
    stops: list[int] = []
    for number in STOPS:
        signal.signal(number, lambda received, _: stops.append(received))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    return stops


def ignore_stops() -> None:
    """While shutting down, since a launch sends its own signal after the terminal's."""
    for number in STOPS:
        signal.signal(number, signal.SIG_IGN)
