"""ROS 1 and ROS 2 bags, with no ROS.

`rosbags` reads the indexes, converts the messages and writes bags. The messages themselves are
read in file order by the small scanners here, because the library reads nothing from a cut-off
file, and silently leaves messages out after a crash or when `metadata.yaml` disagrees with them.
"""

BAG_METADATA = "metadata.yaml"
BAG_SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd", ".bag", ".bag.active")
