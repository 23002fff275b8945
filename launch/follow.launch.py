"""The tracker, and Nav2's following server to drive after the person."""

from depth_tracker_ros.ros.launching import follow
from depth_tracker_ros.ros.launching.description import describe


def generate_launch_description():
    return describe(follow.ARGUMENTS, follow.plan)
