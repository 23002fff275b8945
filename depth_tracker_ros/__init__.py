"""Follow chosen objects through depth images."""

from pkgutil import extend_path

from .core.box import Box
from .core.camera import Camera
from .core.errors import DepthTrackerError
from .core.frame import DepthFrame
from .core.head import Alert, Attention, Head
from .core.result import Estimate, Result, State
from .core.settings import Settings
from .pipeline.tracker import MultiTracker, Tracker

# The generated `msg` and `srv` modules live in the install space, even when this is the checkout.
__path__ = extend_path(__path__, __name__)
__version__ = "0.3.0"
__all__ = [
    "Alert",
    "Attention",
    "Box",
    "Camera",
    "DepthFrame",
    "DepthTrackerError",
    "Estimate",
    "Head",
    "MultiTracker",
    "Result",
    "Settings",
    "State",
    "Tracker",
]
