import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from depth_tracker_ros.cli.main import main
from depth_tracker_ros.core.settings.files import load_settings
from support.labelled import write_sequence

ODD_NAME = "=<b>$ball&"


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def bench(*arguments):
    return main(["bench", "--no-peers", *map(str, arguments)])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_sequence(folder / "ball")
    write_sequence(folder / ODD_NAME, seed=1)
    next((write_sequence(folder / "damaged") / "depth").glob("*-4.png")).unlink()
    (folder / "notes").mkdir()
    return folder


@pytest.fixture(scope="module")
def out(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "out"
    options = ["--method", "sparse_paper", "--seed", "7", "--variant", "recovery=none,seed=8"]
    assert bench(data, *options, "--out", folder) == 1  # since one sequence is damaged
    return folder


def test_a_damaged_sequence_loses_no_other(out):
    rows = rows_of(out / "by_sequence.csv")
    assert [row["sequence"] for row in rows] == [f"'{ODD_NAME}", "ball"] * 2
    assert all(float(row["success"]) > 0.5 and float(row["mean_ms"]) > 0 for row in rows)
    assert [row["sequences"] for row in rows_of(out / "by_tracker.csv")] == ["2", "2"]
    assert re.search(r"on damaged: [^<]*-4\.png", (out / "report.html").read_text())


@pytest.mark.parametrize("spoilt", [1, 4])
def test_an_unusable_frame_is_skipped_as_track_skips_it(command, spoilt):
    next(write_sequence(Path("ball")).glob(f"depth/*-{spoilt}.png")).write_bytes(b"")
    assert command("track ball --csv ball.csv").status == 0
    run = command("bench ball --mirror --min-success 0.5")
    assert run.status == 0 and f"ball, frame {spoilt - 1}: skipped: " in run.err
    assert rows_of(Path("out/bench/runs/sparse/ball.csv")) == rows_of(Path("ball.csv"))
    for saved in Path("out/bench/runs").glob("*/*.csv"):  # of the peers too
        skipped, after = rows_of(saved)[spoilt - 1 :][:2]
        assert skipped["reason"].startswith("skipped: ") and not skipped["x"] and after["x"]


def test_the_report_stands_alone_and_names_stay_text(out):
    page = (out / "report.html").read_text()
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert page.count('class="plot"') == 3
    assert all(text in page for text in ("RMS corner error", "η", "Frames a second", "image/jpeg"))
    assert ODD_NAME not in page
    assert "=&lt;b&gt;$ball&amp;" in page


def test_the_saved_settings_repeat_the_run_and_score_agrees(data, out, tmp_path, capsys):
    run = out / "runs/sparse_paper,recovery=none,seed=8"
    assert load_settings(run / "settings.yaml").seed == 8
    again = tmp_path / "again.csv"
    main(["track", str(data / "ball"), "--config", str(run / "settings.yaml"), "--csv", str(again)])
    assert rows_of(again) == rows_of(run / "ball.csv")
    capsys.readouterr()
    main(["score", str(again), str(data / "ball"), "--json"])
    scores, row = json.loads(capsys.readouterr().out), rows_of(out / "by_sequence.csv")[-1]
    for name in ("success", "wrong", "centre_error", "corner_error", "f_score"):
        assert scores[name] == pytest.approx(float(row[name]), abs=0.01)


def test_perturbations_are_further_sequences(data, tmp_path, capsys):
    assert bench(data / "ball", "--shift", 1, "--out", tmp_path / "out") == 0
    names = [row["sequence"] for row in rows_of(tmp_path / "out/by_sequence.csv")]
    assert names == ["ball", "ball +1px", "ball -1px"]
    assert "ball -1px" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "not a folder"),
        (["notes"], "has labels"),
        (["ball", "ball"], "2 sequences are named ball"),
        (["ball", "--method", "sparse_paper,sprase"], "method cannot be 'sprase'"),
        (["ball", "--variant", "oclusion.lost=1"], "occlusion.lost"),
        (["ball", "--out", "ball", "--force"], "input"),
        (["ball", "--out", "damaged", "--force"], "folder of other things"),
        (["damaged"], "every run failed"),
    ],
)
def test_a_mistake_gives_one_line_and_no_output(
    data, tmp_path, arguments, cause, capsys, monkeypatch
):
    monkeypatch.chdir(data)
    assert bench("--out", tmp_path / "out", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_earlier_results_are_kept_without_force(data, out, capsys):
    assert bench(data, "--out", out) == 1
    assert "--force" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_stopping_it_leaves_no_worker_and_no_output(tmp_path, name):
    command = [sys.executable, "-m", "depth_tracker_ros.cli", "bench", "--no-peers", "--jobs", "1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [*command, "--out", tmp_path / "out"],
        env=environment | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # in case of nohup
    ) as process:
        workers = []
        while not workers and process.poll() is None:
            time.sleep(0.1)
            lists = (
                Path(f"/proc/{process.pid}/task").glob("*/children")
                if any(tmp_path.glob(".unfinished-*"))
                else []
            )
            workers = [pid for children in lists for pid in children.read_text().split()]
        process.send_signal(getattr(signal, name))
        assert "interrupted" in process.communicate(timeout=30)[1]
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)
    assert not list(tmp_path.iterdir())
