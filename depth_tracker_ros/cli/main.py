"""The entry point, which turns every fault in the user's input into one line."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence

from ..core.errors import GET_BAG_READERS, DepthTrackerError

REMEDIES = {  # for what a ROS install may lack
    **dict.fromkeys(("mcap", "rosbags"), GET_BAG_READERS),
    **{name: f"sudo apt install python3-{name}" for name in ("click", "matplotlib", "rich")},
}
INTERRUPTED = 128 + signal.SIGINT
STOP_SIGNALS = signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        return _run(arguments)
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in REMEDIES:
            raise
        return _fail(f"this command needs {package}; run: {REMEDIES[package]}")
    except DepthTrackerError as error:
        return _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(
            f"{place}{error.strerror or error}; check the path, permissions and free space"
        )
    except KeyboardInterrupt:
        return _fail("interrupted, so nothing was written; run it again to finish", INTERRUPTED)


def _run(arguments: Sequence[str] | None) -> int:
    import click
    import cv2

    from .commands import commands

    cv2.setNumThreads(1)  # the images are small, so more threads only spin
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, _unwind) for number in heeded}  # so nohup still works
    try:
        return commands.main(arguments, "depth-tracker", standalone_mode=False) or 0
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See {context.command_path} --help." if context else ""
        return _fail(error.format_message() + hint, error.exit_code)
    except click.Abort:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _unwind(*_: object) -> None:
    """As for Ctrl-C, which removes the unfinished outputs. A closing terminal signals twice."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _fail(message: str, status: int = 1) -> int:
    print("error:", " ".join(message.split()), file=sys.stderr)
    return status
