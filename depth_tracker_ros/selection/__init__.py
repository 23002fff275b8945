"""A target's box without typing pixels: the object under a point, or the nearest of a kind."""

from .click import object_at
from .finder import Finder

__all__ = ["Finder", "object_at"]
