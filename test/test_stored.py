"""Files that earlier releases wrote open whole.

Release 0.1 wrote `stored/0.1` from the first four frames of `demo`, at 96x72 pixels and 10 Hz:

    convert demo ptb --format ptb
    convert demo bag
    track demo --seed 3 --set occlusion.lost=0.7 --csv result.csv --bag results

Release 0.2 wrote `stored/0.2` from those of `cart`, at 128x72 pixels and 10 Hz:

    convert cart walk --format ptb
    convert cart bag
    track bag --box 56,15,16,48 --preset person --set sparse.cells=16 --set confidence.keep=0.3
        --csv result.csv --bag results
    bench walk --no-peers --out accepted
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from depth_tracker_ros import Box
from depth_tracker_ros.cli.main import main
from depth_tracker_ros.core.settings.files import load_settings, read_parameters
from depth_tracker_ros.core.settings.migrations import FORMER_NAMES
from depth_tracker_ros.evaluation.labels import read_labels, read_track
from depth_tracker_ros.messages.rows import COLUMNS
from depth_tracker_ros.sources import open_source
from depth_tracker_ros.sources.bags.types import typestore

STORED, SECOND = (Path(__file__).parent / "stored" / release for release in ("0.1", "0.2"))
FIRST_BOX = Box(19, 19, 11, 34)


def test_each_setting_keeps_its_value_or_is_named_as_gone():
    told, path = [], STORED / "result.csv.settings.yaml"
    loaded, stored = load_settings(path, tell=told.append).values(), read_parameters(path)
    assert (len(stored), loaded["seed"], loaded["occlusion.lost"]) == (47, 3, 0.7)
    for name, value in stored.items():
        assert "".join(told).count(name) == (name in FORMER_NAMES)
        if present := FORMER_NAMES.get(name, name):
            assert np.array_equal(loaded[present], value)


def test_the_result_is_read_and_its_columns_keep_their_places():
    header = (STORED / "result.csv").read_text().splitlines()[0].split(",")
    assert list(COLUMNS[: len(header)]) == header
    track = read_track(STORED / "result.csv")
    assert [row.stamp for row in track.values()] == [0, 0.1, 0.2, 0.3]
    assert track[3].results[0].box == Box(18.41, 20.8, 10.84, 34.11)


def test_the_labels_score_the_result(capsys):
    labels = read_labels(STORED / "ptb/labels.csv")
    assert (list(labels), labels[0][""].box) == ([0, 1, 2, 3], FIRST_BOX)
    assert main(["score", str(STORED / "result.csv"), str(STORED / "ptb")]) == 0
    assert "success 1.000" in " ".join(capsys.readouterr().out.split())


def test_the_bag_and_the_folder_hold_the_same_frames():
    bag, folder = list(open_source(STORED / "bag")), open_source(STORED / "ptb")
    assert (len(bag), folder.first_box) == (4, FIRST_BOX)
    for played, saved in zip(bag, folder, strict=True):
        assert played.stamp == pytest.approx(saved.stamp + 1)
        assert played.calibration == saved.calibration is not None
        assert np.array_equal(played.depth, saved.depth) and played.has_readings


@pytest.mark.parametrize("stored", [STORED, SECOND], ids=["0.1", "0.2"])
def test_the_bag_of_results_has_today_s_message_layouts(stored):
    with Reader(stored / "results") as reader:
        assert {connection.msgcount for connection in reader.connections} == {4}
        for connection, time, data in reader.messages(
            [c for c in reader.connections if c.topic != "/tf"]
        ):
            assert connection.digest == typestore().hash_rihs01(connection.msgtype)
            stamp = typestore().deserialize_cdr(data, connection.msgtype).header.stamp
            assert stamp.sec * 10**9 + stamp.nanosec == time


def test_a_run_is_repeated_over_its_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "run"))
    config = STORED / "result.csv.settings.yaml"
    assert main(["track", "ptb", "--config", str(config), "--csv", "result.csv", "--force"]) == 0
    assert len(read_track(Path("result.csv"))) == 4


def test_its_settings_have_no_checksum_and_so_are_never_erased(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "run"))
    settings = Path("result.csv.settings.yaml")
    settings.write_text(edited := settings.read_text().replace("seed: 3", "seed: 4"))
    assert main(["track", "ptb", "--csv", "result.csv", "--force"]) == 1
    assert "may have been edited" in capsys.readouterr().err and settings.read_text() == edited


def test_the_second_release_s_settings_keep_their_values_and_name_what_sparse_ignores():
    told, path = [], SECOND / "result.csv.settings.yaml"
    loaded, stored = load_settings(path, tell=told.append).values(), read_parameters(path)
    for name in stored.keys() - FORMER_NAMES.keys():
        assert np.array_equal(loaded[name], stored[name])
    assert "sparse.cells" in "".join(told) and "identity.min_probability" in "".join(told)


def test_its_result_keeps_its_columns_and_is_scored(capsys):
    header = (SECOND / "result.csv").read_text().splitlines()[0].split(",")
    assert list(COLUMNS[: len(header)]) == header
    assert main(["score", str(SECOND / "result.csv"), str(SECOND / "walk")]) == 0
    assert "success 1.000" in " ".join(capsys.readouterr().out.split())


def test_its_bag_and_folder_hold_the_same_frames_and_poses():
    for played, saved in zip(
        open_source(SECOND / "bag"), open_source(SECOND / "walk"), strict=True
    ):
        assert np.array_equal(played.depth, saved.depth)
        assert played.pose == pytest.approx(saved.pose, abs=1e-5)


def test_its_baseline_gates_today_s_run(tmp_path):
    bench = ["bench", str(SECOND / "walk"), "--no-peers", "--baseline", str(SECOND / "accepted")]
    assert main([*bench, "--out", str(tmp_path / "same")]) == 0
    elsewhere = ["--set", "target.box=[100, 15, 16, 48]", "--out", str(tmp_path / "worse")]
    assert main([*bench, *elsewhere]) != 0


def test_its_receipts_let_force_replace_its_own_folders_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SECOND, tmp_path / "run"))
    track = ["track", "walk", "--csv", "result.csv", "--bag", "results", "--force"]
    Path("results/notes.txt").write_text("mine")
    assert main(track) == 1 and Path("results/notes.txt").exists()
    Path("results/notes.txt").unlink()
    assert main(track) == 0
    assert main(["bench", "walk", "--no-peers", "--out", "accepted", "--force"]) == 0
