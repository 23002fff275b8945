"""Each fault gives one line with its cause, a failing status, and leaves every file as it was."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import recordings as make
from support import wall

TRACK = "track bag --box 280,180,80,120"
ROOT = Path(__file__).parents[2]


@pytest.fixture
def files(tmp_path):
    image = make.raw(wall.image())
    make.write(tmp_path / "bag", [("/depth", image), ("/rgb", make.colour())])
    make.write(tmp_path / "several", [("/left", image), ("/right", image)])
    make.write(tmp_path / "colour", [("/rgb", make.colour())])
    make.write(tmp_path / "silent", [])
    make.write(tmp_path / "crossing", [("/depth", image)])
    make.write(tmp_path / "disparity", [("/depth", make.raw(wall.raw_disparity()))])
    (tmp_path / "stub.db3").write_bytes((tmp_path / "bag/bag.db3").read_bytes()[:200])
    make.cut(
        make.write(tmp_path / "early", [("/i", make.info(wall.CAMERA)), ("/d", image)], "ros1"), 0.5
    )
    (tmp_path / "empty.mcap").touch()
    (tmp_path / "nothing").mkdir()
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/cat.jpg").touch()
    (tmp_path / "old.csv").write_text("precious")
    (tmp_path / "my.yaml").write_text("seed: 1")
    (tmp_path / "link.csv").symlink_to("bag/bag.db3")
    return lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info missing", "missing does not exist"),
        ("info crossing", "write ./crossing for the recording"),
        ("info nothing", "holds no recording"),
        ("info empty.mcap", "is empty"),
        ("info stub.db3", "no readable list of topics"),
        ("info early.bag", "is cut off before any depth image"),
        ("info old.csv", "not an sqlite3, MCAP or ROS 1 bag"),
        ("info silent", "silent holds none"),
        ("info colour", "no depth images, only /rgb (the encoding 'rgb8' is not depth)"),
        ("info bag --snapshot a.gif", ".png"),
        ("track several --nearest", "--topic: /left, /right"),
        ("track disparity --box 280,180,80,120 --csv a.csv", "disparity"),
        (f"{TRACK} --topic /dpeth", "no depth on /dpeth; choose with --topic: /depth"),
        (f"{TRACK} --topic /rgb", "'rgb8' is not depth"),
        (f"{TRACK} --set depth_topic=/other", "no depth on /other"),
        ("track bag", "give --box"),
        ("track bag", "--preset NAME"),
        ("track bag --nearest --set target.class_id=persn", "'persn' is taken to mean a person"),
        ("track demo --start 1", "box is for frame 0"),
        ("track bag --box 1,2,3", "4 numbers"),
        ("track bag --box 900,900,50,50 --csv a.csv", "covers 0x0 pixels"),
        ("track bag --box 9,9,0,0", "no area"),
        ("track bag --band 8,9 --csv a.csv --bag b", "no track started"),
        (f"{TRACK} --point 3,4", "only one"),
        (f"{TRACK} --start 5", "the last is at 0 s"),
        (f"{TRACK} --start nan", "--start cannot be"),
        (f"{TRACK} --start 2 --end 1", "before --start"),
        (f"{TRACK} --set recovry=none", "nearest name is recovery"),
        (f"{TRACK} --set seed", "name=value"),
        (f"{TRACK} --method magic", "magic"),
        (f"{TRACK} --config missing.yaml", "missing.yaml"),
        (f"{TRACK} --cvs a.csv", "--csv"),
        (f"{TRACK} --video a.avi --csv a.csv", ".webm"),
        (f"{TRACK} --csv old.csv", "--force"),
        (f"{TRACK} --csv old.csv/a.csv", "cannot be written"),
        (f"{TRACK} --csv a.mp4 --video a.mp4", "its own name"),
        (f"{TRACK} --csv bag/metadata.yaml --force", "an input"),
        (f"{TRACK} --csv link.csv --force", "an input"),
        (f"{TRACK} --csv my.yaml --config my.yaml --force", "an input"),
        (f"{TRACK} --bag . --force", "an input"),
        ("convert bag bag --force", "an input"),
        ("convert bag photos --force", "folder of other things"),
        ("convert bag take#2", "cannot have ?, # or %"),
        (f"{TRACK} --csv /dev/null", "a device"),
        ("info bag --rate 30", "states its own rate"),
        ("trak bag", "No such command"),
    ],
)
def test_one_line_and_no_change(command, files, line, cause):
    before = files()
    run = command(line)
    assert run.status != 0
    assert run.err.count("\n") == 1 and cause in run.err
    assert files() == before


def test_force_replaces_earlier_outputs(command, files):
    for _ in range(2):
        assert command(f"{TRACK} --csv old.csv --bag results/bag --force").status == 0
    assert Path("old.csv").read_text().startswith("frame,")
    assert [path.name for path in Path("results").iterdir()] == ["bag"]


def python(folder, code):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    code = f"import signal, sys; from depth_tracker_ros.cli.main import main; {code}"
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing_behind(tmp_path, interruption):
    # A test runner in the background would hand down an ignored SIGINT.
    code = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    with python(tmp_path, f"{code}; sys.exit(main('track driver --csv a.csv'.split()))") as process:
        while process.poll() is None and not any(tmp_path.glob(".*/a.csv")):
            time.sleep(0.02)
        process.send_signal(interruption)
        lines = process.stderr.read().strip().splitlines()
    assert process.returncode == 130
    assert len(lines) == 1 and "interrupted" in lines[0]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", ["info bag", "convert demo out"])
def test_an_install_without_rosbags_says_how_to_get_it(tmp_path, files, arguments):
    code = f"sys.modules['rosbags'] = None; sys.exit(main({arguments.split()}))"
    (line,) = python(tmp_path, code).communicate()[1].splitlines()
    assert "pip install" in line and line.endswith("rosbags")
