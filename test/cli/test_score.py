import json
from pathlib import Path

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
        "strangers 0",
        "losses 0",
    ]


def test_labels_beyond_the_result_are_missed(capsys):
    assert main(["score", "result.csv", "groundtruth.txt", "--json"]) == 0
    output = capsys.readouterr()
    assert "4 of the 9 labelled frames" in output.err
    scores = json.loads(output.out)
    assert (scores["success"], scores["losses"], scores["recovery_time"]) == (2 / 8, 2, None)


def test_a_scene_is_its_own_labels(tmp_path, capsys):
    rows = (f"{n},{SCENES['demo'].label(n).box}\n" for n in range(3))
    (tmp_path / "demo.csv").write_text("frame,x,y,w,h\n" + "".join(rows))
    assert main(["score", "demo.csv", "demo", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["frames"], scores["precision"]) == (len(SCENES["demo"]) - 1, 1)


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


def write_rows(name, boxes, header="frame,x,y,w,h"):
    Path(name).write_text("\n".join([header, *boxes]))


@pytest.mark.parametrize("frames", [range(4), range(36, 40), [*range(5), *range(35, 40)]])
@pytest.mark.parametrize("ids", ["", "12"])
def test_a_result_that_leaves_frames_out_fails(command, frames, ids):
    whose = [f"{name},{50 * n},0,9,9" for n, name in enumerate(ids)] or ["0,0,9,9"]
    header = "frame,id,x,y,w,h" if ids else "frame,x,y,w,h"
    for name, numbers in ("all.csv", range(40)), ("some.csv", frames):
        write_rows(name, (f"{n},{row}" for n in numbers for row in whose), header)
    assert command("score all.csv all.csv --min-success 1").status == 0
    assert "is under 0.3" in command("score some.csv all.csv --min-success 0.3").err


def test_a_result_or_a_reference_that_follows_nothing_passes_no_limit(command):
    write_rows("idle.csv", (f"{n},idle,,,,,0" for n in range(5)), "frame,state,x,y,w,h,confidence")
    for files in "idle.csv labels.csv", "idle.csv idle.csv":
        run = command(f"score {files} --max-wrong 0 --max-strangers 0")
        assert run.status == 1 and "follows nothing" in run.err


def test_a_stranger_after_the_last_row_of_mot_labels_fails(command):
    write_rows("long.csv", (f"{n},{0 if n < 30 else 50},0,9,9" for n in range(40)))
    Path("empty/gt").mkdir()
    write_rows("empty/gt/gt.txt", (f"{n},1,0,0,9,9,1,1,1" for n in range(1, 31)), "")
    run = command("score long.csv empty --max-strangers 0 --rate 30")
    assert run.status == 1 and "strangers 1 is over 0" in run.err
    assert "strangers 1; 2769.2 an hour, the longest 0.33 s" in " ".join(run.out.split())
    assert command("score long.csv empty --max-strangers 1 --rate 30").status == 0
    assert command("score long.csv empty --max-strangers 0 --rate 60").status == 0
    assert "give --rate" in command("score long.csv empty").err


def test_the_primary_is_held_to_its_own_target_even_under_a_new_id(command):
    places = {"Ann": 0, "Bo": 50, "Cy": 100}
    everyone = (f"{n},{name},{x},0,9,9" for n in range(21) for name, x in places.items())
    write_rows("people.csv", everyone, "frame,id,x,y,w,h")
    on_bo = [f"{n},{n / 10},1,50,0,9,9" for n in range(11)]
    beside = [f"{n},{n / 10},2,0,0,9,9" for n in range(3, 21)]
    for x, figures in (50, (1, 0)), (100, (0.5, 1)):
        anew = [f"{n},{n / 10},3,{x},0,9,9" for n in range(11, 21)]
        write_rows("run.csv", on_bo + beside + anew, "frame,stamp,id,x,y,w,h")
        scores = json.loads(command("score run.csv people.csv --json --primary").out)
        assert (scores["success"], scores["strangers"]) == figures
    write_rows("run.csv", (f"{n},200,0,9,9" for n in range(21)))
    assert "never on anyone" in command("score run.csv people.csv --primary").err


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


def test_the_rate_gives_the_time_to_recover_where_there_are_no_stamps(command):
    for name, back in ("labels.csv", 20), ("late.csv", 26):
        write_rows(name, (f"{n},{',,,' if 10 <= n < back else '0,0,9,9'}" for n in range(40)))
    assert "recover 0.20 s" in " ".join(command("score late.csv labels.csv --rate 30").out.split())
