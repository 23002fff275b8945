"""Time and memory of the offline commands, on inputs of a usual size and of ten times that.

Each figure is a whole process, start-up included. The peer only reads the same input, with
`rosbags`, OpenCV or `csv`. The inputs take 2 GB in the temporary folder.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

RATE = 30  # Hz
LENGTHS = (300, 3000)  # frames
ROWS = (108_000, 1_080_000)  # an hour and ten hours, with every frame labelled
REPEATS = 3
READ_BAG = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader:
    for connection, _, data in reader.messages():
        reader.deserialize(data, connection.msgtype)
"""
READ_FOLDER = """
import sys, cv2
for line in open(sys.argv[1] + "/depth.txt"):
    cv2.imread(sys.argv[1] + "/" + line.split()[1], cv2.IMREAD_UNCHANGED)
"""
READ_TABLES = """
import csv, sys
for name in sys.argv[1:]:
    for row in csv.DictReader(open(name)):
        [float(row[key]) for key in "xywh"]
"""


def write_recordings(folder: Path) -> tuple[str, str]:
    """The cart scene, played to and fro so that nothing jumps. Returns its box and intrinsics."""
    import cv2

    from depth_tracker_ros.core.transforms import Transform
    from depth_tracker_ros.core.units import SECOND
    from depth_tracker_ros.messages import depth
    from depth_tracker_ros.messages.header import header_message
    from depth_tracker_ros.messages.transforms import TF, tf_message
    from depth_tracker_ros.sources.bags.types import new_message as new
    from depth_tracker_ros.sources.bags.writer import write_bag
    from depth_tracker_ros.sources.lists import write_poses
    from depth_tracker_ros.sources.scenes import SCENES

    scene = replace(SCENES["cart"], duration=LENGTHS[0] / RATE, rate=RATE)
    frames, camera = list(scene), scene.camera
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{number}.png"), frame.depth)
    for length in LENGTHS:
        numbers = islice(cycle([*range(len(frames)), *reversed(range(len(frames)))]), length)
        played = [(SECOND + count * SECOND // RATE, n) for count, n in enumerate(numbers)]
        with write_bag(folder / f"bag{length}", {}) as write:
            for stamp, number in played:
                header, frame = header_message(new, stamp, "camera"), frames[number]
                pose = Transform.from_matrix("odom", "camera", stamp, frame.pose)
                write(TF, stamp, tf_message(new, [pose]))
                write("/camera_info", stamp, depth.camera_info_message(new, header, camera))
                write("/depth", stamp, depth.image_message(new, header, frame.depth))
        (tum := folder / f"folder{length}").mkdir()
        lines = (f"{stamp / SECOND:.6f} ../{number}.png\n" for stamp, number in played)
        (tum / "depth.txt").write_text("".join(lines))
        write_poses(tum / "groundtruth.txt", ((t / SECOND, frames[n].pose) for t, n in played))
    return str(scene.first_box), f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"


def write_table(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("frame,x,y,w,h\n")
        file.writelines(f"{n},{n % 500}.5,180,80,120\n" for n in range(rows))


def measure(*arguments: object) -> tuple[float, float]:
    """Processor seconds and peak megabytes of the median of a few Python runs."""
    runs = []
    for _ in range(REPEATS):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"failed: {arguments}")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return sorted(runs)[REPEATS // 2]


def report(job: str, frames: int, command: tuple, peer: tuple) -> None:
    processor, peak = measure("-m", "depth_tracker_ros.cli", *command)
    ratio = processor / measure("-c", *peer)[0]
    print(f"| {job} | {frames:,} | {processor:.1f} s | {ratio:.1f} | {peak:.0f} MB |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            box, intrinsics = pool.submit(write_recordings, folder).result()
        print(
            "| Job | Frames | Processor time | ÷ only reading | Peak memory |"
            "\n|---|---|---|---|---|"
        )
        options = ("--box", box, "--csv", folder / "out.csv", "--force")
        for length in LENGTHS:
            bag = folder / f"bag{length}"
            report("`track` a bag", length, ("track", bag, *options), (READ_BAG, bag))
        for length in LENGTHS:
            tum, reading = folder / f"folder{length}", ("--scale", 1000, "--intrinsics", intrinsics)
            report(
                "`track` a folder", length, ("track", tum, *reading, *options), (READ_FOLDER, tum)
            )
        for rows in ROWS:
            write_table(table := folder / "table.csv", rows)
            report("`score`", rows, ("score", table, table), (READ_TABLES, table, table))


if __name__ == "__main__":
    main()
