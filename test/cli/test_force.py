"""`--force` replaces a file that is named, and otherwise only what the same command wrote."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from depth_tracker_ros.cli.outputs import Outputs
from depth_tracker_ros.core.errors import OutputError
from depth_tracker_ros.sources.scenes import SCENES
from support import recordings as make
from support import wall
from support.labelled import write_sequence

PTB, BAG, TRACK = "convert short out --format ptb", "convert short out", "track short --bag out"
BENCH = "bench ball --no-peers --out out"


@pytest.fixture(autouse=True)
def sources(monkeypatch, tmp_path):
    monkeypatch.setitem(SCENES, "short", replace(SCENES["demo"], duration=0.1))
    write_sequence(tmp_path / "ball", frames=3)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(command, line, member):
    before = contents()
    run = command(f"{line} --force")
    assert run.status == 1 and run.err.count("\n") == 1 and member in run.err
    assert contents() == before


@pytest.mark.parametrize("line", [PTB, BAG, TRACK])
def test_a_command_replaces_its_own_output_even_as_a_copy_or_in_part(command, line):
    Path("out").mkdir()
    assert command(f"{line} --force").status == 0
    shutil.copytree(Path("out").rename("first"), "out", copy_function=shutil.copyfile)
    missing = max(Path("out").iterdir())
    missing.unlink()
    assert command(f"{line} --force").status == 0
    assert missing.exists()


@pytest.mark.parametrize("line", [PTB, BAG, TRACK, BENCH])
def test_a_user_s_recording_under_the_same_names_is_kept(command, line):
    if line == PTB:
        write_sequence(Path("out"))
    elif line == BENCH:
        write_sequence(Path("out/runs"))
    else:
        make.write(Path("out"), [("/depth", make.raw(wall.image()))])
    assert_refused(command, line, "folder of other things")


@pytest.mark.parametrize(
    "member", ["notes.txt", ".notes", "depth/d-7-7.png", "depth/more/a.txt", "labels.csv"]
)
def test_anything_added_or_edited_at_any_depth_keeps_the_folder(command, member):
    command(PTB)
    path = Path("out", member)
    path.parent.mkdir(exist_ok=True)
    path.write_text(path.read_text().replace("1", "2") if path.exists() else "mine")
    assert_refused(command, PTB, member.removesuffix("/a.txt"))


def test_a_link_in_place_of_our_file_is_the_user_s(command):
    command(PTB)
    Path("out/init.txt").symlink_to(Path("out/init.txt").rename("box.txt").resolve())
    assert_refused(command, PTB, "init.txt")


def test_results_never_replace_a_converted_recording(command):
    command(BAG)
    assert_refused(command, TRACK, "not as `track` wrote it")


def test_a_benchmark_replaces_its_results_until_notes_join_them(command):
    assert command(BENCH).status == command(f"{BENCH} --force").status == 0
    Path("out/runs/sparse/notes.csv").write_text("mine")
    assert_refused(command, BENCH, "runs/sparse/notes.csv")


@pytest.mark.parametrize("receipt", ["", "[]", '{"convert": 1}', '{"convert": {}}'])
def test_a_damaged_receipt_vouches_for_nothing(command, receipt):
    command(PTB)
    Path("out/.depth-tracker.json").write_text(receipt)
    assert_refused(command, PTB, "depth")


def test_settings_that_were_edited_beside_an_output_are_kept(command):
    line, settings = "track short --csv a.csv", Path("a.csv.settings.yaml")
    assert command(line).status == command(f"{line} --force").status == 0
    ours = settings.read_text()
    for text in (ours.replace("seed: 0", "seed: 1"), f"{ours}# tuned\n", "seed: 1"):
        settings.write_text(text)
        assert_refused(command, line, settings.name)


@pytest.mark.parametrize("force", [False, True])
def test_work_that_is_saved_there_during_the_run_is_kept(tmp_path, force):
    with pytest.raises(OutputError, match="notes"), Outputs(force=force) as outputs:
        outputs.add_folder(tmp_path / "out", "convert").mkdir()
        (tmp_path / "out").mkdir()
        (tmp_path / "out/notes").write_text("mine")
    assert (tmp_path / "out/notes").read_text() == "mine"
