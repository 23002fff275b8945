"""Faults in what a user gave us. Each message is one line: the cause, then the remedy."""


class DepthTrackerError(Exception):
    """Base of every error that is shown to the user without a traceback."""


class SettingError(DepthTrackerError, ValueError):
    """A setting is unknown, or its value is not allowed."""


class TargetError(DepthTrackerError, ValueError):
    """No track can start from this box or point."""


class FrameError(DepthTrackerError, ValueError):
    """One image is unusable; the next may be fine."""


class SourceError(DepthTrackerError):
    """A recording, label file or result file cannot be read."""


class OutputError(DepthTrackerError):
    """A result cannot be written."""


# Ubuntu refuses pip outside an environment, and one that sees apt's NumPy takes no other.
GET_BAG_READERS = (
    "python3 -m venv --system-site-packages ~/bag-env && . ~/bag-env/bin/activate && "
    "pip install mcap rosbags"
)
