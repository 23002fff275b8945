"""The files that `make model` fits."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from depth_tracker_ros import DepthTrackerError, Settings
from depth_tracker_ros.pipeline.session import Session
from depth_tracker_ros.tracking.sparse import fitted
from support import wall
from support.views import detection_on, view_of


def test_they_fit_in_two_megabytes():
    assert sum((fitted.FOLDER / name).stat().st_size for name in fitted.FILES) <= 2_000_000


@pytest.mark.parametrize("name", [*fitted.FILES, fitted.CHECKSUMS])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.unlink(), "cannot be read"),
        (lambda path: path.write_bytes(path.read_bytes()[:50]), "damaged"),
        (lambda path: path.write_bytes(b"\xff" + path.read_bytes()[1:]), "damaged"),
    ],
    ids=["missing", "cut off", "one byte"],
)
def test_a_missing_or_damaged_one_gets_one_line_with_the_remedy(tmp_path, name, harm, cause):
    folder = shutil.copytree(fitted.FOLDER, tmp_path / "fitted")
    harm(folder / name)
    with pytest.raises(DepthTrackerError, match=f"^.*{cause}.*install depth_tracker_ros again.*$"):
        fitted.load(folder)


def test_threads_can_look_at_once():
    boxes = [wall.moved(9 * n).scaled(1 + n / 20) for n in range(12)] * 3

    def mask(box):
        return detection_on(view_of(wall.image(box)), box).look.mask

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(mask, boxes)), list(map(mask, boxes)))


def test_tracking_imports_nothing_that_is_only_for_training():
    program = (
        "import sys; from depth_tracker_ros import Settings, Tracker;"
        "from depth_tracker_ros.sources.scenes import SCENES; scene = SCENES['demo'];"
        "Tracker().start(scene.frame(0), scene.first_box);"
        "print(*sys.modules.keys() & {'torch', 'numba', 'onnx', 'training'})"
    )
    root = fitted.FOLDER.parents[3]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root).strip() == b""


def test_damage_is_reported_before_there_is_a_target(tmp_path, monkeypatch):
    monkeypatch.setattr(fitted, "load", partial(fitted.load, tmp_path))
    with pytest.raises(DepthTrackerError, match="weights cannot be read"):
        Session(Settings())
