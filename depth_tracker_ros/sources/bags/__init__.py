"""ROS 1 and ROS 2 bags, with no ROS. `rosbags` reads and writes them; `rescue` reads the rest."""

BAG_METADATA = "metadata.yaml"
BAG_SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd", ".bag", ".bag.active")
