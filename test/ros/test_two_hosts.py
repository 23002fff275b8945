"""Camera and tracker in two network namespaces, joined to each other and to nothing else."""

import os
import shutil
import subprocess
import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from support import wall
from support.rig import ROOT, Rig

ISOLATED = "unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc".split()  # noqa: SIM905
WIRING = """
mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /dev/shm
ip netns add robot
ip link add camera type veth peer name robot netns robot
ip address add 192.0.2.1/24 dev camera && ip link set camera up && ip link set lo up
ip -n robot address add 192.0.2.2/24 dev robot && ip -n robot link set robot up
ip -n robot link set lo up
# Linux marks a link as running up to a second later, and Fast DDS ignores one that is not.
until ip link show camera | grep -q 'state UP' && ip -n robot link show robot | grep -q 'state UP'
do sleep 0.05; done
exec "$@"
"""
# With shared memory of its own, so that frames have to cross the wire.
ON_ROBOT = [
    "ip",
    "netns",
    "exec",
    "robot",
    "sh",
    "-c",
    'mount -t tmpfs tmpfs /dev/shm && exec "$@"',
    "sh",
]


def on_two_hosts(scenario, *, localhost_only=False):
    wired = [*ISOLATED, "sh", "-ec", WIRING, "sh"]
    if not shutil.which("unshare") or subprocess.run([*wired, "true"], check=False).returncode:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    profile = str(ROOT / "resource" / "fastdds.xml")
    environment = {
        **os.environ,
        "FASTRTPS_DEFAULT_PROFILES_FILE": profile,
        "FASTDDS_DEFAULT_PROFILES_FILE": profile,
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "test"), *sys.path]),
    }
    if not localhost_only:
        environment.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_LOCALHOST_ONLY="0")
    command = [*wired, sys.executable, __file__, scenario]
    subprocess.run(command, env=environment, timeout=300, check=True)


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_a_target_is_followed_across_hosts(transport):
    on_two_hosts(transport)


def test_the_profile_keeps_localhost_only_discovery():
    on_two_hosts("apart", localhost_only=True)


def follow(rig, compressed):
    camera = rig.camera(compressed=compressed)
    tracker = rig.tracker({"depth_topic": camera.topic}, prefix=ON_ROBOT)
    tracker.connect(camera)
    tracker.show()
    assert tracker.set_target(wall.TARGET).success
    for step in range(1, 30):
        assert tracker.show(wall.image(wall.moved(2 * step))).state == "tracking"
    assert tracker.box.iou(wall.moved(58)) > 0.7
    pose = tracker.on_frame("pose", wall.stamp(29)).pose
    assert pose.position.z == pytest.approx(1.5, abs=0.01)


def stay_apart(rig):
    camera = rig.camera()
    tracker = rig.tracker({"input.timeout": 4}, prefix=ON_ROBOT)
    rig.until(lambda: "no image on" in tracker.log, lambda: camera.publish(wall.image(), 1))
    assert "nothing publishes it" in tracker.log
    assert not camera.images.get_subscription_count() and not any(tracker.heard.values())


if __name__ == "__main__":
    rig = Rig()
    if sys.argv[1] == "apart":
        stay_apart(rig)
    else:
        follow(rig, compressed=sys.argv[1] == "compressed")
    rig.close()
