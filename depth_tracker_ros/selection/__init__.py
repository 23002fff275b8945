"""A target's box without typing pixels: the object under a point, or the nearest of a kind."""

from .finder import Finder
from .objects import object_at

__all__ = ["Finder", "object_at"]
