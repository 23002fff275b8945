"""Write the `vision_msgs` and `tf2_msgs` packages from their wire layouts: PyPI has neither."""

import runpy
import sys
from pathlib import Path

VISION_MSGS = Path(__file__).parents[1] / "depth_tracker_ros/messages/vision_msgs.py"
TF2_MSGS = {"TFMessage": "geometry_msgs/TransformStamped[] transforms\n"}

MANIFEST = """<?xml version="1.0"?>
<package format="3">
  <name>{name}</name>
  <version>{version}</version>
  <description>The wire layout of {name}, for development only.</description>
  <maintainer email="maintainers@example.com">depth_tracker_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""

CMAKE = """cmake_minimum_required(VERSION 3.20)
project({name})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)
rosidl_generate_interfaces({name} {messages} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
"""


def write_package(folder: Path, version: str, definitions: dict[str, str]) -> None:
    files = {f"msg/{name}.msg": text for name, text in definitions.items()}
    files["CMakeLists.txt"] = CMAKE.format(name=folder.name, messages=" ".join(files))
    files["package.xml"] = MANIFEST.format(name=folder.name, version=version)
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text() != text:  # a newer file would be compiled again
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


if __name__ == "__main__":
    source, vision = Path(sys.argv[1]), runpy.run_path(str(VISION_MSGS))
    write_package(source / "vision_msgs", vision["VERSION"], vision["DEFINITIONS"])
    write_package(source / "tf2_msgs", "0.0.0", TF2_MSGS)
