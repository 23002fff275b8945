"""The node over DDS on the `demo` scene at VGA: loss, CPU, latency, overload and memory.

    tools/run python benchmarks/node.py [PART]

Linux only, and best on an idle machine with two cores or more.
"""

# ruff: noqa: E402
import gc
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "test"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the node's executable does

import cv2
import numpy as np
from vision_msgs.msg import Detection2D, Detection2DArray

from depth_tracker_ros import DepthFrame, Settings
from depth_tracker_ros.messages.header import seconds
from depth_tracker_ros.messages.results import TOPICS
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.ros.interfaces import message_class, new_message
from depth_tracker_ros.ros.launching.plan import PROFILE_VARIABLES
from depth_tracker_ros.sources.scenes import SCENES
from support import wall
from support.backing import MOUNT, odometry
from support.detector import detections
from support.rig import Rig, as_message

SCENE = SCENES["demo"]
IN_VIEW = 45  # the scene's first frames, played forth and back
ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
NO_PROFILE = ["env", *(f"--unset={variable}" for variable in PROFILE_VARIABLES)]
RELAY = """
import sys, rclpy
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D
rclpy.init()
node = rclpy.create_node("relay")
out = node.create_publisher(Detection2D, sys.argv[2], 100)
node.create_subscription(Image, sys.argv[1], lambda m: out.publish(Detection2D(header=m.header)), 2)
rclpy.spin(node)
"""
ODOMETRY = """
import sys, time, rclpy
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage
rclpy.init()
node = rclpy.create_node("odometry")
out = node.create_publisher(TFMessage, sys.argv[1], 100)
pose = TransformStamped(child_frame_id="base_link")
pose.header.frame_id = "odom"
while True:
    pose.header.stamp = node.get_clock().now().to_msg()
    pose.transform.translation.x = 1e-6 - pose.transform.translation.x  # or nothing is interpolated
    out.publish(TFMessage(transforms=[pose]))
    time.sleep(0.01 - time.time() % 0.01)
"""
VIEWER = """
import sys, time, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(Image, sys.argv[1], lambda _: time.sleep(0.2), 10)
rclpy.spin(node)
"""
EXPOSURE = 0.03  # s from an image's stamp to its delivery, so that its pose is in and none waits


class Stream:
    """A camera, and the time from each of its frames to the detection that answers it."""

    def __init__(self, rig, camera, topic, answer=Detection2D):
        self.rig, self.camera = rig, camera
        camera.calibration = SCENE.camera
        self.depths = [SCENE.frame(i).depth for i in range(IN_VIEW)]
        self.depths += self.depths[-2:0:-1]
        self.images = [as_message(depth) for depth in self.depths]
        self.count = 0
        self.clock = lambda: wall.stamp(self.count)
        self._sent, self._latencies = {}, []
        rig.node.create_subscription(answer, topic, self._on_answer, 1000)

    def send(self):
        stamp = round(self.clock(), 6)
        self._sent[stamp] = time.perf_counter()
        self.camera.publish(self.images[self.count % len(self.images)], stamp)
        self.count += 1

    def play(self, frames, rate=30):
        """Milliseconds for each frame that was answered."""
        self._latencies, start = [], time.perf_counter()
        for index in range(frames):
            self.send()
            self.rig.executor.spin_once(timeout_sec=0)  # even when behind
            while (wait := start + (index + 1) / rate - time.perf_counter()) > 0:
                self.rig.executor.spin_once(timeout_sec=wait)
        self.rig.idle(0.3)
        return self._latencies

    def _on_answer(self, message):
        sent = self._sent.pop(round(seconds(message.header.stamp), 6), None)
        if sent:
            self._latencies.append(1000 * (time.perf_counter() - sent))


def tracked_stream(rig, topic, prefix=(), still=False, **parameters):
    camera = rig.camera()
    stream = Stream(rig, camera, f"depth_tracker/{topic}", message_class(TOPICS[topic]))
    if still:  # so that every frame costs the same, however many are skipped
        del stream.images[1:]
    tracker = rig.tracker({"target.box": list(SCENE.first_box), **parameters}, prefix=prefix)
    tracker.connect(camera)
    stream.play(90)
    return tracker, stream


@contextmanager
def beside(program, *topics, prefix=()):
    command = [*prefix, sys.executable, "-c", program, *topics]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def percentiles(milliseconds):
    return "median {:.2f} ms, 99th percentile {:.2f} ms".format(
        *np.percentile(milliseconds, [50, 99])
    )


def delivery(rig, frames=900):
    tracker, stream = tracked_stream(rig, "status", ONE_CORE)
    used, start = cpu_seconds(tracker.process), time.perf_counter()
    answered = len(stream.play(frames))
    load = (cpu_seconds(tracker.process) - used) / (time.perf_counter() - start)
    print(f"30 Hz, reliable, no profile, one core: {answered} of {frames} frames, {load:.1%} CPU")


def pipeline_times(session, depths, first, frames, clock):
    """Milliseconds, at the camera's pace, because caches go cold between frames."""
    times = []
    for index in range(first, first + frames):
        depth = depths[index % len(depths)].copy()
        frame = DepthFrame(depth, wall.stamp(index), SCENE.camera, MOUNT.matrix)
        start = clock()
        session.process(frame)
        times.append(1000 * (clock() - start))
        time.sleep(1 / 30)
    return times


def in_turns(rig, measure, clock, rounds=6, frames=150):
    """The times of the node with TF at 100 Hz, of an empty relay, and of the tracker alone.

    They take turns, so that all three meet the same load.
    """
    rig.tf().publish(MOUNT)
    tracker, tracked = tracked_stream(rig, "detection")
    camera = rig.camera(folder="relayed")
    relayed = Stream(rig, camera, "relayed/detection")
    topics = [camera.topic, f"{rig.namespace}/relayed/detection"]
    session = Session(Settings().with_values({"target.box": SCENE.first_box}))
    node_ms, relay_ms, own_ms = [], [], []
    with beside(RELAY, *topics) as relay, beside(ODOMETRY, f"{rig.namespace}/tf"):
        rig.until(lambda: relayed.play(30))
        tracked.clock = lambda: time.time() - EXPOSURE
        rig.until(
            lambda: tracked.play(30) and tracker.heard["tracks"][-1].header.frame_id == "odom"
        )
        pipeline_times(session, tracked.depths, 0, 30, clock)
        for index in range(rounds):
            tracked.count = 0  # its camera has been silent, so the person must be confirmed
            tracked.play(1)
            assert tracker.set_target(SCENE.first_box).success
            node_ms += measure(tracker.process, tracked, frames)
            relay_ms += measure(relay, relayed, frames)
            own_ms += pipeline_times(session, tracked.depths, 30 + index * frames, frames, clock)
    return node_ms, relay_ms, own_ms


def cpu(rig):
    def measure(process, stream, frames):
        before, answered = cpu_seconds(process), len(stream.play(frames))
        if answered < frames:
            print(f"Only {answered} of {frames} frames were answered: the machine is too busy")
        return [1000 * (cpu_seconds(process) - before) / answered]

    node, relay, own = map(np.mean, in_turns(rig, measure, time.thread_time))
    print(
        f"CPU for a frame, with TF at 100 Hz: {node:.2f} ms. An empty relay takes {relay:.2f} and "
        f"the tracker alone {own:.2f}, so the node adds {node - relay - own:.2f}"
    )


def latency(rig):
    times = in_turns(rig, lambda _, stream, frames: stream.play(frames), time.perf_counter)
    node_ms, relay_ms, own_ms = times
    print(f"Image to detection, with the profile and TF at 100 Hz: {percentiles(node_ms)}")
    print(f"  an empty relay: {percentiles(relay_ms)}\n  the tracker alone: {percentiles(own_ms)}")
    node, relay, own = (np.percentile(ms, [50, 99]) for ms in times)
    print("  the node adds {:.2f} ms and {:.2f} ms".format(*(node - relay - own)))


def viewer(rig, trials=4, frames=150):
    """Only the camera is given the profile, or its own images would be late."""
    tracker, stream = tracked_stream(rig, "detection", NO_PROFILE)
    topic = f"{tracker.name}/debug_image"
    times = {"no": [], "a slow": [], "a frozen": []}
    for _ in range(trials):
        times["no"] += stream.play(frames)
        with beside(VIEWER, topic, prefix=NO_PROFILE) as process:
            rig.until(lambda: rig.node.count_subscribers(topic))
            times["a slow"] += stream.play(frames)
            process.send_signal(signal.SIGSTOP)
            times["a frozen"] += stream.play(frames)
            process.send_signal(signal.SIGCONT)
        rig.until(lambda: not rig.node.count_subscribers(topic))
    for kind, ms in times.items():
        answered = f"{len(ms)} of {trials * frames} frames"
        print(f"With {kind} viewer: {answered}, {percentiles(ms)}, worst {max(ms):.0f} ms")


def backlog(rig, seconds=(6, 60)):
    tracker, stream = tracked_stream(rig, "status", method="sparse_paper", **{"input.queue": "all"})
    before = megabytes(tracker.process)
    for duration in seconds:
        stream.play(150 * duration, 150)
        gained = megabytes(tracker.process) - before
        print(f"A slow method at 150 Hz, for {duration} s more: {gained:+.0f} MB")


def overload(rig, rate=150, frames=2250):
    _, stream = tracked_stream(rig, "status", still=True, method="sparse_paper")
    latencies = stream.play(frames, rate)
    first, _, last = (np.median(third) for third in np.array_split(latencies, 3))
    print(
        f"sparse_paper at {rate} Hz: {len(latencies)} of {frames} frames; median latency "
        f"{first:.1f} ms in the first third and {last:.1f} ms in the last"
    )


def growth(tracker, step, count):
    """Megabytes gained over `count` steps, after a tenth as many to warm up."""
    for index in range(count + count // 10):
        if index == count // 10:
            before = megabytes(tracker.process)
        tracker.heard.clear()
        step()
    return megabytes(tracker.process) - before


def memory(rig, frames=18_000):
    """Laps of `crossing` with TF, in which tracks start from a detector or an order, and end."""
    scene, tf, ids = SCENES["crossing"], rig.tf(), set()
    tf.publish(MOUNT)
    several = {"target.count": 4, "target.expire_after": 0.5, "detector.classes": ["person"]}
    tracker, stream = tracked_stream(rig, "status", **several)
    candidates = rig.node.create_publisher(Detection2DArray, f"{tracker.name}/candidates", 10)
    takes = [scene.take(index) for index in range(len(scene))]
    stream.images = [as_message(frame.depth) for frame, _ in takes]
    boxes = [[label.box for label in labels.values() if label.box] for _, labels in takes]

    def track():
        index, stamp = stream.count % len(scene), stream.clock()
        tf.publish(odometry(stream.count)._replace(translation=(0.0, 0.0, 0.0)))
        stream.send()
        ids.update(each.id for each in rig.until(lambda: tracker.heard["tracks"])[-1].tracks)
        if index % 6 == 0:
            candidates.publish(detections(new_message, boxes[index], stamp))
        if index == 0:
            assert tracker.set_target(scene.first_box).success

    gained = growth(tracker, track, frames)
    print(f"Memory over {frames} frames with TF and {len(ids)} tracks: {gained:+.2f} MB")


def lifecycle(rig, cycles=200):
    tracker, stream = tracked_stream(rig, "status")

    def cycle():
        for transition in ("deactivate", "cleanup", "configure", "activate"):
            assert tracker.transition(transition)
        tracker.heard.clear()
        rig.until(lambda: tracker.heard["status"], meanwhile=stream.send)

    print(f"Memory over {cycles} lifecycle cycles: {growth(tracker, cycle, cycles):+.2f} MB")


PARTS = {
    part.__name__: part
    for part in (delivery, cpu, latency, viewer, overload, backlog, memory, lifecycle)
}

if __name__ == "__main__" and len(sys.argv) == 1:
    for name in PARTS:  # a process each, since Fast DDS reads its profile only once
        subprocess.run([sys.executable, __file__, name], check=True)
elif __name__ == "__main__":
    if sys.argv[1] != "delivery":
        for variable in PROFILE_VARIABLES:
            os.environ[variable] = str(ROOT / "resource" / "fastdds.xml")
    gc.disable()  # this process's own pauses are not the node's latency
    cv2.setNumThreads(1)  # as the node does
    rig = Rig()
    try:
        PARTS[sys.argv[1]](rig)
    finally:
        rig.close()
