"""Every feature's time through the library, the command and the node, beside a peer's.

    tools/run python benchmarks/speed.py [library] [command] [node]

Each job has a small and a large input. A figure is the median of three runs, so keep the machine
idle. The library's peer needs a contrib build of OpenCV, and the node needs Linux and ROS.
"""

import subprocess
import sys
from pathlib import Path

# Each run is a process of its own, since a child's peak memory starts from its parent's.
PARTS = {
    "library": [["_library.py"]],
    "command": [["_commands.py"]],
    "node": [["node.py", part] for part in ("cpu", "cpu", "cpu", "memory")],
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}\n", flush=True)
        for script, *arguments in PARTS[name]:
            command = [sys.executable, str(Path(__file__).with_name(script)), *arguments]
            subprocess.run(command, check=True)
