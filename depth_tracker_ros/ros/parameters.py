"""The settings as ROS parameters."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..core.errors import SettingError
from ..core.settings import DECLARATIONS, Settings
from ..core.settings.migrations import migrate
from ..core.settings.schema import Declaration


class Parameters:
    """Declares every setting, and checks each change.

    A bad value at start-up does not stop the process: `lock` fails until it has been corrected.
    """

    def __init__(self, node: Node, on_change: Callable[[Settings], None]) -> None:
        self._node = node
        self._on_change = on_change
        self._in_use: Settings | None = None
        self._refused: dict[str, SettingError] = {}

        given, notes = migrate({name: p.value for name, p in node._parameter_overrides.items()})
        for note in notes:
            node.get_logger().warning(f"Parameters of an earlier release: {note}")
        for name, declaration in DECLARATIONS.items():
            self._declare(name, declaration, given.get(name))
        for name in given:
            if not node.has_parameter(name) and not name.startswith("qos_overrides."):
                self._report_unknown(name)
        node.add_on_set_parameters_callback(self._on_set)

    @property
    def autostart(self) -> bool:
        return self._node.get_parameter("autostart").value

    def lock(self) -> Settings:
        """The current settings. Until `unlock`, only the live ones may change."""
        for error in self._refused.values():
            raise error
        values = {name: self._node.get_parameter(name).value for name in DECLARATIONS}
        self._in_use = Settings().with_values(values)
        return self._in_use

    def unlock(self) -> None:
        self._in_use = None

    def _declare(self, name: str, declaration: Declaration, given: Any) -> None:
        value = declaration.default
        try:
            value = value if given is None else declaration.checked(name, given)
        except SettingError as error:
            self._refused[name] = error
        value = list(value) if isinstance(value, tuple) else value
        self._node.declare_parameter(name, value, _descriptor(declaration), ignore_override=True)
        if value == []:  # rclpy takes an empty list for one of bytes
            kind = "DOUBLE_ARRAY" if declaration.length else "STRING_ARRAY"
            self._node.set_parameters([Parameter(name, Parameter.Type[kind], [])])

    def _report_unknown(self, name: str) -> None:
        """Only a warning: a parameter file for `/**` also holds other nodes' parameters."""
        try:
            Settings().with_values({name: None})
        except SettingError as error:
            self._node.get_logger().warning(f"Ignored a parameter: {error}")

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._change({p.name: p.value for p in parameters if p.name in DECLARATIONS})
        except SettingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _change(self, values: dict[str, Any]) -> None:
        values = {name: DECLARATIONS[name].checked(name, value) for name, value in values.items()}
        if self._in_use:
            current = self._in_use.values()
            for name, value in values.items():
                if value != current[name] and not DECLARATIONS[name].live:
                    raise SettingError(
                        f"{name} cannot change while the node is configured; "
                        "deactivate it and clean it up first"
                    )
            self._in_use = self._in_use.with_values(values)
            self._on_change(self._in_use)
        for name in values:
            self._refused.pop(name, None)


def _descriptor(declaration: Declaration) -> ParameterDescriptor:
    unit = f" Unit: {declaration.unit}." if declaration.unit else ""
    when = "" if declaration.live else "; read when the node is configured"
    descriptor = ParameterDescriptor(
        description=declaration.help + unit,
        additional_constraints=declaration.allowed + when,
        dynamic_typing=True,  # so that 2 will do for 2.0
    )
    low, high = declaration.low, declaration.high
    if math.isfinite(low) and math.isfinite(high):
        if type(declaration.default) is int:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        elif type(declaration.default) is float:
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
    return descriptor
