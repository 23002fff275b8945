"""The scenarios that `support.aisle` runs. Importing a module registers those in it."""

from . import absences, poses, shapes, surroundings  # noqa: F401
from .scenario import SCENARIOS, Scenario
from .setup import HALL, PARKED, Setup

__all__ = ["HALL", "PARKED", "SCENARIOS", "Scenario", "Setup"]
