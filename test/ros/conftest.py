import signal
import sys

import pytest

PLAYER = "from depth_tracker_ros.ros.player import main; raise SystemExit(main())"


@pytest.fixture
def rig(monkeypatch):
    """A node of the test's own; no tracker that it started may crash or print a traceback."""
    from support.rig import ROOT, Rig

    with monkeypatch.context() as patch:  # Fast DDS reads it once, with a process's first node
        patch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(ROOT / "test/support/eager.xml"))
        rig = Rig()
    yield rig
    rig.close()
    for tracker in rig.trackers:
        assert "Traceback" not in tracker.log, tracker.log
        assert tracker.process.returncode in (0, -signal.SIGTERM, -signal.SIGKILL), tracker.log


@pytest.fixture
def play(rig):
    """Starts a player on the topic that the rig's trackers listen to."""
    from support.replay import commands
    from support.rig import ROOT

    remap = ["--ros-args", "-r", f"/camera/depth/image_raw:={rig.namespace}/depth/image_raw"]
    with commands(cwd=ROOT) as run:
        yield lambda *words: run(
            sys.executable, "-c", PLAYER, *map(str, words), *remap, *rig.own_tf
        )
