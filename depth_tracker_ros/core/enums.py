"""`enum.StrEnum`, which Humble's Python 3.10 lacks."""

from enum import Enum


class StrEnum(str, Enum):
    def __str__(self) -> str:
        return self.value
