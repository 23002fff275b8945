"""Every whole message of a file that `rosbags` cannot read, in the order in which it was written.

There is one module for each storage format, with a function `scan`.
"""
