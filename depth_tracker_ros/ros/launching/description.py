"""A plan as a `launch` description."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from ...core.settings.schema import Declaration
from .plan import PACKAGE, Arguments, Host, LaunchError, OnExit, Process, parse

RESTART_DELAY = 2.0  # s
# SIGTERM ends `ros2 launch` without a word to its children, so the kernel is asked to tell them.
STOP_WITH_PARENT = "setpriv --pdeathsig INT " if shutil.which("setpriv") else ""


def describe(
    declarations: Mapping[str, Declaration], plan: Callable[[Arguments, Host], list[Process]]
) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Action]:
        scratch = tempfile.mkdtemp(prefix=f"{PACKAGE}_")  # may come to hold a whole unpacked bag
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        host = Host(
            get_package_share_path(PACKAGE),
            Path(scratch),
            os.environ,
            get_packages_with_prefixes().__contains__,
        )
        arguments = parse(declarations, context.launch_configurations)
        return [_action(process) for process in plan(arguments, host)]

    declared = [_argument(name, declaration) for name, declaration in declarations.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _argument(name: str, declaration: Declaration) -> DeclareLaunchArgument:
    default = "" if declaration.default == () else str(declaration.default).lower()
    choices = f" Give {declaration.allowed}." if declaration.choices else ""
    return DeclareLaunchArgument(
        name, default_value=default, description=declaration.help + choices
    )


def _action(process: Process) -> Action:
    shared = {
        "output": "screen",
        "prefix": [STOP_WITH_PARENT, LaunchConfiguration("launch-prefix", default="")],
        "additional_env": process.environment,
        "respawn": process.on_exit is OnExit.RESTART,
        "respawn_delay": RESTART_DELAY,
        "on_exit": partial(_after_exit, process),
    }
    if process.package is None:
        command = [process.executable, *process.arguments]
        return ExecuteProcess(cmd=command, name=process.executable, **shared)
    return Node(
        package=process.package,
        executable=process.executable,
        exec_name=process.executable,  # or its lines would be named after the prefix
        arguments=process.arguments,
        namespace=process.namespace or None,
        parameters=[process.parameters, *process.parameter_files] if process.parameters else None,
        remappings=list(process.remappings.items()),
        **shared,
    )


def _after_exit(process: Process, event: ProcessExited, context: LaunchContext) -> list[Action]:
    if context.is_shutdown or process.on_exit in (OnExit.CARRY_ON, OnExit.RESTART):
        return []
    if process.on_exit is not OnExit.FAIL and not event.returncode:
        return [Shutdown(reason="the replay has ended")] if process.on_exit is OnExit.END else []

    def fail(_: LaunchContext) -> None:
        """Only an exception makes `ros2 launch` exit with a failure."""
        how = "failed; its reason is above" if event.returncode > 0 else "was stopped or killed"
        raise LaunchError(f"{process.executable} {how}")

    failure = OpaqueFunction(function=fail)
    return [TimerAction(period=process.grace, actions=[failure]) if process.grace else failure]
