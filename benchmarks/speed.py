"""Every feature's time through the library, the command and the node, beside a peer's.

    tools/run python benchmarks/speed.py [library] [command] [node]

Each job has a small and a large input. A figure is the median of three runs, so keep the machine
idle. The library's peer needs a contrib build of OpenCV, and the node needs Linux and ROS.
"""

import subprocess
import sys
from pathlib import Path

import _commands
import _library


def node() -> None:
    for part in "cpu", "cpu", "cpu", "memory":
        subprocess.run([sys.executable, Path(__file__).with_name("node.py"), part], check=True)


PARTS = {"library": _library.main, "command": _commands.main, "node": node}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}\n", flush=True)
        PARTS[name]()
