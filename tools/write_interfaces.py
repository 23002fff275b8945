"""Write the message packages that the tests need and PyPI lacks, from their wire layouts."""

import re
import runpy
import sys
from pathlib import Path

MESSAGES = Path(__file__).parents[1] / "depth_tracker_ros/messages"
TF2_MSGS = {"TFMessage": "geometry_msgs/TransformStamped[] transforms\n"}

MANIFEST = """<?xml version="1.0"?>
<package format="3">
  <name>{name}</name>
  <version>{version}</version>
  <description>The wire layout of {name}, for development only.</description>
  <maintainer email="maintainers@example.com">depth_tracker_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
{depends}  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""

CMAKE = """cmake_minimum_required(VERSION 3.20)
project({name})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
foreach(package {packages})
  find_package(${{package}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {messages} DEPENDENCIES {packages})
ament_package()
"""


def write_package(folder: Path, version: str, definitions: dict[str, str]) -> None:
    files = {f"msg/{name}.msg": text for name, text in definitions.items()}
    packages = sorted(set(re.findall(r"(\w+)/", "".join(definitions.values()))))
    files["CMakeLists.txt"] = CMAKE.format(
        name=folder.name, messages=" ".join(files), packages=" ".join(packages)
    )
    depends = "".join(f"  <depend>{package}</depend>\n" for package in packages)
    files["package.xml"] = MANIFEST.format(name=folder.name, version=version, depends=depends)
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text() != text:  # a newer file would be compiled again
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


if __name__ == "__main__":
    source, vision = Path(sys.argv[1]), runpy.run_path(str(MESSAGES / "vision_msgs.py"))
    write_package(source / "vision_msgs", vision["VERSION"], vision["DEFINITIONS"])
    write_package(source / "tf2_msgs", "0.0.0", TF2_MSGS)
    detectors = runpy.run_path(str(MESSAGES / "detector_msgs.py"))["DEFINITIONS"]
    for package, definitions in detectors.items():
        write_package(source / package, "0.0.0", definitions)
