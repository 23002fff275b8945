"""The library and the offline command, for pip. colcon reads CMakeLists.txt instead."""

from xml.etree import ElementTree

from setuptools import find_packages, setup

PRESETS = "depth_tracker_ros.presets"
FITTED = "depth_tracker_ros.tracking.sparse.fitted"

manifest = ElementTree.parse("package.xml")

setup(
    name="depth_tracker_ros",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    python_requires=">=3.10",
    packages=[*find_packages(include=["depth_tracker_ros*"]), PRESETS],
    package_dir={PRESETS: "config/presets"},
    package_data={
        PRESETS: ["*.yaml"],
        FITTED: ["*.onnx", "*.json", "SHA256SUMS"],
        "depth_tracker_ros.driver": ["*.npz"],
    },
    install_requires=[
        "backports.zstd; python_version < '3.14'",
        "click>=8",
        "lz4",
        "matplotlib>=3.5",
        "mcap>=1.1",
        "numpy>=1.21",
        "opencv-python-headless>=4.5.4",
        "pillow>=9",
        "pyyaml>=5.4",
        "rich>=11",
        "rosbags>=0.11.9",
        "scipy>=1.8",
    ],
    entry_points={"console_scripts": ["depth-tracker = depth_tracker_ros.cli.main:main"]},
)
