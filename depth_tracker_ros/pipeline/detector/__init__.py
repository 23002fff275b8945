"""A detector beside the tracker: its boxes are evidence, and never orders."""

from .detector import Detector

__all__ = ["Detector"]
