import json

import pytest

from depth_tracker_ros.cli.main import main
from depth_tracker_ros.sources.scenes import SCENES

RESULT = """frame,stamp,state,x,y,w,h,confidence
0,0.0,tracking,0,0,10,10,1
1,0.1,tracking,0,0,10,10,1
2,0.2,lost,,,,,0
3,0.3,tracking,30,40,10,10,1
4,0.4,tracking,0,0,10,10,1
"""
LABELS = "frame,x,y,w,h\n0,0,0,10,10\n1,0,0,10,10\n2,,,,\n3,0,0,10,10\n4,0,0,10,10\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "result.csv").write_text(RESULT)
    (tmp_path / "labels.csv").write_text(LABELS)
    (tmp_path / "from_one.csv").write_text("frame,x,y,w,h\n1,0,0,10,10\n5,0,0,10,10\n")
    (tmp_path / "groundtruth.txt").write_text("0,0,10,10\n" * 9)
    (tmp_path / "empty").mkdir()


@pytest.mark.parametrize("labels", ["labels.csv", "."])
def test_every_metric_is_printed(labels, capsys):
    assert main(["score", "result.csv", labels]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        "frames scored 4",
        "success 0.750",
        "wrong object 0.250",
        "centre error 16.7 px",
        "RMS corner error 16.7 px",
        "precision 0.667",
        "recall 0.667",
        "F 0.667",
        "time to recover 0.10 s; found after 1 of 1 returns of the target",
    ]


def test_labels_beyond_the_result_are_mentioned(capsys):
    assert main(["score", "result.csv", "groundtruth.txt", "--json"]) == 0
    output = capsys.readouterr()
    assert "4 of the 9 labelled frames" in output.err
    assert json.loads(output.out)["recovery_time"] is None


def test_a_scene_is_its_own_labels(tmp_path, capsys):
    rows = (f"{n},{SCENES['demo'].label(n).box}\n" for n in range(3))
    (tmp_path / "demo.csv").write_text("frame,x,y,w,h\n" + "".join(rows))
    assert main(["score", "demo.csv", "demo", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["frames"], scores["success"], scores["corner_error"]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("result", "labels", "cause"),
    [
        ("missing.csv", "labels.csv", "missing.csv"),
        ("result.csv", "empty", "has no labels"),
        ("result.csv", "from_one.csv", "count from 1"),
        ("groundtruth.txt", "result.csv", "not a result"),
        ("labels.csv", "result.csv", "other order"),
    ],
)
def test_a_mistake_gives_one_line(result, labels, cause, capsys):
    assert main(["score", result, labels]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("limits", "shortfall"),
    [
        ("--min-success 0.75 --max-wrong 0.25", ""),
        ("--min-success 0.76", "success 0.7500 is under 0.76"),
        ("--max-wrong 0", "wrong 0.2500 is over 0"),
    ],
)
def test_a_shortfall_fails_and_the_figures_are_still_printed(command, limits, shortfall):
    run = command(f"score result.csv labels.csv --json {limits}")
    assert (run.status, json.loads(run.out)["success"]) == (bool(shortfall), 0.75)
    assert run.err.partition("result.csv fell short against labels.csv: ")[2].strip() == shortfall


@pytest.mark.parametrize("limit", ["90", "nan", "-1", ""])
def test_a_limit_that_could_never_or_always_fail_is_refused(command, limit):
    run = command("score result.csv labels.csv --min-success", limit)
    assert (run.status, run.out) == (1, "")
    assert "--min-success" in run.err


def test_a_saved_run_stands_for_labels(command, tmp_path):
    (tmp_path / "now.csv").write_text(RESULT.replace("30,40", "0,0"))
    assert command("score result.csv result.csv --min-success 1 --max-wrong 0").status == 0
    run = command("score now.csv result.csv --min-success 1")
    assert run.status == 1
    assert "measure agreement" in run.err
    assert "success 0.7500" in run.err


def test_several_tracks_are_scored_against_labels_with_or_without_ids(command, tmp_path):
    rows = "0,{0},50,0,9,9\n0,{1},0,0,10,10\n1,{0},50,0,9,9\n1,{2},0,0,10,10\n"
    (tmp_path / "two.csv").write_text("frame,track_id,x,y,w,h\n" + rows.format(1, 2, 3))
    (tmp_path / "people.csv").write_text("frame,person,x,y,w,h\n" + rows.format(*"ABB"))
    words = " ".join(command("score two.csv people.csv").out.split())
    assert words.endswith("MOTA 0.750 IDF1 0.750 identity switches 1")
    run = command("score two.csv labels.csv")
    assert (run.status, "MOTA" in run.out) == (0, False)
    assert "only the track that is first on the target" in run.err
