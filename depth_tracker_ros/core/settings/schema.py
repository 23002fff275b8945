"""How a setting is declared, and how a user's value is checked against that declaration."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from ..errors import SettingError


@dataclass(frozen=True)
class Declaration:
    """One setting. Its type is its default's: bool, int, float, str or a tuple."""

    default: Any
    help: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    length: int = 0  # of a tuple of floats, which may be empty if its default is; 0 for names
    live: bool = False  # may change while a track runs

    @property
    def allowed(self) -> str:
        """The accepted values, in words."""
        span = f" from {self.low:.10g} to {self.high:.10g}" if math.isfinite(self.low) else ""
        return {
            bool: "true or false",
            int: f"a whole number{span}",
            float: f"a number{span}",
            str: f"one of {', '.join(self.choices)}" if self.choices else "text",
            tuple: f"{self.length} numbers{span}" if self.length else "a list of names",
        }[type(self.default)]

    def checked(self, name: str, value: Any) -> Any:
        """`value` in this setting's type. Text is accepted as typed on a command line."""
        try:
            return self._convert(value)
        except (ValueError, TypeError, KeyError, OverflowError):
            unit = f" ({self.unit})" if self.unit else ""
            raise SettingError(f"{name} cannot be {value!r}; give {self.allowed}{unit}") from None

    def _convert(self, value: Any) -> Any:
        if isinstance(self.default, bool):
            return {"true": True, "false": False}[str(value).strip().lower()]
        if isinstance(self.default, tuple) and not self.length:
            return _names(value)
        if isinstance(self.default, tuple):
            items = re.findall(r"[^\s,;()\[\]]+", value) if isinstance(value, str) else list(value)
            if len(items) != self.length and (items or self.default):
                raise ValueError
            return tuple(map(self._number, items))
        if isinstance(self.default, str):
            if not isinstance(value, (str, Real)):
                raise TypeError
            text = str(value)
            return self.choices[self.choices.index(text.strip().lower())] if self.choices else text
        number = self._number(value)
        if isinstance(self.default, int) and not number.is_integer():
            raise ValueError
        return type(self.default)(number)

    def _number(self, value: Any) -> float:
        number = float(value)
        if isinstance(value, bool) or not (
            math.isfinite(number) and self.low <= number <= self.high
        ):
            raise ValueError
        return number


def _names(value: Any) -> tuple[str, ...]:
    """A name may have spaces, as `cell phone`, or be a number, as many detectors' classes are."""
    items = re.split(r"[,;()\[\]]", str(value)) if isinstance(value, (str, int)) else list(value)
    if any(isinstance(item, bool) or not isinstance(item, (str, int)) for item in items):
        raise TypeError
    return tuple(filter(None, (str(item).strip(" \t'\"") for item in items)))


def setting(default: Any, help: str, **details: Any) -> Any:
    """A dataclass field that carries its declaration."""
    return field(default=default, metadata={"declaration": Declaration(default, help, **details)})


class Group:
    """Base of the settings dataclasses, which check their values when they are built."""

    prefix = ""

    def __post_init__(self) -> None:
        for member in fields(self):  # type: ignore[arg-type]
            if declaration := member.metadata.get("declaration"):
                value = declaration.checked(self.prefix + member.name, getattr(self, member.name))
                object.__setattr__(self, member.name, value)
